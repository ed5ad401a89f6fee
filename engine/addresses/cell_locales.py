"""Finds the other locales in which a location cell may be written, from the street types that it contains."""

from __future__ import annotations

import re
from functools import cache

from ..languages import build_alternation, list_countries, list_languages
from ..text.normalization import fold_text
from .address_locale import AddressLocale
from .street_vocabulary import get_street_vocabulary

_COMPONENT_START = r"(?:^|[,;(&/]) *(?:[0-9]\S* +(?:[a-z]{1,3} +)?)?"
_NUMBER_THEN_POSTCODE = r"[a-z]\.?,? [0-9]{1,4} ?[a-z]?, *(?:[a-z]{1,2}-)?[0-9]{4,5} +[a-z]"
_MIN_TYPE_LENGTH = 3


def find_alternative_locales(text: str, locale: AddressLocale) -> list[AddressLocale]:
    """Return the locales, other than `locale`, whose street names occur in `text`."""
    any_pattern, patterns = _compile_evidence_patterns(locale)
    folded = fold_text(text)
    if not any_pattern.search(folded):
        return []
    return [other for other, pattern in patterns.items() if pattern.search(folded)]


@cache
def _compile_evidence_patterns(locale: AddressLocale) -> tuple[re.Pattern[str], dict[AddressLocale, re.Pattern[str]]]:
    patterns = {}
    for language in list_languages():
        vocabulary = get_street_vocabulary(language)
        types = build_alternation(word for word in vocabulary.unambiguous_types if len(word) >= _MIN_TYPE_LENGTH)
        # An abbreviation needs its period or slash, which can also begin a contraction: "C/ Mayor", "P.zza Duomo".
        short_types = build_alternation(
            word if len(word) < _MIN_TYPE_LENGTH else word[0] for word in vocabulary.unambiguous_types
        )
        if (
            language.code == locale.language_code
            and locale.number_precedes_street == AddressLocale(language.code).number_precedes_street
        ):
            continue
        if vocabulary.type_precedes_name:
            corner = language.get_pattern("addresses.corner_pattern")
            patterns[AddressLocale(language.code)] = (
                rf"(?:{_COMPONENT_START}|{corner} ?)(?:{types}\b|{short_types}[./])"
            )
        elif vocabulary.type_joins_name:
            patterns[AddressLocale(language.code)] = rf"{types}\b|{_NUMBER_THEN_POSTCODE}"
        else:
            patterns[AddressLocale(language.code)] = rf"\w {types}\b"
    for country in list_countries():
        if country.get_value("addresses.street_pattern"):
            patterns[AddressLocale(country_code=country.code)] = country.get_pattern("addresses.street_pattern")
    compiled_patterns = {other: re.compile(pattern) for other, pattern in patterns.items()}
    return re.compile("|".join(patterns.values()) or "(?!)"), compiled_patterns
