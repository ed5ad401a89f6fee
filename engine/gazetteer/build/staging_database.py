"""Holds imported features on disk until all sources are read, so that memory does not grow with their size.

Names are staged unparsed, because the locale that parses them is detected from the staged positions.
"""

from __future__ import annotations

import json
import re
import sqlite3
from collections.abc import Iterator, Sequence
from functools import lru_cache
from heapq import merge
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np
import shapely

from ...addresses.address_locale import AddressLocale
from ...addresses.house_numbers import parse_house_number
from ...addresses.street_names import parse_street
from ...geometry.geodesy import LatLon
from ..entry import Entry
from ..local_schema import NO_NUMBER

_COORDINATE_DECIMALS = 7
"""One centimeter, so that lines that meet share a vertex exactly."""
_SAMPLE_SIZE = 100
_NO_RANGES = ("", "", "", "")
_WORD_CHARACTER = re.compile(r"[^\W_]")
_ZIP_PLUS_FOUR = re.compile(r"([0-9]{5})-[0-9]{0,2}|([0-9]{5})-[0-9]{4}")
_TABLES = """
PRAGMA journal_mode = OFF;
CREATE TABLE segments (
    name, town, vertices, left_from, left_to, right_from, right_to, is_hyphenated, is_alias, line_id);
CREATE TABLE addresses (name, town, lat, lon, number, is_venue, error_m);
CREATE TABLE venues (entry, aliases, shape, descriptions, lat, lon);
CREATE TABLE postcodes (code, lat, lon);
"""


class StreetSegment(NamedTuple):
    key: str
    name: str
    town: str
    vertices: bytes
    """Longitude and latitude pairs, as doubles."""
    left_from: int
    left_to: int
    right_from: int
    right_to: int
    is_hyphenated: bool
    is_alias: bool
    line_id: int
    """Equal for the segments that stage one line under several names."""


class AddressPoint(NamedTuple):
    key: str
    name: str
    """The street's name."""
    town: str
    lat: float
    lon: float
    number: str
    is_venue: bool
    error_m: int
    """The expected error of an interpolated position; 0 for a surveyed one."""


class StagedVenue(NamedTuple):
    entry: Entry
    aliases: list[str]
    shape: bytes | None
    descriptions: tuple[str, str] | None
    """The category and layer name to classify the venue by. None if `entry` is final and is outside the region."""


