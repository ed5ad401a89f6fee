"""Selects one of a provider's results and assigns its confidence."""

from __future__ import annotations

from dataclasses import replace

from ..core.records import Place
from ..geometry.geodesy import compute_distance_m
from .provider import ProviderResult
from .query_matching import StructuredQuery, compute_match_score, matches_address, matches_area

_MAX_CONFIDENCE = 0.95
_NO_CONTEXT_FACTOR = 0.7
"""For a street or venue whose town is unknown: a provider returns only a few of the places with that name."""
_ALTERNATIVE_WEIGHT = 0.5
"""The likelihood of an equally scored result, relative to the one that the provider ranked first."""
_SAME_PLACE_DISTANCE_M = 300
_SAME_STREET_DISTANCE_M = 5_000
_BLOCK_RADIUS_M = 120.0
_SEARCH_RADIUS_FACTOR = 2
_MIN_SEARCH_RADIUS_M = 5_000


def compute_search_radius_m(town: Place) -> float:
    """Return the maximum distance of an address from the center of `town`."""
    return max(_MIN_SEARCH_RADIUS_M, _SEARCH_RADIUS_FACTOR * town.radius_m)


def select_place(
    query: StructuredQuery, results: list[ProviderResult], fallback: Place | None, is_in_area: bool
) -> Place | None:
    """`is_in_area` means that `results` lie in the user's area."""
    scored = [(compute_match_score(query, item), item) for item in results if _is_eligible(item.place, query, fallback)]
    best_score = max((score for score, _ in scored), default=0.0)
    if not best_score:
        return None
    best, *alternatives = (result for score, result in scored if score == best_score)
    distinct_places = [best.place]
    for alternative in alternatives:
        if not any(_is_same_place(alternative.place, place) for place in distinct_places):
            distinct_places.append(alternative.place)
    confidence = _MAX_CONFIDENCE * best_score / (1 + _ALTERNATIVE_WEIGHT * (len(distinct_places) - 1))
    if fallback is not None:
        confidence *= fallback.confidence
    elif not (is_in_area or query.areas or best.place.precision == "area"):
        confidence *= _NO_CONTEXT_FACTOR
    place = replace(best.place, confidence=round(confidence, 3))
    if fallback is not None:
        place.town = place.town or fallback.town
        place.admin1, place.country = place.admin1 or fallback.admin1, place.country or fallback.country
    if place.precision == "street":
        # A result is one way of a street, and the mention may refer to any other.
        ways = [alternative.place for alternative in alternatives if _is_same_place(alternative.place, place)]
        place.radius_m = round(
            max([place.radius_m, *(_compute_separation_m(place, way) + way.radius_m for way in ways)])
        )
    elif query.kind == "block":
        place.precision, place.place_type, place.radius_m = "block", "block", _BLOCK_RADIUS_M
    elif query.kind == "address" and matches_address(query, best):
        place.precision = "address"
    return place


def _is_eligible(place: Place, query: StructuredQuery, fallback: Place | None) -> bool:
    """Return whether `place` lies in the named area and is more precise than `fallback`."""
    if fallback is None:
        return not query.areas or matches_area(query, place)
    return place.radius_m < fallback.radius_m and _compute_separation_m(place, fallback) <= compute_search_radius_m(
        fallback
    )


def _is_same_place(first: Place, second: Place) -> bool:
    tolerance_m = _SAME_STREET_DISTANCE_M if first.precision == "street" else _SAME_PLACE_DISTANCE_M
    return _compute_separation_m(first, second) <= max(tolerance_m, first.radius_m, second.radius_m)


def _compute_separation_m(first: Place, second: Place) -> float:
    return compute_distance_m(first.lat, first.lon, second.lat, second.lon)
