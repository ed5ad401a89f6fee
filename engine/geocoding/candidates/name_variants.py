"""Other spellings of a normalized place name.

The words of all languages apply together, since a text in one language often has names in another.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from ...languages import build_alternation, get_language, list_language_codes

_MIN_JOINED_LENGTH, _MAX_JOINED_LENGTH, _MIN_WORD_LENGTH = 6, 24, 3
_NUMBERED_DISTRICT = re.compile(r"(\D{4,}) [0-9]{1,2}[a-z]{0,3}")
_ZIP_PLUS_FOUR = re.compile(r"([0-9]{5}) ?[0-9]{4}")
_SPREADSHEET_NUMBER = re.compile(r"([0-9]+) 0")
_ZIP_LENGTH = 5


class _Vocabulary(NamedTuple):
    abbreviations: dict[str, str]
    leading_abbreviations: dict[str, str]
    function_words: frozenset[str]
    county_nouns: frozenset[str]
    state_subregion_prefixes: frozenset[str]
    demonym_suffixes: list[str]
    type_prefix: re.Pattern[str]
    type_suffix: re.Pattern[str]
    direction: re.Pattern[str]
    subregion: re.Pattern[str]


@cache
def _load_vocabulary() -> _Vocabulary:
    # English comes last, so that it takes precedence where two languages use one abbreviation.
    languages = sorted(map(get_language, list_language_codes()), key=lambda language: language is get_language())

    def get_words(key: str) -> frozenset[str]:
        return frozenset(word for language in languages for word in language.get_list(f"toponyms.{key}"))

    def get_synonyms(key: str) -> dict[str, str]:
        tables = [language.get_synonyms(f"toponyms.{key}") for language in languages]
        return {word: canonical for table in tables for word, canonical in table.items()}

    prefix, suffix, link = (
        build_alternation(get_words(key)) for key in ("subregion_prefixes", "subregion_suffixes", "function_words")
    )
    return _Vocabulary(
        get_synonyms("abbreviations"),
        get_synonyms("leading_abbreviations"),
        get_words("function_words"),
        frozenset(get_synonyms("county_nouns").values()),
        get_words("state_subregion_prefixes"),
        sorted(get_words("demonym_suffixes")),
        re.compile(rf"({build_alternation(get_words('type_prefixes'))})(?: {link})* (.+)"),
        re.compile(rf"(.+?)(?: {build_alternation(get_words('type_suffixes'))})+"),
        re.compile(rf"{prefix}(?: {prefix})*"),
        re.compile(rf"(?:{prefix} )+(?:{link} )*(.+)|(.+?)(?: (?:{prefix}|{suffix}))+"),
    )


def expand_abbreviations(name: str) -> str:
    vocabulary = _load_vocabulary()
    first, *rest = name.split(" ")
    if not rest:
        return name
    first = vocabulary.leading_abbreviations.get(first, first)
    return " ".join(vocabulary.abbreviations.get(word, word) for word in (first, *rest))


def generate_name_variants(name: str) -> Iterator[str]:
    """Yield other names of the same place, the likeliest first."""
    if " " not in name:
        return
    vocabulary = _load_vocabulary()
    name = expand_abbreviations(name)
    yield name
    yield name.replace(" ", "")
    words = name.split(" ")
    if district := _NUMBERED_DISTRICT.fullmatch(name):
        yield district[1]
    if prefixed := vocabulary.type_prefix.fullmatch(name):
        if words[0] in vocabulary.county_nouns:
            yield f"{prefixed[2]} {words[0]}"
        yield prefixed[2]
    if suffixed := vocabulary.type_suffix.fullmatch(name):
        yield suffixed[1]
    # A last word such as "il" or "de" is a code, not an article.
    yield " ".join([*(word for word in words[:-1] if word not in vocabulary.function_words), words[-1]])


def generate_informal_variants(name: str) -> Iterator[str]:
    """Yield what `name` is if a hashtag dropped its space or a possessive its apostrophe, or if it is a demonym."""
    if name.endswith("s") and len(name) >= _MIN_JOINED_LENGTH:
        yield name[:-1]
    for suffix in _load_vocabulary().demonym_suffixes:
        if name.endswith(suffix) and len(name) - len(suffix) >= _MIN_JOINED_LENGTH:
            yield name.removesuffix(suffix)
    if name.isalpha() and _MIN_JOINED_LENGTH <= len(name) <= _MAX_JOINED_LENGTH:
        for index in range(_MIN_WORD_LENGTH - 1, len(name) - _MIN_WORD_LENGTH + 1):
            yield f"{name[:index]} {name[index:]}"


def generate_joined_names(first: str, second: str) -> Iterator[str]:
    """Yield the single names that a separator may have split or inverted: "Korea, Rep.", "Virgin Islands, British"."""
    joined = f"{first} {second}"
    yield joined
    yield expand_abbreviations(joined)
    yield expand_abbreviations(f"{second} {first}")
    for link in get_language().get_list("toponyms.function_words")[:1]:
        yield expand_abbreviations(f"{second} {link} {first}")


def generate_postcode_variants(code: str) -> Iterator[str]:
    """Yield `code`, then what it is without an extension or after a spreadsheet has read it as a number."""
    if match := _SPREADSHEET_NUMBER.fullmatch(code) or _ZIP_PLUS_FOUR.fullmatch(code):
        code = match[1]
    yield code
    if code.isdigit() and len(code) == _ZIP_LENGTH - 1:
        yield code.zfill(_ZIP_LENGTH)


def find_enclosing_name(name: str) -> str:
    """Return the place that a name such as "northeast texas" is a part of, or an empty string."""
    match = _load_vocabulary().subregion.fullmatch(name) if " " in name else None
    return match[1] or match[2] if match else ""


def is_direction_name(name: str) -> bool:
    """Return whether a name such as "far north" may only select a part of another place."""
    return bool(_load_vocabulary().direction.fullmatch(name))


def is_article(name: str) -> bool:
    """Return whether `name` is the article that ISO names end with: "Bahamas (the)"."""
    return name in get_language().get_list("names.articles")


def has_state_subregion_prefix(name: str) -> bool:
    return name.partition(" ")[0] in _load_vocabulary().state_subregion_prefixes
