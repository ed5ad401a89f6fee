"""The normalized form in which names are indexed and looked up. Changing it requires a new `NORMALIZER_VERSION`."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import NamedTuple

from ..languages import get_language

NORMALIZER_VERSION = 2
"""The street and venue keys of version 1 keep the letters that Unicode does not decompose, such as "ø"."""
WORD_PATTERN = re.compile(r"[^\W_]+")

_TRANSLATIONS_BY_VERSION: dict[int, Mapping[int, str | int | None]] = {
    1: str.maketrans("", "", "'’`"),
    2: str.maketrans(
        {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
        | dict.fromkeys("'’‘`ʻʼʾʿ", "")
    ),
}
_SPELLING_CACHE_SIZE = 16_384
_ACCENT = re.compile("[\u0300-\u036f]")
_SPACE_BETWEEN_INITIALS = re.compile(r"(?<=\b[a-z]) (?=[a-z]\b)")


class _KeyWords(NamedTuple):
    articles: frozenset[str]
    conjunction: str
    leading_abbreviations: dict[str, str]


def strip_accents(text: str) -> str:
    """Return `text` case-folded and decomposed, without combining accents."""
    return _ACCENT.sub("", unicodedata.normalize("NFKD", text).casefold())


def fold_text(text: str, normalizer_version: int = NORMALIZER_VERSION) -> str:
    """Return `text` in lower case, without accents or apostrophes: "Nørregade" becomes "norregade"."""
    return (text.lower() if text.isascii() else strip_accents(text)).translate(
        _TRANSLATIONS_BY_VERSION[normalizer_version]
    )


def normalize_name(name: str) -> str:
    """Return the index key of a place name: "The St. Mary's" becomes "saint marys", and "U.K." becomes "uk"."""
    if name.isalnum() and name.isascii():
        return name.lower()
    articles, conjunction, abbreviations = _load_key_words()
    words = WORD_PATTERN.findall(fold_text(name).replace("&", f" {conjunction} "))
    while len(words) > 1 and words[0] in articles:
        del words[0]
    expanded_words = [abbreviations.get(word, word) for word in words[:-1]] + words[-1:]
    return _SPACE_BETWEEN_INITIALS.sub("", " ".join(expanded_words))


@cache
def _load_key_words() -> _KeyWords:
    # One index holds the names of all languages, so its keys cannot depend on the language of a document.
    language = get_language()
    return _KeyWords(
        language.get_words("names.articles"),
        language.get_value("names.conjunction"),
        language.get_synonyms("names.leading_abbreviations"),
    )


normalize_cached = lru_cache(_SPELLING_CACHE_SIZE)(normalize_name)
"""For the spellings in a text, which recur."""
