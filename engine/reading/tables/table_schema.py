"""Determines which columns of a table give its documents' text, title, date and attributes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ...core.column_names import classify_column_name
from ...core.column_roles import TextField, select_date_column, select_text_columns
from ...core.errors import InputError
from .. import limits
from ..decoding import sanitize_text
from ..inputs import ReadOptions
from ..reader_results import Table
from .lookahead import peek_items

_SAMPLE_ROW_COUNT = 1_000
_MAX_LISTED_COLUMNS = 30


@dataclass
class TableSchema:
    text_fields: list[TextField]
    is_detected: bool
    """Whether `text_fields` were detected, not named by the user."""
    unread_columns: list[str]
    title_column: str | None
    date_column: str | None
    carried_columns: dict[str, str]
    """The attribute name of each column that is copied to the outputs."""
    attribute_names: list[str]


def detect_schema(table: Table, options: ReadOptions) -> TableSchema:
    columns = table.columns
    if table.text_column:
        options = replace(options, text_fields=[table.text_column])
    if len(columns) > limits.MAX_COLUMN_COUNT:
        raise InputError(f"The table has more than the limit of {limits.MAX_COLUMN_COUNT:,} columns. Remove some.")
    first_rows, table.rows = peek_items(table.rows, _SAMPLE_ROW_COUNT)
    if not columns:
        raise InputError(next((row.problem for row in first_rows if row.problem), "The table has no rows."))
    sample = [row.cells for row in first_rows] + table.extra_sample
    fields = _select_text_fields(columns, sample, options)
    read_columns = [column for field in fields for column in field.columns]
    date_column = next(iter(find_columns(columns, [options.date_field])), None) or select_date_column(columns, sample)

    # Detected columns other than the main text remain attributes of it, such as a report's location.
    main_columns = fields[0].columns if len(fields[0].columns) == 1 else []
    omitted = read_columns if options.text_fields else main_columns
    hint_columns = find_columns(columns, [options.hint_field])
    carried = [name for name in columns if name in hint_columns or (name not in omitted and name.lower() != "title")]
    origin_names = ["sheet"] * bool(table.sheet) + ["text_field"] * (len(fields) > 1)
    reserved_names = ["title", "date", *origin_names]
    names = ["date_text" if name.lower() == "date" else sanitize_text(name) for name in carried]
    carried_names = deduplicate_names(reserved_names + names)[len(reserved_names) :]
    titles = [name for name in columns if classify_column_name(name)[::2] == ("title", "")]
    return TableSchema(
        text_fields=fields,
        is_detected=not options.text_fields,
        unread_columns=[name for name in columns if name not in read_columns],
        title_column=min(titles, key=lambda name: name.lower() != "title", default=None),
        date_column=date_column,
        carried_columns=dict(zip(carried, carried_names, strict=True)),
        attribute_names=carried_names + origin_names,
    )


def find_columns(columns: Iterable[str], requested_names: Sequence[str]) -> list[str]:
    """Return the columns that match `requested_names`, in that order, ignoring case and spacing."""
    columns_by_key = {_normalize_column_name(name): name for name in columns}
    keys = dict.fromkeys(map(_normalize_column_name, requested_names))
    return [columns_by_key[key] for key in keys if key and key in columns_by_key]


def deduplicate_names(names: Iterable[str]) -> list[str]:
    """Number blank and repeated names. Layers ignore the case of field names, so this does too."""
    unique_names: dict[str, str] = {}
    for number, original_name in enumerate(names, start=1):
        name = " ".join(original_name.split()) or f"column_{number}"
        while name.casefold() in unique_names:
            name = f"{name}_{number}"
        unique_names[name.casefold()] = name
    return list(unique_names.values())


def _normalize_column_name(name: str) -> str:
    return " ".join(name.split()).casefold()


def _select_text_fields(columns: list[str], sample: list[dict[str, Any]], options: ReadOptions) -> list[TextField]:
    if options.text_fields:
        fields = [TextField(((name,),)) for name in find_columns(columns, options.text_fields)]
        cause = f"no column named {' or '.join(options.text_fields)}"
    else:
        # A hint is the origin of a text, so it is not a location to map.
        excluded = find_columns(columns, [options.hint_field, options.date_field])
        fields = select_text_columns([name for name in columns if name not in excluded] or columns, sample)
        cause = "no column of text or locations"
    if not fields:
        names = ", ".join(columns[:_MAX_LISTED_COLUMNS]) + (", ..." if len(columns) > _MAX_LISTED_COLUMNS else "")
        raise InputError(f"The table has {cause}. Name one of its columns in FIELDS: {names}.")
    return fields
