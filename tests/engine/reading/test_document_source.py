import tracemalloc
import zipfile

import pytest

from placelens.engine.core.corrections import get_portable_id
from placelens.engine.core.errors import InputError
from placelens.engine.core.source_paths import SourcePaths
from placelens.engine.reading import limits
from placelens.engine.reading.document_source import DocumentSource


def write_files(directory, contents):
    for name, content in contents.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def list_sources(paths, **options):
    return [document.source for document in DocumentSource(paths, **options).iter_documents()]


def test_each_unreadable_file_is_reported_and_the_run_continues(tmp_path):
    cases = {
        "a.txt": (b"", "empty"),
        "b.txt": (b" \n", "no text"),
        "c.txt": (b"\x89PNG\0\0\0\0" * 50, "binary"),
        "d.shp": (b"x", ".shp are not supported"),
        "e.docx": (b"PK\x03\x04 cut", "truncated"),
        "f.xlsx": (b"\xd0\xcf\x11\xe0" + bytes(600), "encrypted"),
        "g.pdf": (b"%PDF-1.4\n1 0 obj", "truncated"),
        "h.rtf": (b"plain", "not RTF"),
        "i.eml": (b"\nplain", "no e-mail headers"),
        "j.html": (b"<html><script>load()</script></html>", "no article"),
        "k.pdf": (b"deleted below", "cannot be read"),
    }
    write_files(tmp_path, {name: content for name, (content, _) in cases.items()} | {"z.md": "Leeds"})
    source = DocumentSource([tmp_path])
    (tmp_path / "k.pdf").unlink()
    *unread, last = source.iter_documents()
    for document, (_, cause) in zip(unread, cases.values(), strict=True):
        assert cause in document.problems[0]
    assert (last.text, last.problems, source.columns) == ("Leeds", [], ["title", "date"])


def test_input_past_a_limit_is_refused(read_document, tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "bomb.docx", "w") as archive:
        archive.writestr("word/document.xml", "x")
        archive.infolist()[0].file_size = limits.MAX_UNPACKED_BYTES + limits.MEGABYTE
    assert "unpacks to 2,001 MB" in read_document(tmp_path / "bomb.docx").problems[0]
    monkeypatch.setattr(limits, "MAX_DOCUMENT_BYTES", limits.MEGABYTE)
    assert "over the limit of 1 MB" in read_document("a.txt", "x" * 2 * limits.MEGABYTE).problems[0]
    monkeypatch.setattr(limits, "MAX_TEXT_CHARACTERS", 10)
    assert "limit of 10 characters" in read_document("a.txt", "x" * 11).problems[0]


def test_invalid_arguments_are_rejected(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        DocumentSource([tmp_path / "typo"])
    write_files(tmp_path, {"a.csv": "id,text\n1,Leeds"})
    with pytest.raises(InputError, match=r'DATE_FIELD: no table has a column "day". The columns are: text, id'):
        DocumentSource([tmp_path], date_field="day")
    with pytest.raises(InputError, match="ENCODING=klingon"):
        DocumentSource([tmp_path], encoding="klingon")


def test_directories_are_searched_recursively_without_hidden_files(tmp_path):
    names = ["b/notes.txt", "a/deep/notes.txt", "a/.hidden.txt", "a/~$lock.docx", ".git/x.txt"]
    write_files(tmp_path, dict.fromkeys(names, "Leeds"))
    progress = []
    first, second = DocumentSource([tmp_path, tmp_path]).iter_documents(progress.append)
    assert (first.source, second.source) == ("a/deep/notes.txt", "b/notes.txt")
    assert first.doc_id != second.doc_id
    assert get_portable_id(first.doc_id) == "notes.txt"
    assert progress == [0.0, 0.5, 0.5, 1.0]


def test_symbolic_link_cycle_is_followed_once(tmp_path):
    write_files(tmp_path, {"a/notes.txt": "Leeds"})
    try:
        (tmp_path / "a/loop").symlink_to(tmp_path, target_is_directory=True)
    except OSError:
        pytest.skip("This account cannot create symbolic links.")
    assert list_sources([tmp_path]) == ["a/notes.txt"]


def test_source_is_relative_and_resolves_to_its_file(tmp_path):
    names = ["2023/desk/a.txt", "2024/desk/a.txt"]
    write_files(tmp_path, dict.fromkeys(names, "Leeds"))
    assert list_sources([tmp_path / names[0]]) == ["a.txt"]
    paths = [tmp_path / "2023/desk", tmp_path / names[1]]
    assert list_sources(paths) == names
    assert [SourcePaths(paths).find_file(name) for name in names] == [tmp_path / name for name in names]
    assert SourcePaths(paths).find_file("2024/desk/a.txt/attachment.pdf") == tmp_path / names[1]
    assert SourcePaths([]).find_file(str(tmp_path / names[0])) == tmp_path / names[0]
    assert SourcePaths(paths[:1]).find_file("../../2024/desk/a.txt") is None


def test_outputs_in_an_input_directory_are_skipped(tmp_path):
    outputs = ["out.csv", "out.csvt", "out.incomplete.csv", "out.csv.incomplete-1a2b3c4d/out.csv"]
    write_files(tmp_path, dict.fromkeys([*outputs, "out.txt", "outing.csv"], "Leeds"))
    assert list_sources([tmp_path], exclude=[tmp_path / "out.csv"]) == ["out.txt", "outing.csv"]


def test_log_names_the_columns_of_each_table_layout(tmp_path):
    table = "id,street,town,notes\n1,9 Mill Lane,Leeds,A tree fell"
    write_files(tmp_path, {"a.csv": table, "b.csv": table, "c.json": '[{"text": "York"}]'})
    assert DocumentSource([tmp_path]).describe_columns() == [
        "Columns read in a.csv; b.csv: notes, street+town. Not read: id.",
        "Columns read in c.json: text.",
    ]


def test_hint_column_is_not_mapped(tmp_path):
    write_files(tmp_path, {"a.csv": "Town,text\nLeeds,Fire on Quay Street"})
    [document] = DocumentSource([tmp_path], hint_field="town").iter_documents()
    assert (document.text, document.hint) == ("Fire on Quay Street", "Leeds")


def test_attribute_names_are_distinct_within_a_table_and_shared_between_tables(tmp_path):
    write_files(tmp_path, {"a.csv": "ID,id,Date,text\n1,2,1 Mar 2024,Leeds", "b.csv": "Id,text\n3,York"})
    source = DocumentSource([tmp_path])
    first, second = source.iter_documents()
    assert source.columns == list(first.attributes)
    assert list(first.attributes.values()) == [None, "2024-03-01", "1", "2", "1 Mar 2024"]
    assert second.attributes["ID"] == "3"


def test_memory_does_not_grow_with_row_count(tmp_path):
    def measure_peak_memory(row_count):
        (tmp_path / "a.csv").write_text("id,text\n" + f"1,{'Fire on Quay Street in Leeds. ' * 10}\n" * row_count)
        tracemalloc.start()
        assert sum(1 for _ in DocumentSource([tmp_path]).iter_documents()) == row_count
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    assert measure_peak_memory(8_000) * 1.2 > measure_peak_memory(20_000)
