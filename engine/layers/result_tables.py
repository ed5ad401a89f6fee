"""Reads the output tables of a Placelens run, in any format that they were saved in."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Literal

import numpy as np
import shapely
from numpy.typing import NDArray

from ..core.errors import InputError
from ..core.input_table import InputTable, find_field, format_cell, parse_boolean
from ..core.records import DOUBTFUL_THRESHOLD, is_town_only
from ..core.result_fields import find_result_fields
from ..geometry.geodesy import LatLon

ResultRow = dict[str, str]
DoubtReason = Literal["fallback", "doubtful"]

_BATCH_SIZE = 1_000
# Layers that cross the antimeridian may extend to longitude 360.
_MAX_LAT, _MAX_LON = 90, 360
_INTEGER_FIELDS = ("radius_m", "char_start", "char_end", "context_start")
_GROUPED_DIGITS = re.compile(r"\d{1,3}(?:[,.'\s]\d{3})+")


def iter_result_rows(
    table: InputTable, parameter: str, required_fields: Sequence[str], fields: Sequence[str]
) -> Iterator[tuple[str, ResultRow]]:
    """Yield each record's geometry, and its `fields` as text. A field that the table lacks is empty."""
    if missing := [name for name in required_fields if find_field(table.fields, name) is None]:
        raise InputError(f"{parameter} lacks the fields {', '.join(missing)}. Give it that layer of a Placelens run.")
    indexes = {name: index + 1 for name, index in find_result_fields(table.fields, fields).items()}
    blank_row = dict.fromkeys(fields, "")
    for record in table.records:
        yield record[0], blank_row | {name: format_cell(record[index]) for name, index in indexes.items()}


def iter_point_batches(
    table: InputTable, required_fields: Sequence[str], fields: Sequence[str]
) -> Iterator[list[tuple[LatLon | None, ResultRow]]]:
    """Yield the rows of POINTS with their positions. `fields` must include `POSITION_FIELDS`."""
    records = iter_result_rows(table, "POINTS", required_fields, fields)
    while batch := list(islice(records, _BATCH_SIZE)):
        shapes = shapely.from_wkb([bytes.fromhex(geometry) or None for geometry, _ in batch])
        coordinates, shape_indexes = shapely.get_coordinates(shapes, return_index=True)
        _check_degrees(coordinates, "POINTS")
        indexes, first_vertices = np.unique(shape_indexes, return_index=True)
        positions = dict(
            zip(indexes.tolist(), map(LatLon._make, coordinates[first_vertices, ::-1].tolist()), strict=True)
        )
        yield [(positions.get(index) or _parse_position(row), row) for index, (_, row) in enumerate(batch)]


def _parse_position(row: ResultRow) -> LatLon | None:
    """A row of POINTS in CSV has no geometry, but keeps `lat` and `lon`."""
    if not (row["lat"] and row["lon"]):
        return None
    lat, lon = parse_number(row, "lat"), parse_number(row, "lon")
    if not (abs(lat) <= _MAX_LAT and abs(lon) <= _MAX_LON):
        raise InputError(f'A row has lat="{row["lat"]}" and lon="{row["lon"]}"; expected degrees.')
    return LatLon(lat, lon)


def read_doubt_reason(row: ResultRow) -> DoubtReason | None:
    """Return why a row of POINTS is unreliable, or None. `row` must have `DOUBT_FIELDS`."""
    # Version 0.1.0 wrote no `is_fallback`.
    if parse_boolean(row["is_fallback"]) or (row["kind"] and is_town_only(row["kind"], row["precision"])):
        return "fallback"
    return "doubtful" if row["confidence"] and parse_number(row, "confidence") < DOUBTFUL_THRESHOLD else None


def parse_number(row: ResultRow, field: str) -> float:
    """An empty cell is 0."""
    text = remove_digit_grouping(row[field]) if field in _INTEGER_FIELDS else row[field]
    try:
        return float(text.replace(",", ".") or 0)
    except ValueError:
        raise InputError(f'A row has {field}="{row[field]}"; expected a number.') from None


def remove_digit_grouping(text: str) -> str:
    """`text` is an integer, which has no three decimals, so "1.234" and "1,234" are both thousands."""
    return re.sub(r"\D", "", text) if _GROUPED_DIGITS.fullmatch(text) else text


def parse_geometry(geometry: str, parameter: str) -> shapely.Geometry | None:
    shape = shapely.from_wkb(bytes.fromhex(geometry)) if geometry else None
    if shape is None or shape.is_empty:
        return None
    _check_degrees(shapely.bounds(shape).reshape(2, 2), parameter)
    return shape


def _check_degrees(coordinates: NDArray[np.float64], parameter: str) -> None:
    is_in_range = (np.abs(coordinates) <= (_MAX_LON, _MAX_LAT)).all(axis=1)
    if not is_in_range.all():
        x, y = coordinates[is_in_range.argmin()]
        raise InputError(f"{parameter} has the coordinates ({x:g}, {y:g}), which are not degrees. Set its CRS.")
