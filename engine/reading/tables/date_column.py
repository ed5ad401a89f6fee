"""Parses a table's date column, with one order of day and month for all rows."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from ...text.null_values import is_null_value
from ..dates import detect_day_first, is_ambiguous_date, is_day_first_language, parse_iso_date
from .lookahead import peek_items

Item = TypeVar("Item")

_SAMPLE_ROW_COUNT = 1_000
_MAX_SAMPLE_ROW_COUNT = 50_000
_LANGUAGE_SAMPLE_ROW_COUNT = 100


class DateColumn:
    def __init__(self, name: str, language_code: str) -> None:
        self._name, self._language_code = name, language_code
        self._day_first: bool | None = None
        self._reported_causes: set[str] = set()

    def detect_order(
        self, rows: Iterator[Item], get_value: Callable[[Item], Any], get_text: Callable[[Item], str]
    ) -> Iterator[Item]:
        """Determine the order from the first of `rows`, else from their language. Return all of `rows`."""
        # A table that is sorted by date may start with thousands of rows from the first twelve days.
        for row_count in (_SAMPLE_ROW_COUNT, _MAX_SAMPLE_ROW_COUNT):
            sample, rows = peek_items(rows, row_count)
            values = set(map(get_value, sample))
            if orders := set(map(detect_day_first, values)) - {None}:
                self._day_first = orders.pop() if len(orders) == 1 else None
                return rows
            if not any(map(is_ambiguous_date, values)):
                return rows
        text = "\n".join(map(get_text, sample[:_LANGUAGE_SAMPLE_ROW_COUNT]))
        self._day_first = is_day_first_language(self._language_code, text) or None
        return rows

    def parse_value(self, value: Any) -> tuple[str | None, str]:
        """Return the ISO date, and a problem for the first value that is ambiguous and the first that is invalid."""
        if (date := parse_iso_date(value, self._day_first)) or value is None:
            return date, ""
        is_ambiguous = self._day_first is None and is_ambiguous_date(value)
        cause = "may have the day or the month first" if is_ambiguous else "is not a complete date"
        if cause in self._reported_causes or not (text := str(value).strip()) or is_null_value(text):
            return None, ""
        self._reported_causes.add(cause)
        return None, f'"{text}" {cause}, so such rows have no date. Write the column {self._name} as YYYY-MM-DD.'
