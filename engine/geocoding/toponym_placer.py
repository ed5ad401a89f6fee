"""Turns a toponym's probabilities into a placement, or into the reason why it has none."""

from __future__ import annotations

from ..core.records import Mention, Place, Placement
from .candidates.candidate import Toponym
from .candidates.hierarchy import is_contained_in
from .disambiguation.disambiguator import Resolution
from .place_factory import PlaceFactory

MIN_CONFIDENCE = 0.45
"""A toponym is placed from this probability. Below 0.8 its point is drawn as doubtful and offered for review."""
MIN_STATED_CONFIDENCE = 0.1
"""A caller who gives a span states that it is a place, so its best candidate is used unless it is most improbable."""
LIKELY = 0.5
MAX_RUNNERS_UP = 4
# One of several homonyms in a stated container is a better answer than the container is.
_QUALIFIED_FACTOR = 2 / 3
_MIN_NESTED_PROBABILITY = 0.05

UNKNOWN_NAME = "No gazetteer has this name."
CONTAINER_FALLBACK = "The exact place is in no gazetteer, so this is the place around it."


class ToponymPlacer:
    def __init__(
        self, resolutions: dict[Toponym, Resolution], place_factory: PlaceFactory, min_confidence: float
    ) -> None:
        self._resolutions, self._place_factory, self._min_confidence = resolutions, place_factory, min_confidence

    def place_toponym(self, mention: Mention, toponym: Toponym | None) -> Placement:
        resolution = self._resolutions.get(toponym) if toponym else None
        if resolution is None:
            return Placement(mention, None, UNKNOWN_NAME)
        threshold = self._min_confidence * (_QUALIFIED_FACTOR if resolution.toponym.is_qualified else 1)
        is_placed = resolution.confidence >= threshold or _sum_nested(resolution) >= threshold
        place = self._place_factory.create_place(resolution.best, resolution.confidence, with_shape=is_placed)
        runners_up = self._list_runners_up(resolution)
        if is_placed:
            return Placement(mention, place, CONTAINER_FALLBACK if place.is_fallback else "", runners_up)
        if runners_up and sum(resolution.probabilities) >= LIKELY:
            reason = (
                f"The name is ambiguous: {place.name} is only the likeliest of {len(resolution.probabilities)}."
                " A study area or a town hint would settle it."
            )
        else:
            reason = f"Nothing in the text points to {place.name}, so a place that no gazetteer has may be meant."
        return Placement(mention, None, reason, [place, *runners_up][:MAX_RUNNERS_UP])

    def _list_runners_up(self, resolution: Resolution) -> list[Place]:
        probabilities, candidates = resolution.probabilities, resolution.toponym.candidates
        others = (index for index, candidate in enumerate(candidates) if candidate is not resolution.best)
        indexes = sorted(others, key=probabilities.__getitem__, reverse=True)[:MAX_RUNNERS_UP]
        create_place = self._place_factory.create_place
        return [create_place(candidates[index], probabilities[index], with_shape=False) for index in indexes]


def limit_confidence(placement: Placement) -> Placement:
    """Limit each place's confidence by the root of the span's, since inexact boundaries may still name the place."""
    max_confidence = round(placement.mention.confidence**0.5, 3)
    for place in filter(None, (placement.place, *placement.runners_up)):
        place.confidence = min(place.confidence, max_confidence)
    return placement


def _sum_nested(resolution: Resolution) -> float:
    """Return the probability of the best candidate and those in or around it, such as a city and its province."""
    best = resolution.best.entry
    return sum(
        probability
        for (entry, *_), probability in zip(resolution.toponym.candidates, resolution.probabilities, strict=True)
        if probability > _MIN_NESTED_PROBABILITY
        and (entry == best or is_contained_in(entry, best) or is_contained_in(best, entry))
    )
