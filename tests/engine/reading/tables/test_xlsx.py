import io
from datetime import datetime

import openpyxl
from openpyxl.styles import Font


def create_workbook(**sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return workbook


def serialize_workbook(workbook):
    buffer = io.BytesIO()
    workbook.save(buffer)
    return buffer.getvalue()


def test_every_sheet_is_a_table_with_typed_cells(read_documents):
    workbook = create_workbook(
        Calls=[["Calls"], [], [None, "text", "date", "n"], [None, "Leeds", datetime(2024, 3, 1, 9), 2.5]],
        Sites=[["city", "zip"], ["Boston", 2134]],
    )
    workbook["Sites"]["B2"].number_format = "00000"
    call, site = read_documents("a.xlsx", serialize_workbook(workbook))
    assert (call.text, call.attributes["date"], call.attributes["n"]) == ("Leeds", "2024-03-01T09:00:00", 2.5)
    assert (site.text, site.attributes["sheet"]) == ("Boston 02134", "Sites")


def test_hidden_content_is_counted_and_reaches_no_output(read_documents):
    rows = [["id", "text", "notes"], [1, "Denver", ""], [2, "Leeds", "Denver"], [3, "Denver"], [4, "York"]]
    workbook = create_workbook(Calls=rows, Denver=[["text"], ["Denver"]])
    workbook["Denver"].sheet_state = "veryHidden"
    workbook["Calls"].row_dimensions[2].hidden = workbook["Calls"].column_dimensions["C"].hidden = True
    workbook["Calls"]["B4"].font = Font(strike=True)
    documents = read_documents("a.xlsx", serialize_workbook(workbook))
    assert [(document.doc_id[-1], document.text) for document in documents] == [
        ("2", "Leeds"),
        ("3", ""),
        ("4", "York"),
    ]
    assert "Denver" not in str(list(map(vars, documents)))
    assert "(cells: 3, rows: 1, sheets: 1)" in documents[-1].problems[0]
