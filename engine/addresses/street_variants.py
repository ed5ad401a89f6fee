"""The short forms under which a street is indexed, and the alternative parses of a queried name."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

from .address_locale import DEFAULT_LOCALE, AddressLocale
from .street_names import StreetName
from .street_vocabulary import StreetVocabulary, get_street_vocabulary

_MAX_SHORTENED_WORD_COUNT = 5

# The frequency of each variant, relative to the official name.
_TYPE_IN_NAME_WEIGHT = 0.5
_DIRECTION_IN_NAME_WEIGHT = 0.5
_MIDDLE_NAME_OMITTED_WEIGHT = 0.6
_DIRECTION_LETTER_WEIGHT = 0.1
_INITIALS_WEIGHT = 0.5
_SURNAME_ONLY_WEIGHT = 0.25
_EXTRA_WORD_WEIGHT = 0.05
_OPTIONAL_WORD_OMITTED_WEIGHT = 0.6
_OPTIONAL_WORD_ADDED_WEIGHT = 0.4
_NAME_OMITTED_WEIGHT = 0.35
_SINGLE_NAME_WEIGHT = 0.05


def generate_street_keys(name: StreetName, locale: AddressLocale = DEFAULT_LOCALE) -> Iterator[tuple[str, float]]:
    """Yield each index key of a street with its weight: "Cecil B Moore" is also "CB Moore" and "Moore"."""
    yield name.key, 1.0
    if len(name.words) < 2 or name.is_route:
        return
    vocabulary = get_street_vocabulary(locale.language)
    words = _remove_optional_words(name, vocabulary)
    if words != name.words:
        yield "".join(words), _OPTIONAL_WORD_OMITTED_WEIGHT
    if len(words) < 2 or any(word in vocabulary.types or word.isdigit() for word in words):
        return
    # "Schumanstraße" is a different street from "Robert-Schuman-Straße".
    if vocabulary.type_joins_name:
        return
    initials = "".join(word[0] for word in words)
    yield words[-1], _SURNAME_ONLY_WEIGHT
    if vocabulary.shortens_personal_names:
        yield from _generate_subsequence_keys(words)
    elif len(words) > 2:
        yield initials, _INITIALS_WEIGHT
        yield initials[:-1] + words[-1], _INITIALS_WEIGHT
        yield words[0] + words[-1], _MIDDLE_NAME_OMITTED_WEIGHT


def generate_street_variants(
    name: StreetName, locale: AddressLocale = DEFAULT_LOCALE
) -> Iterator[tuple[StreetName, float]]:
    """Yield each parse of a queried name with its weight: "Oak Lane" can be short for "Oak Lane Road"."""
    yield name, 1.0
    if name.is_route or not name.words:
        return
    vocabulary = get_street_vocabulary(locale.language)
    if name.type:
        words = (name.type, *name.words) if vocabulary.type_precedes_name else (*name.words, name.type)
        yield name._replace(words=words, type=""), _TYPE_IN_NAME_WEIGHT
    if name.prefix:
        yield name._replace(words=(name.prefix, *name.words), prefix=""), _DIRECTION_IN_NAME_WEIGHT
    if len(name.words) == 1 and name.key in vocabulary.directions:
        yield name._replace(words=(vocabulary.directions[name.key],)), _DIRECTION_LETTER_WEIGHT
    words = _remove_optional_words(name, vocabulary)
    if words != name.words:
        yield name._replace(words=words), _OPTIONAL_WORD_ADDED_WEIGHT
    if vocabulary.shortens_personal_names:
        for subsequence in combinations(words, len(words) - 1) if 2 < len(words) <= _MAX_SHORTENED_WORD_COUNT else ():
            yield name._replace(words=subsequence), _EXTRA_WORD_WEIGHT
    elif not vocabulary.type_joins_name:
        if len(words) > 1 and name.type:
            yield name._replace(words=words[:-1]), _EXTRA_WORD_WEIGHT
        if len(words) > 2:
            yield name._replace(words=(words[0], words[-1])), _EXTRA_WORD_WEIGHT
            yield name._replace(words=words[-1:]), _EXTRA_WORD_WEIGHT


def _remove_optional_words(name: StreetName, vocabulary: StreetVocabulary) -> tuple[str, ...]:
    """Return the base name without titles and, where writers shorten personal names, without initials."""
    omits_initials = vocabulary.shortens_personal_names
    required_words = tuple(
        word
        for word in name.words
        if word not in vocabulary.optional_words and not (omits_initials and len(word) == 1 and word.isalpha())
    )
    return required_words or name.words


def _generate_subsequence_keys(words: tuple[str, ...]) -> Iterator[tuple[str, float]]:
    """Yield the keys that omit some words: "Mesa y López" is short for "José Mesa y López"."""
    if len(words) > _MAX_SHORTENED_WORD_COUNT:
        return
    for word_count in range(len(words) - 1, 0, -1):
        weight = _NAME_OMITTED_WEIGHT if word_count > 1 else _SINGLE_NAME_WEIGHT
        yield from (("".join(subsequence), weight) for subsequence in combinations(words, word_count))
