import gzip
import io
import zipfile
from pathlib import Path

from placelens.engine.reading import limits
from placelens.engine.reading.document_source import DocumentSource

SAMPLES = Path(__file__).parents[1] / "samples"


def create_zip(members, encrypted_name=None):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
            archive.getinfo(name).flag_bits |= name == encrypted_name
    return buffer.getvalue()


def test_each_format_gives_the_same_text_inside_zip_and_gzip(tmp_path):
    contents = {path.name: path.read_bytes() for path in sorted(SAMPLES.iterdir())}
    (tmp_path / "a.zip").write_bytes(create_zip({f"{name}.gz": gzip.compress(data) for name, data in contents.items()}))
    plain, packed = DocumentSource([SAMPLES]), DocumentSource([tmp_path])
    assert set(packed.columns) == set(plain.columns)
    assert sorted((document.text, document.problems) for document in packed.iter_documents()) == sorted(
        (document.text, document.problems) for document in plain.iter_documents()
    )


def test_unreadable_member_is_reported_and_the_others_are_read(read_documents):
    members = {"../a.txt": "Leeds", "b.pdf": "%PDF", "c.txt": "Denver", "d/e.txt": "York", "__MACOSX/._e.txt": "x"}
    documents = read_documents("a.zip", create_zip(members, encrypted_name="c.txt"))
    assert [(document.source, document.text) for document in documents] == [
        ("a.zip/a.txt", "Leeds"),
        ("a.zip/b.pdf", ""),
        ("a.zip/c.txt", ""),
        ("a.zip/d/e.txt", "York"),
    ]
    assert ("damaged" in documents[1].problems[0], "encrypted" in documents[2].problems[0]) == (True, True)


def test_nesting_past_the_limit_is_refused(read_document):
    name, content = "a.txt", b"Leeds"
    for _ in range(limits.MAX_NESTING_DEPTH):
        name, content = "a.zip", create_zip({name: content})
    assert read_document(name, content).text == "Leeds"
    assert "nested deeper" in read_document(name, create_zip({name: content})).problems[0]


def test_unpacked_size_is_limited_across_nested_archives(read_documents, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", limits.MEGABYTE)
    inner = create_zip({"a.txt": "x" * 600_000})
    first, *others = read_documents("a.zip", create_zip(dict.fromkeys(["a.zip", "b.zip", "c.zip"], inner)))
    assert first.text
    assert others
    assert all(not document.text and "over the limit of 1 MB" in document.problems[0] for document in others)
    assert "over the limit" in read_documents("a.txt.gz", gzip.compress(b"x" * 2_000_000))[0].problems[0]
