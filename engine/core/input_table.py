"""A table that a user gave as input, independent of the interface that read it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Union

from .errors import InputError

Record = Sequence[Any]
"""A geometry as hexadecimal WKB in EPSG:4326, or "" for none; then one JSON scalar for each field."""


class InputTable(NamedTuple):
    name: str
    fields: list[str]
    records: Iterator[Record]
    row_count: int = 0
    """The expected number of records, for progress reports. 0 if unknown."""
    field_types: Sequence[type] = ()
    """str, int, float or bool for each field. Empty if the source has no types."""

    def get_columns(self) -> dict[str, type]:
        return dict(zip(self.fields, self.field_types or [str] * len(self.fields)))


TableSource = Union[InputTable, Path]
"""An open table, or the path of a file that the engine reads itself."""

_TRUE_VALUES = ("true", "t", "1")


def split_layer_path(source: Path) -> tuple[Path, str]:
    """Return the file and the layer name of `FILE|layername=NAME`. The name is empty for a plain path."""
    path, _, layer = str(source).partition("|layername=")
    return Path(path), layer


def format_cell(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    # Spreadsheets store house numbers and postcodes as floats.
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value)


def parse_boolean(value: Any) -> bool:
    """Parse a flag as GeoPackage, Shapefile and CSV drivers each store it."""
    return format_cell(value).lower() in _TRUE_VALUES


def find_field(fields: Sequence[str], name: str) -> int | None:
    """Return the index of the field `name`. An exact match precedes a case-insensitive one."""
    if name in fields:
        return fields.index(name)
    key = name.strip().casefold()
    return next((index for index, field in enumerate(fields) if field.strip().casefold() == key), None)


def get_field_index(fields: Sequence[str], name: str) -> int:
    index = find_field(fields, name)
    if index is None:
        raise InputError(
            f'The input has no field "{name}". Its fields are: {", ".join(fields)}. If these are not the column '
            'names, the file may have a title above its header: "Map files" reads such tables.'
        )
    return index


def resolve_field(fields: Sequence[str], requested: str, defaults: Sequence[str], parameter: str) -> str:
    """Return the table's spelling of `requested` or, if that is empty, of the first of `defaults` that exists."""
    name = requested or next((name for name in defaults if name and find_field(fields, name) is not None), "")
    if not name:
        raise InputError(f"Choose a field in {parameter}. The fields are: {', '.join(fields)}.")
    return fields[get_field_index(fields, name)]
