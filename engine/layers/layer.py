"""A user's layer as rows whose values are accessed by field role."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice

import shapely

from ..core.errors import InputError
from ..core.input_table import InputTable, Record, format_cell
from ..geometry.centroids import compute_centroid
from ..geometry.geodesy import LatLon
from ..text.null_values import is_null_value
from .field_detection import FIELD_ROLES, detect_fields
from .field_samples import Columns, FieldMapping

_SAMPLE_ROW_COUNT = 2000
_MAX_VALUE_LENGTH = 500
_ALIAS_SEPARATOR = re.compile(r"\s*[;|]\s*")
_DEGREES = re.compile(r"([-+−]?)\s*([0-9]*[.,]?[0-9]+(?:e[-+]?[0-9]+)?)\s*°?\s*([nsew]?)", re.I)


class InvalidRowError(InputError):
    """The latitude or longitude of one row is invalid. The other rows remain readable."""


class Layer:
    """`role` is a key of `FIELD_ROLES`. An override applies only if the table has all of its fields."""

    def __init__(self, role: str, table: InputTable, overrides: FieldMapping) -> None:
        self.role = role
        self.name = table.name
        self.fields = table.fields
        self._sample_records = list(islice(table.records, _SAMPLE_ROW_COUNT))
        self._records = chain(self._sample_records, table.records)
        self.sample: Columns = {
            name: [_normalize_cell(record[index]) for record in self._sample_records]
            for index, name in enumerate(self.fields, 1)
        }
        fields_by_folded_name = {name.casefold(): name for name in self.fields}
        self.applied_overrides = {
            field_role: [fields_by_folded_name[name.casefold()] for name in names]
            for field_role, names in overrides.items()
            if all(name.casefold() in fields_by_folded_name for name in names)
        }
        self.field_mapping = detect_fields(role, self.sample) | self.applied_overrides
        if "address" in self.applied_overrides and "number" not in self.applied_overrides:
            self.field_mapping.pop("number", None)
        if self.has_shapes:
            self._check_crs()
            self.field_mapping.pop("lat", None)
            self.field_mapping.pop("lon", None)

    @property
    def is_empty(self) -> bool:
        return not self._sample_records

    @property
    def has_shapes(self) -> bool:
        return any(record[0] for record in self._sample_records)

    @property
    def has_lines(self) -> bool:
        return any(shape.length for shape in self._iter_sample_shapes())

    def has_field(self, field_role: str) -> bool:
        return bool(self.field_mapping.get(field_role))

    def require_fields(self, *field_roles: str) -> None:
        for field_role in field_roles:
            if not self.has_field(field_role):
                raise InputError(
                    f'No field of "{self.name}" was detected for the role "{field_role}". Its fields are: '
                    f"{', '.join(self.fields) or 'none'}. Write {field_role}=FIELD in the fields parameter for "
                    f"{self.role}, whose roles are: {', '.join(FIELD_ROLES[self.role])}."
                )

    def iter_rows(self) -> Iterator[Row]:
        """Iterate over the rows. This consumes the table."""
        indexes = {role: [self.fields.index(name) + 1 for name in names] for role, names in self.field_mapping.items()}
        return (Row(self, indexes, record, row_number) for row_number, record in enumerate(self._records, 1))

    def _iter_sample_shapes(self) -> Iterator[shapely.Geometry]:
        return (shape for shape in map(_parse_shape, self._sample_records) if shape is not None)

    def _check_crs(self) -> None:
        """One shape out of range is skipped later. If all are, the layer's declared CRS is wrong."""
        if not any(_is_in_wgs84_range(*shape.bounds) for shape in self._iter_sample_shapes()):
            raise InputError(
                f'The geometries of "{self.name}" are outside the range of latitude and longitude.'
                " Set the layer's true CRS."
            )


class Row:
    __slots__ = ("_field_indexes", "_layer", "_record", "_row_number")

    def __init__(self, layer: Layer, field_indexes: dict[str, list[int]], record: Record, row_number: int) -> None:
        self._layer = layer
        self._field_indexes = field_indexes
        self._record = record
        self._row_number = row_number

    def __getitem__(self, field_role: str) -> str:
        return " ".join(self._get_values(field_role))

    def get_field(self, name: str) -> str:
        return _normalize_cell(self._record[self._layer.fields.index(name) + 1])

    def get_aliases(self) -> list[str]:
        return [name for value in self._get_values("alias") for name in _ALIAS_SEPARATOR.split(value) if name]

    def get_shape(self) -> shapely.Geometry | None:
        """Return the geometry, or a point from the `lat` and `lon` fields. None if it is missing or out of range."""
        if not self._record[0]:
            position = self._parse_position()
            return position and shapely.Point(position.lon, position.lat)
        shape = _parse_shape(self._record)
        return shape if shape is not None and _is_in_wgs84_range(*shape.bounds) else None

    def get_position(self) -> LatLon | None:
        if not self._record[0]:
            return self._parse_position()
        shape = self.get_shape()
        return shape and LatLon(*compute_centroid(shape)[:2])

    def _get_values(self, field_role: str) -> list[str]:
        indexes = self._field_indexes.get(field_role, ())
        return [value for index in indexes if (value := _normalize_cell(self._record[index]))]

    def _parse_position(self) -> LatLon | None:
        lat_text, lon_text = self["lat"], self["lon"]
        if not (lat_text and lon_text):
            return None
        lat, lon = self._parse_degrees(lat_text), self._parse_degrees(lon_text)
        if not _is_in_wgs84_range(lon, lat, lon, lat):
            raise InvalidRowError(
                f'Row {self._row_number:,} of "{self._layer.name}" has latitude {lat:g} and longitude {lon:g}, which is'
                " out of range. Check that these are in degrees and not swapped."
            )
        # Tables write an unknown position as 0, 0.
        return LatLon(lat, lon) if lat or lon else None

    def _parse_degrees(self, text: str) -> float:
        match = _DEGREES.fullmatch(text)
        if match is None:
            raise InvalidRowError(
                f'Row {self._row_number:,} of "{self._layer.name}" has "{text}" as a latitude or longitude. '
                "Write decimal degrees, such as -75.1652."
            )
        is_negative = match[1] in ("-", "−") or match[3].lower() in ("s", "w")
        return float(match[2].replace(",", ".")) * (-1 if is_negative else 1)


def _parse_shape(record: Record) -> shapely.Geometry | None:
    # GEOS decodes hexadecimal several times more slowly than Python.
    shape = shapely.from_wkb(bytes.fromhex(record[0]), on_invalid="ignore") if record[0] else None
    return None if shape is None or shape.is_empty else shape


def _is_in_wgs84_range(west: float, south: float, east: float, north: float) -> bool:
    return -180 <= west <= east <= 180 and -90 <= south <= north <= 90


def _normalize_cell(cell: object) -> str:
    return _normalize_text(format_cell(cell)[:_MAX_VALUE_LENGTH])


@lru_cache(maxsize=1 << 14)
def _normalize_text(text: str) -> str:
    value = " ".join(unicodedata.normalize("NFKC", text).split())
    return "" if is_null_value(value) else value
