"""Matches a mention's venue, number and street parts, taking their labels as correct."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from itertools import combinations

from ...addresses.house_numbers import parse_house_number
from ...addresses.mention_kinds import classify_street_parts
from ...addresses.street_names import StreetName, parse_street
from ...addresses.street_vocabulary import get_leading_types, get_street_vocabulary
from ...core.records import Part
from ...geometry.geodesy import compute_planar_distance_m
from ...text.normalization import fold_text
from .interpolation import find_addresses
from .intersections import find_intersections, find_segments
from .match_ranking import MIN_STRONG_WEIGHT, LocalMatch, get_max_weight, is_credible, scale_weights
from .street_index import StreetCandidate, StreetIndex
from .street_matches import find_streets
from .venue_index import VenueIndex

_CACHE_SIZE = 20_000
_MAX_STREET_COUNT = 4
_MAX_ADJACENT_DISTANCE_M = 250
"""A venue "on" a street, or an address "near" one, is within this distance of it."""
_NOT_ADJACENT_WEIGHT = 0.03
_UNCONFIRMED_WEIGHT = 0.3
_STREET_FALLBACK_WEIGHT = 0.3
"""If the number or the intersection is not found, the street can be a different one with the same name."""
_UNNUMBERED_STREET_WEIGHT = 0.4
_SPARSE_STREET_WEIGHT = 0.15
"""OpenStreetMap has no house numbers on many streets, and only some on others."""

_StreetLookup = Callable[[StreetName], list[StreetCandidate]]


class PartMatcher:
    def __init__(self, streets: StreetIndex, venues: VenueIndex) -> None:
        self._streets, self._venues = streets, venues
        self._locale = streets.locale
        self._get_street_name = lru_cache(_CACHE_SIZE)(self._parse_street)
        self._get_unnumbered_streets = lru_cache(_CACHE_SIZE)(self._find_unnumbered_streets)

    def match_parts(self, text: str, parts: list[Part]) -> list[LocalMatch]:
        names = self.parse_street_parts(parts)
        matches = self._match_street_positions(text, parts, names, self._streets.find_exact)
        if names and get_max_weight(matches) < MIN_STRONG_WEIGHT:
            matches += self._match_street_positions(text, parts, names, self._streets.find_fuzzy)
        if not any(map(is_credible, matches)):
            matches = scale_weights(self.match_whole_street(names), 1.0 if len(parts) == 1 else _STREET_FALLBACK_WEIGHT)
        elif matches[0].place_type == "address":
            matches += self._match_unnumbered_streets(names[0], matches)
        for part in parts:
            if part.label == "venue":
                venues = self._venues.find_venues(part.text)
                return self._confirm_venues(venues, matches, names[0]) if names else venues
        return matches

    def match_whole_street(self, names: list[StreetName]) -> list[LocalMatch]:
        """Return the matches of the first of `names` that the gazetteer has."""
        for name in names:
            # Without a cross street or a number, only a type shows that an unknown name is a typo.
            candidates = self._streets.find_exact(name) or (self._streets.find_fuzzy(name) if name.type else [])
            if matches := find_streets(candidates, self._locale):
                return matches
        return []

    def parse_street_parts(self, parts: list[Part]) -> list[StreetName]:
        """Return the street names, the house number's street first. A plural type applies to each untyped name."""
        streets = [part for part in parts if part.label == "street"][:_MAX_STREET_COUNT]
        if len(streets) == 1:
            name = self._get_street_name(streets[0].text)
            return [name] if name.words else []
        if number := _find_house_number(parts):
            streets.sort(key=lambda street: (street.start < number.start) == self._locale.number_precedes_street)
        names = [self._get_street_name(street.text) for street in streets]
        if names and (shared_type := self._find_shared_type(streets, names)):
            names = [name if name.type or name.is_route else name._replace(type=shared_type) for name in names]
        return [name for name in names if name.words]

    def _parse_street(self, text: str) -> StreetName:
        """Parse a name, without a type that the writer translated, as in "calle Broad" for Broad Street."""
        name = parse_street(text, self._locale)
        first_word, _, remainder = text.partition(" ")
        if (
            remainder
            and not name.type
            and fold_text(first_word) in get_leading_types()
            and not self._streets.find_exact(name)
        ):
            return parse_street(remainder, self._locale)
        return name

    def _find_shared_type(self, streets: list[Part], names: list[StreetName]) -> str:
        """Return the type in "5th and Market streets", "calles Mayor y Real" and "Kant-/Leibnizstraße"."""
        vocabulary = get_street_vocabulary(self._locale.language)
        if vocabulary.type_joins_name and streets[0].text.endswith("-"):
            return names[-1].type
        if vocabulary.type_precedes_name:
            word = streets[0].text.partition(" ")[0]
        else:
            word = streets[-1].text.rpartition(" ")[2]
        return vocabulary.plural_types.get(word.rstrip(".").lower(), "")

    def _match_street_positions(
        self, text: str, parts: list[Part], names: list[StreetName], find_candidates: _StreetLookup
    ) -> list[LocalMatch]:
        """Return the addresses, blocks, segments or intersections that `parts` specify."""
        if not names:
            return []
        kind = classify_street_parts(text, parts)
        is_segment = kind == "segment" and len(names) > 2
        matches = []
        number_part = _find_house_number(parts)
        if number_part and (number := parse_house_number(number_part.text, self._locale)):
            matches = find_addresses(self._streets, number, find_candidates(names[0]), is_block=kind == "block")
            if len(names) > 1 and len(matches) > 1:
                self._penalize_distant_matches(matches, names[1], _UNCONFIRMED_WEIGHT)
        elif is_segment:
            street, start, end = map(find_candidates, names[:3])
            matches = find_segments(street, start, end, self._locale)
        if len(names) > 1 and get_max_weight(matches) < MIN_STRONG_WEIGHT and not (matches and is_segment):
            matches += self._match_intersections(names, find_candidates)
        return matches

    def _match_unnumbered_streets(self, name: StreetName, addresses: list[LocalMatch]) -> list[LocalMatch]:
        """Return the other streets called `name` that can have the house number, because their data is incomplete."""
        if not (candidates := self._get_unnumbered_streets(name)):
            return []
        matched_fids = {match.street_fid for match in addresses}
        candidates = [
            candidate
            for candidate in candidates
            if candidate.street.fid not in matched_fids
            and not any(_is_adjacent(match, candidate) for match in addresses)
        ]
        return find_streets(candidates, self._locale) if candidates else []

    def _find_unnumbered_streets(self, name: StreetName) -> list[StreetCandidate]:
        candidates = [
            candidate._replace(
                weight=candidate.weight
                * (_SPARSE_STREET_WEIGHT if candidate.street.has_addresses else _UNNUMBERED_STREET_WEIGHT)
            )
            for candidate in self._streets.find_exact(name)
            if not candidate.street.ranges
        ]
        return sorted(candidates, key=lambda candidate: -candidate.weight)

    def _match_intersections(self, names: list[StreetName], find_candidates: _StreetLookup) -> list[LocalMatch]:
        matches = []
        for first, second in combinations(names, 2):
            intersections = find_intersections(find_candidates(first), find_candidates(second))
            for third in names:
                if third not in (first, second):
                    self._penalize_distant_matches(intersections, third, _UNCONFIRMED_WEIGHT)
            matches += intersections
        return matches

    def _confirm_venues(
        self, venues: list[LocalMatch], street_matches: list[LocalMatch], street_name: StreetName
    ) -> list[LocalMatch]:
        """Return the venues that are adjacent to `street_matches`, or else `street_matches`."""
        if not street_matches:
            # Many layers list a route only under its street name, so an unknown route is weak evidence.
            return scale_weights(venues, _UNCONFIRMED_WEIGHT if street_name.is_route else _NOT_ADJACENT_WEIGHT)
        if street_matches[0].precision == "street":
            self._penalize_distant_matches(venues, street_name, 0.0)
            return [venue for venue in venues if venue.weight >= _NOT_ADJACENT_WEIGHT] or street_matches
        confirmed_venues = []
        for match in street_matches:
            adjacent_venues = [
                venue
                for venue in venues
                if venue.precision == "venue"
                and compute_planar_distance_m(venue.point, match.point) <= _MAX_ADJACENT_DISTANCE_M
            ]
            if get_max_weight(adjacent_venues) >= _NOT_ADJACENT_WEIGHT:
                venue = max(adjacent_venues, key=lambda venue: venue.weight)
                venue.weight = max(venue.weight, match.weight)
                confirmed_venues.append(venue)
        return confirmed_venues or street_matches

    def _penalize_distant_matches(self, matches: list[LocalMatch], name: StreetName, factor: float) -> None:
        """Multiply by `factor` the weight of each match that is not adjacent to a street called `name`."""
        candidates = self._streets.find_exact(name)
        for match in matches:
            if not any(_is_adjacent(match, candidate) for candidate in candidates):
                match.weight *= factor


def _is_adjacent(match: LocalMatch, candidate: StreetCandidate) -> bool:
    return candidate.street.is_within_distance(match.point, _MAX_ADJACENT_DISTANCE_M + match.radius_m)


def _find_house_number(parts: list[Part]) -> Part | None:
    """Return the number that is next to a street: in "Flat 2, 17a Market Place" it is the second."""
    numbers = [part for part in parts if part.label == "number"]
    if len(numbers) < 2:
        return numbers[0] if numbers else None
    streets = [part for part in parts if part.label == "street"]
    return min(
        numbers,
        key=lambda number: min(
            (max(street.start - number.end, number.start - street.end) for street in streets), default=0
        ),
    )
