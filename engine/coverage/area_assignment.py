"""Assigns a placed mention to the user's areas."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from enum import Enum
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from ..core.area_rules import BORDER_TOLERANCE_M, CENTERLINE_PRECISIONS, MIN_DISC_OVERLAP
from ..geometry.geodesy import METERS_PER_DEGREE
from ..text.normalization import normalize_name

MIN_OUTLINE_OVERLAP = 0.6
"""The fraction of a place's outline that must lie in an area."""
MIN_SAME_NAME_OVERLAP = 0.05
"""Enough for an area that has the place's own name, however long and thin it is."""

_POINT_PRECISIONS = (*CENTERLINE_PRECISIONS, "address", "venue")
_UNIT_DISC = shapely.get_coordinates(shapely.Point(0, 0).buffer(1, quad_segs=6))
_FOOTPRINT_CACHE_SIZE = 100_000


class PointEstimate(NamedTuple):
    lat: float
    lon: float
    precision: str
    radius_m: float
    place: str
    place_id: str


class UnassignedReason(Enum):
    TOO_COARSE = "too_coarse"
    OUTSIDE = "outside"


Assignment = list[int] | UnassignedReason
"""The indexes of the areas that share a mention equally, or why there are none."""


class AreaIndex:
    def __init__(
        self,
        shapes: Sequence[shapely.Geometry | None],
        names: Sequence[Sequence[str]],
        outlines: Mapping[str, shapely.Geometry],
    ) -> None:
        """`shapes` are in degrees, and may be invalid or missing. `names` has each one's aliases.

        `outlines` holds the geometries of the mentioned places, by `place_id`.
        """
        self._outlines = outlines
        self._assign_footprint_cached = lru_cache(_FOOTPRINT_CACHE_SIZE)(self._assign_footprint)
        self._names = [{normalize_name(name) for name in aliases} for aliases in names]
        self.shapes = shapely.make_valid(np.array(shapes, dtype=object), method="structure", keep_collapsed=False)
        self.square_meters = np.nan_to_num(shapely.area(shapely.transform(self.shapes, _project_equal_area)))
        self._tree = shapely.STRtree(self.shapes)
        shapely.prepare(self.shapes)
        west, south, east, north = shapely.total_bounds(self.shapes)
        self._center = shapely.Point((west + east) / 2, (south + north) / 2)

    def assign_points(self, positions: Collection[PointEstimate]) -> dict[PointEstimate, Assignment]:
        precise = [position for position in positions if position.precision in _POINT_PRECISIONS]
        assignments = dict(zip(precise, self._assign_precise_points(precise), strict=True))
        return {
            position: assignments.get(position) or self._assign_footprint_cached(position) for position in positions
        }

    def _assign_precise_points(self, positions: list[PointEstimate]) -> list[Assignment]:
        lats, lons, radii_m = np.array([(item.lat, item.lon, item.radius_m) for item in positions]).reshape(-1, 3).T
        search_areas = shapely.points(lons, lats)
        # An address or a venue is on one side of the street.
        is_on_centerline = np.array([position.precision in CENTERLINE_PRECISIONS for position in positions], bool)
        search_areas[is_on_centerline] = _create_discs(
            lats[is_on_centerline], lons[is_on_centerline], BORDER_TOLERANCE_M
        )
        pairs = self._tree.query(search_areas)
        # The tree's own predicate would prepare each search area, instead of using the prepared polygons.
        pairs = pairs[:, shapely.intersects(self.shapes[pairs[1]], search_areas[pairs[0]])]
        is_large_enough = self.square_meters[pairs[1]] >= MIN_DISC_OVERLAP * np.pi * radii_m[pairs[0]] ** 2
        area_indexes: list[list[int]] = [[] for _ in positions]
        for position_index, area_index in pairs.T[is_large_enough].tolist():
            area_indexes[position_index].append(area_index)
        inside = set(pairs[0].tolist())
        return [
            sorted(indexes) or (UnassignedReason.TOO_COARSE if index in inside else UnassignedReason.OUTSIDE)
            for index, indexes in enumerate(area_indexes)
        ]

    def _assign_footprint(self, position: PointEstimate) -> Assignment:
        lat, lon, _, radius_m, place, place_id = position
        point, outline = shapely.Point(lon, lat), self._outlines.get(place_id)
        footprint = _create_discs(lat, lon, max(radius_m, BORDER_TOLERANCE_M)) if outline is None else outline
        containing = self._tree.query(point, "intersects").tolist()
        name = normalize_name(place.partition(",")[0])
        same_name = [index for index in containing if name and name in self._names[index]]
        assigned = self._filter_by_overlap(same_name, footprint, MIN_SAME_NAME_OVERLAP) or self._filter_by_overlap(
            self._tree.query(footprint).tolist(),
            footprint,
            MIN_DISC_OVERLAP if outline is None else MIN_OUTLINE_OVERLAP,
        )
        return assigned or (
            UnassignedReason.TOO_COARSE
            if containing or footprint.intersects(self._center)
            else UnassignedReason.OUTSIDE
        )

    def _filter_by_overlap(self, indexes: list[int], footprint: shapely.Geometry, min_overlap: float) -> list[int]:
        min_area = min_overlap * footprint.area
        large_enough = (index for index in sorted(indexes) if self.shapes[index].area >= min_area)
        return [index for index in large_enough if self.shapes[index].intersection(footprint).area >= min_area]


def _create_discs(lats: Any, lons: Any, radius_m: float) -> Any:
    """Return an array of polygons, or one polygon for scalar `lats` and `lons`."""
    height = radius_m / METERS_PER_DEGREE
    widths = np.minimum(height / np.cos(np.radians(lats)), 180)
    x = np.multiply.outer(widths, _UNIT_DISC[:, 0]) + np.expand_dims(lons, -1)
    y = height * _UNIT_DISC[:, 1] + np.expand_dims(lats, -1)
    return shapely.polygons(np.stack([x, y], axis=-1))


def _project_equal_area(degrees: NDArray[np.float64]) -> NDArray[np.float64]:
    """Lambert's cylindrical projection, in metres."""
    return np.column_stack([degrees[:, 0], np.degrees(np.sin(np.radians(degrees[:, 1])))]) * METERS_PER_DEGREE
