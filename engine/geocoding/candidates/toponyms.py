"""Turns the names of a mention into a toponym, without the rest of the document."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from ...gazetteer.entry import Entry, NameType
from ...text.null_values import is_placeholder
from .candidate import Candidate, Candidates, Toponym, ToponymUsage
from .generator import NAME_CACHE_SIZE, CandidateGenerator
from .geonames_candidates import VENUE_LABELS, GeoNamesCandidates
from .hierarchy import ADMIN1_TYPES, DIVISION_TYPES, compute_entry_distance_m, is_large_region
from .joint_resolution import MAX_CODE_LENGTH, WORLD_CITY_PROMINENCE, NamePart, resolve_parts
from .name_variants import generate_joined_names, is_article, is_direction_name

MAX_NAME_WORDS = 12
_MAX_CANDIDATES = 100
_MAX_NAMES = 6
_VICINITY_M = 150_000
_MAX_SPLIT_DEPTH = 2
_MIN_POPULATION_OVER_RIVER = 500
_MIN_SOVEREIGN_POPULATION_RATIO = 20
_POSTCODE = re.compile(r"(?:[a-z]{1,2} ?)?[0-9][0-9a-z ]{1,9}")
_EMBEDDED_POSTCODE = re.compile(r"\b[0-9]{4,9}\b")
_EXTENDED_POSTCODE = re.compile(r"[0-9]{4,5} (?:[a-z]{2}(?= \w{3})|[0-9]{3,4}\b)")


class ToponymParser:
    def __init__(self, generator: CandidateGenerator, geonames: GeoNamesCandidates | None = None) -> None:
        self._generator, self._geonames = generator, geonames
        self.has_geonames = geonames is not None
        self.parse_names = lru_cache(NAME_CACHE_SIZE)(self._parse_names)

    def _parse_names(
        self, names: tuple[str, ...], usage: ToponymUsage = "area", prefers_state: bool = False
    ) -> Toponym:
        """Resolve normalized names such as ("athens", "ga"). With `prefers_state`, a last code is not a country's."""
        if len(names) > 1 and is_article(names[-1]):
            return self.parse_names(names[:-1], usage)
        if len(names) == 1 and is_placeholder(names[0]):
            return Toponym(names[0], (), usage, names)
        parts = [part for name in names[:_MAX_NAMES] for part in self._create_parts(name)]
        if prefers_state:
            parts[-1] = _prefer_states(parts[-1])
        toponym = _create_toponym(parts, usage)
        if self._geonames and usage in ("area", "natural") and (more := self._geonames.extend_parts(parts, toponym)):
            extended = _create_toponym(more, usage)
            toponym = extended if extended.is_complete or extended.is_confirmed else toponym
        if toponym.is_complete or len(parts) == 1:
            return toponym
        if joined_names := self._join_names(names):
            return self.parse_names(joined_names, usage)
        if toponym.unresolved_names == names[:1] and _is_territory_of(parts[0], toponym):
            return self.parse_names(names[:1], usage)
        # Cameroon has a Far North, but "Cairns in the far north" is not there.
        other_names = tuple(name for name in names if not is_direction_name(name))
        if 0 < len(other_names) < len(names) and not toponym.is_confirmed:
            return self.parse_names(other_names, usage)
        inexact_parts = [self._add_inexact_matches(part, toponym) for part in parts]
        return _create_toponym(inexact_parts, usage) if inexact_parts != parts or self._geonames else toponym

    def is_venue_name(self, name: str) -> bool:
        """Return whether a user-defined place or a landmark has exactly `name`."""
        matches = self._generator.find_exact_matches(name)
        return any(item.entry.is_user_defined or item.entry.label == "venue" for item in matches)

    def parse_venue(self, name: str, area_names: tuple[str, ...], may_be_code: bool = False) -> Toponym | None:
        """Return the landmarks and user-defined places called `name`, unless `area_names` put the venue elsewhere."""
        candidates = tuple(
            candidate
            for candidate in self._generator.find_candidates(name)
            if candidate.match_type != "enclosing" and (may_be_code or not candidate.is_code)
        )
        if self._geonames and (area_names or not candidates):
            candidates += self._geonames.find_candidates(
                NamePart(name, candidates), self._create_area_parts(area_names), VENUE_LABELS
            )
        # Areas stay among the candidates, since Chicago's Hyde Park competes with London's.
        if not any(item.entry.label != "area" or item.entry.is_user_defined for item in candidates):
            return None
        parts = [NamePart(name, candidates), *self._create_area_parts(area_names)]
        candidates = tuple(
            candidate
            for candidate in resolve_parts(parts)
            if candidate.name == name and (candidate.fit.is_qualified or not candidate.fit.skipped_known_count)
        )
        return Toponym(name, select_candidates(candidates, "venue"), "venue") if candidates else None

    def _create_area_parts(self, area_names: tuple[str, ...]) -> list[NamePart]:
        return [part for area_name in area_names for part in self._create_parts(area_name)]

    def _create_parts(self, name: str, depth: int = 0) -> list[NamePart]:
        """Return `name` as one part or, if it is unknown, as the parts that no separator divided: "springfield il"."""
        if _POSTCODE.fullmatch(name) and (postcodes := self._generator.find_postcodes(name)):
            return [NamePart(name, postcodes, is_postcode=True)]
        if name.replace(" ", "").isdigit():
            return [NamePart(name, (), is_postcode=True)]
        whole = [NamePart(name, self._generator.find_candidates(name))]
        words = name.split(" ")
        if whole[0].candidates or len(words) > MAX_NAME_WORDS:
            return whole
        if code := _EMBEDDED_POSTCODE.search(name):
            extended = _EXTENDED_POSTCODE.match(name, code.start())
            code = (
                extended if extended and self._generator.find_postcodes(extended[0]) and extended[0] != name else code
            )
            pieces = (name[: code.start()].strip(), code[0], name[code.end() :].strip())
            return [part for piece in pieces if piece for part in self._create_parts(piece, depth)]
        for index in range(1, len(words)) if depth <= _MAX_SPLIT_DEPTH else ():
            last_name = " ".join(words[index:])
            if containers := self._generator.find_exact_matches(last_name):
                parts = [*self._create_parts(" ".join(words[:index]), depth + 1), NamePart(last_name, containers)]
                toponym = _create_toponym(parts, "area")
                if toponym.is_complete and toponym.is_qualified:
                    return parts
        return whole

    def _join_names(self, names: tuple[str, ...]) -> tuple[str, ...] | None:
        """Return `names` with two adjacent ones replaced by the division that they name together, if any."""
        for index in range(min(len(names), _MAX_NAMES) - 1):
            for joined_name in generate_joined_names(names[index], names[index + 1]):
                matches = self._generator.find_exact_matches(joined_name)
                if any(candidate.entry.place_type in DIVISION_TYPES for candidate in matches):
                    return (*names[:index], joined_name, *names[index + 2 :])
        return None

    def _add_inexact_matches(self, part: NamePart, toponym: Toponym) -> NamePart:
        """Extend the candidates of a name unless it is a country or already has the toponym's own candidates."""
        is_country = any(item.entry.place_type == "country" and item.match_type == "exact" for item in part.candidates)
        is_settled = (is_country and not toponym.unresolved_names.count(part.name)) or (
            part.name == toponym.name and toponym.is_qualified
        )
        if part.is_postcode or is_settled:
            return part
        entries = {candidate.entry for candidate in part.candidates}
        inexact = {item.entry: item for item in reversed(self._generator.find_inexact_matches(part.name))}
        return part._replace(candidates=part.candidates + tuple(inexact[key] for key in inexact if key not in entries))


