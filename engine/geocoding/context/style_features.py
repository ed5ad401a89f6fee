"""Vocabulary features that indicate a text's country of origin, and whether it is local news."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from functools import cache
from math import tanh
from types import MappingProxyType
from typing import NamedTuple

from ...languages import Language, list_countries

_SATURATION_WORD_COUNT = 3
_MAX_SAMPLE_LENGTH = 6000


class Style(NamedTuple):
    """Each value is from 0, for no sign, to 1."""

    local: float = 0.0
    international: float = 0.0
    origins: Mapping[str, float] = MappingProxyType({})
    """By ISO country code."""


@cache
def _load_words(language: Language) -> tuple[frozenset[str], frozenset[str], dict[str, list[str]]]:
    """Return the local words, the international words, and the countries of each marker word."""
    country_codes: dict[str, list[str]] = {}
    for country in list_countries():
        for word in country.get_list("origin.marker_words") if language.code in country.language_codes else ():
            country_codes.setdefault(word, []).append(country.code)
    return language.get_words("register.local_words"), language.get_words("register.international_words"), country_codes


def compute_style(text: str, start: int, language: Language) -> Style:
    local_words, international_words, country_codes = _load_words(language)
    words = set(text[start : start + _MAX_SAMPLE_LENGTH].split())
    counts = Counter(code for word in words & country_codes.keys() for code in country_codes[word])
    return Style(
        _saturate(len(words & local_words)),
        _saturate(len(words & international_words)),
        {code: _saturate(count) for code, count in counts.items()},
    )


def _saturate(word_count: int) -> float:
    return tanh(word_count / _SATURATION_WORD_COUNT)
