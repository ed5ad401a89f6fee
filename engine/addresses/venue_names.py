"""Parses a venue name into its head noun, which gives its type, and its other words."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from .address_locale import DEFAULT_LOCALE, AddressLocale
from .venue_vocabulary import VenueVocabulary, get_venue_vocabulary

_SEPARATOR = re.compile(r" [-–] |@")
_DETAIL = re.compile(r" ?\(.*|(?: [-–/] ?|[-–] ).*")
_MIN_PLURAL_LENGTH = 5


class VenueName(NamedTuple):
    words: tuple[str, ...]
    """All words but the head noun, in order."""
    type: str
    locale: AddressLocale = DEFAULT_LOCALE

    @property
    def proper_words(self) -> list[str]:
        return list(filter(get_venue_vocabulary(self.locale.language).is_proper_word, self.words))

    @property
    def search_words(self) -> list[str]:
        """The index keys. A name without a proper word, such as "Memorial Park", is indexed only as a whole."""
        return self.proper_words or ["".join(self.words) + self.type]


@lru_cache(maxsize=1 << 14)
def parse_venue(text: str, locale: AddressLocale = DEFAULT_LOCALE) -> VenueName:
    vocabulary = get_venue_vocabulary(locale.language)
    tokens = locale.tokenize_name(_SEPARATOR.sub(f" {''.join(vocabulary.prepositions[:1])} ", text))
    joined = vocabulary.initialism.sub(lambda letters: letters[0].replace(" ", ""), " ".join(tokens))
    tokens = vocabulary.name_particle.sub(r"\1", joined).split()
    expanded = " ".join(_expand_token(tokens, index, vocabulary) for index in range(len(tokens)))
    words = vocabulary.phrase.sub(lambda phrase: vocabulary.nouns_by_phrase[phrase[0]], expanded).split()
    if words and words[-1] in vocabulary.implied_nouns:
        words.append(vocabulary.implied_nouns[words[-1]])
    noun = _find_head_noun(words, vocabulary)
    if noun and noun not in vocabulary.school_levels:
        words.remove(noun)
    content_words = tuple(_singularize(word, vocabulary) for word in words if word not in vocabulary.stop_words)
    return VenueName(content_words, vocabulary.nouns.get(noun, ""), locale)


def strip_venue_detail(text: str, locale: AddressLocale = DEFAULT_LOCALE) -> str:
    """Return a name without the building or campus that follows it after a dash or in parentheses."""
    site, dash, _ = text.partition("-")
    if dash and site.lower().rpartition(" ")[2] in get_venue_vocabulary(locale.language).nouns:
        return site
    return _DETAIL.sub("", text) or text


def generate_acronyms(text: str, locale: AddressLocale = DEFAULT_LOCALE) -> set[str]:
    """Return the initials of a name with and without its stop words: CHOP and CHP."""
    vocabulary = get_venue_vocabulary(locale.language)
    words = [word for word in locale.tokenize_name(text) if word not in vocabulary.articles]
    return {"".join(word[0] for word in words if word not in omitted) for omitted in ((), vocabulary.stop_words)}


def _expand_token(tokens: list[str], index: int, vocabulary: VenueVocabulary) -> str:
    token = tokens[index]
    if index and token in vocabulary.trailing_expansions:
        next_token = tokens[index + 1] if index + 1 < len(tokens) else ""
        if not next_token or vocabulary.expansions.get(next_token, next_token) in vocabulary.nouns:
            return vocabulary.trailing_expansions[token]
    if token not in vocabulary.nouns and (compound := vocabulary.joined_noun.fullmatch(token)):
        return " ".join(compound.groups())
    return vocabulary.expansions.get(token, token)


def _find_head_noun(words: list[str], vocabulary: VenueVocabulary) -> str:
    """Return the noun that gives the type: "hospital" in "Temple University Hospital" and "Hospital of the ..."."""
    noun = ""
    for word in words:
        if noun and word in vocabulary.prepositions:
            break
        if word in vocabulary.nouns and not (noun and word in vocabulary.weak_nouns):
            noun = word
            if vocabulary.noun_precedes_name and word not in vocabulary.weak_nouns:
                break
    return noun


def _singularize(word: str, vocabulary: VenueVocabulary) -> str:
    if len(word) < _MIN_PLURAL_LENGTH or not vocabulary.is_proper_word(word):
        return word
    return word.removesuffix(vocabulary.plural_suffix)