def select_candidates(candidates: Sequence[Candidate], usage: ToponymUsage) -> Candidates:
    """Return the candidates to rank, fallbacks last. A user-defined place excludes all others."""
    if usage != "natural" and any(item.entry.population >= _MIN_POPULATION_OVER_RIVER for item in candidates):
        # A bare "Winnipeg" is the city, not the lake or the river.
        candidates = [item for item in candidates if not (item.is_code and item.entry.label == "natural")]
    if usage != "natural" and (divisions := [item.entry for item in candidates if _is_state_or_country(item)]):
        # "Cuba" is the country, not also the island.
        candidates = [item for item in candidates if not _duplicates_division(item.entry, divisions)]
    user_defined = [candidate for candidate in candidates if candidate.entry.is_user_defined]
    return tuple(sorted(user_defined or candidates, key=_get_sort_key)[:_MAX_CANDIDATES])


@lru_cache(NAME_CACHE_SIZE)
def restrict_to_vicinity(toponym: Toponym, reference: Toponym | None) -> Toponym:
    """Return the candidates of `toponym` that are well known or near `reference`, or else `reference` as a fallback."""
    if not (reference and reference.candidates):
        return toponym
    candidates = tuple(
        candidate
        for candidate in toponym.candidates
        if (candidate.entry.prominence >= WORLD_CITY_PROMINENCE and not candidate.is_fallback)
        or _is_state_or_country(candidate)
        or any(
            compute_entry_distance_m(candidate.entry, other.entry) < _VICINITY_M + other.entry.radius_m
            for other in reference.candidates
        )
    )
    if candidates:
        return toponym if len(candidates) == len(toponym.candidates) else replace(toponym, candidates=candidates)
    finer_names = (toponym.name,)
    containers = (item._replace(fit=item.fit._replace(finer_names=finer_names)) for item in reference.candidates)
    return Toponym(reference.name, tuple(containers), "area", finer_names)


