"""Records, during a build, the grid cells that the data covers and the towns that contain them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import shapely

from ...geometry.centroids import compute_centroid
from ...geometry.geodesy import compute_planar_distance_m
from ...text.normalization import normalize_name
from ..entry import Entry
from ..local_schema import Cell, get_grid_cell
from ..reverse_geocoder import ReverseGeocoder
from ..schema import Setting
from ..world import get_tile
from ..writer import GazetteerWriter

_BOUNDARY_BUFFER_DEGREES = 0.0005
"""A street along the city limits belongs to the city, on whichever side its center line is."""
_MAX_TOWN_DISTANCE_RADII = 2
_MIN_MAIN_TOWN_FRACTION = 0.4
_MAX_SAME_TOWN_DISTANCE_M = 30_000
_MAX_CITY_SIZE_DEGREES = 2


class _CoveredTown(NamedTuple):
    """The first items of a row of `Setting.TOWNS`. The last is the town's fraction of the features."""

    name: str
    admin1: str
    country: str
    lat: float
    lon: float


class RegionBuilder:
    def __init__(self, writer: GazetteerWriter, reverse_geocoder: ReverseGeocoder) -> None:
        self._writer = writer
        self._reverse_geocoder = reverse_geocoder
        self._world = reverse_geocoder.world
        self._towns: list[Entry] = []
        self._boundaries: list[shapely.Geometry | None] = []
        self._feature_counts: Counter[tuple[str, Entry | None]] = Counter()
        """By the town's name in the data and the world gazetteer's town at the feature."""
        self._sample_points: dict[str, complex] = {}

    def add_town(self, town: Entry, boundary: shapely.Geometry | None) -> None:
        """Register a town of the source data. All must be added before the first `find_town_name`."""
        self._towns.append(town)
        self._boundaries.append(boundary)

    def find_town_name(self, point: complex) -> str:
        """Return the smallest registered town whose boundary contains `point`, else the nearest without a boundary."""
        if not self._towns:
            return ""
        geometry = shapely.Point(point.real, point.imag)
        tree = self._boundary_tree
        if containing := [
            self._towns[index] for index in tree.query(geometry) if tree.geometries[index].contains(geometry)
        ]:
            return min(containing, key=lambda town: town.radius_m).name
        for index in self._center_tree.query_nearest(geometry):
            town = self._towns[index]
            if _compute_town_distance_m(point, town) <= _MAX_TOWN_DISTANCE_RADII * town.radius_m:
                return town.name
        return ""

    def find_largest_town(self, boundary: shapely.Geometry) -> Entry | None:
        """Return the world gazetteer's most populous town inside `boundary`, with the boundary's radius."""
        west, south, east, north = boundary.bounds
        if max(east - west, north - south) > _MAX_CITY_SIZE_DEGREES:
            return None
        (min_row, min_column), (max_row, max_column) = get_tile(south, west), get_tile(north, east)
        towns = [
            entry
            for row in range(min_row, max_row + 1)
            for column in range(min_column, max_column + 1)
            for entry in self._world.list_tile_entries((row, column))
            if entry.place_type == "town" and shapely.contains_xy(boundary, entry.lon, entry.lat)
        ]
        town = max(towns, key=lambda town: town.population, default=None)
        return town and town._replace(radius_m=compute_centroid(boundary).radius_m)

    def add_coverage(self, cells: Iterable[Cell], point: complex, town: str, feature_count: int = 1) -> None:
        """Mark `cells` as covered, and count a street or venue at `point` toward `town`."""
        self._writer.connection.executemany("INSERT OR IGNORE INTO coverage (x, y) VALUES (?, ?)", cells)
        self._feature_counts[town, self._reverse_geocoder.find_town(point.imag, point.real)] += feature_count
        self._sample_points[town] = point

    def write_towns(self) -> list[str]:
        """Store the covered towns, in descending order of feature count, and return their names."""
        counts: Counter[_CoveredTown] = Counter()
        min_main_town_count = _MIN_MAIN_TOWN_FRACTION * self._feature_counts.total()
        for (name, world_town), count in self._feature_counts.items():
            if name:
                counts[self._identify_town(name, world_town)] += count
            # A town that only borders the data has its center outside the coverage, and few of the features.
            elif world_town and (self._is_covered(world_town) or count >= min_main_town_count):
                counts[_describe_town(world_town.name, world_town)] += count
        total = counts.total()
        self._writer.set_setting(Setting.TOWNS, [[*town, count / total] for town, count in counts.most_common()])
        return [town.name for town, _ in counts.most_common()]

    def _identify_town(self, name: str, world_town: Entry | None) -> _CoveredTown:
        """Return the world gazetteer's town `name` if it is near, else `name` with the containers of its position."""
        sample_point = self._sample_points[name]
        point = complex(world_town.lon, world_town.lat) if world_town else sample_point
        entries = (match.entry for match in self._world.find_by_name(normalize_name(name)))
        candidates = [entry for entry in entries if entry.place_type == "town"]
        nearest = min(candidates, key=lambda town: _compute_town_distance_m(point, town), default=None)
        if nearest and _compute_town_distance_m(point, nearest) <= _MAX_SAME_TOWN_DISTANCE_M + nearest.radius_m:
            return _describe_town(name, nearest)
        container = self._reverse_geocoder.find_town(sample_point.imag, sample_point.real)
        admin1, country = (container.admin1, container.country) if container else ("", "")
        return _CoveredTown(name, admin1, country, sample_point.imag, sample_point.real)

    def _is_covered(self, town: Entry) -> bool:
        query = "SELECT 1 FROM coverage WHERE x = ? AND y = ?"
        return bool(self._writer.connection.execute(query, get_grid_cell(complex(town.lon, town.lat))).fetchone())

    @cached_property
    def _boundary_tree(self) -> shapely.STRtree:
        boundaries = self._boundaries
        # Only a single city is buffered: among several, a street on a boundary is inside one of them.
        if len(boundaries) == 1 and boundaries[0]:
            boundaries = [boundaries[0].buffer(_BOUNDARY_BUFFER_DEGREES)]
        shapely.prepare(boundaries)
        return shapely.STRtree(boundaries)

    @cached_property
    def _center_tree(self) -> shapely.STRtree:
        pairs = zip(self._towns, self._boundaries, strict=True)
        return shapely.STRtree([None if boundary else shapely.Point(town.lon, town.lat) for town, boundary in pairs])


def _describe_town(name: str, entry: Entry) -> _CoveredTown:
    return _CoveredTown(name, entry.admin1, entry.country, entry.lat, entry.lon)


def _compute_town_distance_m(point: complex, town: Entry) -> float:
    return compute_planar_distance_m(point, complex(town.lon, town.lat))
