"""The features that a window's other toponyms and its style give each candidate."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from math import log, log1p

import numpy as np

from ...geometry.geodesy import EARTH_RADIUS_M
from ...languages import get_language
from ..candidates.candidate import Toponym
from ..context.windows import ContextWindow, Occurrences
from .candidate_features import CANDIDATE_FEATURE_NAMES, CandidateFeatures, FloatArray

RELATION_BASE_RATES = {
    "within_30_km": 0.002, "within_150_km": 0.01, "within_1000_km": 0.2, "same_county": 0.002, "same_admin1": 0.03,
    "admin1_named": 0.03, "contains_other": 0.03, "same_country": 0.2, "country_named": 0.05,
}  # fmt: skip
"""How often each relation holds between random places. Support counts by how far it exceeds that."""
_WINDOW_FEATURE_NAMES = (
    "cell", "short_text", "log_toponym_count", "local_register", "international_register", "town_expected",
    "called_district", "lower_case", "log_mention_count", "implicit_only", "locative", "first_toponym", "span_doubt",
    "origin_marked", "other_origin_marked",
)  # fmt: skip
_COHERENCE_FEATURE_NAMES = (
    *RELATION_BASE_RATES,
    *(f"adjacent_{name}" for name in RELATION_BASE_RATES),
    "near_fraction", "country_fraction", "other_admin1", "other_country", "adjacent_other_admin1",
    "adjacent_other_country", "isolated", "national_context", "capital_in_national_context",
)  # fmt: skip
FEATURE_NAMES = CANDIDATE_FEATURE_NAMES + _WINDOW_FEATURE_NAMES + _COHERENCE_FEATURE_NAMES

_BASE_RATES = np.array(list(RELATION_BASE_RATES.values()), np.float32)[:, None, None]
_SQUARED_RANGES = np.square(np.array([30_000, 150_000, 1_000_000], np.float32) / EARTH_RADIUS_M)[:, None, None]
_NEAR, _ADMIN1_NAMED, _SAME_COUNTRY, _COUNTRY_NAMED = map(
    list(RELATION_BASE_RATES).index, ("within_150_km", "admin1_named", "same_country", "country_named")
)
_SHARED, _NAMED = np.array([_NEAR, _SAME_COUNTRY]), np.array([_ADMIN1_NAMED, _COUNTRY_NAMED])
_WINDOW_COLUMNS = slice(len(CANDIDATE_FEATURE_NAMES), -len(_COHERENCE_FEATURE_NAMES))
_TRAITS = np.array(
    [
        [name in names for name in CANDIDATE_FEATURE_NAMES]
        for names in (
            ("state", "province"), ("country",), ("state", "province", "country", "region", "large_natural"),
            ("qualified",), ("capital",), ("county",), ("log_size",),
        )
    ],
    np.float32,
)  # fmt: skip
"""Sums of candidate features, which `_compute_relations` names."""
_ADJACENT_CHARACTERS = 60
# More repetitions add no evidence, and would take the features outside the range that was fitted.
_MAX_OCCURRENCES = 10
_FAR_OFFSET = -1_000_000_000
# A world city is named in texts from everywhere, so it is weaker evidence for nearby candidates.
_WORLD_CITY_SUPPORT, _WORLD_CITY_LOG_SIZE = 0.2, 1.2


class CandidateGraph:
    """All the candidates of a window, with one row each, and the relations between each pair."""

    def __init__(self, groups: Sequence[CandidateFeatures], window: ContextWindow) -> None:
        counts = [len(group.features) for group in groups]
        self.owners = np.arange(len(counts)).repeat(counts)
        """The index of each row's toponym."""
        self.starts = np.array([0, *accumulate(counts[:-1])])
        self.candidate_features = np.concatenate([group.features for group in groups])
        occurrences = list(window.occurrences.values())
        self._features = np.zeros((len(self.owners), len(FEATURE_NAMES)), np.float32)
        self._features[:, : len(CANDIDATE_FEATURE_NAMES)] = self.candidate_features
        self._features[:, _WINDOW_COLUMNS] = self._describe_window(groups, window, occurrences)
        self.has_relations = len(groups) > 1
        if self.has_relations:
            self._compute_relations(groups)
            self._is_owner = (np.arange(len(groups))[:, None] == self.owners).astype(np.float32)
            self._is_other = 1 - self._is_owner
            self._adjacency = _compute_adjacency(occurrences)[:, self.owners]
            self._weights = np.array([min(item.weight, _MAX_OCCURRENCES) for item in occurrences], np.float32)

    def compute_coherence(self, beliefs: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Return the feature matrix, and each toponym's support for each candidate: relations × toponyms × rows.

        `beliefs` is the current probability of each candidate. Each call overwrites the last one's matrix.
        """
        if not self.has_relations:
            return self._features, np.zeros((len(_BASE_RATES), 1, len(beliefs)), np.float32)
        is_other, add, maximum = self._is_other, np.add.reduce, np.maximum.reduce
        # Among countries and capitals, a capital is a metonym for its government.
        national_context = np.tanh(self._is_owner @ (beliefs * self._is_national) @ is_other)
        belief_matrix = self._is_owner * (beliefs * self._support_weights)
        support = belief_matrix @ self._relations
        support *= is_other
        log_support = np.log1p(support / _BASE_RATES)
        # A tenth toponym that agrees adds less than the second did.
        agreement = np.log1p(add(log_support, axis=1))
        total_weights = self._weights * add(belief_matrix, axis=1) @ is_other + 1
        conflicts = (self._division_masks @ belief_matrix.T)[:, :, None] * is_other - support[_NAMED]
        # A text that is firmly set in one town seldom names a small place far from it.
        anchor_weights = self._weights * maximum(belief_matrix * self._is_small_area, axis=1) ** 2
        isolation = np.log1p(anchor_weights @ is_other) * np.exp(-2 * agreement[_NEAR]) * self._is_small_area
        self._features[:, -len(_COHERENCE_FEATURE_NAMES) :] = np.concatenate([
            agreement,
            maximum(support * self._adjacency, axis=1),
            self._weights @ support[_SHARED] / total_weights,
            maximum(conflicts, axis=1) * self._is_unqualified,
            maximum(conflicts * self._adjacency, axis=1) * self._is_unqualified,
            (isolation * self._is_unqualified, national_context, national_context * self._is_capital),
        ]).T  # fmt: skip
        return self._features, log_support

    def _describe_window(
        self, groups: Sequence[CandidateFeatures], window: ContextWindow, occurrences: list[Occurrences]
    ) -> FloatArray:
        style = window.style
        shared = window.is_cell, window.is_short, log(len(groups)) / 2, style.local, style.international
        toponym_rows = [
            (
                *shared,
                item.is_town_expected,
                item.is_district,
                item.is_lower_case,
                log1p(min(len(item.spans), _MAX_OCCURRENCES)) / 2,
                not item.mention_count,
                item.locative_count / max(1, item.mention_count),
                index == 0 and not window.is_short,
                2 * (1 - item.span_confidence) if item.mention_count else 0,
                0,
                0,
            )
            for index, item in enumerate(occurrences)
        ]
        features = np.array(toponym_rows, np.float32)[self.owners]
        if style.origins:
            features[:, -2] = [style.origins.get(code, 0.0) for group in groups for code in group.country_codes]
            features[:, -1] = max(style.origins.values()) - features[:, -2]
        return features

    def _compute_relations(self, groups: Sequence[CandidateFeatures]) -> None:
        traits = _TRAITS @ self.candidate_features.T
        is_admin1, is_country, is_large, is_qualified, self._is_capital, is_county, log_sizes = traits
        self._is_small_area = 1 - is_large
        # A name with its own container needs no support from the rest of the text.
        self._is_unqualified = 1 - is_qualified
        self._is_national = is_country + self._is_capital
        self._division_masks = traits[:2]
        is_world_city = (self._is_small_area > is_county) & (log_sizes > _WORLD_CITY_LOG_SIZE)
        self._support_weights = np.where(is_world_city, np.float32(_WORLD_CITY_SUPPORT), np.float32(1))
        positions = np.concatenate([group.positions for group in groups])
        squared_distances = (2 - 2 * positions @ positions.T).astype(np.float32)
        keys = np.concatenate([group.division_keys for group in groups]).T.copy()
        same_county, same_admin1, same_country = keys[:, :, None] == keys[:, None]
        are_both_small = self._is_small_area[:, None] * self._is_small_area
        # The axes are the relation, the supporting candidate and the supported one.
        relations = self._relations = np.empty((len(_BASE_RATES), len(positions), len(positions)), np.float32)
        np.square(_SQUARED_RANGES / (_SQUARED_RANGES + squared_distances), out=relations[:3])
        relations[:2] *= are_both_small
        relations[3], relations[7] = same_county, same_country
        np.multiply(same_admin1, are_both_small, out=relations[4])
        np.multiply(same_admin1, is_admin1[:, None], out=relations[5])
        np.multiply(relations[7], is_country[:, None], out=relations[8])
        np.add(relations[5].T, relations[8].T, out=relations[6])


def append_cell_features(candidate_features: FloatArray, mention_count: int, is_town_expected: bool) -> FloatArray:
    """Return the feature matrix of a cell's only toponym."""
    features = np.empty((len(candidate_features), len(FEATURE_NAMES)), np.float32)
    features[:] = _get_cell_features(mention_count, is_town_expected)
    features[:, : len(CANDIDATE_FEATURE_NAMES)] = candidate_features
    return features


@cache
def _get_cell_features(mention_count: int, is_town_expected: bool) -> FloatArray:
    zeros = np.zeros((1, len(CANDIDATE_FEATURE_NAMES)), np.float32)
    occurrences = {Toponym("", ()): Occurrences(1.0, [(0, 0)], mention_count, is_town_expected=is_town_expected)}
    window = ContextWindow([], get_language(), is_cell=True, occurrences=occurrences)
    graph = CandidateGraph([CandidateFeatures(zeros, np.zeros((1, 3)), np.zeros((1, 3), np.int64), [""])], window)
    return graph.compute_coherence(zeros[:, 0])[0]


def _compute_adjacency(occurrences: list[Occurrences]) -> FloatArray:
    """Return how near each two toponyms come in the text: 1 if they touch, and 0.5 at 60 characters."""
    spans = [item.spans or [(_FAR_OFFSET * (index + 1),) * 2] for index, item in enumerate(occurrences)]
    starts, ends = np.array([span for group in spans for span in group], np.float64).T
    gaps = np.maximum(starts[:, None] - ends, starts - ends[:, None])
    offsets = [0, *accumulate(map(len, spans[:-1]))]
    min_gaps = np.minimum.reduceat(np.minimum.reduceat(gaps, offsets, axis=0), offsets, axis=1)
    return (1 / (1 + np.square(np.maximum(min_gaps, 0) / _ADJACENT_CHARACTERS))).astype(np.float32)
