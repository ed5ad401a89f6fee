"""FGST-L (Deng et al. 2019) as printed and as repaired, and the paper's three baselines.

Equation numbers are the paper's. docs/developer/poi-ranking.md explains the repairs.
"""

from __future__ import annotations

from functools import cached_property

import numpy as np

from .corpus import Corpus
from .entities import BagOfEntities
from .ranking import Ranking
from .sparse_ops import (
    Array,
    Sparse,
    binarize,
    count_row_entries,
    encode_one_hot,
    filter_entries,
    get_entries,
    get_row_indices,
    keep_row_top_k,
    replace_values,
    softmax,
)
from .spatial_grid import SpatialGrid, find_neighbors
from .venues import ACCURACY_RADIUS_M

DIRICHLET_PRIOR = 3_000
# Without it, an entity that occurs once would have the highest locality.
LOCALITY_PSEUDO_COUNT = 3
VOTER_COUNT = 9


class PaperMethod:
    """A ranking method that computes a dense probability for every venue."""

    uses_phrases = True
    has_hint_filter = False

    def __init__(self, corpus: Corpus, grid: SpatialGrid) -> None:
        self._corpus, self._grid = corpus, grid
        self._tip_counts = corpus.tips.counts
        if not self.uses_phrases:
            is_word = corpus.vocabulary.lengths[self._tip_counts.indices] == 1
            self._tip_counts = filter_entries(self._tip_counts, is_word)
        # c(e,l): entity by venue.
        self._counts = corpus.sum_by_venue(self._tip_counts)
        self._venue_frequencies = count_row_entries(self._counts)
        # w(e), equation 11.
        self._entity_weights = 1 + np.log(len(corpus.venues) / (self._venue_frequencies + 1))

    @property
    def scores_per_text(self) -> int:
        return len(self._corpus.venues)

    def predict_probabilities(self, texts: BagOfEntities) -> Array:
        """Return a text-by-venue matrix."""
        raise NotImplementedError

    def rank_venues(self, texts: BagOfEntities, top_n: int) -> Ranking:
        probabilities = self.predict_probabilities(texts)
        top_venues = np.argpartition(-probabilities, top_n - 1, axis=1)[:, :top_n]
        order = np.argsort(-np.take_along_axis(probabilities, top_venues, 1), kind="stable")
        venues = np.take_along_axis(top_venues, order, 1)
        venue_clusters, coverage = self._grid.venue_clusters, self._grid.circles.coverage
        cluster_probabilities = probabilities @ encode_one_hot(venue_clusters, self._grid.cluster_count)
        circle_probabilities = np.column_stack(
            [coverage[venue_clusters[column]].multiply(cluster_probabilities).sum(axis=1) for column in venues.T]
        )
        points = self._corpus.venues.points[venues]
        return Ranking(venues, np.take_along_axis(probabilities, venues, 1), points, circle_probabilities)

    def get_link_weights(self, entities: Array, venues: Array) -> Array:
        return np.log1p(get_entries(self._counts, entities, venues)) * self._entity_weights[entities]

    def detect_hints(self, texts: BagOfEntities, ranking: Ranking, theta: float) -> Array:
        """Equation 9: whether each text contains a venue's name, or an entity whose locality reaches `theta`."""
        is_name = self._corpus.full_name_matches.sum(axis=1) > 0
        return texts.counts @ (is_name | (self._compute_localities() >= theta)).astype(np.float32) > 0

    def _compute_localities(self) -> Array:
        return self._venue_localities.max(axis=1).toarray()

    @cached_property
    def _venue_localities(self) -> Sparse:
        """Equation 6, with p(l|e) in place of p(e|l) and w(e) scaled to a maximum of 1."""
        max_weight = self._entity_weights.max(where=self._venue_frequencies > 0, initial=1)
        scales = self._entity_weights / max_weight / (self._counts.sum(axis=1) + LOCALITY_PSEUDO_COUNT)
        return replace_values(self._counts, self._counts.data * scales[get_row_indices(self._counts)])


class NaiveBayes(PaperMethod):
    """Equation 13, with p(e|l) = (c(e,l) + pseudo-count of e) / total of l, raised to an exponent that depends on e."""

    def __init__(self, corpus: Corpus, grid: SpatialGrid) -> None:
        super().__init__(corpus, grid)
        pseudo_counts, self._totals = self._compute_smoothing()
        log_ratios = np.log1p(self._counts.data / pseudo_counts[get_row_indices(self._counts)])
        self._log_ratios = replace_values(self._counts, log_ratios)
        tip_counts = corpus.tips_per_venue
        self._log_priors = np.where(tip_counts > 0, np.log(tip_counts.clip(min=1)), -np.inf)
        self._exponents = self._compute_exponents()

    def predict_probabilities(self, texts: BagOfEntities) -> Array:
        exponents = replace_values(texts.counts, self._exponents[texts.counts.indices])
        log_denominators = np.outer(exponents.sum(axis=1), np.log(self._totals.clip(min=1)))
        return softmax((exponents @ self._log_ratios).toarray() - log_denominators + self._log_priors)

    def _compute_smoothing(self) -> tuple[Array, Array]:
        """Return each entity's pseudo-count and each venue's total. The default is Laplace smoothing."""
        vocabulary_size = np.count_nonzero(self._venue_frequencies)
        return np.ones(len(self._entity_weights)), self._counts.sum(axis=0) + vocabulary_size

    def _compute_exponents(self) -> Array:
        return self._venue_frequencies > 0


