"""The default ranking method: a log-linear model over venue links, cell links and topics, pooled over circles.

A text links to a few thousand venues at most. The others differ only by cluster and prior, so their probability is
summed per cluster and never materialized.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from .entities import BagOfEntities
from .ranking import Ranking
from .sparse_ops import Array, Sparse, count_row_entries, get_entries, rank_within_groups, replace_values
from .spatial_grid import SpatialGrid
from .topics import TopicModel

# The tokens of a text are not independent, so each has less weight in a longer text.
TYPICAL_TOKEN_COUNT, LENGTH_EXPONENT = 16, 0.22
# Its exponential, summed over all venues, still fits float32.
MAX_LOG_SCORE = 70.0


def normalize_lengths(texts: BagOfEntities) -> Sparse:
    """Return text-by-entity weights that depend on the text's length only. A repeated entity counts once."""
    weights = (TYPICAL_TOKEN_COUNT / (texts.token_counts + 1)) ** LENGTH_EXPONENT
    return replace_values(texts.counts, np.repeat(weights, count_row_entries(texts.counts)))


@dataclass
class _Posterior:
    """A venue's probability is its prior, times its cluster's factor, times its lift if the text links to it."""

    venue_lifts: Sparse
    lift_clusters: Array
    """The cluster index of each stored entry of `venue_lifts`."""
    cluster_factors: Array
    cluster_probabilities: Array


@dataclass
class Scorer:
    grid: SpatialGrid
    venue_weights: Sparse
    """Entity by venue: the entity's contribution to the venue's log score."""
    cell_weights: Sparse
    """Entity by cell."""
    topic_model: TopicModel
    topic_weight: float
    venue_priors: Array

    @property
    def scores_per_text(self) -> int:
        return len(self.grid.circles.centers)

    def rank_venues(self, texts: BagOfEntities, top_n: int) -> Ranking:
        posterior = self._compute_posterior(texts)
        centers, coverage = self.grid.circles
        circle_probabilities = np.ascontiguousarray((coverage @ posterior.cluster_probabilities.T).T)
        best_circles = circle_probabilities.argmax(axis=1)
        best_clusters = (coverage[best_circles].toarray() * posterior.cluster_probabilities).argmax(axis=1)
        venues, probabilities = self._find_best_venues(posterior, best_clusters)
        if top_n > 1:
            venues, probabilities = self._add_runners_up(posterior, venues, top_n)
        else:
            venues, probabilities = venues[:, None], probabilities[:, None]
        circles = np.column_stack([best_circles, self.grid.venue_clusters[venues[:, 1:]]])
        points = np.concatenate([centers[best_circles, None], self.grid.venues.points[venues[:, 1:]]], axis=1)
        return Ranking(venues, probabilities, points, np.take_along_axis(circle_probabilities, circles, axis=1))

    def get_link_weights(self, entities: Array, venues: Array) -> Array:
        cell_weights = get_entries(self.cell_weights, entities, self.grid.venue_cells[venues])
        return get_entries(self.venue_weights, entities, venues) + cell_weights

    def compute_log_scores(self, texts: BagOfEntities) -> tuple[Array, Array]:
        """Return dense text-by-venue and text-by-cell log scores, without priors."""
        entity_weights = normalize_lengths(texts)
        topic_scores = self.topic_weight * self.topic_model.score_clusters(texts.counts)[:, self.grid.venue_clusters]
        venue_scores = (entity_weights @ self.venue_weights).toarray() + topic_scores
        return venue_scores, (entity_weights @ self.cell_weights).toarray()

    def _compute_posterior(self, texts: BagOfEntities) -> _Posterior:
        entity_weights = normalize_lengths(texts)
        cluster_scores = (entity_weights @ self.cell_weights).toarray().take(self.grid.cluster_cells, axis=1)
        cluster_scores += self.topic_weight * self.topic_model.score_clusters(texts.counts)
        cluster_scores -= cluster_scores.max(axis=1, keepdims=True)
        factors = np.exp(cluster_scores, out=cluster_scores)

        lifts = entity_weights @ self.venue_weights
        np.exp(lifts.data.clip(max=MAX_LOG_SCORE), out=lifts.data)
        linked_venues = lifts.indices.astype(np.intp)
        extra_masses = (lifts.data - 1) * self.venue_priors.take(linked_venues)
        lift_clusters = self.grid.venue_clusters.take(linked_venues)
        # `toarray` sums duplicate entries.
        masses = csr_array((extra_masses, lift_clusters, lifts.indptr), shape=factors.shape).toarray()
        masses += self._cluster_priors
        masses *= factors
        total_masses = masses.sum(axis=1, keepdims=True)
        factors /= total_masses
        masses /= total_masses
        return _Posterior(lifts, lift_clusters, factors, masses)

    def _find_best_venues(self, posterior: _Posterior, clusters: Array) -> tuple[Array, Array]:
        """Return the most probable venue in `clusters[i]` for text `i`: a linked one, or that of the highest prior."""
        lifts, all_texts = posterior.venue_lifts, np.arange(len(clusters))
        entry_clusters = np.repeat(clusters.astype(np.int32), count_row_entries(lifts))
        entries = np.flatnonzero(posterior.lift_clusters == entry_clusters)
        texts = np.concatenate([np.searchsorted(lifts.indptr, entries, side="right") - 1, all_texts])
        venues = np.concatenate([lifts.indices[entries], self._most_popular_venues[clusters]])
        masses = self.venue_priors[venues] * np.concatenate([lifts.data[entries], np.ones(len(clusters))])
        best = np.flatnonzero(rank_within_groups(texts, masses) == 0)
        best = best[np.argsort(texts[best])]
        return venues[best], masses[best] * posterior.cluster_factors[all_texts, clusters]

    def _add_runners_up(self, posterior: _Posterior, best_venues: Array, top_n: int) -> tuple[Array, Array]:
        lifts = posterior.venue_lifts
        venue_rows, probability_rows = [], []
        for text_index, best_venue in enumerate(best_venues):
            entries = slice(*lifts.indptr[text_index : text_index + 2])
            probabilities = posterior.cluster_factors[text_index].take(self.grid.venue_clusters) * self.venue_priors
            probabilities[lifts.indices[entries]] *= lifts.data[entries]
            top_venues = np.argpartition(probabilities, -top_n)[-top_n:]
            others = top_venues[top_venues != best_venue]
            venue_rows.append([best_venue, *others[np.argsort(-probabilities[others], kind="stable")][: top_n - 1]])
            probability_rows.append(probabilities[venue_rows[-1]])
        return np.array(venue_rows), np.array(probability_rows)

    @cached_property
    def _cluster_priors(self) -> Array:
        return np.bincount(self.grid.venue_clusters, self.venue_priors).astype(np.float32)

    @cached_property
    def _most_popular_venues(self) -> Array:
        """For each cluster, the venue with the highest prior."""
        venues = np.flatnonzero(rank_within_groups(self.grid.venue_clusters, self.venue_priors) == 0)
        return venues[np.argsort(self.grid.venue_clusters[venues])]
