"""JSON: a list of records, an object that holds such lists at any depth, or records one after another."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from typing import Any

import ijson

from ...core.column_names import ADDRESS_ROLES, TEXT_ROLES, classify_column_name
from ...core.column_roles import count_words
from ...core.errors import InputError
from ..decoding import detect_encoding, open_text
from ..inputs import InputFile, ReadOptions
from ..reader_results import Row, Table, format_excerpt
from .records import build_record_table, flatten_record, is_prose
from .table_schema import find_columns

Events = Iterator[tuple[str, Any]]

_PARSER_OPTIONS = {"multiple_values": True, "allow_comments": True}
_KEY_COLUMN = "key"


class _Utf8Stream:
    """Transcodes a file for ijson, which accepts only UTF-8."""

    def __init__(self, file: InputFile, encoding: str) -> None:
        self._stream = open_text(file, encoding)
        self.character_count = 0

    def read(self, size: int) -> bytes:
        text = self._stream.read(size)
        self.character_count += len(text)
        return text.encode()

    def close(self) -> None:
        self._stream.close()


def read_file(file: InputFile, options: ReadOptions) -> Iterator[Table]:
    encoding = detect_encoding(file, options.encoding)
    with closing(_Utf8Stream(file, encoding)) as stream:
        prefix = _find_record_prefix(stream, options)

    def iter_rows() -> Iterator[Row]:
        number = 0
        with closing(_Utf8Stream(file, encoding)) as stream:
            if prefix is None:
                records = _iter_nested_records(ijson.basic_parse(stream, **_PARSER_OPTIONS), file.problems)
            else:
                records = ijson.items(stream, prefix, **_PARSER_OPTIONS)
            try:
                for number, record in enumerate(records, start=1):
                    yield Row(number, flatten_record(record), stream.character_count / file.size)
            except ijson.JSONError as error:
                cause = str(error).splitlines()[0].strip(" .")
                raise InputError(
                    f"The file is truncated or not valid JSON after {number:,} records ({cause}). Export it again."
                ) from error

    yield build_record_table(iter_rows)


def _find_record_prefix(stream: _Utf8Stream, options: ReadOptions) -> str | None:
    """Return "item" if the root is a list of records, "" if it is a record, and None if it contains records."""
    own_length = nested_length = 0
    with suppress(ijson.JSONError):
        events = ijson.parse(stream, **_PARSER_OPTIONS)
        _, first_event, _ = next(events, ("", "", None))
        if first_event != "start_map":
            return "item" if first_event == "start_array" else ""
        for prefix, event, value in events:
            if not prefix and event == "end_map":
                break
            if event != "string":
                continue
            if prefix == "text" or find_columns([prefix], options.text_fields):
                return ""
            if ".item" in prefix:
                nested_length += len(value)
            elif "." not in prefix and classify_column_name(prefix).role == "text":
                own_length += len(value)
    return "" if own_length > nested_length else None


def _iter_nested_records(events: Events, problems: list[str]) -> Iterator[Any]:
    for event, value in events:
        if event != "start_map":
            yield _build_value(event, value, events)
            continue
        has_lists, remainder = yield from _stream_object(events, "")
        if remainder.get("type") == "FeatureCollection":
            continue
        cells = flatten_record(remainder) if has_lists else {}
        if not has_lists or any(is_prose(cell) or _is_location(key, cell) for key, cell in cells.items()):
            yield from _split_keyed_records(remainder)
        elif texts := [f"{key}: {cell}" for key, cell in cells.items() if isinstance(cell, str) and count_words(cell)]:
            problems.append(f"The values outside the records were not mapped: {format_excerpt(texts)}.")


def _is_location(key: str, cell: Any) -> bool:
    return isinstance(cell, str) and classify_column_name(key).role in ADDRESS_ROLES


def _stream_object(events: Events, path: str) -> Generator[Any, None, tuple[bool, dict[str, Any]]]:
    """Yield the records in each list under an object. Return whether there were any, and the object's other values."""
    has_lists = False
    remainder: dict[str, Any] = {}
    for event, key in events:
        if event == "end_map":
            break
        event, value = next(events)
        if event == "start_map":
            has_inner_lists, remainder[key] = yield from _stream_object(events, f"{path}{key}.")
            has_lists |= has_inner_lists
        elif event == "start_array":
            # A list's key is data if it is a date or a number, as in {"2024-03-01": [...]}.
            key_cell = {_KEY_COLUMN: path + key} if any(map(str.isdigit, path + key)) else {}
            other_items = []
            for item in _iter_items(events):
                if isinstance(item, dict) or is_prose(item) or (isinstance(item, list) and any(map(is_prose, item))):
                    has_lists = True
                    yield key_cell | flatten_record(item) if key_cell else item
                else:
                    other_items.append(item)
            if other_items:
                remainder[key] = other_items
        else:
            remainder[key] = value
    return has_lists, remainder


def _iter_items(events: Events) -> Iterator[Any]:
    for event, value in events:
        if event == "end_array":
            return
        yield _build_value(event, value, events)


def _build_value(event: str, value: Any, events: Events) -> Any:
    if event == "start_array":
        return list(_iter_items(events))
    if event != "start_map":
        return value
    result = {}
    for event, key in events:
        if event == "end_map":
            break
        result[key] = _build_value(*next(events), events)
    return result


def _split_keyed_records(root: dict[str, Any]) -> list[Any]:
    """Return the records of an object that has records or texts by key, or columns as pandas writes them."""
    values = list(root.values())
    if not values:
        return []
    if all(isinstance(value, dict) for value in values):
        row_keys = list(dict.fromkeys(key for value in values for key in value))
        if len(root) > 1 and row_keys and all(map(str.isdigit, row_keys)):
            return [{column: cells.get(row_key) for column, cells in root.items()} for row_key in row_keys]
        if len(root) == 1 and not _has_column_names(values[0]):
            return _split_keyed_records(values[0])
    if all(isinstance(value, list) for value in values) and _has_column_names(root):
        if len(set(map(len, values))) == 1:
            return [dict(zip(root, cells, strict=True)) for cells in zip(*values, strict=True)]
    elif len(root) > 1 and not _has_column_names(root):
        return [{_KEY_COLUMN: key, **flatten_record(value)} for key, value in root.items()]
    return [root]


def _has_column_names(record: dict[str, Any]) -> bool:
    """Return whether the keys of `record` name columns, as opposed to identifying rows."""
    names = [key for key in record if not any(map(str.isdigit, key))]
    roles = [classify_column_name(name).role for name in names]
    return 2 * len(names) > len(record) and any(role in TEXT_ROLES or role in ADDRESS_ROLES for role in roles)
