import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

HEADER = ["id", "Kind", "Narrative", "Published"]
ROWS = [
    ["007", "Fire", 'Fire at the "Old Mill", São Paulo; nobody hurt.', "2024-03-01"],
    ["008", "Crash", "Crash at Oak Avenue\nand 3rd Street, Dayton.", "2024-03-25"],
]
EXPECTED = [
    (text, {"title": None, "date": date, "id": key, "Kind": kind, "Published": date}) for key, kind, text, date in ROWS
]
GRIDS = {
    "clean": [HEADER, *ROWS],
    "title": [["Incidents, March"], [], HEADER, *ROWS],
    "details": [["Exported:", "2024-04-01"], ["Description", "All"], ["", "Event", "", "When"], HEADER, *ROWS],
    "empty rows": [[], HEADER, ["", "", "", ""], ROWS[0], [" "], ROWS[1], [], []],
    "margins": [["", *row, ""] for row in [HEADER, *ROWS]],
    "repeated header": [HEADER, ROWS[0], HEADER, ROWS[1]],
}


def format_grid(rows, separator=","):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator).writerows(rows)
    return buffer.getvalue()


@pytest.mark.parametrize("grid", GRIDS)
@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_table_is_equal_however_it_was_saved(read_documents, grid, separator, encoding):
    documents = read_documents("a.CSV", format_grid(GRIDS[grid], separator).encode(encoding))
    assert [(document.text, document.attributes) for document in documents] == EXPECTED
    assert [document.doc_id[-2:] for document in documents] == [":1", ":2"]
    problems = [problem for document in documents for problem in document.problems]
    assert ["above the header" in problem for problem in problems] == [True] * (grid in ("title", "details"))


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("sep=;\nid;text\n1;Leeds, York", ["Leeds, York"]),
        ("text\nFire in Leeds, England\nFlood in York", ["Fire in Leeds, England", "Flood in York"]),
        ("Fire broke out in Leeds.\nFlood in York.", ["Fire broke out in Leeds.", "Flood in York."]),
        ("Leeds, England\nHull, England", ["Leeds, England", "Hull, England"]),
        ("Market Street\nMill Lane", ["Market Street", "Mill Lane"]),
        ("Leeds,England\nHull,Wales", ["Leeds", "England", "Hull", "Wales"]),
        ("Leeds,n/a\nHull,6\nYork,7", ["Leeds", "Hull", "York"]),
        ("leeds\nhull\nYork", ["leeds", "hull", "York"]),
        ("comment,Leeds\npost,Hull", ["comment", "Leeds", "post", "Hull"]),
        ("Leeds\nHull\nPost\nSnow fell in York all night.", ["Leeds", "Hull", "Post", "Snow fell in York all night."]),
        ("1,Leeds\n2,comment\n3,York", ["Leeds", "comment", "York"]),
        ("town,state\nLubbock,Texas\n\nPost,Texas", ["Lubbock, Texas", "Post, Texas"]),
        ("id,what happened\n1,Fire on Quay Street in Leeds", ["Fire on Quay Street in Leeds"]),
        (",id,notes\n0,1,Leeds\n1,2,", ["Leeds", ""]),
        ("id,kind,words\n1,comment,Fire on Quay Street in Leeds", ["Fire on Quay Street in Leeds"]),
        ("Incidents, March 2024\nid,what\n1,Fire on Quay Street", ["Fire on Quay Street"]),
        ("Exported by,desk\nDate,2024-01-01\n\nid,narrative\n1,Leeds", ["Leeds"]),
        ("id,what\n1,Fire at 3 Mill Lane, Leeds\n2,Flood", ["Fire at 3 Mill Lane, Leeds", "Flood"]),
        ("id,note\n1,Leeds\n\nCalls from Hull\nid,ward,note\n2,9,York", ["Leeds", "Calls from Hull", "York"]),
        ('id,text\n1,"Leeds\n2,York\n3,Pipe of 12"\n4,Hull', ["Leeds", "York", 'Pipe of 12"', "Hull"]),
        ('id,text\n1,"Oak Avenue\nand 3rd Street, Leeds"', ["Oak Avenue\nand 3rd Street, Leeds"]),
    ],
)
def test_every_row_is_read(read_texts, content, expected):
    assert read_texts("a.csv", content) == expected


def test_uncertain_header_is_reported(read_document):
    document = read_document("a.csv", "Post\nLubbock")
    assert (document.text, document.problems) == (
        "Lubbock",
        ['Line 1 was taken for the header, and not mapped: "Post".'],
    )


def test_unclosed_quote_is_reported_and_later_rows_are_read(read_documents):
    documents = read_documents("a.csv", 'id,text\n1,"Leeds\n2,York\n')
    assert [document.text for document in documents] == ["Leeds", "York"]
    assert documents[0].problems[0].startswith("Line 2 opens a quotation mark")


def test_row_split_by_an_unquoted_separator_is_rejoined_and_reported(read_documents):
    first, second = read_documents("a.csv", "id,text,ward\n1,Fire at 3 Mill Lane, Leeds,2\n2,York,3")
    assert (first.text, first.attributes["ward"], second.problems) == ("Fire at 3 Mill Lane, Leeds", "2", [])
    assert first.problems[0].startswith("Line 2 has more cells")


CELLS = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), max_size=12)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(cells=st.lists(CELLS, min_size=1, max_size=5), separator=st.sampled_from(",;\t"))
def test_quoted_cells_round_trip(read_texts, cells, separator):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator, quoting=csv.QUOTE_ALL).writerows([("id", "text"), *enumerate(cells)])
    texts = read_texts("a.csv", buffer.getvalue(), text_fields=["text"])
    assert [text.strip() for text in texts] == [cell.strip() for cell in cells]


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(
    content=st.binary(max_size=40) | st.text('a,;"\n{}[]:1', max_size=30),
    suffix=st.sampled_from([".csv", ".jsonl", ".json", ".txt"]),
)
def test_arbitrary_content_raises_no_unexpected_error(read_documents, content, suffix):
    assert not any("damaged" in str(document.problems) for document in read_documents(f"a{suffix}", content))


@pytest.mark.parametrize("separator", ",;")
@pytest.mark.parametrize("line_count", [10, 30_000])
def test_lines_of_a_long_cell_do_not_choose_the_separator(read_texts, separator, line_count):
    texts = ["\n".join(['Roads closed; police said,"stay at home" on Monday.'] * line_count), "The ferry left at noon."]
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator).writerows([("id", "text"), *enumerate(texts)])
    assert read_texts("a.csv", stream.getvalue(), text_fields=["text"]) == texts
