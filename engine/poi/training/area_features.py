"""Finds spatially clustered entities, such as a station's name, and links them to grid cells."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.sparse import vstack

from ...core.threads import map_in_threads
from ..corpus import Corpus
from ..sparse_ops import (
    Array,
    Sparse,
    binarize,
    count_row_entries,
    encode_one_hot,
    filter_entries,
    get_entries,
    get_row_indices,
    replace_values,
    split_range,
)
from ..spatial_grid import SpatialGrid, find_neighbors

KERNEL_BANDWIDTH_M = 450
KERNEL_RADIUS_M = 1_000
# An entity that occurs at more venues than both limits is not local to any area.
MAX_VENUE_FRACTION, MAX_VENUE_COUNT = 0.05, 30
INITIAL_LOCALITY, EM_ITERATION_COUNT, LOCALITY_PSEUDO_COUNT = 0.3, 10, 1.5
MIN_LOCALITY, MIN_BASE_WEIGHT = 0.05, 0.3
ENTITY_BATCH_SIZE = 20_000


class AreaLinks(NamedTuple):
    localities: Array
    """For each entity, the mixture weight of its local component."""
    base_weights: Sparse
    """Entity by cell: an initial estimate of the log likelihood ratio."""
    log_venue_counts: Array
    """For each stored weight, half the log of the kernel-weighted number of venues behind it."""


def find_area_links(corpus: Corpus, grid: SpatialGrid, tip_counts: Sparse, name_matches: Sparse) -> AreaLinks:
    """Model each entity's venues as a mixture of a kernel density around its other venues and the background density.

    `tip_counts` and `name_matches` are entity by venue.
    """
    distances_m = find_neighbors(grid.cell_centroids, grid.cell_centroids, KERNEL_RADIUS_M)
    kernel = replace_values(distances_m, np.exp(-0.5 * (distances_m.data / KERNEL_BANDWIDTH_M) ** 2))
    venue_cells = encode_one_hot(grid.venue_cells, len(grid.cell_centroids))
    popularity = corpus.tips_per_venue + 1
    background = kernel @ (popularity @ venue_cells / popularity.sum())
    max_venue_count = max(MAX_VENUE_COUNT, MAX_VENUE_FRACTION * len(corpus.venues))

    def find_batch_links(batch: slice) -> AreaLinks:
        occurrences = binarize(tip_counts[batch] + name_matches[batch])
        venue_counts = count_row_entries(occurrences)
        is_candidate = (venue_counts > 1) & (venue_counts < max_venue_count)
        cell_counts = filter_entries(occurrences, np.repeat(is_candidate, venue_counts)) @ venue_cells
        densities = cell_counts @ kernel
        densities.sort_indices()
        entities = get_row_indices(cell_counts)
        leave_one_out_densities = get_entries(densities, entities, cell_counts.indices) - 1
        likelihood_ratios = leave_one_out_densities / (venue_counts[entities] - 1) / background[cell_counts.indices]
        localities = _estimate_localities(cell_counts, likelihood_ratios, venue_counts)

        densities = filter_entries(densities, np.repeat(localities > MIN_LOCALITY, count_row_entries(densities)))
        odds = np.repeat(localities / (1 - localities) / (venue_counts + 1), count_row_entries(densities))
        weights = np.log1p(odds * densities.data / background[densities.indices])
        is_link = weights > MIN_BASE_WEIGHT
        base_weights = filter_entries(replace_values(densities, weights), is_link)
        return AreaLinks(localities, base_weights, np.log(densities.data[is_link]) / 2)

    batches = split_range(len(corpus.vocabulary), ENTITY_BATCH_SIZE)
    locality_parts, weight_parts, count_parts = zip(*map_in_threads(find_batch_links, batches), strict=True)
    return AreaLinks(np.concatenate(locality_parts), vstack(weight_parts, format="csr"), np.concatenate(count_parts))


def _estimate_localities(cell_counts: Sparse, likelihood_ratios: Array, venue_counts: Array) -> Array:
    """Expectation-maximization. `likelihood_ratios` is local over background, for each entry of `cell_counts`."""
    # A venue with no neighbor that has the entity belongs to the background component.
    entries = np.flatnonzero(likelihood_ratios > 0)
    entities, counts = get_row_indices(cell_counts)[entries].astype(np.intp), cell_counts.data[entries]
    ratios = likelihood_ratios[entries]
    localities = np.full(len(venue_counts), INITIAL_LOCALITY)
    for _ in range(EM_ITERATION_COUNT):
        local_odds = (localities / (1 - localities))[entities] * ratios
        expected_counts = counts * local_odds / (local_odds + 1)
        localities = np.bincount(entities, expected_counts, len(venue_counts)) / (venue_counts + LOCALITY_PSEUDO_COUNT)
    return localities
