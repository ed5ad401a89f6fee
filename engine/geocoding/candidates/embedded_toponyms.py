"""Place names inside other names: "Levy County Sheriff's Office", "University of Kentucky", "The Paris News"."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from ...gazetteer.entry import NameType
from ...languages import Language
from ...text.normalization import normalize_cached
from .candidate import Candidate, Toponym, ToponymUsage
from .generator import NAME_CACHE_SIZE, CandidateGenerator
from .hierarchy import COUNTY_TYPES, is_large_region
from .name_variants import is_direction_name
from .toponyms import MAX_NAME_WORDS, ToponymParser, select_candidates

_MAX_TOPONYM_WORDS = 4
_MAX_HINT_LENGTH = 200
# A place this large is meant even where its name is a common word, as in "Mobile Press-Register".
_MIN_POPULATION_OVER_WORD = 50_000
_WORD = re.compile(r"[^\s,-]+")
_POSSESSIVE = re.compile(r"['’]s?$")
_HINT_SEPARATOR = re.compile(r"[,;/()|]")


class EmbeddedToponym(NamedTuple):
    toponym: Toponym
    start: int
    end: int


class _Vocabulary(NamedTuple):
    civic_nouns: frozenset[str]
    nouns: frozenset[str]
    county_nouns: frozenset[str]
    linking_words: frozenset[str]


@cache
def _load_vocabulary(language: Language) -> _Vocabulary:
    civic_nouns = language.get_words("organizations.civic_nouns")
    return _Vocabulary(
        civic_nouns,
        civic_nouns | language.get_words("organizations.other_nouns"),
        frozenset(language.get_synonyms("toponyms.county_nouns").values()),
        language.get_words("organizations.linking_words"),
    )


class EmbeddedToponymExtractor:
    def __init__(self, generator: CandidateGenerator, parser: ToponymParser, common_words: frozenset[str]) -> None:
        self._generator, self._parser, self._common_words = generator, parser, common_words
        self.find_area_toponym = lru_cache(NAME_CACHE_SIZE)(self._find_area_toponym)
        self.extract_from_name = lru_cache(NAME_CACHE_SIZE)(self._extract_from_name)
        self.extract_from_venue = lru_cache(NAME_CACHE_SIZE)(self._extract_from_venue)
        self.extract_from_area = lru_cache(NAME_CACHE_SIZE)(self._extract_from_area)
        self.find_abbreviated_state = lru_cache(NAME_CACHE_SIZE)(self._find_abbreviated_state)
        self.extract_from_hint = lru_cache(NAME_CACHE_SIZE)(self._extract_from_hint)

    def _find_area_toponym(self, name: str, usage: ToponymUsage) -> Toponym | None:
        """Return the toponym of the areas whose usual normalized name is `name`. Excludes user-defined places."""
        candidates = [candidate for candidate in self._generator.find_exact_matches(name) if _is_usual_area(candidate)]
        if not candidates:
            return None
        usage = "civic" if all(item.entry.place_type in COUNTY_TYPES for item in candidates) else usage
        return Toponym(name, select_candidates(candidates, usage), usage)

    def _extract_from_name(self, name: str, language: Language) -> EmbeddedToponym | None:
        """Return the likeliest toponym in a proper name as written, with its offsets in `name`."""
        words = list(_WORD.finditer(name))[:MAX_NAME_WORDS]
        vocabulary = _load_vocabulary(language)
        for first, last, usage in _generate_spans([normalize_cached(word[0]) for word in words], vocabulary):
            start = words[first].start()
            text = strip_possessive(name[start : words[last - 1].end()])
            normalized = normalize_cached(text)
            toponym = None if normalized in vocabulary.nouns else self.find_area_toponym(normalized, usage)
            if toponym and (usage == "civic" or not self.is_common_word(toponym)):
                return EmbeddedToponym(toponym, start, start + len(text))
        return None

    def find_untagged(self, prefix: str, name: str, language: Language) -> Toponym | None:
        """Return the toponym of a whole `name`, unless it forms an organization's name with the `prefix` before it."""
        words = normalize_cached(prefix).split()
        if not _load_vocabulary(language).nouns.isdisjoint(words):
            return None
        toponym = self.find_area_toponym(normalize_cached(name), "untagged")
        if toponym is None or self.is_common_word(toponym):
            return None
        # A person is said to be of a town, and an organization of a state or a country. Normalization drops an article.
        is_organization = " " in prefix and (
            len(words) < len(prefix.split()) or is_large_region(toponym.candidates[0].entry)
        )
        return None if is_organization else toponym

    def _find_abbreviated_state(self, abbreviation: str) -> Toponym | None:
        """Return the states that an abbreviation stands for. Initials must be the state's own: "M.D." is not one."""
        name = normalize_cached(abbreviation)
        states = tuple(
            item
            for item in self._generator.find_exact_matches(name)
            if item.is_code
            and item.entry.place_type == "state"
            and (" " in item.entry.name or not abbreviation.isupper())
        )
        return Toponym(name, states, "embedded") if states else None

    def _extract_from_area(self, name: str) -> Toponym | None:
        """Return as fallbacks the areas that an unknown normalized `name` starts or ends with: "historic dublin"."""
        words = name.split(" ")[:MAX_NAME_WORDS]
        for length in range(min(len(words) - 1, _MAX_TOPONYM_WORDS), 0, -1):
            toponyms = (self.find_area_toponym(" ".join(span), "partial") for span in (words[:length], words[-length:]))
            if known := [
                item for item in toponyms if item and not self.is_common_word(item) and not is_direction_name(item.name)
            ]:
                candidates = [
                    item._replace(name=name, match_type="enclosing") for toponym in known for item in toponym.candidates
                ]
                return Toponym(name, select_candidates(candidates, "partial"), "partial")
        return None

    def _extract_from_venue(self, name: str, language: Language) -> Toponym | None:
        """As `extract_from_name`, except that a state without an organization noun is a brand: "Texas Roadhouse"."""
        # The tagger takes some areas for venues, such as the West Bank.
        normalized = normalize_cached(name)
        if areas := [item for item in self._generator.find_exact_matches(normalized) if _is_notable_area(item)]:
            # One word may be a brand, as Amazon is.
            is_certain = " " in normalized and any(is_large_region(candidate.entry) for candidate in areas)
            usage: ToponymUsage = "area" if is_certain else "civic"
            return Toponym(normalized, select_candidates(areas, usage), usage)
        embedded = self.extract_from_name(name, language)
        if embedded and embedded.toponym.usage == "unmarked":
            toponym = embedded.toponym
            return (
                None
                if is_large_region(toponym.candidates[0].entry)
                else self.find_area_toponym(toponym.name, "embedded")
            )
        return embedded.toponym if embedded else None

    def _extract_from_hint(self, hint: str) -> Toponym | None:
        """Parse "Paris, TX", "The Paris News" or "Paris Beacon (Illinois)"."""
        names = [name for name in map(normalize_cached, _HINT_SEPARATOR.split(hint[:_MAX_HINT_LENGTH])) if name]
        if not names:
            return None
        if not self._parser.parse_names((names[0],)).candidates:
            words = names[0].split(" ")[:MAX_NAME_WORDS]
            spans = (span for start in range(len(words)) for span in _generate_spans_from(start, len(words)))
            toponyms = (self.find_area_toponym(" ".join(words[start:end]), "civic") for start, end in spans)
            names[0] = next((item.name for item in toponyms if item and not self.is_common_word(item)), names[0])
        toponym = self._parser.parse_names(tuple(names))
        return toponym if toponym.candidates else None

    def is_common_word(self, toponym: Toponym) -> bool:
        return toponym.name in self._common_words and toponym.candidates[0].entry.population < _MIN_POPULATION_OVER_WORD


