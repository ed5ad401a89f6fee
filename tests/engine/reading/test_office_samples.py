"""LibreOffice 7.4 wrote the report and workbook samples. Their hidden text names Denver, Boston or Tucson."""

import re
from pathlib import Path

import pytest

SAMPLES = Path(__file__).with_name("samples")
HIDDEN_WORDS = re.compile("Denver|Boston|Tucson|Private")


@pytest.mark.parametrize("name", ["report.odt", "report.rtf"])
def test_report_gives_body_notes_text_box_table_and_header(read_document, name):
    document = read_document(SAMPLES / name)
    for text in ("A main broke in São Paulo.", "Says a desk in York.", "Fog in Seattle.", "Omaha", "Hull office"):
        assert document.text.count(text) == 1
    assert document.attributes == {"title": "Burst main", "date": "2024-03-01"}
    assert not HIDDEN_WORDS.search(str(vars(document)))
    assert "comments were not read" in document.problems[0]


@pytest.mark.parametrize("name", ["workbook.ods", "workbook.xls"])
def test_workbook_gives_visible_cells_and_dates(read_documents, name):
    documents = read_documents(SAMPLES / name)
    assert [(document.text, document.attributes["date"], document.attributes["sheet"]) for document in documents] == [
        ("A tree fell in São Paulo.", "2024-03-01T09:30:00", "Calls"),
        ("02134", "2024-03-01T09:30:00", "Calls"),
        ("", "2024-03-03", "Calls"),
        ("Snow in\nYork.", "2024-03-04", "Calls"),
        ("Leeds", None, "Towns"),
    ]
    assert not HIDDEN_WORDS.search(str(list(map(vars, documents))))
    assert "(cells: 3, rows: 1, sheets: 1)" in documents[-1].problems[0]


@pytest.mark.parametrize("content", ["id\ttext\n1\tLeeds", "<table><tr><td>Leeds</td></tr></table>"])
def test_text_export_named_xls_is_read(read_texts, content):
    assert read_texts("a.xls", content) == ["Leeds"]


def test_outlook_message_gives_its_displayed_body_and_attachment(read_documents):
    message, row = read_documents(SAMPLES / "message.msg")
    assert message.text == "Flood in Zürich\n\nA main broke in Dayton."
    assert message.attributes["date"] == "2024-03-01T09:30:00+00:00"
    assert (row.source, row.text) == ("message.msg/calls.csv", "Fog in Hull.")
