"""Weights local matches by their proximity to an area that the mention or its document names."""

from __future__ import annotations

from functools import lru_cache

import shapely

from ...core.records import Place
from ...geometry.centroids import compute_centroid
from ...geometry.geodesy import METERS_PER_DEGREE, compute_planar_distance_m
from .match_ranking import LocalMatch
from .street import find_closest_points

_SECTION_CACHE_SIZE = 4096
_MAX_SMALL_TOWN_RADIUS_M = 6000
_OTHER_TOWN_FACTOR = 0.05
_UNCOVERED_TOWN_FACTOR = 0.005
"""A town just outside the gazetteer has its own High Street, which the gazetteer lacks."""
_BOUNDARY_TOLERANCE_M = 300
_BOUNDARY_TOLERANCE_FRACTION = 0.15
_MIN_CONTEXT_FACTOR = 0.25
_MIN_STATED_FACTORS = {"neighbourhood": 0.15, "postcode": 0.1}
"""Writers use neighborhood names loosely and mistype postcodes, but they know the town."""


def apply_area_prior(matches: list[LocalMatch], area: Place, is_stated: bool, is_covered: bool) -> None:
    """Scale the weights in place. An area that the mention states can exclude a match; any other only breaks ties.

    `is_covered` is whether the gazetteer has data at the center of `area`.
    """
    if is_stated:
        min_factor = _MIN_STATED_FACTORS.get(area.place_type, 0.0)
        for match in matches:
            if match.precision == "street" and match.shape and match.radius_m > area.radius_m:
                section = _locate_section(match.shape, area.shape, area.lat, area.lon, area.radius_m)
                match.point, match.radius_m = section
            match.weight *= max(min_factor, _compute_area_factor(match, area, is_covered))
    elif len(matches) > 1:
        factors = [max(_MIN_CONTEXT_FACTOR, _compute_area_factor(match, area, is_covered)) for match in matches]
        max_factor = max(factors)
        for match, factor in zip(matches, factors, strict=True):
            match.weight *= factor / max_factor


@lru_cache(_SECTION_CACHE_SIZE)
def _locate_section(
    street_wkb: bytes, area_wkb: bytes | None, lat: float, lon: float, radius_m: float
) -> tuple[complex, float]:
    """Return the point and radius of a long street's section in an area, or else of its closest approach."""
    street, center = shapely.from_wkb(street_wkb), shapely.Point(lon, lat)
    boundary = _load_polygon(area_wkb) if area_wkb else center.buffer(radius_m / METERS_PER_DEGREE)
    section = street.intersection(boundary if boundary.is_valid else boundary.envelope)
    if not section.length:
        return find_closest_points(street, center)[0], radius_m / 2
    centroid = compute_centroid(section)
    return complex(centroid.lon, centroid.lat), centroid.radius_m + _BOUNDARY_TOLERANCE_M


def _compute_area_factor(match: LocalMatch, area: Place, is_covered: bool) -> float:
    if match.town and match.town == area.name.partition(",")[0]:
        return 1.0
    # Small towns are closer together than their radii, and share street names.
    is_small_town = area.place_type == "town" and area.radius_m < _MAX_SMALL_TOWN_RADIUS_M
    if match.town and is_small_town and not is_covered:
        return _UNCOVERED_TOWN_FACTOR * _compute_distance_decay(match, area)
    if match.town and is_small_town and match.precision == "street":
        return _OTHER_TOWN_FACTOR * _compute_distance_decay(match, area)
    return _compute_distance_decay(match, area)


def _compute_distance_decay(match: LocalMatch, area: Place) -> float:
    if area.shape is None:
        distance_m = compute_planar_distance_m(match.point, complex(area.lon, area.lat)) - area.radius_m
    elif shapely.contains_xy(_load_polygon(area.shape), match.point.real, match.point.imag):
        return 1.0
    else:
        point = shapely.Point(match.point.real, match.point.imag)
        distance_m = compute_planar_distance_m(*find_closest_points(_load_polygon(area.shape), point))
    extent_m = match.radius_m if match.precision in ("street", "area") else 0
    tolerance_m = _BOUNDARY_TOLERANCE_M + _BOUNDARY_TOLERANCE_FRACTION * area.radius_m
    return 1 / (1 + (max(0, distance_m - extent_m) / tolerance_m) ** 4)


@lru_cache(maxsize=256)
def _load_polygon(wkb: bytes) -> shapely.Geometry:
    polygon = shapely.from_wkb(wkb)
    shapely.prepare(polygon)
    return polygon
