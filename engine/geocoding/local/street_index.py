"""Retrieves the candidate streets for a name, each with the likelihood that it would be written that way."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from ...addresses.address_locale import AddressLocale
from ...addresses.street_names import StreetName, parse_street
from ...addresses.street_variants import generate_street_variants
from ...addresses.street_vocabulary import get_street_vocabulary
from ...gazetteer.reader import Gazetteer
from .street import Street

_CACHE_SIZE = 20_000
_MAX_CHARACTER = "\U0010ffff"
_LETTERS_PER_EDIT = 4
_MAX_EDIT_DISTANCE = 2
_MAX_FUZZY_KEY_COUNT = 6
_MAX_LOOSE_WEIGHT = 0.5

# The likelihood of each deviation from the official name, which has a weight of 1.
_TYPE_OMITTED_WEIGHT = 0.8
_TYPE_ADDED_WEIGHT = 0.5
_WRONG_DEFAULT_TYPE_WEIGHT = 0.15
_WRONG_TYPE_WEIGHT = 0.04
_JOINED_TYPE_FACTOR = 0.1
"""A joined type is part of the name: nobody writes "Goethestraße" for "Goetheplatz"."""
_DIRECTION_OMITTED_WEIGHT = 0.7
_DIRECTION_MOVED_WEIGHT = 0.7
_DIRECTION_ADDED_WEIGHT = 0.4
_WRONG_DIRECTION_WEIGHT = 0.06
_EXACT_MATCH_EXISTS_PENALTY = 0.4
_EDIT_WEIGHT_PER_LETTER = 0.012
"""A typo is more plausible in a longer name, which has fewer real names within the same edit distance."""
_SECOND_EDIT_WEIGHT = 0.3


class StreetCandidate(NamedTuple):
    weight: float
    street: Street
    name: StreetName


@dataclass(slots=True)
class AddressPoint:
    number: int
    letter: str
    point: complex
    spread_m: float
    is_venue: bool


class StreetIndex:
    def __init__(self, gazetteer: Gazetteer, locale: AddressLocale) -> None:
        self._gazetteer = gazetteer
        self.locale = locale
        self._vocabulary = get_street_vocabulary(locale.language)
        self.find_exact = lru_cache(_CACHE_SIZE)(self._find_exact)
        self.find_fuzzy = lru_cache(_CACHE_SIZE)(self._find_fuzzy)
        self._get_names = lru_cache(_CACHE_SIZE)(self._read_names)
        self._get_address_numbers = lru_cache(_CACHE_SIZE)(self._read_address_numbers)
        self._get_street = lru_cache(_CACHE_SIZE)(partial(Street, gazetteer))

    def find_by_text(self, text: str) -> list[StreetCandidate]:
        """Return the exact candidates for an unparsed name."""
        return self.find_exact(parse_street(text, self.locale))

    def find_by_prefix(self, text: str, limit: int) -> list[Street]:
        """Return the streets for an incomplete name: those that match its direction first, then the longest."""
        name = parse_street(text, self.locale)
        if not name.key:
            return []
        rows = self._gazetteer.query_rows(
            "SELECT street FROM street_names JOIN streets ON fid = street WHERE key BETWEEN ? AND ? GROUP BY street"
            " ORDER BY max(weight) DESC, max(prefix = ?) DESC, length(segments) DESC LIMIT ?",
            (name.key, name.key + _MAX_CHARACTER, name.prefix or None, limit),
        )
        return [self._get_street(fid) for (fid,) in rows]

    def read_address_points(self, street: Street, low: int, high: int) -> list[AddressPoint]:
        """Return the address points of `street` numbered from `low` to `high`, in ascending order."""
        numbers = self._get_address_numbers(street.fid) if street.has_addresses else ()
        if bisect_left(numbers, low) == bisect_right(numbers, high):
            return []
        rows = self._gazetteer.query_rows(
            "SELECT number, letter, lat, lon, spread_m, is_venue FROM addresses"
            " WHERE street = ? AND number BETWEEN ? AND ? ORDER BY number, letter",
            (street.fid, low, high),
        )
        return [
            AddressPoint(number, letter, complex(lon, lat), spread_m, is_venue)
            for number, letter, lat, lon, spread_m, is_venue in rows
        ]

    def _read_address_numbers(self, fid: int) -> tuple[int, ...]:
        """Most numbers have no point, and this spares each of them a query."""
        rows = self._gazetteer.query_rows("SELECT number FROM addresses WHERE street = ? ORDER BY number", (fid,))
        return tuple(number for (number,) in rows)

    def _find_exact(self, name: StreetName) -> list[StreetCandidate]:
        """Return the streets with the base name of `name` or of a variant, in descending order of weight."""
        candidates = _deduplicate_candidates(
            candidate
            for variant, weight in generate_street_variants(name, self.locale)
            for candidate in self._score_key(variant, variant.key, weight)
        )
        if name.type and any(item.name[1:] == name[1:] and item.weight > _MAX_LOOSE_WEIGHT for item in candidates):
            return [
                item
                if item.weight > _MAX_LOOSE_WEIGHT
                else item._replace(weight=item.weight * _EXACT_MATCH_EXISTS_PENALTY)
                for item in candidates
            ]
        return candidates

    def _find_fuzzy(self, name: StreetName) -> list[StreetCandidate]:
        """Return the exact candidates and those within `_MAX_EDIT_DISTANCE`. A key with a digit must match exactly."""
        key = name.key
        candidates = list(self.find_exact(name))
        penalty = _EXACT_MATCH_EXISTS_PENALTY if candidates else 1
        if max_distance := min(_MAX_EDIT_DISTANCE, len(key) // _LETTERS_PER_EDIT) if key.isalpha() else 0:
            for similar_key, distance, _ in process.extract(
                key, self._primary_keys, scorer=OSA.distance, score_cutoff=max_distance, limit=_MAX_FUZZY_KEY_COUNT
            ):
                if distance:
                    weight = _EDIT_WEIGHT_PER_LETTER * len(key) * _SECOND_EDIT_WEIGHT ** (distance - 1)
                    candidates += self._score_key(name, similar_key, weight * penalty)
        return _deduplicate_candidates(candidates)

    @cached_property
    def _primary_keys(self) -> list[str]:
        rows = self._gazetteer.query_rows(
            "SELECT DISTINCT key FROM street_names WHERE weight > ?", (_MAX_LOOSE_WEIGHT,)
        )
        return [key for (key,) in rows]

    def _score_key(self, query: StreetName, key: str, weight: float) -> Iterator[StreetCandidate]:
        for fid, name, key_weight in self._get_names(key):
            likelihood = self._compute_type_likelihood(query, name) * _compute_direction_likelihood(query, name)
            yield StreetCandidate(weight * key_weight * likelihood, self._get_street(fid), name)

    def _compute_type_likelihood(self, query: StreetName, street: StreetName) -> float:
        if query.type == street.type:
            return 1.0
        if not query.type:
            likelihood = _TYPE_OMITTED_WEIGHT
        elif not street.type:
            likelihood = _TYPE_ADDED_WEIGHT
        else:
            likelihood = (
                _WRONG_DEFAULT_TYPE_WEIGHT if query.type in self._vocabulary.default_types else _WRONG_TYPE_WEIGHT
            )
        return (
            likelihood * _JOINED_TYPE_FACTOR if self._vocabulary.type_joins_name and not query.is_route else likelihood
        )

    def _read_names(self, key: str) -> list[tuple[int, StreetName, float]]:
        query = "SELECT street, weight, type, prefix, suffix FROM street_names WHERE key = ?"
        return [
            (fid, StreetName((key,), *rest), weight) for fid, weight, *rest in self._gazetteer.query_rows(query, (key,))
        ]


def _deduplicate_candidates(candidates: Iterable[StreetCandidate]) -> list[StreetCandidate]:
    """Return the highest-weighted candidate of each street, in descending order of weight."""
    best_by_fid: dict[int, StreetCandidate] = {}
    for candidate in sorted(candidates, key=lambda candidate: -candidate.weight):
        best_by_fid.setdefault(candidate.street.fid, candidate)
    return list(best_by_fid.values())


def _compute_direction_likelihood(query: StreetName, street: StreetName) -> float:
    if query.prefix == street.prefix and query.suffix == street.suffix:
        return 1.0
    queried, actual = {query.prefix, query.suffix} - {""}, {street.prefix, street.suffix} - {""}
    if queried == actual:
        return _DIRECTION_MOVED_WEIGHT
    if queried < actual:
        return _DIRECTION_OMITTED_WEIGHT
    return _DIRECTION_ADDED_WEIGHT if actual < queried else _WRONG_DIRECTION_WEIGHT
