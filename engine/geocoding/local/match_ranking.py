"""A candidate location for a mention, and the conversion of candidates into a ranking with calibrated confidences."""

from __future__ import annotations

from dataclasses import dataclass

from ...core.records import Place, Precision
from ...geometry.geodesy import compute_distance_m, compute_planar_distance_m

GEOCODER = "local"
MIN_STRONG_WEIGHT = 0.3
"""If no match has this weight, looser parses of the mention are tried."""
PRUNING_RATIO = 0.05
"""A candidate with less than this fraction of the best weight is not evaluated."""

_DUPLICATE_DISTANCE_M = 120
_MAX_MERGE_DISTANCE_M = 450
_MIN_MERGED_CONFIDENCE = 0.1
_MAX_DUPLICATE_COMPARISONS = 10
_MAX_PLACE_COUNT = 5
_MIN_CREDIBLE_ODDS = 0.9
_MAX_CONFIDENCE = 0.98
"""Sources and writers make errors even when a name matches exactly."""
_UNLISTED_WEIGHTS: dict[Precision, float] = {
    "venue": 0.11,
    "area": 0.11,
    "street": 0.1,
    "address": 0.02,
    "block": 0.025,
}
_DEFAULT_UNLISTED_WEIGHT = 0.005
"""The weight of the hypothesis that the place is not in the gazetteer. One name is weaker evidence than two."""


@dataclass(slots=True)
class LocalMatch:
    weight: float
    """The likelihood of the mention's words given this place, from 0 to 1."""
    point: complex
    radius_m: float
    precision: Precision
    key: str
    name: str
    place_type: str
    town: str = ""
    shape: bytes | None = None
    street_fid: int | None = None
    """The street of an address or a block."""


def get_max_weight(matches: list[LocalMatch]) -> float:
    return matches[0].weight if len(matches) == 1 else max([0.0, *[match.weight for match in matches]])


def scale_weights(matches: list[LocalMatch], factor: float) -> list[LocalMatch]:
    """Multiply each weight by `factor` in place, and return `matches`."""
    for match in matches:
        match.weight *= factor
    return matches


def is_credible(match: LocalMatch) -> bool:
    """Return whether `match` is about as likely as a place that the gazetteer lacks."""
    return match.weight >= _MIN_CREDIBLE_ODDS * _get_unlisted_weight(match)


def rank_matches(matches: list[LocalMatch]) -> list[Place]:
    """Return the distinct matches as places, in descending order of confidence."""
    if len(matches) == 1:
        return [_create_place(matches[0], 1.0)] if matches[0].weight else []
    distinct: list[LocalMatch] = []
    for match in sorted(matches, key=lambda match: (-match.weight, match.shape is None)):
        if match.weight and not any(_is_duplicate(match, other) for other in distinct[:_MAX_DUPLICATE_COMPARISONS]):
            distinct.append(match)
    # Weights are squared because writers are more careful where an error would name another real place.
    total = sum(match.weight**2 for match in distinct)
    places = [_create_place(match, match.weight**2 / total) for match in distinct[:_MAX_PLACE_COUNT]]
    for runner_up in places[1:]:
        _merge_if_adjacent(places[0], runner_up)
    return places


def _get_unlisted_weight(match: LocalMatch) -> float:
    return _UNLISTED_WEIGHTS.get(match.precision, _DEFAULT_UNLISTED_WEIGHT)


def _merge_if_adjacent(best: Place, runner_up: Place) -> None:
    """Two matches a block apart, such as both ends of a crescent, widen the radius and keep their joint confidence."""
    distance_m = compute_distance_m(best.lat, best.lon, runner_up.lat, runner_up.lon)
    if distance_m <= _MAX_MERGE_DISTANCE_M and runner_up.confidence >= _MIN_MERGED_CONFIDENCE:
        best.confidence = min(_MAX_CONFIDENCE, best.confidence + runner_up.confidence)
        best.radius_m = round(max(best.radius_m, distance_m + runner_up.radius_m))


def _is_duplicate(match: LocalMatch, better: LocalMatch) -> bool:
    if "street" in (match.precision, better.precision):
        return match.key == better.key
    has_extent = better.precision in ("venue", "area")
    max_distance_m = 2 * _DUPLICATE_DISTANCE_M + better.radius_m if has_extent else _DUPLICATE_DISTANCE_M
    return compute_planar_distance_m(match.point, better.point) <= max_distance_m


def _create_place(match: LocalMatch, probability: float) -> Place:
    listed_probability = match.weight / (match.weight + _get_unlisted_weight(match))
    return Place(
        f"{GEOCODER}:{match.key}",
        match.name,
        match.place_type,
        match.point.imag,
        match.point.real,
        match.precision,
        round(match.radius_m),
        min(_MAX_CONFIDENCE, probability * listed_probability),
        GEOCODER,
        match.town,
        shape=match.shape,
    )
