"""Resolves OpenStreetMap's indirect addresses: street relations and interpolation ways."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable, Iterator
from itertools import pairwise
from math import ceil
from typing import NamedTuple

import numpy as np

from ...addresses.house_numbers import parse_house_number
from ...geometry.geodesy import LatLon, compute_planar_distance_m
from .osm_reader import OsmFeature, StreetRelation, Tags
from .staging_database import StagingDatabase

_INTERPOLATION_STEPS = {"odd": 2, "even": 2, "all": 1}
_MAX_INTERPOLATED_POINTS = 25
"""For one span. The geocoder interpolates the omitted numbers between their neighbors."""
_MAX_INTERPOLATED_SPAN = 2000
_MIN_INTERPOLATION_ERROR_M = 10
_INTERPOLATION_ERROR_FRACTION = 0.15
_TABLES = """
PRAGMA journal_mode = OFF;
CREATE TABLE addresses (type, id, number, street, town, lat, lon, PRIMARY KEY (type, id)) WITHOUT ROWID;
CREATE TABLE street_names (id INTEGER PRIMARY KEY, name);
"""


class _Address(NamedTuple):
    number: str
    street: str
    town: str
    lat: float
    lon: float


def get_town(tags: Tags) -> str:
    return tags.get("addr:village") or tags.get("addr:town") or tags.get("addr:city", "")


class OsmAddressResolver:
    """Holds addresses on disk, by element id, until the ways and relations that refer to them are read."""

    def __init__(self, staging: StagingDatabase) -> None:
        self._staging = staging
        self._connection = sqlite3.connect("")
        self._connection.executescript(_TABLES)
        self._interpolation_ways: list[tuple[str, str, list[int], bytes]] = []
        self.has_streetless_addresses = False

    def close(self) -> None:
        self._connection.close()

    def add_address(self, feature: OsmFeature) -> None:
        street = _get_street(feature.tags)
        self.has_streetless_addresses |= not street
        row = (*feature.osm_id, feature.tags["addr:housenumber"], street, get_town(feature.tags), *feature.position)
        self._connection.execute("INSERT OR IGNORE INTO addresses VALUES (?, ?, ?, ?, ?, ?, ?)", row)

    def add_street_name(self, way_id: int, name: str) -> None:
        self._connection.execute("INSERT OR IGNORE INTO street_names VALUES (?, ?)", (way_id, name))

    def add_interpolation_way(self, feature: OsmFeature) -> None:
        vertices = np.array(feature.shape.coords).tobytes()
        method = feature.tags["addr:interpolation"]
        self._interpolation_ways.append((method, _get_street(feature.tags), feature.node_ids, vertices))

    def apply_street_relations(self, relations: Iterable[StreetRelation]) -> None:
        """Give the relation's street to each member that has no `addr:street`."""
        for tags, members in relations:
            street_ids = (way_id for (osm_type, way_id), role in members if (osm_type, role) == ("w", "street"))
            # A relation's own name often has a suffix, such as the postcode, so a member way's name is preferred.
            street = next(filter(None, map(self._get_street_name, street_ids)), tags.get("name", ""))
            self._connection.executemany(
                "UPDATE addresses SET street = ? WHERE type = ? AND id = ? AND street = ''",
                [(street, *osm_id) for osm_id, role in members if role != "street"],
            )

    def stage_addresses(self) -> int:
        """Stage all addresses, and return the number skipped for lack of a street or of a valid number."""
        for method, street, node_ids, vertices in self._interpolation_ways:
            self._stage_interpolation(method, street, node_ids, np.frombuffer(vertices, complex).tolist())
        skipped_count = 0
        for numbers, street, town, lat, lon in self._connection.execute(
            "SELECT number, street, town, lat, lon FROM addresses"
        ):
            results = [
                self._staging.add_address(number, street, LatLon(lat, lon), town)
                for number in numbers.replace(",", ";").split(";")
            ]
            skipped_count += not any(results)
        return skipped_count

    def _get_street_name(self, way_id: int) -> str:
        row = self._connection.execute("SELECT name FROM street_names WHERE id = ?", (way_id,)).fetchone()
        return row[0] if row else ""

    def _stage_interpolation(self, method: str, way_street: str, node_ids: list[int], vertices: list[complex]) -> None:
        query = "SELECT number, street, town, lat, lon FROM addresses WHERE type = 'n' AND id = ?"
        rows = (self._connection.execute(query, (node_id,)).fetchone() for node_id in node_ids)
        anchors = [(index, _Address._make(row)) for index, row in enumerate(rows) if row]
        for (start_index, start), (end_index, end) in pairwise(anchors):
            street = start.street or end.street or way_street
            if end.street not in ("", street):
                continue
            self._connection.executemany(
                "UPDATE addresses SET street = ? WHERE type = 'n' AND id = ?",
                [(street, node_ids[start_index]), (street, node_ids[end_index])],
            )
            line = vertices[start_index : end_index + 1]
            distances_m = np.cumsum([0, *(compute_planar_distance_m(*pair) for pair in pairwise(line))])
            error_m = max(_MIN_INTERPOLATION_ERROR_M, round(_INTERPOLATION_ERROR_FRACTION * distances_m[-1]))
            for number, fraction in _interpolate_numbers(method, start.number, end.number):
                point = complex(np.interp(fraction * distances_m[-1], distances_m, line))
                self._staging.add_address(number, street, LatLon(point.imag, point.real), start.town, error_m=error_m)


def _get_street(tags: Tags) -> str:
    return tags.get("addr:street") or tags.get("addr:place", "")


def _interpolate_numbers(method: str, start_text: str, end_text: str) -> Iterator[tuple[str, float]]:
    """Yield each house number strictly between two, with its fraction of the distance from the first."""
    start, end = parse_house_number(start_text), parse_house_number(end_text)
    if start is None or end is None or start.second or end.second:
        return
    if method == "alphabetic":
        if start.first == end.first:
            # A number without a letter precedes "a".
            first, last = (ord(number.letter) if number.letter else ord("a") - 1 for number in (start, end))
            for code in range(min(first, last) + 1, max(first, last)):
                yield f"{start.first}{chr(code)}", (code - first) / (last - first)
        return
    step = int(method) if method.isdecimal() and len(method) < 5 else _INTERPOLATION_STEPS.get(method, 0)
    low, high = sorted((start.first, end.first))
    if step and 0 < high - low <= _MAX_INTERPOLATED_SPAN and (high - low) % step == 0:
        step *= ceil((high - low) / step / _MAX_INTERPOLATED_POINTS)
        for value in range(low + step, high, step):
            yield str(value), (value - start.first) / (end.first - start.first)
