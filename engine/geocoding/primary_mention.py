"""Selects the mention that a document is most about: the scene, not the hospital or the dateline."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from math import log, log1p, log10

from ..core.primary import assign_primary
from ..core.records import Place, Placement
from ..languages import Language
from .context.roles import has_event_word, is_locative

_KIND_SCORES = {
    "address": 3.2, "block": 4.2, "intersection": 3.0, "segment": 3.0, "offset": 2.0, "street": 2.2, "venue": 0.8,
    "embedded": -3.0,
}  # fmt: skip
_ROLE_SCORES = {"scene": 0.0, "other": 0.0, "dateline": -0.5, "residence": -3.0, "destination": -5.0}
_PRECISE_SCORE = 1.5
_EVENT_SCORE = 1.0
# For each factor of ten by which the radius exceeds a town's.
_RADIUS_WEIGHT, _TOWN_RADIUS_M = -1.5, 10_000
# For the logarithms of the mention's rank in the text, its place's count of mentions, and its confidence.
_RANK_WEIGHT, _REPETITION_WEIGHT, _CONFIDENCE_WEIGHT = -0.7, 0.5, 1.5
_MIN_CONFIDENCE = 0.01


def select_primary(placements: Sequence[Placement], text: str, language: Language) -> None:
    """Set `is_primary` on the best placed mention, unless all of them are incidental."""
    placed = [(placement, placement.place) for placement in placements if placement.place]
    counts = Counter(place.place_id for _, place in placed)
    country_counts = Counter(place.country_code for _, place in placed)
    for placement, place in placed:
        placement.is_incidental = country_counts[place.country_code] == 1 and _is_in_passing(
            placement, place, text, language
        )
    eligible = [(placement, place) for placement, place in placed if not placement.is_incidental]
    if len(eligible) > 1:
        scores = [
            _score_placement(placement, place, text, language)
            + _RANK_WEIGHT * log1p(rank)
            + _REPETITION_WEIGHT * log(counts[place.place_id])
            for rank, (placement, place) in enumerate(eligible)
        ]
        eligible = [eligible[scores.index(max(scores))]]
    for placement, _ in eligible:
        assign_primary(placements, placement)
        if placement.role == "other" and is_locative(placement.mention, text, language):
            placement.role = "scene"


def _is_in_passing(placement: Placement, place: Place, text: str, language: Language) -> bool:
    """Return whether a country that is named once is neither in the first sentence nor where something is located."""
    mention = placement.mention
    is_country = place.place_type in ("country", "continent") and not place.is_fallback
    is_later = mention.sentence_start > 0 and not text[: mention.sentence_start].isspace()
    return is_country and is_later and placement.role == "other" and not is_locative(mention, text, language)


def _score_placement(placement: Placement, place: Place, text: str, language: Language) -> float:
    return (
        _KIND_SCORES.get(placement.mention.kind, 0.0)
        + _ROLE_SCORES[placement.role]
        + _PRECISE_SCORE * (place.precision not in ("street", "area") and place.geocoder == "local")
        + _RADIUS_WEIGHT * log10(max(1.0, place.radius_m / _TOWN_RADIUS_M))
        + _CONFIDENCE_WEIGHT * log(max(place.confidence, _MIN_CONFIDENCE))
        + _EVENT_SCORE * has_event_word(placement.mention, text, language)
    )
