"""Places that a text implies outside its mentions: by organization names, nationalities and telephone area codes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from ...gazetteer.reader import Gazetteer
from ...gazetteer.schema import Setting
from ...languages import Language, list_countries
from ...text.normalization import normalize_cached
from ..candidates.candidate import Toponym
from ..candidates.embedded_toponyms import EmbeddedToponymExtractor, strip_possessive

_NAME_CACHE_SIZE = 32_768
_CAPITALIZED_WORD = r"[A-ZÀ-Þ](?:t\. [A-Z]|[\w'’-]){1,30}"
# Searching for this is several times faster than searching for a whole telephone number.
_PHONE_NUMBER_END = re.compile(r"-[0-9]{4}\b")
_MAX_PHONE_NUMBER_LENGTH = 16
_MAX_CUE_LENGTH = 12
# "Mass.", "N.J." or "W. Va.". Two letters, as in "Co." and "Ms.", are seldom a state.
_ABBREVIATION = re.compile(r"[A-Z](?<![\w.][A-Z])(?:\.[A-Z]|\. ?[A-Z][a-z]{1,2}|[a-z]{2,4})\.(?=[ ,])")


class ImplicitToponym(NamedTuple):
    toponym: Toponym
    start: int
    end: int
    form: Literal["embedded", "untagged", "implied"] = "embedded"
    """Whether the span is the place's name inside another, its name alone, or a nationality or a number."""


class _Vocabulary(NamedTuple):
    proper_name: re.Pattern[str]
    cue_words: frozenset[str]
    """The words after which a name is often a place."""
    cued_name: re.Pattern[str]
    """A proper name that itself shows its group to be a place, as "R-Florence" and "Pat Lee of Irvine" do."""


@cache
def _load_vocabulary(language: Language) -> _Vocabulary:
    link = language.get_alternation("organizations.linking_words")
    prefix = language.get_pattern("toponyms.name_prefix_pattern")
    return _Vocabulary(
        re.compile(rf"{_CAPITALIZED_WORD}(?: (?:{link} )?{_CAPITALIZED_WORD}){{0,7}}"),
        language.get_words("roles.place_prepositions"),
        re.compile(rf"(?:{prefix}|\w+ \w+ {link} )(.+)"),
    )


@cache
def _compile_area_codes() -> list[re.Pattern[str]]:
    patterns = {country.get_value("origin.area_code_pattern") for country in list_countries()}
    return [re.compile(rf"\b{pattern}") for pattern in sorted(patterns) if pattern]


class ImplicitToponymExtractor:
    def __init__(self, world: Gazetteer, embedded_extractor: EmbeddedToponymExtractor) -> None:
        self._embedded_extractor = embedded_extractor
        self._nationalities: dict[str, str] = world.get_setting(Setting.NATIONALITIES)
        self._area_codes: dict[str, str] = world.get_setting(Setting.AREA_CODES)
        self._state_names = frozenset(map(normalize_cached, world.get_setting(Setting.STATES)))
        self._parse_name = lru_cache(_NAME_CACHE_SIZE)(self._parse_name_uncached)

    def extract_toponyms(self, text: str, start: int, end: int, language: Language) -> Iterator[ImplicitToponym]:
        """Yield the implicit toponyms of `text[start:end]`, which contains no mention."""
        vocabulary = _load_vocabulary(language)
        for match in vocabulary.proper_name.finditer(text, start, end):
            offset = match.start()
            before = text[max(0, offset - _MAX_CUE_LENGTH) : offset].rsplit(" ", 2)
            is_cued = len(before) > 1 and not before[-1] and before[-2] in vocabulary.cue_words
            if implicit := self._parse_name(match[0], language, is_cued):
                yield ImplicitToponym(implicit.toponym, offset + implicit.start, offset + implicit.end, implicit.form)
        for match in _ABBREVIATION.finditer(text, start, end):
            if state := self._embedded_extractor.find_abbreviated_state(match[0]):
                yield ImplicitToponym(state, *match.span())
        for number_end in _PHONE_NUMBER_END.finditer(text, start, end):
            for pattern in _compile_area_codes():
                number = pattern.search(text, max(0, number_end.end() - _MAX_PHONE_NUMBER_LENGTH), number_end.end())
                if number and (toponym := self._find_division(self._area_codes.get(number[1]))):
                    yield ImplicitToponym(toponym, *number.span(), "implied")

    def _parse_name_uncached(self, name: str, language: Language, is_cued: bool) -> ImplicitToponym | None:
        stem = strip_possessive(name)
        is_state = normalize_cached(stem) in self._state_names
        cued = _load_vocabulary(language).cued_name.fullmatch(stem)
        start = cued.start(1) if cued else 0
        may_be_place = cued or is_cued or (is_state and stem != name)
        if may_be_place and (untagged := self._embedded_extractor.find_untagged(name[:start], stem[start:], language)):
            return ImplicitToponym(untagged, start, len(stem), "untagged")
        if is_state and (state := self._find_division(stem)):
            return ImplicitToponym(state, 0, len(stem))
        if " " in name and (embedded := self._embedded_extractor.extract_from_name(name, language)):
            return ImplicitToponym(*embedded)
        country = self._find_division(self._nationalities.get(name.partition(" ")[0]))
        return ImplicitToponym(country, 0, len(name), "implied") if country else None

    def _find_division(self, name: str | None) -> Toponym | None:
        return self._embedded_extractor.find_area_toponym(normalize_cached(name), "civic") if name else None
