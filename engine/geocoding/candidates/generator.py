"""Finds the candidate entries of one name, in the world gazetteer and the local ones."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

from ...gazetteer.collection import GazetteerCollection
from ...gazetteer.entry import Entry, NameType
from ...gazetteer.reverse_geocoder import ReverseGeocoder
from ...gazetteer.schema import Setting
from ...text.normalization import normalize_cached
from .candidate import Candidate, Candidates, MatchType
from .hierarchy import COUNTY_TYPES, SETTLEMENT_TYPES, is_large_region, is_same_place
from .name_variants import (
    expand_abbreviations,
    find_enclosing_name,
    generate_informal_variants,
    generate_name_variants,
    generate_postcode_variants,
    has_state_subregion_prefix,
)

NAME_CACHE_SIZE = 8192
# Most lookups find nothing, and so take little memory.
_LOOKUP_CACHE_SIZE = 4 * NAME_CACHE_SIZE
# Only a place this large is named by its parts or informally: "North Side" is no part of Side in Turkey.
_MIN_WELL_KNOWN_POPULATION = 50_000
_MIN_FUZZY_LENGTH, _MIN_TWO_EDIT_LENGTH, _EXACT_PREFIX_LENGTH = 5, 9, 3
_MAX_FUZZY_NAMES = 4000


class CandidateGenerator:
    """Its methods take normalized names."""

    def __init__(self, local: GazetteerCollection, reverse_geocoder: ReverseGeocoder) -> None:
        self._world = reverse_geocoder.world
        self._local = local
        self._reverse_geocoder = reverse_geocoder
        self.user_defined_names = local.get_user_defined_names()
        nationalities = self._world.get_setting(Setting.NATIONALITIES)
        self._nationalities = {normalize_cached(word): normalize_cached(name) for word, name in nationalities.items()}
        self.find_candidates = lru_cache(NAME_CACHE_SIZE)(self._find_candidates)
        self.find_exact_matches = lru_cache(_LOOKUP_CACHE_SIZE)(self._find_exact_matches)
        self.find_inexact_matches = lru_cache(NAME_CACHE_SIZE)(self._find_inexact_matches)
        self.find_postcodes = lru_cache(NAME_CACHE_SIZE)(self._find_postcodes)

    def _find_candidates(self, name: str) -> Candidates:
        """Return the matches of `name` or of its first known variant, and the places that it may be a part of."""
        candidates = self._find_first_variant(name)
        if not candidates and name in self._nationalities:
            candidates = self._match_names([self._nationalities[name]], name, "variant")
        if not candidates:
            informal = self._match_names(generate_informal_variants(name), name, "variant")
            candidates = tuple(item for item in informal if _is_well_known(item) and not item.is_code)
        enclosing_name = find_enclosing_name(name)
        if enclosing_name and not any(is_large_region(candidate.entry) for candidate in candidates):
            candidates += tuple(
                candidate._replace(name=name, match_type="enclosing")
                for candidate in self._find_first_variant(enclosing_name)
                if _has_subregions(candidate, name)
            )
        return candidates

    def _find_inexact_matches(self, name: str) -> Candidates:
        """Return the matches of every variant and misspelling of `name`. Only a container makes these safe."""
        variants = self._match_names(generate_name_variants(name), name, "variant")
        if len(name) < _MIN_FUZZY_LENGTH:
            return variants
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        max_edit_count = 1 + (len(name) >= _MIN_TWO_EDIT_LENGTH)
        lengths = range(len(name) - max_edit_count, len(name) + max_edit_count + 1)
        names = self._world.list_names_with_prefix(name[:_EXACT_PREFIX_LENGTH], lengths, _MAX_FUZZY_NAMES)
        matches = process.extract(name, names, scorer=OSA.distance, score_cutoff=max_edit_count, limit=None)
        similar = self._match_names((other for other, _, _ in matches), name, "fuzzy")
        return variants + tuple(candidate for candidate in similar if not candidate.is_code)

    def _find_postcodes(self, code: str) -> Candidates:
        variants = list(generate_postcode_variants(code))
        candidates: list[Candidate] = []
        for variant in variants:
            match_type: MatchType = "exact" if variant == variants[0] else "variant"
            local = [item for item in self.find_exact_matches(variant) if item.is_local] if self._local else []
            candidates += [candidate._replace(match_type=match_type) for candidate in local]
            candidates += [
                Candidate(entry, NameType.MAIN, code, match_type=match_type)
                for entry in self._world.find_postcodes(variant)
                if not any(is_same_place(entry, candidate.entry) for candidate in local)
            ]
        return tuple(candidates)

    def _find_first_variant(self, name: str) -> Candidates:
        if candidates := self.find_exact_matches(name):
            return candidates
        if candidates := self._match_names([expand_abbreviations(name)], name, "exact"):
            return candidates
        matches = (self._match_names([variant], name, "variant") for variant in generate_name_variants(name))
        return next(filter(None, matches), ())

    def _match_names(self, variants: Iterable[str], name: str, match_type: MatchType) -> Candidates:
        return tuple(
            candidate._replace(name=name, match_type=match_type)
            for variant in dict.fromkeys(variants)
            if variant != name
            for candidate in self.find_exact_matches(variant)
        )

    def _find_exact_matches(self, name: str) -> Candidates:
        candidates = [Candidate(entry, name_type, name) for entry, name_type in self._world.find_by_name(name)]
        for entry, name_type in self._local.find_by_name(name) if self._local else ():
            if entry.label == "venue" and not entry.is_user_defined:
                continue
            duplicate = next(
                (item for item in candidates if not item.is_local and is_same_place(entry, item.entry)), None
            )
            if duplicate:
                candidates.remove(duplicate)
            completed = self.complete_entry(entry, duplicate.entry if duplicate else None)
            candidates.append(Candidate(completed, name_type, name, is_local=True))
        return tuple(candidates)

    def complete_entry(self, entry: Entry, duplicate: Entry | None = None) -> Entry:
        """Return a local entry with the containers of its `duplicate` in the world, or else of the nearest town."""
        known = duplicate or self._reverse_geocoder.find_town(entry.lat, entry.lon)
        if known is None or entry.place_type == "country":
            return entry
        entry = entry._replace(country=known.country)
        if duplicate:
            return entry._replace(
                population=entry.population or duplicate.population,
                prominence=duplicate.prominence,
                town=duplicate.town,
                county=duplicate.county,
                admin1=duplicate.admin1,
            )
        if is_large_region(entry):
            return entry
        is_county = entry.place_type in COUNTY_TYPES
        is_in_town = not is_county and entry.place_type not in SETTLEMENT_TYPES
        town = entry.town or (self._reverse_geocoder.find_town_name(entry.lat, entry.lon) if is_in_town else "")
        return entry._replace(town=town, county="" if is_county else known.county, admin1=known.admin1)


def _is_well_known(candidate: Candidate) -> bool:
    return candidate.entry.population >= _MIN_WELL_KNOWN_POPULATION or is_large_region(candidate.entry)


def _has_subregions(candidate: Candidate, name: str) -> bool:
    if candidate.is_code:
        return candidate.entry.place_type == "state" and has_state_subregion_prefix(name)
    return _is_well_known(candidate) or candidate.entry.place_type == "county" or candidate.is_local
