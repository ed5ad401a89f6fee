"""ODS: the visible cells of every sheet. The XML is streamed, so memory does not grow with the rows."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from lxml import etree

from ..dates import parse_iso_date
from ..inputs import InputFile, ReadOptions
from ..office_package import describe_unread_content, open_package
from ..open_document import OpenDocument, get_local_name, qualify_name
from ..reader_results import Table
from .header_detection import Line
from .workbook import MAX_SHEET_COLUMN_COUNT, MAX_SHEET_ROW_COUNT, Workbook

Events = Iterator[tuple[str, Any]]

_STYLES = qualify_name("office", "automatic-styles")
_TABLE, _ROW, _COLUMN = (qualify_name("table", name) for name in ("table", "table-row", "table-column"))
_SHAPES = qualify_name("table", "shapes")
_STYLE_NAME = qualify_name("table", "style-name")


def read_file(file: InputFile, options: ReadOptions) -> Iterator[Table]:
    with open_package(file) as package, package.open("content.xml") as stream:
        document = OpenDocument(file, package)
        size = package.getinfo("content.xml").file_size
        tags = (_STYLES, _TABLE, _ROW, _COLUMN, _SHAPES)
        events = etree.iterparse(stream, ("start", "end"), tag=tags, resolve_entities=False, huge_tree=True)
        # The number of sheets is not known until the stream ends, so every table is named.
        workbook = Workbook(file, options, has_several_sheets=True)
        for event, element in events:
            if event == "end" and element.tag == _STYLES:
                document.add_styles(element)
            elif event == "end" and element.tag == _ROW:
                _discard_row(element)
            elif event == "start" and element.tag == _TABLE:
                if document.is_hidden_style(element.get(_STYLE_NAME)):
                    workbook.hidden_counts["sheets"] += 1
                else:
                    lines = _iter_lines(events, file, document, workbook, lambda: stream.tell() / size)
                    yield from workbook.iter_tables(element.get(qualify_name("table", "name"), ""), lines)
        workbook.report_hidden_content()


def _iter_lines(
    events: Events, file: InputFile, document: OpenDocument, workbook: Workbook, get_progress: Callable[[], float]
) -> Iterator[Line]:
    hidden_columns: list[bool] = []
    number = hidden_line_count = 0
    for event, element in events:
        if event == "start":
            continue
        if element.tag == _TABLE:
            return
        if element.tag == _COLUMN:
            hidden_columns += [_is_collapsed(element)] * _get_repeat_count(element, "columns", len(hidden_columns))
        elif element.tag == _SHAPES and any(document.iter_paragraphs(element)):
            file.problems.append(describe_unread_content(["text boxes"]))
        elif element.tag == _ROW:
            cells = _read_cells(element, document, workbook, hidden_columns)
            repeat_count = _get_repeat_count(element, "rows", number)
            if cells and _is_collapsed(element):
                hidden_line_count += repeat_count
                workbook.hidden_counts["rows"] += repeat_count
            elif not _is_collapsed(element):
                # One element can represent a million blank rows.
                for offset in range(repeat_count if cells else 1):
                    yield Line(number + offset + 1, cells, get_progress(), hidden_line_count=hidden_line_count)
            number += repeat_count
            _discard_row(element)


def _read_cells(row: Any, document: OpenDocument, workbook: Workbook, hidden_columns: list[bool]) -> list[Any]:
    cells: list[Any] = []
    start = 0
    for cell in row:
        stop = start + _get_repeat_count(cell, "columns", start)
        if (value := _read_value(cell, document)) is not None:
            # A covered cell lies under a merged one.
            is_hidden = get_local_name(cell) == "covered-table-cell" or document.is_hidden_style(cell.get(_STYLE_NAME))
            for index in range(start, stop):
                if is_hidden or (index < len(hidden_columns) and hidden_columns[index]):
                    workbook.hidden_counts["cells"] += 1
                else:
                    cells += [None] * (index - len(cells)) + [value]
        start = stop
    return cells


def _read_value(cell: Any, document: OpenDocument) -> Any:
    text = "\n".join(document.iter_paragraphs(cell))
    if date := cell.get(qualify_name("office", "date-value")):
        return parse_iso_date(date)
    # The displayed text keeps the leading zeros of a postcode.
    if (number := cell.get(qualify_name("office", "value"))) and not (text.startswith("0") and text.isdigit()):
        return int(number) if number.lstrip("-").isdigit() else float(number)
    return text or None


def _get_repeat_count(element: Any, axis: str, start: int) -> int:
    max_count = (MAX_SHEET_ROW_COUNT if axis == "rows" else MAX_SHEET_COLUMN_COUNT) - start
    return max(1, min(int(element.get(qualify_name("table", f"number-{axis}-repeated"), 1)), max_count))


def _is_collapsed(element: Any) -> bool:
    return element.get(qualify_name("table", "visibility")) in ("collapse", "filter")


def _discard_row(row: Any) -> None:
    row.clear()
    if (previous := row.getprevious()) is not None:
        row.getparent().remove(previous)
