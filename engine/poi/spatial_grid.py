"""Groups venues by position, so that the cost of ranking a text does not grow with the number of venues."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from ..geometry.geodesy import METERS_PER_DEGREE
from .sparse_ops import Array, Sparse, build_matrix, count_row_entries, encode_one_hot, replace_values
from .venues import ACCURACY_RADIUS_M, Venues, compute_chord_distances_m, to_cartesian, to_lat_lons

CLUSTER_SIZES_M = (10, 50, 100, 150, 200, 300, 400, 500, 700, 1_000)
MAX_CLUSTERS = 3_000
CELL_SIZE_M = 300
CIRCLE_SPACING_M = 250
# Of two circles that cover the same clusters, the one whose center is nearer to them scores higher.
EDGE_DISCOUNT = 0.03


class Circles(NamedTuple):
    """The circles of ACCURACY_RADIUS_M that a prediction can be. Circle `i` is centered on cluster `i`, if any."""

    centers: Array
    coverage: Sparse
    """Circle by cluster: the fraction of the cluster that counts as inside the circle."""


@dataclass
class SpatialGrid:
    """Two levels: venues lie in clusters, as small as MAX_CLUSTERS allows, and clusters in cells of a few blocks."""

    venues: Venues
    venue_clusters: Array
    """The cluster index of each venue."""
    cluster_cells: Array
    """The cell index of each cluster."""

    @classmethod
    def from_venues(cls, venues: Venues) -> SpatialGrid:
        for size_m in CLUSTER_SIZES_M:
            _, venue_clusters = _snap_to_grid(venues.lat_lons, size_m)
            if venue_clusters.max() < MAX_CLUSTERS:
                break
        centroids = to_lat_lons(_compute_centroids(venues.points, venue_clusters))
        return cls(venues, venue_clusters, _snap_to_grid(centroids, max(size_m, CELL_SIZE_M))[1])

    @property
    def cluster_count(self) -> int:
        return len(self.cluster_cells)

    @cached_property
    def venue_cells(self) -> Array:
        return self.cluster_cells[self.venue_clusters]

    @cached_property
    def cell_centroids(self) -> Array:
        return _compute_centroids(self.venues.points, self.venue_cells)

    @cached_property
    def circles(self) -> Circles:
        """One circle on each cluster, then a lattice of circles between clusters, which may cover more venues."""
        centroids = _compute_centroids(self.venues.points, self.venue_clusters)
        spread_m = max(1.0, compute_chord_distances_m(self.venues.points, centroids[self.venue_clusters]).mean())
        centers = centroids
        if self.cluster_count <= MAX_CLUSTERS:
            lattice = _build_lattice(to_lat_lons(self.cell_centroids), max(CIRCLE_SPACING_M, 2 * spread_m))
            covered_counts = count_row_entries(find_neighbors(lattice, centroids, ACCURACY_RADIUS_M))
            centers = np.concatenate([centroids, lattice[covered_counts > 1]])
        distances_m = find_neighbors(centers, centroids, ACCURACY_RADIUS_M + spread_m)
        inside_fractions = np.clip(0.5 + (ACCURACY_RADIUS_M - distances_m.data) / (2 * spread_m), 0, 1)
        discounts = 1 - EDGE_DISCOUNT * (distances_m.data / ACCURACY_RADIUS_M) ** 2
        return Circles(centers, replace_values(distances_m, inside_fractions * discounts))


def find_neighbors(row_points: Array, column_points: Array, max_distance_m: float) -> Sparse:
    """Return the distance in meters of each pair within `max_distance_m`. A distance of 0 is stored explicitly."""
    pairs = KDTree(row_points).sparse_distance_matrix(KDTree(column_points), max_distance_m, output_type="ndarray")
    return build_matrix(pairs["v"], pairs["i"], pairs["j"], (len(row_points), len(column_points)))


def _snap_to_grid(lat_lons: Array, size_m: float) -> tuple[Array, Array]:
    """Return the centers of the occupied grid squares, and the square index of each position."""
    lat_step = size_m / METERS_PER_DEGREE
    lats = np.round(lat_lons[:, 0] / lat_step) * lat_step
    lon_steps = _compute_lon_steps(lats, size_m)
    centers, squares = np.unique(lats + 1j * np.round(lat_lons[:, 1] / lon_steps) * lon_steps, return_inverse=True)
    return np.column_stack([centers.real, centers.imag]), squares.astype(np.int32)


def _compute_lon_steps(lats: Array, size_m: float) -> Array:
    return size_m / np.maximum(METERS_PER_DEGREE * np.cos(np.radians(lats)), 1)


def _build_lattice(lat_lons: Array, spacing_m: float) -> Array:
    """Return the points of a regular grid that lie within about ACCURACY_RADIUS_M of any of `lat_lons`."""
    max_offset = int(ACCURACY_RADIUS_M / spacing_m)
    lat_steps = np.full(len(lat_lons), spacing_m / METERS_PER_DEGREE)
    steps = np.column_stack([lat_steps, _compute_lon_steps(lat_lons[:, 0], spacing_m)])
    shifted = [lat_lons + steps * offset for offset in product(range(-max_offset, max_offset + 1), repeat=2)]
    return to_cartesian(_snap_to_grid(np.concatenate(shifted), spacing_m)[0])


def _compute_centroids(points: Array, groups: Array) -> Array:
    return encode_one_hot(groups, groups.max() + 1).T @ points / np.bincount(groups)[:, None]