class StagingDatabase:
    def __init__(self) -> None:
        # An empty name makes SQLite use a temporary file, which disappears even if the process is killed.
        self._connection = sqlite3.connect("")
        self._connection.executescript(_TABLES)
        self._line_count = 0

    def close(self) -> None:
        self._connection.close()

    def add_street(
        self, names: Sequence[str], shape: shapely.Geometry, town: str = "", ranges: Sequence[str] = _NO_RANGES
    ) -> None:
        """Stage a segment under each of `names`. `ranges` is left from, left to, right from and right to."""
        if not names:
            return
        bounds, is_hyphenated = _parse_ranges(ranges)
        for line in _extract_lines(shape):
            self._line_count += 1
            vertices = shapely.get_coordinates(line).round(_COORDINATE_DECIMALS).tobytes()
            self._connection.executemany(
                "INSERT INTO segments VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                [
                    (name, town, vertices, *bounds, is_hyphenated, name != names[0], self._line_count)
                    for name in dict.fromkeys(names)
                ],
            )
            # Only the longest part of a multipart line has the ranges.
            bounds = [NO_NUMBER] * len(bounds)

    def add_address(
        self, number: str, street: str, position: LatLon, town: str = "", is_venue: bool = False, error_m: int = 0
    ) -> bool:
        """Stage an address point. Return False if `number` is not a house number or `street` is blank."""
        if not _WORD_CHARACTER.search(street) or parse_house_number(number) is None:
            return False
        row = (street, town, position.lat, position.lon, number, is_venue, error_m)
        self._connection.execute("INSERT INTO addresses VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        return True

    def add_postcode(self, code: str, position: LatLon) -> None:
        """Stage one position that has the postcode `code`. A ZIP+4 code is truncated to its ZIP code."""
        code = code[:5] if _ZIP_PLUS_FOUR.fullmatch(code) else code.upper()
        if code.strip("0"):
            self._connection.execute("INSERT INTO postcodes VALUES (?, ?, ?)", (code, position.lat, position.lon))

    def add_venue(self, venue: StagedVenue) -> None:
        entry, aliases, shape, descriptions = venue
        row = (json.dumps(entry), json.dumps(aliases), shape, json.dumps(descriptions), entry.lat, entry.lon)
        self._connection.execute("INSERT INTO venues VALUES (?, ?, ?, ?, ?, ?)", row)

    def sample_positions(self) -> list[LatLon]:
        """Return evenly spaced positions of the segments or, if there are none, of the addresses or the venues."""
        first_vertices = [
            np.frombuffer(vertices, float, 2) for (vertices,) in self._sample_rows("segments", "vertices")
        ]
        return (
            [LatLon(float(lat), float(lon)) for lon, lat in first_vertices]
            or list(map(LatLon._make, self._sample_rows("addresses", "lat, lon")))
            or list(map(LatLon._make, self._sample_rows("venues", "lat, lon")))
        )

    def sample_street_names(self) -> list[str]:
        return [name for table in ("segments", "addresses") for (name,) in self._sample_rows(table, "name")]

    def _sample_rows(self, table: str, columns: str) -> sqlite3.Cursor:
        step = f"(SELECT max(rowid) / {_SAMPLE_SIZE} + 1 FROM {table})"  # nosec B608
        return self._connection.execute(f"SELECT {columns} FROM {table} WHERE (rowid - 1) % {step} = 0")  # nosec B608

    def count_street_rows(self) -> int:
        query = "SELECT (SELECT count(*) FROM segments) + (SELECT count(*) FROM addresses)"
        return self._connection.execute(query).fetchone()[0]

    def iter_street_groups(self, locale: AddressLocale) -> Iterator[tuple[list[StreetSegment], list[AddressPoint]]]:
        """Yield the segments and the addresses of each street key."""
        self._connection.create_function("street_key", 1, lambda name: parse_street(name, locale).key)
        query = "SELECT street_key(name) AS key, * FROM {} ORDER BY key, rowid"
        segments = map(StreetSegment._make, self._connection.execute(query.format("segments")))
        addresses = map(AddressPoint._make, self._connection.execute(query.format("addresses")))
        for key, group in groupby(merge(segments, addresses, key=itemgetter(0)), key=itemgetter(0)):
            unique_segments: dict[tuple[int, str], StreetSegment] = {}
            group_addresses = []
            for row in group:
                if isinstance(row, StreetSegment):
                    unique_segments.setdefault((row.line_id, parse_street(row.name, locale).identity), row)
                elif isinstance(row, AddressPoint):
                    group_addresses.append(row)
            if key:
                yield list(unique_segments.values()), group_addresses

    def iter_venues(self) -> Iterator[StagedVenue]:
        query = "SELECT entry, aliases, shape, descriptions FROM venues"
        for entry, aliases, shape, descriptions in self._connection.execute(query):
            yield StagedVenue(Entry(*json.loads(entry)), json.loads(aliases), shape, json.loads(descriptions))

    def iter_postcodes(self, locale: AddressLocale) -> Iterator[tuple[str, list[complex]]]:
        """Yield each postcode with its positions, as longitude + latitude * 1j."""
        pattern = re.compile(locale.country.get_pattern("addresses.postcode_pattern"))

        def restore_leading_zeros(code: str) -> str:
            """A spreadsheet saves 02108 as the number 2108."""
            return next(filter(pattern.fullmatch, (code, f"0{code}", f"00{code}")), code)

        self._connection.create_function("restore_leading_zeros", 1, restore_leading_zeros)
        rows = self._connection.execute("SELECT restore_leading_zeros(code), lat, lon FROM postcodes ORDER BY 1")
        for code, group in groupby(rows, key=itemgetter(0)):
            yield code, [complex(lon, lat) for _, lat, lon in group]


def _parse_ranges(ranges: Sequence[str]) -> tuple[list[int], bool]:
    """Return the four range bounds, and whether any is written with a hyphen."""
    values, hyphen_flags = zip(*map(_parse_bound, ranges), strict=True)
    bounds = list(values)
    for side in (slice(0, 2), slice(2, 4)):
        # Many layers write a side without houses as 0 to 0.
        if NO_NUMBER in bounds[side] or not any(bounds[side]):
            bounds[side] = NO_NUMBER, NO_NUMBER
    return bounds, any(hyphen_flags)


@lru_cache(maxsize=1 << 15)
def _parse_bound(text: str) -> tuple[int, bool]:
    number = parse_house_number(text) if text else None
    if number is None:
        return NO_NUMBER, False
    return NO_NUMBER if text.startswith("-") else number.joined, bool(number.second)


def _extract_lines(shape: shapely.Geometry) -> list[shapely.Geometry]:
    """Return the lines of `shape`, longest first. A point, such as a motorway exit, becomes a zero-length line."""
    is_multiline = isinstance(shape, shapely.MultiLineString)
    # QGIS reads every line of a Shapefile as a multi-line, and splitting one is slow.
    if isinstance(shape, shapely.LineString) or (is_multiline and shapely.get_num_geometries(shape) == 1):
        return [shape]
    if isinstance(shape, shapely.Point):
        return [shapely.LineString([shape, shape])]
    if isinstance(shape, shapely.Polygon | shapely.MultiPolygon):
        shape = shape.boundary
    elif is_multiline:
        shape = shapely.line_merge(shape, directed=True)
    lines = (line for part in shapely.get_parts(shape) if not part.is_empty for line in _extract_lines(part))
    return sorted(lines, key=lambda line: -line.length)
