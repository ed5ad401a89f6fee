"""The language, country and normalizer version in which street and venue names are parsed."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from ..languages import DEFAULT_LANGUAGE_CODE, Country, Language, get_country, get_language
from ..text.name_tokens import tokenize_name
from ..text.normalization import NORMALIZER_VERSION


class AddressLocale(NamedTuple):
    """A gazetteer's keys and the queries against it must be built in the same locale."""

    language_code: str = DEFAULT_LANGUAGE_CODE
    country_code: str = ""
    normalizer_version: int = NORMALIZER_VERSION

    @property
    def language(self) -> Language:
        return get_language(self.language_code)

    @property
    def country(self) -> Country:
        return get_country(self.country_code)

    @property
    @cache  # noqa: B019
    def number_precedes_street(self) -> bool:
        position = self.country.get_value("addresses.number_position")
        return position == "before" if position else self.language.get_value("addresses.number_precedes_street")

    def tokenize_name(self, text: str) -> list[str]:
        return tokenize_name(text, self.language, self.normalizer_version)


DEFAULT_LOCALE = AddressLocale()