class PrintedFgstL(NaiveBayes):
    """The paper's equations unchanged. Equation 13 adds the same sum of ln w(e) to every venue, so it is omitted."""

    has_hint_filter = True

    def _compute_smoothing(self) -> tuple[Array, Array]:
        return np.ones(len(self._entity_weights)), self._counts.sum(axis=0) + binarize(self._counts).sum(axis=0)

    def _compute_exponents(self) -> Array:
        return np.ones(len(self._entity_weights))

    def _compute_localities(self) -> Array:
        """Return the maximum of equation 6 over all venues, including those where the entity does not occur."""
        seen = replace_values(self._counts, (self._counts.data + 1) / self._totals[self._counts.indices])
        max_unseen = 1 / self._totals.min(where=self._totals > 0, initial=np.inf)
        return np.maximum(seen.max(axis=1).toarray(), max_unseen) * self._entity_weights


class RepairedFgstL(NaiveBayes):
    """Dirichlet smoothing, which sums to one over the vocabulary, and w(e) as an exponent."""

    has_hint_filter = True

    def _compute_smoothing(self) -> tuple[Array, Array]:
        entity_counts = self._counts.sum(axis=1)
        return DIRICHLET_PRIOR * entity_counts / max(1, entity_counts.sum()), self._counts.sum(axis=0) + DIRICHLET_PRIOR

    def _compute_exponents(self) -> Array:
        scaled_weights = (self._venue_frequencies > 0) * self._entity_weights / self._entity_weights.max()
        # A phrase mostly repeats the evidence of its words, which are entities too.
        return scaled_weights / self._corpus.vocabulary.lengths**2


class FilterRankValidate(NaiveBayes):
    """FRV: naive Bayes on single words, with a hint filter that validates the prediction."""

    uses_phrases = False
    has_hint_filter = True

    def detect_hints(self, texts: BagOfEntities, ranking: Ranking, theta: float) -> Array:
        """A hint counts only if it points at the top-ranked venue."""
        text_indices = get_row_indices(texts.counts)
        links = texts.counts.indices, ranking.venues[text_indices, 0]
        is_local = get_entries(self._venue_localities, *links) >= theta
        is_name = get_entries(self._corpus.full_name_matches, *links) > 0
        return np.bincount(text_indices, is_local | is_name, len(texts)) > 0


class LocationWeighting(NaiveBayes):
    """LW: naive Bayes on single words, each weighted by its inverse venue frequency."""

    uses_phrases = False

    def _compute_exponents(self) -> Array:
        venue_count = len(self._corpus.venues)
        weights = (self._venue_frequencies > 0) * np.log1p(venue_count / self._venue_frequencies.clip(min=1))
        return weights / np.log1p(venue_count)


class WeightedMajorityVoting(PaperMethod):
    """WMV: the most similar tips vote, weighted by similarity, for their venue and for the voters' venues nearby."""

    uses_phrases = False

    def __init__(self, corpus: Corpus, grid: SpatialGrid) -> None:
        super().__init__(corpus, grid)
        self._idf_weights = np.log1p(len(corpus.tips) / binarize(self._tip_counts).sum(axis=0).clip(min=1))
        vectors = self._compute_tf_idf(self._tip_counts)
        norms = np.sqrt(vectors.multiply(vectors).sum(axis=1))
        self._tip_vectors = replace_values(vectors, vectors.data / norms[get_row_indices(vectors)]).T.tocsr()
        self._tip_venues = encode_one_hot(corpus.tip_venues, len(corpus.venues))

    @property
    def scores_per_text(self) -> int:
        return max(len(self._corpus.venues), len(self._corpus.tips) // VOTER_COUNT)

    def predict_probabilities(self, texts: BagOfEntities) -> Array:
        similarities = self._compute_tf_idf(texts.counts) @ self._tip_vectors
        votes = (keep_row_top_k(similarities, VOTER_COUNT) @ self._tip_venues).toarray()
        for row in votes:
            venues = np.flatnonzero(row)
            points = self._corpus.venues.points[venues]
            # A venue's own votes count twice, which breaks ties between neighbors.
            row[venues] += binarize(find_neighbors(points, points, ACCURACY_RADIUS_M)) @ row[venues]
        votes[~votes.any(axis=1)] = self._corpus.tips_per_venue
        return votes / votes.sum(axis=1, keepdims=True)

    def _compute_tf_idf(self, counts: Sparse) -> Sparse:
        return replace_values(counts, counts.data * self._idf_weights[counts.indices])


PAPER_METHODS: dict[str, type[PaperMethod]] = {
    "fgst-l": RepairedFgstL,
    "fgst-l-printed": PrintedFgstL,
    "frv": FilterRankValidate,
    "lw": LocationWeighting,
    "wmv": WeightedMajorityVoting,
}
