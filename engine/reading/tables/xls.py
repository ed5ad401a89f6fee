"""XLS: the visible cells of every sheet of an Excel 97 to 2003 workbook."""

from __future__ import annotations

import codecs
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from io import StringIO
from typing import Any

import xlrd

from ...core.errors import InputError
from .. import limits
from ..articles import html_page
from ..inputs import InputFile, ReadOptions
from ..office_package import describe_unread_content
from ..reader_results import Item
from . import delimited, xlsx
from .header_detection import Line
from .workbook import Workbook, convert_cell, is_hiding_format

_SIGNATURE_BYTES = 512


def read_file(file: InputFile, options: ReadOptions) -> Iterator[Item]:
    limits.check_size(file.size, limits.MAX_DOCUMENT_BYTES)
    start = file.read_bytes(_SIGNATURE_BYTES)
    # Many web applications export HTML or delimited text under this extension, because Excel opens them.
    if start.startswith(b"PK"):
        yield from xlsx.read_file(file, options)
    elif start.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"<"):
        yield from html_page.read_file(file, options)
    elif b"\0" not in start or start.startswith(codecs.BOM_UTF16_LE):
        yield from delimited.read_file(file, options)
    else:
        yield from _read_workbook(file, options)


def _read_workbook(file: InputFile, options: ReadOptions) -> Iterator[Item]:
    try:
        book = xlrd.open_workbook(file_contents=file.read_bytes(), formatting_info=True, logfile=StringIO())
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise InputError("The file is encrypted. Save a copy without a password.") from error
        raise
    workbook = Workbook(file, options, has_several_sheets=book.nsheets > 1)
    for sheet in book.sheets():
        if sheet.visibility:
            workbook.hidden_counts["sheets"] += 1
            continue
        if sheet.cell_note_map:
            file.problems.append(describe_unread_content(["comments"]))
        yield from workbook.iter_tables(sheet.name, _iter_lines(book, sheet, workbook))
    workbook.report_hidden_content()


def _iter_lines(book: Any, sheet: Any, workbook: Workbook) -> Iterator[Line]:
    hidden_columns = {index for index, column in sheet.colinfo_map.items() if column.hidden}
    hidden_line_count = 0
    for row_index in range(sheet.nrows):
        filled_cells = {index: cell for index, cell in enumerate(sheet.row(row_index)) if cell.value != ""}
        if row_index in sheet.rowinfo_map and sheet.rowinfo_map[row_index].hidden:
            hidden_line_count += bool(filled_cells)
            workbook.hidden_counts["rows"] += bool(filled_cells)
            continue
        cells: list[Any] = [None] * (max(filled_cells, default=-1) + 1)
        for index, cell in filled_cells.items():
            style = book.xf_list[cell.xf_index]
            number_format = getattr(book.format_map.get(style.format_key), "format_str", None) or ""
            if (
                index in hidden_columns
                or book.font_list[style.font_index].struck_out
                or is_hiding_format(number_format)
            ):
                workbook.hidden_counts["cells"] += 1
            else:
                cells[index] = convert_cell(_read_value(cell, book.datemode), number_format)
        progress = (sheet.number + (row_index + 1) / sheet.nrows) / book.nsheets
        yield Line(row_index + 1, cells, progress, hidden_line_count=hidden_line_count)


def _read_value(cell: Any, date_mode: int) -> Any:
    if cell.ctype == xlrd.XL_CELL_DATE:
        with suppress(OverflowError):
            moment: datetime = xlrd.xldate_as_datetime(cell.value, date_mode)
            return moment if cell.value >= 1 else moment.time()
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return xlrd.error_text_from_code.get(cell.value)
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return bool(cell.value)
    return int(cell.value) if isinstance(cell.value, float) and cell.value.is_integer() else cell.value
