"""Resolves all the toponyms of a window together."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from math import cos
from typing import NamedTuple

import numpy as np

from ...gazetteer.entry import Entry
from ...geometry.geodesy import EARTH_RADIUS_M
from ...languages import Language
from ..candidates.candidate import Candidate, Toponym
from ..candidates.generator import NAME_CACHE_SIZE
from ..candidates.hierarchy import ADMIN1_TYPES, COUNTY_TYPES, NEAR_M
from ..context.windows import ContextWindow
from .candidate_features import CandidateFeatureExtractor, CandidateFeatures, FloatArray
from .coherence_features import FEATURE_NAMES, CandidateGraph, append_cell_features
from .priors import HINT_LOG_ODDS, HINT_WEIGHTS, PRIOR_WEIGHTS, SpatialPriors, compute_regional_weights
from .ranker import Ranker, compute_conditional_probabilities

_COSINE_OF_NEAR = cos(NEAR_M / EARTH_RADIUS_M)
_MIN_CITY_RATIO = 0.1
_MAX_CITY_PROVINCE_RADIUS_M = 100_000
_MIN_CONFIRMED_LOG_ODDS = 2.5
_CONFIRMING_FEATURES = ("inside_count", "country", "large_natural")
_WEAKENING_FEATURES = (
    "code",
    "variant",
    "fuzzy",
    "fallback",
    "skipped_known",
    "implicit_only",
    "label_mismatch",
    "lower_case",
    "partial_usage",
)
_CONFIRMATION_WEIGHTS = np.array(
    [
        (name in _CONFIRMING_FEATURES) - 10 * (name in _WEAKENING_FEATURES) - (name == "span_doubt")
        for name in FEATURE_NAMES
    ],
    np.float32,
)
"""Positive for a candidate with a confirming feature and no weakening one, unless the tagger doubts its span."""
_CELL_PRIOR_WEIGHTS = np.vstack([np.eye(2, dtype=np.float32), PRIOR_WEIGHTS])
_FIRST_ROW = np.zeros(1, np.intp)


@dataclass(frozen=True, slots=True)
class Resolution:
    """The probabilities of a toponym's candidates. The remainder is the probability that none of them is meant."""

    toponym: Toponym
    probabilities: list[float]
    best: Candidate
    confidence: float
    """The probability of `best` and of the candidates at the same position, such as a town and its township."""


class _ToponymData(NamedTuple):
    candidates: CandidateFeatures
    priors: FloatArray
    """The columns of `PriorLogOdds`."""


