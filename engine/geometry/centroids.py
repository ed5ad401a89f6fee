"""Reduces a geometry to a representative point and a radius that contains most of it."""

from __future__ import annotations

from math import cos, pi, radians, sqrt
from statistics import median
from typing import NamedTuple

import shapely

from .geodesy import METERS_PER_DEGREE, compute_distance_m, compute_planar_distance_m

_CORNER_DISTANCE_FRACTION = 0.7
_RADIUS_QUANTILE = 0.9


class Centroid(NamedTuple):
    lat: float
    lon: float
    radius_m: float = 0.0


def compute_centroid(shape: shapely.Geometry) -> Centroid:
    """Return the centroid of a non-empty `shape`, moved onto the shape if it is a line or a polygon."""
    west, south, east, north = shape.bounds
    if west == east and south == north:
        return Centroid(south, west)
    point = shape.centroid
    if shape.length and not shape.area:
        point = shapely.get_point(shapely.shortest_line(shape, point), 0)
    elif shape.area and not shapely.contains_xy(shape, point.x, point.y):
        point = shape.point_on_surface()
    lat, lon = point.y, point.x
    # The radius of a disc of equal area is the lower bound; elongated and multipart shapes extend farther.
    disc_radius_m = sqrt(shape.area * cos(radians(lat)) / pi) * METERS_PER_DEGREE
    corner_distance_m = compute_distance_m(
        lat, lon, max(south, north, key=lambda y: abs(y - lat)), max(west, east, key=lambda x: abs(x - lon))
    )
    return Centroid(lat, lon, round(max(disc_radius_m, corner_distance_m * _CORNER_DISTANCE_FRACTION)))


def compute_median_centroid(points: list[complex]) -> Centroid:
    """Return the point nearest to the median, and the radius that contains 90% of `points`. Robust to outliers."""
    if len(points) == 1:
        return Centroid(points[0].imag, points[0].real)
    median_point = complex(median(point.real for point in points), median(point.imag for point in points))
    center = min(points, key=lambda point: abs(point - median_point))
    distances = sorted(compute_planar_distance_m(center, point) for point in points)
    return Centroid(center.imag, center.real, distances[int(len(distances) * _RADIUS_QUANTILE)])
