"""The geometry and address ranges of one street. Points are complex numbers: longitude + latitude * 1j."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise, product, starmap
from math import cos, radians
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely.errors import GEOSException

from ...core.errors import InputError
from ...gazetteer.local_schema import NO_NUMBER, SEGMENT_DTYPE
from ...gazetteer.reader import Gazetteer
from ...gazetteer.schema import decode_geometry
from ...geometry.geodesy import METERS_PER_DEGREE, compute_planar_distance_m

LEFT, CENTER, RIGHT = 1, 0, -1
BLOCK_SIZE = 100
"""The house numbers per block, where blocks are numbered."""
_MAX_BRUTE_FORCE_PAIR_COUNT = 400
_SETBACK_M = 15
"""The distance from the centerline to a front door."""

_Bounds = tuple[float, float, float, float]


class AddressRange(NamedTuple):
    """The house numbers along one side of one line of a street."""

    low: int
    high: int
    side_sign: int
    start_index: int
    end_index: int
    """The slice of the street's vertices that is the line."""
    is_descending: bool

    def matches_parity(self, number: int) -> bool:
        """Return whether `number` has the parity of this range. A range of mixed parity accepts any number."""
        return (number - self.low) % 2 == 0 or (self.high - self.low) % 2 == 1

    def compute_gap(self, number: int) -> int:
        """Return the difference between `number` and the nearest number in the range."""
        return max(0, self.low - number, number - self.high)

    def clamp_number(self, number: int) -> int:
        return min(max(number, self.low), self.high)


class Street:
    """Its geometry is decoded on first use. An address with a point of its own, or a pruned candidate, needs none."""

    def __init__(self, gazetteer: Gazetteer, fid: int) -> None:
        self.fid = fid
        self._path = gazetteer.path
        query = "SELECT geom, name, town, segments, has_addresses, is_hyphenated FROM streets WHERE fid = ?"
        rows = list(gazetteer.query_rows(query, (fid,)))
        if not rows or not isinstance(rows[0][3], bytes) or len(rows[0][3]) % SEGMENT_DTYPE.size:
            raise self._create_damage_error()
        self.name: str
        self.town: str
        self._geometry, self.name, self.town, self._segments, self.has_addresses, self.is_hyphenated = rows[0]
        self.has_lines = bool(self._segments)
        """If False, `shape` holds the street's address points."""
        self._edge_lengths_by_line: dict[int, tuple[float, ...]] = {}
        self._ranges_by_block: dict[int, list[AddressRange]] = {}

    @cached_property
    def shape(self) -> shapely.Geometry:
        try:
            return shapely.from_wkb(decode_geometry(self._geometry))
        except (GEOSException, TypeError, IndexError) as error:
            raise self._create_damage_error() from error

    @cached_property
    def points(self) -> list[complex]:
        vertex_count = sum([segment[0] for segment in SEGMENT_DTYPE.iter_unpack(self._segments)])
        if not len(self._point_array) or vertex_count not in (0, len(self._point_array)):
            raise self._create_damage_error()
        return self._point_array.tolist()

    @cached_property
    def _point_array(self) -> NDArray[np.complex128]:
        return _get_point_array(self.shape)

    @cached_property
    def ranges(self) -> list[AddressRange]:
        return list(_unpack_ranges(self._segments))

    @cached_property
    def vertices(self) -> frozenset[complex]:
        return frozenset(self.points)

    @cached_property
    def bounds(self) -> _Bounds:
        return self.shape.bounds

    @cached_property
    def endpoints(self) -> list[tuple[complex, complex]]:
        """Each endpoint of the merged lines, with its outward heading."""
        endpoints = []
        for line in shapely.get_parts(shapely.line_merge(self.shape)) if self.has_lines else ():
            points = _get_points(line)
            endpoints += [(end, end - previous) for end, previous in (points[:2], points[:-3:-1]) if end != previous]
        return endpoints

    def get_nearby_ranges(self, number: int) -> list[AddressRange]:
        """Return the ranges within two blocks of `number`. A long street has hundreds of ranges."""
        block = number // BLOCK_SIZE
        if block not in self._ranges_by_block:
            low, high = (block - 2) * BLOCK_SIZE, (block + 3) * BLOCK_SIZE
            self._ranges_by_block[block] = [item for item in self.ranges if item.low < high and item.high >= low]
        return self._ranges_by_block[block]

    def compute_box_distance_m(self, other: Street) -> float:
        """Return the distance between the bounding boxes, a lower bound on the distance between the streets."""
        return _compute_box_distance_m(self.bounds, other.bounds)

    def is_within_distance(self, point: complex, max_distance_m: float) -> bool:
        """The bounding box or a vertex usually decides, which is much faster than finding the closest point."""
        if _compute_box_distance_m(self.bounds, (point.real, point.imag, point.real, point.imag)) > max_distance_m:
            return False
        vertex = self._point_array.item(np.abs(self._point_array - point).argmin())
        if compute_planar_distance_m(vertex, point) <= max_distance_m:
            return True
        closest = find_closest_points(self.shape, shapely.Point(point.real, point.imag))[0]
        return compute_planar_distance_m(closest, point) <= max_distance_m

    def interpolate_point(self, address_range: AddressRange, fraction: float, side_sign: int) -> tuple[complex, float]:
        """Return the front door at `fraction` of the way from the range's lowest number, and the line's length."""
        start_index, end_index = address_range.start_index, address_range.end_index
        if start_index not in self._edge_lengths_by_line:
            edges = pairwise(self.points[start_index:end_index])
            self._edge_lengths_by_line[start_index] = tuple(starmap(compute_planar_distance_m, edges))
        edge_lengths_m = self._edge_lengths_by_line[start_index]
        total_m = sum(edge_lengths_m)
        remaining_m = total_m * (1 - fraction if address_range.is_descending else fraction)
        for index, length_m in enumerate(edge_lengths_m, start_index):
            if length_m and remaining_m <= length_m:
                start = self.points[index]
                edge, x_scale = self.points[index + 1] - start, cos(radians(start.imag))
                normal = complex(-edge.imag / x_scale, edge.real * x_scale)
                setback = normal * side_sign * _SETBACK_M / length_m
                return start + edge * remaining_m / length_m + setback, total_m
            remaining_m -= length_m
        return self.points[end_index - 1], total_m

    def _create_damage_error(self) -> InputError:
        return InputError(f"Street {self.fid} of {self._path} was edited or damaged. Build the gazetteer again.")