class Disambiguator:
    def __init__(self, extractor: CandidateFeatureExtractor, priors: SpatialPriors, ranker: Ranker) -> None:
        self._extractor, self._priors, self._ranker = extractor, priors, ranker
        self._get_data = lru_cache(NAME_CACHE_SIZE)(self._compute_data)
        self._resolve_cell = lru_cache(NAME_CACHE_SIZE)(self._resolve_cell_uncached)

    def resolve_toponyms(self, window: ContextWindow) -> dict[Toponym, Resolution]:
        """Return a resolution for each toponym of `window` that has candidates."""
        if window.is_cell and len(window.occurrences) == 1 and window.hint is None:
            [(toponym, item)] = window.occurrences.items()
            if item.span_confidence == 1:
                return self._resolve_cell(toponym, window.language, item.mention_count, item.is_town_expected)
        return self._resolve_window(window) if window.occurrences else {}

    def list_features(self, window: ContextWindow) -> list[CandidateFeatures]:
        return [self._get_data(toponym, window.language).candidates for toponym in window.occurrences]

    def _resolve_cell_uncached(
        self, toponym: Toponym, language: Language, mention_count: int, is_town_expected: bool
    ) -> dict[Toponym, Resolution]:
        """The same result as `_resolve_window` gives a lone toponym, without the cost of a graph."""
        candidates, priors = self._get_data(toponym, language)
        features = append_cell_features(candidates.features, mention_count, is_town_expected)
        scores = self._score_candidates(features) + priors @ _CELL_PRIOR_WEIGHTS
        conditional, listed = compute_conditional_probabilities(scores, _FIRST_ROW, _FIRST_ROW)
        return {toponym: _create_resolution(toponym, candidates, conditional * listed)}

    def _score_candidates(self, features: FloatArray) -> FloatArray:
        scores = self._ranker.score_candidates(features)
        # No context makes it doubtful that a town with its state, a country or a sea is a listed place.
        np.maximum(scores[:, 1], _MIN_CONFIRMED_LOG_ODDS, out=scores[:, 1], where=features @ _CONFIRMATION_WEIGHTS > 0)
        return scores

    def _resolve_window(self, window: ContextWindow) -> dict[Toponym, Resolution]:
        toponyms = list(window.occurrences)
        data = [self._get_data(toponym, window.language) for toponym in toponyms]
        graph = CandidateGraph([item.candidates for item in data], window)
        priors = np.concatenate([item.priors for item in data])
        fixed, regional = priors[:, :2], priors[:, 2:] * PRIOR_WEIGHTS
        features, support = extract_features(graph, self._ranker, fixed + regional / 2)
        scores = self._score_candidates(features) + fixed
        if window.hint:
            hint_index = toponyms.index(window.hint)
            scores += np.outer(
                HINT_WEIGHTS @ support[:, hint_index] + HINT_LOG_ODDS * (graph.owners == hint_index), PRIOR_WEIGHTS
            )
        if regional.any():
            weights = np.array([occurrences.weight for occurrences in window.occurrences.values()])
            probabilities = _compute_probabilities(graph, scores)
            scores += (
                regional
                * compute_regional_weights(probabilities, regional[:, 0] > 0, graph.starts, weights)[graph.owners, None]
            )
        probabilities = _compute_probabilities(graph, scores)
        return {
            toponym: _create_resolution(toponym, item.candidates, probabilities[start : start + len(item.priors)])
            for toponym, item, start in zip(toponyms, data, graph.starts.tolist(), strict=True)
        }

    def _compute_data(self, toponym: Toponym, language: Language) -> _ToponymData:
        priors = np.array([self._priors.compute_log_odds(candidate) for candidate in toponym.candidates], np.float32)
        return _ToponymData(self._extractor.extract_features(toponym, language), priors)


def extract_features(
    graph: CandidateGraph, ranker: Ranker, priors: FloatArray | float = 0.0
) -> tuple[FloatArray, FloatArray]:
    """Return the feature matrix and the support tensor of `graph`, after two rounds of message passing."""
    if not graph.has_relations:
        return graph.compute_coherence(graph.candidate_features[:, 0])
    features, _ = graph.compute_coherence(
        _compute_probabilities(graph, graph.candidate_features @ ranker.prior + priors)
    )
    return graph.compute_coherence(_compute_probabilities(graph, ranker.score_candidates(features) + priors))


def _compute_probabilities(graph: CandidateGraph, scores: FloatArray) -> FloatArray:
    conditional, listed = compute_conditional_probabilities(scores, graph.starts, graph.owners)
    return conditional * listed


def _create_resolution(toponym: Toponym, features: CandidateFeatures, probabilities: FloatArray) -> Resolution:
    values = probabilities.tolist()
    if len(values) == 1:
        return Resolution(toponym, values, toponym.candidates[0], values[0])
    best = int(probabilities.argmax())
    entries = [candidate.entry for candidate in toponym.candidates]
    is_near = (features.positions @ features.positions[best] > _COSINE_OF_NEAR).tolist()
    # A city and the small division that is named after it are one answer, and the city is the finer form of it.
    equivalents = [
        index
        for index, entry in enumerate(entries)
        if is_near[index] or _is_seat_of(entry, entries[best]) or _is_seat_of(entries[best], entry)
    ]
    if entries[best].place_type in ADMIN1_TYPES | COUNTY_TYPES:
        min_probability = _MIN_CITY_RATIO * values[best]
        cities = [
            index for index in equivalents if entries[index].place_type == "town" and values[index] > min_probability
        ]
        best = max(cities, key=values.__getitem__, default=best)
    return Resolution(toponym, values, toponym.candidates[best], min(1.0, sum(values[index] for index in equivalents)))


def _is_seat_of(town: Entry, division: Entry) -> bool:
    return (
        town.admin1 == division.name
        and town.place_type == "town"
        and division.place_type == "province"
        and division.radius_m < _MAX_CITY_PROVINCE_RADIUS_M
        and town.country == division.country
    )
