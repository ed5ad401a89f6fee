"""Converts nested records, as JSON and Parquet have them, to the rows of a table."""

from __future__ import annotations

import json
import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any

from ...core.column_names import ADDRESS_ROLES, TEXT_ROLES, classify_column_name
from ...core.column_roles import MIN_PROSE_WORD_COUNT, count_words
from ...core.input_table import format_cell
from .. import limits
from ..reader_results import Row, Table
from .table_schema import deduplicate_names


def build_record_table(read_rows: Callable[[], Iterator[Row]]) -> Table:
    """Any record may add a key, so `read_rows` is called once for the keys and again for the values."""
    keys: dict[str, None] = {}
    extra_sample = []
    try:
        for row in read_rows():
            if not row.cells.keys() <= keys.keys():
                keys.update(dict.fromkeys(row.cells))
                extra_sample.append(row.cells)
                if len(keys) > limits.MAX_COLUMN_COUNT:
                    break
    except Exception:
        # The second pass raises the same error, after it has yielded the rows before it.
        if not keys:
            raise
    spellings = {key.strip().casefold(): key.strip() for key in reversed(keys)}
    distinct_keys = list(dict.fromkeys(spellings[key.strip().casefold()] for key in keys))
    names = dict(zip(distinct_keys, deduplicate_names(distinct_keys), strict=True))
    columns = {key: names[spellings[key.strip().casefold()]] for key in keys}
    if all(key == column for key, column in columns.items()):
        return Table(list(keys), read_rows(), extra_sample=extra_sample)

    def rename_keys(cells: dict[str, Any]) -> dict[str, Any]:
        renamed: dict[str, Any] = {}
        for key, cell in cells.items():
            # Keys of one record may differ only in case.
            other = renamed.get(column := columns.get(key, key))
            renamed[column] = cell if other is None else f"{other}\n\n{format_cell(cell)}"
        return renamed

    rows = (row._replace(cells=rename_keys(row.cells)) for row in read_rows())
    return Table(list(names.values()), rows, extra_sample=list(map(rename_keys, extra_sample)))


def flatten_record(record: Any) -> dict[str, Any]:
    """Return the cells of `record`. Nested keys get dotted names, and the texts in a list are joined."""
    if isinstance(record, list):
        record = {f"column_{number}": value for number, value in enumerate(record, start=1)}
    elif not isinstance(record, dict):
        record = {"text": record}
    elif record.get("type") == "Feature" and "properties" in record:
        record = record["properties"] or {}
    return dict(_iter_cells(record, ""))


def is_prose(value: Any) -> bool:
    return isinstance(value, str) and count_words(value) >= MIN_PROSE_WORD_COUNT


def _iter_cells(record: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, str | int):
            yield prefix + key, value
        elif isinstance(value, dict):
            yield from _iter_cells(value, f"{prefix}{key}.")
        elif isinstance(value, list):
            yield from _iter_list_cells(value, prefix + key)
        elif isinstance(value, float | Decimal):
            yield prefix + key, float(value) if math.isfinite(value) else None
        else:
            yield prefix + key, None if value is None or isinstance(value, bytes) else str(value)


def _iter_list_cells(items: list[Any], name: str) -> Iterator[tuple[str, Any]]:
    """Yield a cell for each key under `items` that holds text or locations, or else the list as JSON."""
    values: dict[str, list[Any]] = defaultdict(list)
    for item in items:
        for column, value in _iter_cells({name: item}, ""):
            values[column].append(value)
    if any(_holds_text(column, column_values) for column, column_values in values.items()):
        for column, column_values in values.items():
            yield column, "\n\n".join(filter(None, map(format_cell, column_values)))
    else:
        yield name, json.dumps(items, ensure_ascii=False, default=_convert_to_json) if items else None


def _holds_text(column: str, values: list[Any]) -> bool:
    role = classify_column_name(column).role
    has_text_role = role in TEXT_ROLES or role in ADDRESS_ROLES
    texts = [value for value in values if isinstance(value, str) and not value.startswith("[")]
    return any(has_text_role or is_prose(text) for text in texts)


def _convert_to_json(value: Any) -> Any:
    return float(value) if isinstance(value, Decimal) else str(value)
