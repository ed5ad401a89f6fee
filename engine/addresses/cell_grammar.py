"""The compiled patterns with which location cells are parsed in one locale."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from ..core.records import PartLabel
from ..languages import Country, build_alternation, list_countries
from ..languages.data_tables import NEVER_MATCHES
from ..text.normalization import fold_text
from .address_locale import AddressLocale
from .mention_kinds import build_block_word_pattern
from .street_names import StreetName, parse_street
from .street_vocabulary import get_street_vocabulary
from .venue_vocabulary import get_venue_vocabulary


class Span(NamedTuple):
    label: PartLabel
    start: int
    end: int


class CellGrammar:
    """The `[addresses]` tables of the locale's language, of its country, and of the countries with that language."""

    def __init__(self, locale: AddressLocale) -> None:
        self.locale = locale
        language = locale.language
        self.streets = get_street_vocabulary(language)
        self.venue_nouns = get_venue_vocabulary(language).nouns
        self.has_trailing_types = not (self.streets.type_precedes_name or self.streets.type_joins_name)
        self.number_precedes_street = locale.number_precedes_street

        self.ignored = _compile(language.get_pattern("addresses.ignored_pattern"))
        self.corner = _compile(language.get_pattern("addresses.corner_pattern"))
        # A comma ends a component, unless it separates thousands or precedes a quadrant: "1,600 Elm Avenue, N.W.".
        self.component = re.compile(
            r"[^,;()\s](?:[^,;()\s]+|[^\S\n]+(?=[^,;()\s])|(?<=\b[0-9]),(?=[0-9]{3} )"
            rf"|, ?(?={language.get_pattern('addresses.quadrant_pattern')}))*"
        )
        suffix = language.get_alternation("addresses.number_suffixes")
        self.leading_number = _compile(
            rf"(?:(?P<block_number>[0-9,]+(?:-[0-9]+)?|[0-9]*xx|{language.get_alternation('addresses.first_block_words')})"
            rf"[ -]*{build_block_word_pattern(language)}\.?"
            rf"(?:\s+{language.get_alternation('addresses.block_prepositions')}\b)?"
            r"|(?P<masked>[0-9]+x{2,3})"
            r"|(?:[0-9]+[a-z]?/(?![0-9] ))?"
            rf"(?P<number>(?:[0-9],)?[0-9]+(?: ?[-–] ?[0-9]+)?(?: ?{suffix}|-?[a-z])?(?: 1/2| ?½)?"
            rf"|{language.get_alternation('addresses.spelled_numbers')}))\s+"
        )
        self.trailing_number = _compile(
            rf"(?:^|\s+|(?<=[^\W\d]\.))(?:{language.get_alternation('addresses.number_markers')}\.?\s*){{0,2}}"
            r"(?P<number>(?:[0-9]\.(?=[0-9]{3}))?[0-9]{1,5}(?: ?[-–] ?[0-9]{1,5})?"
            rf"(?:[ /-]?{suffix}|[/-]?[a-z]| [a-z](?=\s*$|\s+[0-9]))?)(?:[/-]\w{{1,4}})*(?=\s|$)"
        )

        self.segment_links = language.get_list("addresses.segment_links")
        links = rf"{build_alternation(self.segment_links)}\.?|{language.get_alternation('addresses.street_links')}"
        # The slash in "C/ Mayor" marks an abbreviated type.
        type_letters = build_alternation(word for word in self.streets.types if len(word) == 1)
        # The first lookahead rejects most positions at once.
        self.street_link = _compile(
            rf"(?=[\s&/@\\+]|^)(?:(?:^|\s+)(?:{links})\s+|(?<!\b{type_letters})\s*[&/@\\+]+\s*|\s*&\s*)"
        )
        self.ambiguous_street_link = _compile(rf"\s+{language.get_alternation('addresses.ambiguous_street_links')}\s+")
        self.cross_street_links = language.get_words("addresses.cross_street_links") | {"&"}
        self.venue_links = language.get_words("addresses.venue_links")
        self.town_links = language.get_words("addresses.town_links")
        self.town_prefixes = language.get_words("addresses.town_prefixes")
        self.types_in_town_names = language.get_list("addresses.types_in_town_names")
        self.street_extension = _compile(language.get_pattern("addresses.street_extension_pattern"))
        self.distance_units = language.get_words("addresses.distance_units")
        self.months = {fold_text(month) for month in language.get_synonyms("dates.months")}
        self.particles = language.get_words("addresses.lower_case_words")
        self.lower_case_words = self.particles.union(
            self.streets.types, self.streets.type_words, self.streets.directions
        )
        self.building = _compile(f".+ {language.get_pattern('addresses.building_pattern')}")
        self.ordinal_words = {word for word in language.get_synonyms("numerals.ordinals") if not word.isdigit()}
        self.ordinal_numeral = _compile(f"[0-9]+{language.get_alternation('numerals.ordinal_suffixes')}")

        countries = [locale.country, *(item for item in list_countries() if language.code in item.language_codes)]
        country_names = build_alternation(_collect_words(countries, "addresses.country_abbreviations"))
        admin1_codes = build_alternation(_collect_words(countries, "addresses.admin1_codes"))
        self.admin1_code = _compile(rf"\s+({admin1_codes}|{country_names})\.?$")
        self.trailing_postcode = _compile(
            rf"(?:^|\s)({_join_patterns(countries, 'addresses.postcode_pattern')})(?=(?: {country_names})?$)"
        )
        # English cells hold addresses from every country.
        postcode_countries = [
            country
            for country in (list_countries() if self.has_trailing_types else countries)
            if country.get_value("addresses.postcode_precedes_town")
        ]
        postcode = _join_patterns(postcode_countries, "addresses.postcode_pattern") or NEVER_MATCHES
        self.leading_postcode = re.compile(rf"(?<![\w-])({postcode}) +(?=[^\W\d]|['’])")
        self.road_number = re.compile(_join_patterns(countries, "addresses.road_number_pattern"))

    def parse_street(self, text: str) -> StreetName:
        return parse_street(text, self.locale)

    def is_street_name(self, text: str) -> bool:
        """Return whether `text` is a route or has a type that only streets have."""
        name = self.parse_street(text)
        return name.is_route or name.type in self.streets.unambiguous_types or bool(self.road_number.fullmatch(text))


get_cell_grammar = cache(CellGrammar)


def _compile(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


def _collect_words(countries: Iterable[Country], key: str) -> list[str]:
    return [word for country in countries for word in country.get_list(key)]


def _join_patterns(countries: Iterable[Country], key: str) -> str:
    """Return the alternation of the countries' patterns, longest first, so that "1012 AB" precedes "1012"."""
    patterns = {country.get_pattern(key) for country in countries}
    return "|".join(sorted(patterns, key=lambda pattern: (-len(pattern), pattern)))
