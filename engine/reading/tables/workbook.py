"""What XLSX, XLS and ODS share: sheets, hidden content and typed cells."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from datetime import date, time, timedelta
from typing import Any

from ..dates import parse_iso_date
from ..inputs import InputFile, ReadOptions
from ..reader_results import Table
from .grid import Grid
from .header_detection import Line

MAX_SHEET_ROW_COUNT, MAX_SHEET_COLUMN_COUNT = 1_048_576, 16_384


class Workbook:
    """Builds tables from visible cells, and reports the amount of hidden content without quoting it."""

    def __init__(self, file: InputFile, options: ReadOptions, has_several_sheets: bool) -> None:
        self._file, self._options, self._has_several_sheets = file, options, has_several_sheets
        self.hidden_counts: Counter[str] = Counter()
        """The number of hidden "sheets", "rows" and "cells"."""

    def iter_tables(self, sheet_name: str, lines: Iterator[Line]) -> Iterator[Table]:
        for table in Grid(lines, self._options.text_fields).iter_tables():
            table.sheet = sheet_name if self._has_several_sheets else ""
            yield table

    def report_hidden_content(self) -> None:
        if counts := ", ".join(f"{kind}: {count:,}" for kind, count in self.hidden_counts.items() if count):
            self._file.problems.append(
                f"Hidden, filtered or struck-through content was not read ({counts}). To map it, make it visible."
            )


def is_hiding_format(number_format: str) -> bool:
    return number_format == ";;;"


def convert_cell(value: Any, number_format: str = "") -> Any:
    """Return `value` as a JSON value."""
    if isinstance(value, date):
        return parse_iso_date(value)
    if isinstance(value, time | timedelta):
        return str(value)
    # The format 00000 displays the leading zeros of a postcode.
    if number_format.startswith("00") and not number_format.strip("0") and isinstance(value, int):
        return str(value).zfill(len(number_format))
    return value
