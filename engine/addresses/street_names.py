"""Parses a street name into its base name, type and directions, so that its spelling variants share one key."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from ..text.name_tokens import normalize_spelling
from .address_locale import DEFAULT_LOCALE, AddressLocale
from .street_vocabulary import StreetVocabulary, get_street_vocabulary

# The first words of the stored keys of numbered routes and exits, in every language.
ROUTE = "route"
EXIT = "exit"
_EPITHET = re.compile(r'(?<=\w) +(?:\([^()]+\)|"[^"]+")$')
"""Describes the person after whom a street is named: "Calle Miguel Martín (Arquitecto)"."""


class StreetName(NamedTuple):
    words: tuple[str, ...]
    """The base name: `spring`, `garden`."""
    type: str = ""
    """The canonical street type or, for a numbered route, its system."""
    prefix: str = ""
    suffix: str = ""
    """The canonical directions before and after the name."""

    @property
    def key(self) -> str:
        """The base name without spaces, which writers insert and omit freely: Mc Clellan, Schoolhouse."""
        return "".join(self.words)

    @property
    def identity(self) -> str:
        return f"{self.key} {self.type} {self.prefix} {self.suffix}"

    @property
    def is_route(self) -> bool:
        return self.words[:1] in ((ROUTE,), (EXIT,)) and self.words[-1][0].isdigit()


@lru_cache(maxsize=1 << 16)
def parse_street(text: str, locale: AddressLocale = DEFAULT_LOCALE) -> StreetName:
    vocabulary = get_street_vocabulary(locale.language)
    if vocabulary.shortens_personal_names:
        text = _EPITHET.sub("", text)
    words = [word for word in locale.tokenize_name(text) if word not in vocabulary.traffic_directions]
    if len(words) > 1 and words[0] in vocabulary.articles:
        del words[0]
    suffix = _pop_suffix_direction(words, vocabulary)
    prefix = _pop_prefix_direction(words, vocabulary)
    if route := _parse_route(" ".join(words), vocabulary):
        return route._replace(prefix=prefix, suffix=suffix)
    street_type = _pop_type(words, vocabulary)
    return StreetName(_normalize_base_name(words, vocabulary), street_type, prefix, suffix)


def _pop_suffix_direction(words: list[str], vocabulary: StreetVocabulary) -> str:
    directions = vocabulary.directions
    if not words or words[-1] not in directions:
        return ""
    if _is_empty_or_type(words[:-1], vocabulary) or _is_prefixed_direction_name(words, vocabulary):
        return ""
    suffix = directions[words.pop()]
    previous = directions.get(words[-1])
    if previous and words[-1] in (previous, previous[0]) and previous + suffix in directions and len(words) > 2:
        suffix = directions[words.pop()] + suffix
    return suffix


def _pop_prefix_direction(words: list[str], vocabulary: StreetVocabulary) -> str:
    directions = vocabulary.directions
    if not words or words[0] not in directions or _is_empty_or_type(words[1:], vocabulary):
        return ""
    prefix = directions[words.pop(0)]
    following = directions.get(words[0])
    if following and len(words[0]) == 1 and prefix + following in directions and len(words) > 2:
        prefix += directions[words.pop(0)]
    return prefix


def _is_empty_or_type(words: list[str], vocabulary: StreetVocabulary) -> bool:
    """Return whether a direction beside `words` is the base name, as in "South Street" and "Avenue N"."""
    return not words or (len(words) == 1 and words[0] in vocabulary.type_words)


def _is_prefixed_direction_name(words: list[str], vocabulary: StreetVocabulary) -> bool:
    """Return whether the first direction is a prefix and the last is the base name: "W North", "S Avenue N"."""
    is_lettered = tuple(words[1:-1]) == vocabulary.lettered_types[:1] and len(words[-1]) == 1
    return words[0] in vocabulary.directions and (len(words) == 2 or is_lettered)


def _pop_type(words: list[str], vocabulary: StreetVocabulary) -> str:
    """Remove the street type from `words` and return its canonical form, or "" if there is none."""
    # A period splits a contraction such as "P.zza".
    if (
        vocabulary.type_precedes_name
        and len(words) > 2
        and len(words[0]) == 1
        and words[0] + words[1] in vocabulary.types
    ):
        words[:2] = [words[0] + words[1]]
    type_index = 0 if vocabulary.type_precedes_name else -1
    if len(words) > 1:
        word = words[type_index]
        if street_type := vocabulary.types.get(word) or vocabulary.plural_types.get(word):
            del words[type_index]
            return street_type
    if vocabulary.type_joins_name and words and (joined := vocabulary.joined_type.fullmatch(words[-1])):
        words[-1] = joined[1]
        return vocabulary.types[joined[2]]
    if len(words) > 1 and words[0] in vocabulary.unambiguous_types:
        # "Avenue B", "Highway 9", "Platz der Republik"
        is_numbered = len(words) == 2 and (len(words[1]) == 1 or words[1].isdigit())
        if is_numbered or vocabulary.type_joins_name:
            return vocabulary.types[words.pop(0)]
    return ""


def _normalize_base_name(words: list[str], vocabulary: StreetVocabulary) -> tuple[str, ...]:
    canonical_words = [_get_canonical_word(word, index, vocabulary) for index, word in enumerate(words)]
    content_words = [word for word in canonical_words if word not in vocabulary.stop_words] or canonical_words
    return tuple(normalize_spelling(word, vocabulary.language) for word in content_words)


def _get_canonical_word(word: str, index: int, vocabulary: StreetVocabulary) -> str:
    if vocabulary.type_precedes_name or vocabulary.type_joins_name:
        return vocabulary.name_synonyms.get(word, word)
    # After the first word, "St" and "Dr" are types, as in "41st St Bridge". Single letters are initials.
    if index and word in vocabulary.unambiguous_types:
        return vocabulary.unambiguous_types[word]
    return word if len(word) == 1 else vocabulary.synonyms.get(word, word)


def _parse_route(text: str, vocabulary: StreetVocabulary) -> StreetName | None:
    if match := vocabulary.exit.fullmatch(text):
        return StreetName((EXIT, match[1]), match[2])
    if match := vocabulary.numbered_highway.fullmatch(text):
        return StreetName((ROUTE, match[1]))
    if match := vocabulary.route.fullmatch(text):
        system = next((system for system in vocabulary.route_systems if match[system]), "")
        if system or match["word"]:
            return StreetName((ROUTE, match["number"]), system)
    return None
