"""The venues of a model, and their positions as Earth-centered Cartesian points."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..geometry.geodesy import EARTH_RADIUS_M
from .sparse_ops import Array

ACCURACY_RADIUS_M = 1_000
"""A prediction within this distance of the true venue is correct, as in the paper's Accuracy@1km."""


@dataclass
class Venues:
    ids: list[str]
    names: list[str]
    lat_lons: Array

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def points(self) -> Array:
        return to_cartesian(self.lat_lons)


def to_cartesian(lat_lons: Array) -> Array:
    """Return x, y and z in meters. Distances between such points hold at the poles and across the antimeridian."""
    lat, lon = np.radians(lat_lons).T
    return EARTH_RADIUS_M * np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])


def to_lat_lons(points: Array) -> Array:
    x, y, z = points.T
    return np.degrees(np.column_stack([np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)]))


def compute_chord_distances_m(first_points: Array, second_points: Array) -> Array:
    return np.sqrt(((first_points - second_points) ** 2).sum(axis=-1))