def find_nearby_pairs(
    first_streets: Sequence[Street], second_streets: Sequence[Street], max_distance_m: float
) -> Iterable[tuple[int, int]]:
    """Return a superset of the index pairs within `max_distance_m`. A state has too many Main Streets to test all."""
    if len(first_streets) * len(second_streets) <= _MAX_BRUTE_FORCE_PAIR_COUNT:
        return product(range(len(first_streets)), range(len(second_streets)))
    margin = max_distance_m / METERS_PER_DEGREE / cos(radians(first_streets[0].bounds[1]))
    boxes = shapely.box(*(np.array([street.bounds for street in first_streets]) + margin * np.array([-1, -1, 1, 1])).T)
    return sorted(map(tuple, shapely.STRtree([street.shape for street in second_streets]).query(boxes).T.tolist()))


def find_closest_points(first: shapely.Geometry, second: shapely.Geometry) -> list[complex]:
    return _get_points(shapely.shortest_line(first, second))


def list_lines(streets: Iterable[Street]) -> list[shapely.LineString]:
    return [line for street in streets if street.has_lines for line in shapely.get_parts(street.shape)]


def _compute_box_distance_m(first: _Bounds, second: _Bounds) -> float:
    west, south, east, north = first
    other_west, other_south, other_east, other_north = second
    x_gap = max(0, west - other_east, other_west - east) * cos(radians(south))
    y_gap = max(0, south - other_north, other_south - north)
    return abs(complex(x_gap, y_gap)) * METERS_PER_DEGREE


def _get_points(shape: shapely.Geometry) -> list[complex]:
    return _get_point_array(shape).tolist()


def _get_point_array(shape: shapely.Geometry) -> NDArray[np.complex128]:
    return shapely.get_coordinates(shape).view(np.complex128).ravel()


def _unpack_ranges(segments: bytes) -> Iterator[AddressRange]:
    start_index = 0
    for vertex_count, left_from, left_to, right_from, right_to in SEGMENT_DTYPE.iter_unpack(segments):
        end_index = start_index + vertex_count
        for side_sign, first, last in ((LEFT, left_from, left_to), (RIGHT, right_from, right_to)):
            if first != NO_NUMBER:
                yield AddressRange(min(first, last), max(first, last), side_sign, start_index, end_index, first > last)
        start_index = end_index
