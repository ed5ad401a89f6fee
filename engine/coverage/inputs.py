"""Reads the input tables of a coverage run."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import shapely

from ..core.errors import InputError
from ..core.input_table import InputTable, Record, format_cell, get_field_index, parse_boolean
from ..core.result_fields import COVERAGE_POINT_FIELDS
from ..geometry.geodesy import LatLon
from ..layers.result_dates import ISO_DATE, normalize_dates
from ..layers.result_tables import (
    ResultRow,
    iter_point_batches,
    parse_geometry,
    parse_number,
    read_doubt_reason,
    remove_digit_grouping,
)
from .aggregation import MentionPoint
from .area_assignment import PointEstimate

_PLAIN_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_NAME_FIELD = re.compile("name|title|label|nom|naam", re.IGNORECASE)
_REQUIRED_POINT_FIELDS = ("doc_id", "precision", "radius_m")


class InputArea(NamedTuple):
    name: str
    aliases: list[str]
    """Every text attribute, since any of them may be the name that a mention uses."""
    shape: shapely.Geometry | None
    population: float | None


def read_areas(fields: list[str], records: list[Record], name_field: str, population_field: str) -> list[InputArea]:
    name_index = get_field_index(fields, name_field) if name_field else _detect_name_field(fields, records)
    population_index = get_field_index(fields, population_field) if population_field else None
    areas = []
    for row_number, (geometry, *values) in enumerate(records, 1):
        name = ("" if name_index is None else format_cell(values[name_index])) or str(row_number)
        population = None if population_index is None else _parse_population(values[population_index], name)
        aliases = [value for value in values if isinstance(value, str)]
        areas.append(InputArea(name, aliases, parse_geometry(geometry, "AREAS"), population))
    if not any(area.shape for area in areas):
        raise InputError("AREAS holds no polygons. Choose another layer, or clear the selection.")
    return areas


def read_outlines(table: InputTable) -> dict[str, shapely.Geometry]:
    """Return the geometries of a POLYGONS output by `place_id`."""
    index = get_field_index(table.fields, "place_id") + 1
    shapes = {format_cell(record[index]): parse_geometry(record[0], "POLYGONS") for record in table.records}
    return {place_id: shapely.make_valid(shape) for place_id, shape in shapes.items() if shape}


def read_point_batches(table: InputTable, group_field: str, requires_primary: bool) -> Iterator[list[MentionPoint]]:
    required_fields = (*_REQUIRED_POINT_FIELDS, *(["is_primary"] if requires_primary else []))
    group_field = group_field and table.fields[get_field_index(table.fields, group_field)]
    if group_field:
        table = normalize_dates(table, group_field, rejects_ambiguous=True)
    for batch in iter_point_batches(table, required_fields, (*COVERAGE_POINT_FIELDS, group_field)):
        yield [_parse_point(position, row, row[group_field] if group_field else "") for position, row in batch]


def _parse_point(position: LatLon | None, row: ResultRow, group: str) -> MentionPoint:
    date = ISO_DATE.match(group)
    return MentionPoint(
        position=position
        and PointEstimate(*position, row["precision"], parse_number(row, "radius_m"), row["place"], row["place_id"]),
        doc_id=row["doc_id"],
        text_key=row["text_key"],
        group="-".join(date.groups()) if date else group.strip(),
        is_dateline=parse_boolean(row["is_dateline"]),
        is_inferred=row["kind"] == "inferred",
        role=row["role"],
        is_primary=parse_boolean(row["is_primary"]),
        doubt_reason=read_doubt_reason(row),
    )


def _detect_name_field(fields: list[str], records: list[Record]) -> int | None:
    """Return the text field whose name best suggests a label, or else the first text field."""
    indexes = [index for index in range(len(fields)) if any(isinstance(row[index + 1], str) for row in records)]
    named = [index for index in indexes if _NAME_FIELD.search(fields[index])]
    return min(named, key=lambda index: len(fields[index])) if named else next(iter(indexes), None)


def _parse_population(value: Any, area_name: str) -> float | None:
    if isinstance(value, int | float):
        # Census tables encode a missing value as a negative number.
        return value if value >= 0 else None
    text = format_cell(value).strip()
    if not any(character.isdigit() for character in text):
        return None
    text = remove_digit_grouping(text)
    if _PLAIN_NUMBER.fullmatch(text):
        return float(text.replace(",", "."))
    raise InputError(
        f'The population of {area_name} is "{text}", which is not a number. Correct it, or leave it empty.'
    )
