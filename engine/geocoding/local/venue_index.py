"""Retrieves the candidate venues for a name from the inverted index of their words."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from ...addresses.address_locale import AddressLocale
from ...addresses.venue_names import VenueName, parse_venue, strip_venue_detail
from ...addresses.venue_vocabulary import get_venue_vocabulary
from ...gazetteer.reader import Gazetteer
from ...text.normalization import normalize_name
from .match_ranking import MIN_STRONG_WEIGHT, PRUNING_RATIO, LocalMatch
from .venue_scoring import MIN_WEIGHT, VenueScorer

_CACHE_SIZE = 4096
_MAX_CANDIDATE_COUNT = 300
_MIN_RADIUS_M = 90
_MAX_VENUE_RADIUS_M = 600
"""A larger venue has the precision "area": its center is a poor estimate of a location inside it."""
_MIN_FUZZY_WORD_LENGTH = 6

_DETAIL_ADDED_WEIGHT = 0.4
_AREA_NAME_WEIGHT = 0.05
_TYPO_WEIGHT = 0.15


class _IndexedName(NamedTuple):
    fid: int
    name: VenueName
    implied_type: str
    """The type that the source data gives, which the name may lack."""
    weight: float


class VenueIndex:
    def __init__(self, gazetteer: Gazetteer, locale: AddressLocale, town_words: frozenset[str]) -> None:
        self._gazetteer = gazetteer
        self._locale = locale
        self._town_words = town_words
        self._scorer = VenueScorer(get_venue_vocabulary(locale.language), town_words)
        self._get_names = lru_cache(_CACHE_SIZE)(self._read_names)
        self._get_words = lru_cache(_CACHE_SIZE)(self._read_words)

    def find_venues(self, text: str) -> list[LocalMatch]:
        """Return the matches of `text`, in descending order of weight."""
        query = parse_venue(text, self._locale)
        weights = self._score_candidates(query)
        is_weak = max(weights.values(), default=0) < MIN_STRONG_WEIGHT
        if is_weak and (site := strip_venue_detail(text, self._locale)) != text:
            weights |= self._score_candidates(parse_venue(site, self._locale), _DETAIL_ADDED_WEIGHT)
        if not weights and (corrected_query := self._correct_spelling(query)) != query:
            weights = self._score_candidates(corrected_query, _TYPO_WEIGHT)
        if weights and not query.type and self._is_area_name(text):
            weights = {fid: weight * _AREA_NAME_WEIGHT for fid, weight in weights.items()}
        ranked = sorted(weights.items(), key=lambda item: (-item[1], item[0]))[:_MAX_CANDIDATE_COUNT]
        matches = (self._create_match(fid, weight) for fid, weight in ranked if weight >= ranked[0][1] * PRUNING_RATIO)
        return [match for match in matches if match]

    def _is_area_name(self, text: str) -> bool:
        labels = {match.entry.label for match in self._gazetteer.find_by_name(normalize_name(text))}
        return "area" in labels and "venue" not in labels

    def _score_candidates(self, query: VenueName, factor: float = 1.0) -> dict[int, float]:
        """Return `factor` times the weight of each venue's best name, by `fid`."""
        words = [word for word in query.search_words if word not in self._town_words] or query.search_words
        # A match can lack one given name, so it is in at least one of any two posting lists.
        posting_lists = sorted(map(self._get_names, words), key=len)[:2]
        weights: dict[int, float] = {}
        for fid, name, implied_type, name_weight in {name for names in posting_lists for name in names}:
            weight = self._scorer.compute_weight(query, name, implied_type, name_weight)
            if weight > weights.get(fid, MIN_WEIGHT):
                weights[fid] = weight
        return {fid: weight * factor for fid, weight in weights.items()}

    def _correct_spelling(self, query: VenueName) -> VenueName:
        words = []
        for word in query.words:
            correction = None
            is_correctable = len(word) >= _MIN_FUZZY_WORD_LENGTH and word.isalpha() and word in query.proper_words
            if is_correctable and not self._get_names(word):
                correction = process.extractOne(word, self._get_words(word[:2]), scorer=OSA.distance, score_cutoff=1)
            words.append(correction[0] if correction else word)
        return query._replace(words=tuple(words))

    def _create_match(self, fid: int, weight: float) -> LocalMatch | None:
        entry = self._gazetteer.get_entry(fid)
        if entry is None:
            return None
        point, radius_m = complex(entry.lon, entry.lat), max(_MIN_RADIUS_M, entry.radius_m)
        match = LocalMatch(weight, point, radius_m, "venue", str(fid), entry.name, entry.place_type, entry.town)
        if radius_m > _MAX_VENUE_RADIUS_M:
            match.precision, match.shape = "area", self._gazetteer.get_shape(fid)
        return match

    def _read_names(self, word: str) -> list[_IndexedName]:
        query = "SELECT place, words, type, implied_type, weight FROM venue_names WHERE word = ?"
        return [
            _IndexedName(fid, VenueName(tuple(words.split()), venue_type, self._locale), implied_type, weight)
            for fid, words, venue_type, implied_type, weight in self._gazetteer.query_rows(query, (word,))
        ]

    def _read_words(self, prefix: str) -> list[str]:
        query = "SELECT DISTINCT word FROM venue_names WHERE word BETWEEN ? AND ?"
        return [word for (word,) in self._gazetteer.query_rows(query, (prefix, prefix + "zz"))]
