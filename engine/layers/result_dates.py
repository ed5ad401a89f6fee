"""Restores ISO 8601 in a date field of a result, which a spreadsheet saves in its own format."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..core.errors import InputError
from ..core.input_table import InputTable, Record, find_field, format_cell
from ..core.row_documents import DATE_ATTRIBUTE
from ..reading.dates import is_ambiguous_date, parse_iso_date
from ..reading.tables.date_column import DateColumn
from ..reading.tables.lookahead import peek_items

ISO_DATE = re.compile(r"(\d{4})[-/](\d\d)[-/]\d\d(?:$|[T ])")
"""GDAL writes slashes in a CSV file."""

_SAMPLE_ROW_COUNT = 100


def normalize_dates(table: InputTable, field: str, rejects_ambiguous: bool) -> InputTable:
    """Return `table` with ISO dates in `field`, if it exists and holds dates. Any other value is unchanged."""
    if (field_index := find_field(table.fields, field)) is None:
        return table
    index = field_index + 1
    sample, records = peek_items(table.records, _SAMPLE_ROW_COUNT)
    values = {value for record in sample if (value := format_cell(record[index]).strip())}
    if field.casefold() != DATE_ATTRIBUTE and not (values and all(map(_is_written_date, values))):
        return table._replace(records=records)

    def generate_records() -> Iterator[Record]:
        column = DateColumn(field, "")
        for record in column.detect_order(records, lambda record: record[index], lambda _: ""):
            value = format_cell(record[index])
            if not value or ISO_DATE.match(value):
                yield record
                continue
            date, problem = column.parse_value(value)
            if rejects_ambiguous and not date and is_ambiguous_date(value):
                raise InputError(problem)
            yield [*record[:index], date or value, *record[index + 1 :]]

    return table._replace(records=generate_records())


def _is_written_date(value: str) -> bool:
    """A number may be a spreadsheet's serial date, but is more often a code."""
    return not value.replace(".", "", 1).isdigit() and any(parse_iso_date(value, order) for order in (True, False))
