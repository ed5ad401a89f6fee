"""Builds the training batches of `LinkWeightModel`: held-out tips with sampled negative venues."""

from __future__ import annotations

import numpy as np

from ...core.threads import map_in_threads
from ..entities import BagOfEntities
from ..ranking import SCORE_BATCH_SIZE
from ..scorer import normalize_lengths
from ..sparse_ops import Array, Sparse, build_matrix, get_entries, get_row_indices, softmax, split_range
from ..spatial_grid import SpatialGrid
from .link_features import Links
from .link_weights import CandidateLinks, LinkWeightModel, TrainingBatch

CANDIDATE_COUNT = 32
TIP_BATCH_SIZE = 250
INVERSE_SAMPLING_TEMPERATURE = 0.7


def build_training_batches(
    tips: BagOfEntities,
    true_venues: Array,
    links: tuple[Links, Links],
    topic_scores: Array,
    log_popularity: Array,
    grid: SpatialGrid,
) -> list[TrainingBatch]:
    """Sample negatives from the untrained model. `topic_scores` is tip by cluster."""
    entity_weights = normalize_lengths(tips)
    initial_model = LinkWeightModel.initialize(*links)
    venue_weights, cell_weights = initial_model.predict_weights(*links)
    popularity_weight, topic_weight = initial_model.dense_weights.tolist()

    def sample_batch(batch: slice) -> tuple[Array, Array]:
        batch_weights = entity_weights[batch]
        cell_scores = (batch_weights @ cell_weights).toarray()
        cluster_scores = cell_scores[:, grid.cluster_cells] + topic_weight * topic_scores[batch]
        scores = (batch_weights @ venue_weights).toarray()
        scores += cluster_scores.take(grid.venue_clusters, axis=1)
        scores += popularity_weight * log_popularity
        scores *= INVERSE_SAMPLING_TEMPERATURE
        return sample_negatives(softmax(scores), true_venues[batch], np.random.default_rng(batch.start))

    samples = map_in_threads(sample_batch, split_range(len(tips), max(1, SCORE_BATCH_SIZE // len(log_popularity))))
    venues, log_sampling_weights = map(np.concatenate, zip(*samples, strict=True))

    candidate_topic_scores = np.take_along_axis(topic_scores, grid.venue_clusters[venues], axis=1)
    dense_features = np.stack([log_popularity[venues], candidate_topic_scores], axis=-1)
    lookups = [_LinkLookup(link_set) for link_set in links]

    def build_batch(batch: slice) -> TrainingBatch:
        targets = venues[batch], grid.venue_cells[venues[batch]]
        candidate_links = [
            lookup.find_links(entity_weights[batch], columns) for lookup, columns in zip(lookups, targets, strict=True)
        ]
        return TrainingBatch(candidate_links, dense_features[batch], log_sampling_weights[batch])

    return list(map_in_threads(build_batch, split_range(len(tips), TIP_BATCH_SIZE)))


def sample_negatives(probabilities: Array, true_venues: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """Return each tip's candidates, true venue first, and their log importance weights. Modifies `probabilities`.

    This is priority sampling (Duffield, Lund and Thorup), whose weighted sums are unbiased.
    """
    probabilities += np.finfo(np.float32).tiny
    priorities = probabilities / (1 - rng.random(probabilities.shape, np.float32))
    tips = np.arange(len(probabilities))
    priorities[tips, true_venues] = np.inf
    sample_size = min(CANDIDATE_COUNT + 1, probabilities.shape[1])
    sampled = np.argpartition(priorities, -sample_size, axis=1)[:, -sample_size:]
    sampled = np.take_along_axis(sampled, np.argsort(-priorities[tips[:, None], sampled], axis=1), axis=1)
    if sample_size <= CANDIDATE_COUNT:
        return sampled, np.zeros(sampled.shape, np.float32)
    venues, thresholds = sampled[:, :-1], priorities[tips, sampled[:, -1]]
    log_weights = (np.log(thresholds)[:, None] - np.log(probabilities[tips[:, None], venues])).clip(min=0)
    log_weights[:, 0] = 0
    return venues, log_weights


class _LinkLookup:
    def __init__(self, links: Links) -> None:
        self._links = links
        # Link indices plus one, so that 0 means no link.
        self._link_numbers = links.base_weights.copy()
        self._link_numbers.data = np.arange(1, links.base_weights.nnz + 1, dtype=np.int32)

    def find_links(self, entity_weights: Sparse, targets: Array) -> CandidateLinks:
        """`entity_weights` is tip by entity. `targets` is tip by candidate, and holds venue or cell indices."""
        candidate_count, tips = targets.shape[1], get_row_indices(entity_weights)
        entities = np.repeat(entity_weights.indices, candidate_count)
        link_numbers = get_entries(self._link_numbers, entities, targets[tips].ravel())
        matches = np.flatnonzero(link_numbers)
        entries, candidates = np.divmod(matches, candidate_count)
        link_indices, columns = np.unique(link_numbers[matches] - 1, return_inverse=True)
        scores = entity_weights.data[entries] * self._links.base_weights.data[link_indices][columns]
        rows = tips[entries] * candidate_count + candidates
        base_scores = build_matrix(scores, rows, columns, (targets.size, len(link_indices)))
        return CandidateLinks(base_scores, self._links.build_feature_matrix(link_indices))