def strip_possessive(name: str) -> str:
    return _POSSESSIVE.sub("", name)


def _generate_spans(words: list[str], vocabulary: _Vocabulary) -> Iterator[tuple[int, int, ToponymUsage]]:
    """Yield the word spans that may be a toponym: before an organization noun, after one, and then at the start."""
    nouns: list[tuple[int, ToponymUsage]] = [
        (index, "civic" if word in vocabulary.civic_nouns else "embedded")
        for index, word in enumerate(words)
        if word in vocabulary.nouns
    ]
    for index, usage in nouns:
        for end in (index + 1, index) if words[index] in vocabulary.county_nouns else (index,):
            yield from ((start, end, usage) for start in range(max(0, end - _MAX_TOPONYM_WORDS), index))
    after_links = [index + 1 for index, word in enumerate(words) if word in vocabulary.linking_words]
    for index, usage in nouns[:1]:
        for start in (*after_links, nouns[-1][0] + 1, index + 1):
            is_adjacent = start > index and start <= nouns[-1][0] + 2
            for span in _generate_spans_from(start, len(words)):
                if span[1] == len(words) or start in after_links:
                    yield (*span, usage if is_adjacent else "embedded")
    for start, end in _generate_spans_from(0, len(words) - 1):
        yield start, end, "embedded" if nouns else "unmarked"
    # With an organization noun, the name is not a person's, so any of its words may be a place.
    for start in range(1, len(words)) if nouns else ():
        yield from ((*span, "unmarked") for span in _generate_spans_from(start, len(words)))


def _generate_spans_from(start: int, max_end: int) -> Iterator[tuple[int, int]]:
    return ((start, end) for end in range(min(max_end, start + _MAX_TOPONYM_WORDS), start, -1))


def _is_notable_area(candidate: Candidate) -> bool:
    entry = candidate.entry
    return entry.label == "area" and not candidate.is_code and (entry.population > 0 or is_large_region(entry))


def _is_usual_area(candidate: Candidate) -> bool:
    entry = candidate.entry
    is_usual_name = candidate.name_type == NameType.MAIN or (
        not candidate.is_code and (is_large_region(entry) or entry.population >= _MIN_POPULATION_OVER_WORD)
    )
    return entry.label == "area" and not entry.is_user_defined and is_usual_name
