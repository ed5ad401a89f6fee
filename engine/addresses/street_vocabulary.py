"""The words and patterns of one language's street names."""

from __future__ import annotations

import re
from functools import cache

from ..languages import Language, build_alternation, get_language, list_languages
from ..text.name_tokens import normalize_spelling

_MIN_STEM_LENGTH = 3


class StreetVocabulary:
    """The `[streets]` and `[routes]` tables. Each dictionary maps a folded word to its canonical form."""

    def __init__(self, language: Language) -> None:
        self.language = language
        self.type_precedes_name: bool = language.get_value("streets.type_precedes_name")
        self.type_joins_name: bool = language.get_value("streets.type_joins_name")
        self.shortens_personal_names: bool = language.get_value("streets.shortens_personal_names")
        self.directions = language.get_synonyms("streets.directions")
        self.traffic_directions = language.get_words("streets.traffic_directions")
        self.unambiguous_types = language.get_synonyms("streets.unambiguous_types")
        self.types = self.unambiguous_types | language.get_synonyms("streets.ambiguous_types")
        plurals = language.get_synonyms("streets.plural_types")
        self.plural_types = {plural: singular for plural, singular in plurals.items() if plural != singular}
        self.type_words = self.unambiguous_types.keys() | self.plural_types.keys()
        self.default_types = language.get_words("streets.default_types")
        self.lettered_types = language.get_list("streets.lettered_types")
        self.standalone_names = language.get_words("streets.standalone_names")
        self.articles = language.get_words("names.articles")
        self.stop_words = language.get_words("streets.stop_words")
        optional_words = language.get_list("streets.optional_words")
        self.optional_words = frozenset(normalize_spelling(word, language) for word in optional_words)
        self.name_synonyms = language.get_synonyms("names.synonyms")
        self.synonyms = self.types | self.name_synonyms | self.directions
        self.joined_type = re.compile(f"(.{{{_MIN_STEM_LENGTH},}}?)({build_alternation(self.types)})")

        systems: dict[str, str] = language.get_value("routes.systems")
        self.route_systems = tuple(systems)
        system_pattern = "|".join(f"(?P<{system}>{pattern})" for system, pattern in systems.items())
        self.route = re.compile(
            f"(?:(?:{system_pattern}) ?)?(?P<word>{language.get_alternation('routes.words_before_number')} ?)*"
            f"(?:{language.get_alternation('routes.number_markers')} )?(?P<number>[0-9]+[a-z]?)"
            f"(?: {language.get_alternation('routes.words_after_number')})?"
        )
        self.numbered_highway = re.compile(f"([0-9]+) {language.get_alternation('routes.highway_words')}")
        self.exit = re.compile(f"{language.get_alternation('routes.exit_words')} ?([0-9]+) ?([a-z]?)")


_load_street_vocabulary = cache(StreetVocabulary)


def get_street_vocabulary(language: Language | None = None) -> StreetVocabulary:
    return _load_street_vocabulary(language or get_language())


@cache
def get_leading_types() -> frozenset[str]:
    """Return the unabbreviated street types that precede the name in any language, and that English does not have."""
    vocabularies = [item for item in map(get_street_vocabulary, list_languages()) if item.type_precedes_name]
    types = frozenset(word for item in vocabularies for word in item.unambiguous_types.values())
    return types.difference(get_street_vocabulary().types, get_language().get_list("routes.words_before_number"))
