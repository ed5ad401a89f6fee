"""Matches whole streets, for a mention that names only a street or whose number or intersection is not found."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

import shapely

from ...addresses.address_locale import AddressLocale
from ...addresses.street_names import EXIT
from ...addresses.street_vocabulary import get_street_vocabulary
from ...geometry.centroids import compute_centroid
from .match_ranking import PRUNING_RATIO, LocalMatch
from .street import Street, find_nearby_pairs, list_lines
from .street_index import StreetCandidate

_CACHE_SIZE = 16_384
_MAX_GAP_M = 150
_MAX_GAP_IN_TOWN_M = 10_000
_MIN_RADIUS_M = 60
_MIN_RADIUS_WITHOUT_LINES_M = 400
"""A street that is known only from address points extends beyond them."""
_RADIUS_FACTOR = 1.25
_LONG_STREET_RADIUS_M = 1500
_MIN_LENGTH_PRIOR = 0.4
"""Of two streets with one name, the longer is more often meant. The shortest keeps this fraction of its weight."""


def find_streets(candidates: list[StreetCandidate], locale: AddressLocale) -> list[LocalMatch]:
    """Return one match per street. North and South Broad Street are one street if the query names neither."""
    groups = _group_connected(tuple(candidates))
    matches = [create_street_match(group[0].weight, [item.street for item in group], locale) for group in groups]
    priors = [
        _MIN_LENGTH_PRIOR + min(1, match.radius_m / _LONG_STREET_RADIUS_M) * (1 - _MIN_LENGTH_PRIOR)
        for match in matches
    ]
    max_prior = max(priors, default=1)
    for match, prior in zip(matches, priors, strict=True):
        match.weight *= prior / max_prior
    return matches


def create_street_match(weight: float, streets: Sequence[Street], locale: AddressLocale) -> LocalMatch:
    point, radius_m, shape = _merge_geometries(tuple(streets))
    name = streets[0].name
    if any(street.name != name for street in streets):
        directions = get_street_vocabulary(locale.language).directions
        name = " ".join(word for word in name.split() if "".join(locale.tokenize_name(word)) not in directions) or name
    key = "street:" + "+".join(map(str, sorted(street.fid for street in streets)))
    return LocalMatch(weight, point, radius_m, "street", key, name, "street", streets[0].town, shape)


@lru_cache(_CACHE_SIZE)
def _group_connected(ranked: tuple[StreetCandidate, ...]) -> list[list[StreetCandidate]]:
    candidates = [
        candidate
        for candidate in ranked
        if candidate.weight >= ranked[0].weight * PRUNING_RATIO and not candidate.name.key.startswith(EXIT)
    ]
    streets = [candidate.street for candidate in candidates]
    group_ids = list(range(len(candidates)))
    for index, other_index in find_nearby_pairs(streets, streets, _MAX_GAP_IN_TOWN_M):
        if other_index < index and _is_same_street(candidates[index], candidates[other_index]):
            group_ids[index] = min(group_ids[index], group_ids[other_index])
    groups = defaultdict(list)
    for group_id, candidate in zip(group_ids, candidates, strict=True):
        groups[group_id].append(candidate)
    return list(groups.values())


def _is_same_street(first: StreetCandidate, second: StreetCandidate) -> bool:
    if (first.weight, first.name.words, first.name.type) != (second.weight, second.name.words, second.name.type):
        return False
    # Address ranges imply a municipal register, in which street names are unique.
    is_registered = bool(first.street.ranges and second.street.ranges) and first.street.town == second.street.town != ""
    return is_registered or first.street.compute_box_distance_m(second.street) <= _MAX_GAP_M


@lru_cache(_CACHE_SIZE)
def _merge_geometries(streets: tuple[Street, ...]) -> tuple[complex, float, bytes | None]:
    """Return the representative point, the radius and the WKB lines of `streets`."""
    lines = list_lines(streets)
    shape = shapely.multilinestrings(lines) if lines else streets[0].shape
    lat, lon, radius_m = compute_centroid(shape)
    min_radius_m = _MIN_RADIUS_M if lines else _MIN_RADIUS_WITHOUT_LINES_M
    return complex(lon, lat), min_radius_m + radius_m * _RADIUS_FACTOR, shape.wkb if lines else None
