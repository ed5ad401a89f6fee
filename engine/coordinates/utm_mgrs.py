"""Parses UTM coordinates, and the MGRS and US National Grid references that abbreviate them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from ..geometry.geodesy import LatLon
from .coordinate_match import EXPLICIT_CONFIDENCE, INFERRED_CONFIDENCE, CoordinateMatch, compute_cell_radius_m

GRID_TRIGGER_AFTER_DIGIT = (
    r"[0-9]? ?[C-X](?: ?[A-Z]{2}\s?[0-9]{2}|[0-9]{13})"
    r"|[0-9]{5,6}+(?:\.[0-9]+)?(?i:[ mE]*+[\s,;/]{0,3}(?:N|northing)?)[ :=]{0,2}[0-9]{6}"
)

_BANDS = "CDEFGHJKLMNPQRSTUVWX"
_BAND_DEGREES = 8
_MIN_LAT, _MAX_LAT = -80, 84
_BAND_TOLERANCE = 0.5
_COLUMN_LETTERS = ("ABCDEFGH", "JKLMNPQR", "STUVWXYZ")
_ROW_LETTERS = "ABCDEFGHJKLMNPQRSTUV"
_EVEN_ZONE_ROW_SHIFT = 5
_SQUARE_M = 100_000
_MAX_NORTHING_M = 10_000_000
_EASTINGS = range(100_000, 900_000)
_MIN_UNCUED_DIGIT_COUNT = 6

_ZONE = r"(?P<zone>0?[1-9]|[1-5]\d|60)"
_START = r"(?<![\w.,/#$-])"
_UTM_ZONE = rf"(?:UTM[ :]{{1,2}})?(?:(?i:zone):? )?{_ZONE} ?(?P<band>[{_BANDS}]|(?i:north|south))"
_UTM_OFFSETS = (
    r"(?:(?:E|(?i:easting))[ :=]{0,2})?0?(?P<easting>\d{6}(?:\.\d{1,3})?)(?i: ?m ?E| ?Em?| ?m)?[\s,;/]{1,3}"
    r"(?:(?:N|(?i:northing))[ :=]{0,2})?(?P<northing>\d{6,7}(?:\.\d{1,3})?)(?i: ?m ?N| ?Nm?| ?m)?"
)
_UTM_FORMS = [
    re.compile(rf"{_START}{_UTM_ZONE}[\s,:;]{{1,3}}{_UTM_OFFSETS}(?!\w|[.,]\d)"),
    re.compile(rf"{_START}{_UTM_OFFSETS}[\s,;]{{1,3}}(?=UTM|(?i:zone)){_UTM_ZONE}(?!\w)"),
    re.compile(rf"{_START}{_ZONE}(?P<band>[{_BANDS}])(?P<easting>\d{{6}})(?P<northing>\d{{7}})(?!\w|[.,]\d)"),
]
# "04 JAN 2024 1430" is also a valid reference.
_DATE = re.compile(r"[0-3]?\d ?(?:JAN|FEB|MAR|JUN|JUL|SEP|DEC) ?(?:(?:19|20)\d\d|\d\d ?\d\d$|\d\d\d{4}$)")
# So are "14 GMT 2010" and "25 KGS 1200".
_QUANTITY = re.compile(r"\d+ ?(?:GMT|UTC|[ECMP][SD]T|CET|DEG) ?\d{4}(?: \d{4})?$|\d+ [A-Z]{3} \d{4}$")
_MGRS = re.compile(
    rf"{_START}{_ZONE} ?(?P<band>[{_BANDS}]) ?(?P<column>[A-Z])(?P<row>[{_ROW_LETTERS}])\s?"
    r"(?P<digits>\d{5}\s\d{5}|\d{4}\s\d{4}|\d{3}\s\d{3}|\d{2} \d{2}|(?:\d\d){2,5})(?!\w|[.,-]\d)"
)
_CUE = re.compile(r"\b(?:mgrs|usng|grid)\b", re.IGNORECASE)
_CONTEXT_LENGTH = 30


def find_grid_references(text: str, start: int, end: int, is_cell: bool) -> Iterator[CoordinateMatch]:
    for pattern in _UTM_FORMS:
        for match in pattern.finditer(text, start, end):
            yield from _parse_utm(match)
    for match in _MGRS.finditer(text, start, end):
        digits = "".join(match["digits"].split())
        has_cue = _CUE.search(text, max(0, match.start() - _CONTEXT_LENGTH), match.start())
        # Short references look like part numbers.
        is_plausible = (is_cell or len(digits) >= _MIN_UNCUED_DIGIT_COUNT) and not _QUANTITY.match(match[0])
        if (has_cue or is_plausible) and not _DATE.match(match[0]):
            yield from _parse_mgrs(match, digits)


def _parse_utm(match: re.Match[str]) -> Iterator[CoordinateMatch]:
    """The letter is a latitude band, but people also write N and S for the hemisphere."""
    band, zone = match["band"].upper(), int(match["zone"])
    easting, northing = float(match["easting"]), float(match["northing"])
    points = []
    if (
        len(band) == 1
        and (point := _unproject_utm(zone, easting, northing, band >= "N"))
        and _is_in_band(band, point.lat)
    ):
        points.append(point)
    if band[0] in "NS" and (point := _unproject_utm(zone, easting, northing, band[0] == "N")) and point not in points:
        points.append(point)
    if points:
        alternative = points[1] if len(points) > 1 else None
        confidence = INFERRED_CONFIDENCE if alternative else EXPLICIT_CONFIDENCE
        yield CoordinateMatch(*match.span(), *points[0], compute_cell_radius_m(1, 1), confidence, alternative)


def _parse_mgrs(match: re.Match[str], digits: str) -> Iterator[CoordinateMatch]:
    zone, band = int(match["zone"]), match["band"]
    column = _COLUMN_LETTERS[(zone - 1) % len(_COLUMN_LETTERS)].find(match["column"])
    if column < 0:
        return
    row = (_ROW_LETTERS.index(match["row"]) - (0 if zone % 2 else _EVEN_ZONE_ROW_SHIFT)) % len(_ROW_LETTERS)
    axis_digit_count = len(digits) // 2
    cell_m = _SQUARE_M / 10**axis_digit_count
    # A reference names the south-west corner of its cell.
    easting = (column + 1) * _SQUARE_M + (int(digits[:axis_digit_count]) + 0.5) * cell_m
    # The row letters repeat every 2,000 km, and the band selects the repetition.
    for square_northing in range(row * _SQUARE_M, _MAX_NORTHING_M, len(_ROW_LETTERS) * _SQUARE_M):
        point = _unproject_utm(
            zone, easting, square_northing + (int(digits[axis_digit_count:]) + 0.5) * cell_m, band >= "N"
        )
        if point and _is_in_band(band, point.lat):
            yield CoordinateMatch(*match.span(), *point, compute_cell_radius_m(cell_m, cell_m))


def _unproject_utm(zone: int, easting: float, northing: float, is_northern: bool) -> LatLon | None:
    if int(easting) not in _EASTINGS or northing > _MAX_NORTHING_M:
        return None
    lon, lat = _load_projection(zone, is_northern)(easting, northing, inverse=True)
    return LatLon(lat, lon) if _MIN_LAT - _BAND_TOLERANCE <= lat <= _MAX_LAT + _BAND_TOLERANCE else None


@cache
def _load_projection(zone: int, is_northern: bool) -> Any:
    # Imported here because it is slow to load, and few texts hold grid references.
    from pyproj import Proj

    return Proj(proj="utm", zone=zone, south=not is_northern, ellps="WGS84")


def _is_in_band(band: str, lat: float) -> bool:
    south = _MIN_LAT + _BAND_DEGREES * _BANDS.index(band)
    north = _MAX_LAT if band == _BANDS[-1] else south + _BAND_DEGREES
    return south - _BAND_TOLERANCE <= lat <= north + _BAND_TOLERANCE
