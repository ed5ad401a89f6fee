"""XLSX: the visible cells of every sheet, with the last saved results of formulas."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from contextlib import closing
from functools import cache
from typing import Any

from openpyxl import load_workbook
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.worksheet._reader import WorkSheetParser

from ..inputs import InputFile, ReadOptions
from ..office_package import open_package, report_unread_parts
from ..reader_results import Table
from .header_detection import Line
from .workbook import MAX_SHEET_COLUMN_COUNT, Workbook, convert_cell, is_hiding_format

_TRUE = ("1", "true")


def read_file(file: InputFile, options: ReadOptions) -> Iterator[Table]:
    with open_package(file) as package:
        report_unread_parts(file, package)
    # The warnings are about styles and extensions, which hold no text.
    warnings.filterwarnings("ignore", module="openpyxl")
    with (
        file.open_binary() as stream,
        closing(load_workbook(stream, read_only=True, data_only=True, keep_links=False)) as book,
    ):
        workbook = Workbook(file, options, has_several_sheets=len(book.worksheets) > 1)
        for index, sheet in enumerate(book.worksheets):
            if sheet.sheet_state == "visible":
                yield from workbook.iter_tables(sheet.title, _iter_lines(sheet, index, workbook))
            else:
                workbook.hidden_counts["sheets"] += 1
        workbook.report_hidden_content()


def _iter_lines(sheet: Any, sheet_index: int, workbook: Workbook) -> Iterator[Line]:
    @cache
    def get_style(style_id: int) -> tuple[bool, str]:
        cell = ReadOnlyCell(sheet, 1, 1, None, style_id=style_id)
        return bool(cell.font.strike) or is_hiding_format(cell.number_format), cell.number_format

    book = sheet.parent
    declared_row_count, sheet_count = sheet.max_row or 1, len(book.worksheets)
    hidden_columns: set[int] | None = None
    previous_number = hidden_line_count = 0
    # The streaming worksheet does not expose which rows and columns are hidden, but the parser beneath it does.
    with sheet._get_source() as source:
        parser = WorkSheetParser(
            source, sheet._shared_strings, True, book.epoch, book._date_formats, book._timedelta_formats
        )
        for number, parsed_cells in parser.parse():
            if hidden_columns is None:
                hidden_columns = _list_hidden_columns(parser.column_dimensions)
            progress = (sheet_index + min(1.0, number / declared_row_count)) / sheet_count
            if number > previous_number + 1:
                yield Line(number - 1, [], progress)
            previous_number = number
            filled_cells = [cell for cell in parsed_cells if cell["value"] is not None]
            if parser.row_dimensions.pop(str(number), {}).get("hidden") in _TRUE:
                hidden_line_count += bool(filled_cells)
                workbook.hidden_counts["rows"] += bool(filled_cells)
                continue
            cells: list[Any] = [None] * max((cell["column"] for cell in filled_cells), default=0)
            for cell in filled_cells:
                is_hidden, number_format = get_style(cell["style_id"]) if cell["style_id"] else (False, "")
                if is_hidden or cell["column"] in hidden_columns:
                    workbook.hidden_counts["cells"] += 1
                else:
                    cells[cell["column"] - 1] = convert_cell(cell["value"], number_format)
            yield Line(number, cells, progress, hidden_line_count=hidden_line_count)


def _list_hidden_columns(dimensions: dict[str, dict[str, str]]) -> set[int]:
    spans = [
        (int(column["min"]), int(column["max"])) for column in dimensions.values() if column.get("hidden") in _TRUE
    ]
    return {column for first, last in spans for column in range(first, min(last, MAX_SHEET_COLUMN_COUNT) + 1)}
