"""Infers the language of a gazetteer from its street names and its country."""

from __future__ import annotations

from collections.abc import Sequence

from ..languages import DEFAULT_LANGUAGE_CODE, get_country, list_language_codes
from .address_locale import AddressLocale
from .street_names import parse_street
from .street_vocabulary import get_street_vocabulary

_COUNTRY_LANGUAGE_BONUS = 0.3
"""Added to the fraction of typed names, so that a US suburb of "Via" and "Calle" streets remains English."""
_MIN_SCORE = 0.25


def detect_address_locale(street_names: Sequence[str], country_code: str) -> AddressLocale:
    """Return the locale whose street types occur in the most `street_names`. The default is English."""
    country_languages = [code for code in get_country(country_code).language_codes if code in list_language_codes()]
    scores = {
        code: _compute_typed_fraction(street_names, AddressLocale(code, country_code))
        + _COUNTRY_LANGUAGE_BONUS * (code in country_languages)
        for code in (*country_languages, DEFAULT_LANGUAGE_CODE, *list_language_codes())
    }
    best_code = max(scores, key=scores.__getitem__)
    return AddressLocale(best_code if scores[best_code] >= _MIN_SCORE else DEFAULT_LANGUAGE_CODE, country_code)


def _compute_typed_fraction(street_names: Sequence[str], locale: AddressLocale) -> float:
    types = get_street_vocabulary(locale.language).unambiguous_types
    return sum(parse_street(name, locale).type in types for name in street_names) / max(1, len(street_names))
