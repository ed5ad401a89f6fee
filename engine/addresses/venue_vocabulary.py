"""The words and patterns of one language's venue names."""

from __future__ import annotations

import re
from functools import cache

from ..languages import Language, build_alternation, get_language

_MIN_STEM_LENGTH = 4
_MIN_JOINED_NOUN_LENGTH = 4


class VenueVocabulary:
    """The `[venues]` table."""

    def __init__(self, language: Language) -> None:
        self.noun_precedes_name: bool = language.get_value("venues.noun_precedes_name")
        self.nouns = language.get_synonyms("venues.nouns")
        """The venue type of each noun."""
        self.weak_nouns = language.get_words("venues.weak_nouns")
        self.optional_words = language.get_words("venues.optional_words")
        self.common_words = language.get_words("venues.common_words")
        self.school_levels = language.get_words("venues.school_levels")
        self.prepositions = language.get_list("venues.prepositions")
        self.articles = language.get_words("names.articles")
        self.stop_words = language.get_words("venues.stop_words").union(self.prepositions)
        self.expansions: dict[str, str] = (
            language.get_synonyms("names.synonyms")
            | language.get_synonyms("venues.synonyms")
            | language.get_value("venues.expansions")
        )
        self.trailing_expansions: dict[str, str] = language.get_value("venues.trailing_expansions")
        self.implied_nouns: dict[str, str] = language.get_value("venues.implied_nouns")
        self.plural_suffix: str = language.get_value("venues.plural_suffix")
        phrases_by_noun: dict[str, list[str]] = language.get_value("venues.phrases")
        self.nouns_by_phrase = {phrase: noun for noun, phrases in phrases_by_noun.items() for phrase in phrases}
        self.phrase = re.compile(rf"\b{build_alternation(self.nouns_by_phrase)}\b")
        self.initialism = re.compile(rf"\b(?:{language.get_alternation('venues.initialisms')}|(?:[a-z] ){{2,}}[a-z])\b")
        self.name_particle = re.compile(rf"\b({language.get_alternation('venues.name_particles')}) (?=[a-z]{{3}})")
        joins_name = language.get_value("venues.noun_joins_name")
        joined_nouns = [noun for noun in self.nouns if joins_name and len(noun) >= _MIN_JOINED_NOUN_LENGTH]
        self.joined_noun = re.compile(f"([a-z]{{{_MIN_STEM_LENGTH},}}?)({build_alternation(joined_nouns)})")

    def is_proper_word(self, word: str) -> bool:
        """Return whether `word` distinguishes a venue from others of its type."""
        return word not in self.optional_words and word not in self.nouns and (len(word) > 1 or word.isdigit())


_load_venue_vocabulary = cache(VenueVocabulary)


def get_venue_vocabulary(language: Language | None = None) -> VenueVocabulary:
    return _load_venue_vocabulary(language or get_language())
