"""A parsed coordinate literal."""

from __future__ import annotations

from dataclasses import dataclass
from math import cos, hypot, radians

from ..geometry.geodesy import METERS_PER_DEGREE, LatLon

EXPLICIT_CONFIDENCE = 0.99
INFERRED_CONFIDENCE = 0.9
"""For a literal whose axis order or hemisphere is inferred."""
_MIN_RADIUS_M = 1.0
_RADIUS_PER_DIAGONAL = 0.4
"""A circle of this radius covers 90% of a square."""


@dataclass
class CoordinateMatch:
    start: int
    end: int
    lat: float
    lon: float
    radius_m: float
    confidence: float = EXPLICIT_CONFIDENCE
    alternative: LatLon | None = None
    """The position of a second valid parse of the same text."""


def compute_cell_radius_m(height_m: float, width_m: float) -> float:
    """Return the uncertainty radius of a point that is rounded to a grid cell of this size."""
    return max(_MIN_RADIUS_M, round(_RADIUS_PER_DIAGONAL * hypot(height_m, width_m), 1))


def compute_degree_cell_radius_m(lat: float, height: float, width: float) -> float:
    """Return `compute_cell_radius_m` for a cell at `lat` whose `height` and `width` are in degrees."""
    return compute_cell_radius_m(height * METERS_PER_DEGREE, width * cos(radians(lat)) * METERS_PER_DEGREE)


def is_valid_position(lat: float, lon: float) -> bool:
    """Programs write 0, 0 for an unknown position."""
    return abs(lat) <= 90 and abs(lon) <= 180 and bool(lat or lon)


def create_decimal_match(span: tuple[int, int], lat: str, lon: str) -> CoordinateMatch | None:
    """Return the match for two decimal numbers, or None if they are no valid position."""
    if not is_valid_position(float(lat), float(lon)):
        return None
    height, width = (10.0 ** -len(number.partition(".")[2]) for number in (lat, lon))
    return CoordinateMatch(*span, float(lat), float(lon), compute_degree_cell_radius_m(float(lat), height, width))
