"""Estimates where a text is set, for its streets and venues that name no town."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from ..candidates.candidate import Toponym
from ..candidates.hierarchy import NEAR_M, compute_entry_distance_m, is_contained_in, is_large_region
from ..context.windows import ContextWindow
from .disambiguator import Resolution

# Added for a neighboring toponym in the street's sentence, or shortly before it.
_SAME_SENTENCE_WEIGHT, _PRECEDING_WEIGHT = 3.0, 0.5
_MAX_PRECEDING_CHARACTERS = 300
# The weight of a town that the text never names.
_UNNAMED_WEIGHT = 0.2
# Measured on local news: a street is in the leading town more often than that town's fraction of the votes suggests.
_CONFLICT_WEIGHT = 0.45
# A county is too coarse a focus, and a neighborhood too fine.
_NON_TOWN_WEIGHT = 0.4
_MAX_FOCUS_CANDIDATES = 5


class Vote(NamedTuple):
    resolution: Resolution
    weight: float


class GeographicFocus(NamedTuple):
    resolution: Resolution
    confidence: float


class FocusEstimator:
    """Each toponym votes for its place, with more weight the nearer it stands to the street."""

    def __init__(self, window: ContextWindow, resolutions: Mapping[Toponym, Resolution]) -> None:
        self._parsed_mentions = window.parsed_mentions
        self._resolutions = resolutions
        self._weights = {toponym: occurrences.weight for toponym, occurrences in window.occurrences.items()}
        self._relations: dict[Toponym, list[tuple[float, float]]] = {}

    def list_votes(self, index: int) -> list[Vote]:
        """Return the votes on where the window's mention at `index` is."""
        weights = dict(self._weights)
        mentions = self._parsed_mentions
        mention = mentions[index].mention
        for other in (*mentions[max(0, index - 2) : index], *mentions[index + 1 : index + 3]):
            if other.area and other.area in weights and other.role not in ("residence", "destination"):
                if other.mention.sentence_start == mention.sentence_start:
                    weights[other.area] += _SAME_SENTENCE_WEIGHT
                elif 0 < mention.start - other.mention.end < _MAX_PRECEDING_CHARACTERS:
                    weights[other.area] += _PRECEDING_WEIGHT
        return [Vote(self._resolutions[toponym], weight) for toponym, weight in weights.items()]

    def estimate_focus(self, index: int) -> GeographicFocus | None:
        """Return the town or county with the most votes, and the probability that the mention at `index` is in it."""
        votes = self.list_votes(index)
        entries = [vote.resolution.best.entry for vote in votes]
        towns = [
            vote
            for vote, entry in zip(votes, entries, strict=True)
            if entry.label == "area" and not is_large_region(entry)
        ]
        leading = sorted(towns, key=_compute_strength, reverse=True)[:_MAX_FOCUS_CANDIDATES]
        scored = [(vote, self._compute_confidence(vote, votes)) for vote in leading]
        if not scored:
            return None
        vote, confidence = max(scored, key=lambda item: _compute_strength(item[0]) * item[1])
        return GeographicFocus(vote.resolution, confidence)

    def _compute_confidence(self, vote: Vote, votes: list[Vote]) -> float:
        resolution = vote.resolution
        if resolution.toponym not in self._relations:
            self._relations[resolution.toponym] = [_compare_places(resolution, other.resolution) for other in votes]
        agreeing = conflicting = 0.0
        for (agreement, conflict), (_, weight) in zip(self._relations[resolution.toponym], votes, strict=True):
            agreeing, conflicting = agreeing + weight * agreement, conflicting + weight * conflict
        return resolution.confidence * agreeing / (agreeing + _CONFLICT_WEIGHT * conflicting + _UNNAMED_WEIGHT)


def _compute_strength(vote: Vote) -> float:
    type_weight = 1.0 if vote.resolution.best.entry.place_type == "town" else _NON_TOWN_WEIGHT
    return vote.weight * vote.resolution.confidence * type_weight


def _compare_places(focus: Resolution, voter: Resolution) -> tuple[float, float]:
    """Return how much each unit of the voter's weight agrees with `focus`, and how much it conflicts with it."""
    entry, other = focus.best.entry, voter.best.entry
    if voter is focus:
        return 1.0, 0.0
    if is_large_region(other):
        return 0.0, 0.0 if is_contained_in(entry, other) else voter.confidence
    if is_contained_in(entry, other) or is_contained_in(other, entry):
        return voter.confidence, 0.0
    # If the street is in a neighboring town, the point is still near it.
    return 0.0, sum(voter.probabilities) * (0.5 if compute_entry_distance_m(entry, other) < NEAR_M else 1.0)
