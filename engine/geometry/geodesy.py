"""Positions, distances and bearings on a spherical Earth."""

from __future__ import annotations

from math import asin, atan2, cos, degrees, hypot, radians, sin, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

EARTH_RADIUS_M = 6_371_000
METERS_PER_DEGREE = radians(EARTH_RADIUS_M)
"""The length of one degree of latitude, or of longitude at the equator."""


class LatLon(NamedTuple):
    """A position in WGS 84 degrees."""

    lat: float
    lon: float


def compute_distance_m(lat1: float, lon1: float, lat2: float, lon2: float) -> float:
    """Return the great-circle distance, by the haversine formula."""
    lon_term = cos(radians(lat1)) * cos(radians(lat2)) * sin(radians(lon2 - lon1) / 2) ** 2
    return 2 * EARTH_RADIUS_M * asin(min(1.0, sqrt(sin(radians(lat2 - lat1) / 2) ** 2 + lon_term)))


def compute_distances_m(lat1: ArrayLike, lon1: ArrayLike, lat2: ArrayLike, lon2: ArrayLike) -> NDArray[np.float64]:
    """Return `compute_distance_m` for arrays, with broadcasting."""
    phi1, lambda1, phi2, lambda2 = (np.radians(np.asarray(angle, float)) for angle in (lat1, lon1, lat2, lon2))
    haversine = np.sin((phi2 - phi1) / 2) ** 2 + np.cos(phi1) * np.cos(phi2) * np.sin((lambda2 - lambda1) / 2) ** 2
    return np.asarray(2 * EARTH_RADIUS_M * np.arcsin(np.sqrt(np.minimum(haversine, 1.0))))


def compute_planar_distance_m(start: complex, end: complex) -> float:
    """Return the equirectangular distance between points given as longitude + latitude * 1j. For short distances."""
    delta = end - start
    return hypot(delta.real * cos(radians(start.imag + delta.imag / 2)), delta.imag) * METERS_PER_DEGREE


def compute_destination(lat: float, lon: float, bearing: float, distance_m: float) -> LatLon:
    """Return the position at `distance_m` along `bearing`, which is in degrees clockwise from north."""
    start_lat, heading, arc = radians(lat), radians(bearing), distance_m / EARTH_RADIUS_M
    end_lat = asin(max(-1.0, min(1.0, sin(start_lat) * cos(arc) + cos(start_lat) * sin(arc) * cos(heading))))
    lon_delta = atan2(sin(heading) * sin(arc) * cos(start_lat), cos(arc) - sin(start_lat) * sin(end_lat))
    return LatLon(degrees(end_lat), (lon + degrees(lon_delta) + 180) % 360 - 180)