def _is_state_or_country(candidate: Candidate) -> bool:
    return candidate.entry.place_type in ("state", "country") and not candidate.is_code and not candidate.is_fallback


def _duplicates_division(entry: Entry, divisions: list[Entry]) -> bool:
    return entry.label == "natural" and any(
        compute_entry_distance_m(entry, division) < max(entry.radius_m, division.radius_m) for division in divisions
    )


def _get_sort_key(candidate: Candidate) -> tuple[bool, bool, bool, bool, int]:
    entry = candidate.entry
    is_fuzzy, has_finer_name = candidate.match_type == "fuzzy", bool(candidate.fit.finer_names)
    return is_fuzzy, has_finer_name, not candidate.is_local, not is_large_region(entry), -entry.population


def _create_toponym(parts: list[NamePart], usage: ToponymUsage) -> Toponym:
    candidates = select_candidates(resolve_parts(parts) if len(parts) > 1 else parts[0].candidates, usage)
    if not candidates:
        return Toponym(parts[0].name, (), usage, tuple(part.name for part in parts))
    finer_names = candidates[0].fit.finer_names
    if all(candidate.entry.label == "natural" and not candidate.is_code for candidate in candidates):
        usage = "natural"
    return Toponym(candidates[0].name, candidates, "area" if finer_names else usage, finer_names)


def _is_territory_of(part: NamePart, container: Toponym) -> bool:
    """The gazetteer lists territories as countries, without their sovereign: "Hong Kong, China"."""
    countries = [item.entry for item in container.candidates if item.entry.place_type == "country"]
    return bool(countries) and any(
        item.entry.place_type == "country"
        and item.name_type == NameType.MAIN
        and item.entry.population * _MIN_SOVEREIGN_POPULATION_RATIO < countries[0].population
        for item in part.candidates
    )


def _prefer_states(part: NamePart) -> NamePart:
    """A code with periods, or directly after a street, is not an ISO country code or an IATA code."""
    states = tuple(item for item in part.candidates if item.entry.place_type in ADMIN1_TYPES or not item.is_code)
    return part._replace(candidates=states) if states and len(part.name) <= MAX_CODE_LENGTH else part
