"""Parses the notations of GIS programs and web maps, which fix the axis order: GeoJSON, WKT, ISO 6709, map links."""

from __future__ import annotations

import re
from collections.abc import Iterator
from urllib.parse import unquote

from ..geometry.geodesy import compute_distance_m
from .coordinate_match import CoordinateMatch, create_decimal_match

_DECIMAL = r"(-?\d{1,3}(?:\.\d{1,17})?)"
_GEOMETRY = re.compile(
    r"""["']coordinates["']\s*:\s*\[[-\d\s.,\[\]]+\]"""
    r"|\b(?i:(?:multi)?(?:point|linestring|polygon)(?: ?z)?) ?\([-\d\s.,()]+\)"
)
_VERTEX = re.compile(r"(?:[\[(]|(?<=\d),(?=\s*[-\d.]+ [-\d]))\s*(-?\d+\.\d+)[\s,]+(-?\d+\.\d+)")
_ISO_6709 = re.compile(r"(?<![\w.+-])([-+]\d\d\.\d{3,17})([-+]\d{3}\.\d{3,17})(?:[-+]\d+(?:\.\d+)?)?/?")
_LINK = re.compile(r"""(?:https?://|www\.|\bgeo:)[^\s<>"]{1,2000}""")
_LINK_END_PUNCTUATION = ".,;:)]'"
# In order of preference: a link's marker precedes the center of its view.
_LINK_POSITIONS = [
    re.compile(pattern)
    for pattern in (
        rf"!3d{_DECIMAL}!4d{_DECIMAL}",
        rf"[?&]m?lat(?:itude)?={_DECIMAL}&m?(?:lon|lng|longitude)={_DECIMAL}",
        rf"(?:^geo:|[?&](?:q|query|destination|daddr|ll|cp|center|coordinate)=(?:loc:)?|/@|/(?:place|search)/)"
        rf"{_DECIMAL}[,~][ +]?{_DECIMAL}",
        rf"#(?:map=)?[\d.]{{1,5}}/{_DECIMAL}/{_DECIMAL}",
    )
]
_LONGITUDE_FIRST_LINK = re.compile(r"//[^/]*yandex\.")


def find_geometries(text: str, start: int, end: int) -> Iterator[CoordinateMatch]:
    """Yield a point as written, and any other geometry as the center of its bounds."""
    for match in _GEOMETRY.finditer(text, start, end):
        vertices = [create_decimal_match(match.span(), lat, lon) for lon, lat in _VERTEX.findall(match[0])]
        points = [vertex for vertex in vertices if vertex]
        if points and len(points) == len(vertices):
            lats, lons = [point.lat for point in points], [point.lon for point in points]
            lat, lon = (min(lats) + max(lats)) / 2, (min(lons) + max(lons)) / 2
            radius_m = max(points[0].radius_m, compute_distance_m(lat, lon, max(lats), max(lons)))
            yield CoordinateMatch(*match.span(), lat, lon, radius_m)


def find_iso_positions(text: str, start: int, end: int) -> Iterator[CoordinateMatch]:
    """Yield positions such as "+48.8577+002.2950/", which cameras and phones write."""
    for match in _ISO_6709.finditer(text, start, end):
        yield from filter(None, [create_decimal_match(match.span(), match[1], match[2])])


def find_map_links(text: str, start: int, end: int) -> Iterator[CoordinateMatch]:
    for match in _LINK.finditer(text, start, end):
        link = match[0].rstrip(_LINK_END_PUNCTUATION)
        decoded = unquote(link)
        position = next(filter(None, (pattern.search(decoded) for pattern in _LINK_POSITIONS)), None)
        if position and "." in position[1]:
            lat, lon = position.group(2, 1) if _LONGITUDE_FIRST_LINK.search(link) else position.group(1, 2)
            yield from filter(None, [create_decimal_match((match.start(), match.start() + len(link)), lat, lon)])
