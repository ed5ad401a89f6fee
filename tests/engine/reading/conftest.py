import pytest

from placelens.engine.reading import file_parser
from placelens.engine.reading.inputs import ReadOptions


def parse_content(path, content=None, **options):
    """Parse in this process, and check what must hold for the documents of any file."""
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    read_options = ReadOptions(**options)
    documents = [document for document, _ in file_parser.parse_file(path, path.name, read_options)]
    tables = file_parser.list_tables(path, path.name, read_options)
    listed_names = {"title", "date", *(name for table in tables for name in table.attribute_names)}
    assert {name for document in documents for name in document.attributes} <= listed_names
    assert len({document.doc_id for document in documents}) == len(documents) > 0
    return documents


@pytest.fixture(scope="session")
def read_documents(tmp_path_factory):
    directory = tmp_path_factory.mktemp("reading")
    return lambda name, content=None, **options: parse_content(directory / name, content, **options)


@pytest.fixture(scope="session")
def read_document(read_documents):
    def read(name, content=None, **options):
        [document] = read_documents(name, content, **options)
        return document

    return read


@pytest.fixture(scope="session")
def read_texts(read_documents):
    return lambda *arguments, **options: [document.text for document in read_documents(*arguments, **options)]
