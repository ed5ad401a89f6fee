"""Builds a provider query from a mention, and scores a result against it."""

from __future__ import annotations

import re
from typing import NamedTuple

from rapidfuzz import fuzz

from ..addresses.address_locale import AddressLocale
from ..addresses.street_names import parse_street
from ..core.records import Mention, PartLabel, Place
from ..text.name_tokens import tokenize_name
from ..text.normalization import normalize_name
from .provider import ProviderResult

_BARE_NUMERAL = re.compile(r"\b(\d{1,3})(?= [^\W\d])")
_MIN_SIMILARITY = 88
_PARTIAL_NAME_SCORE = 0.8
_STREET_FALLBACK_SCORE = 0.9


class StructuredQuery(NamedTuple):
    """A mention without its offsets, so that equal mentions cause one request."""

    kind: str
    text: str
    name: str
    """The venue, or else the first area, postcode or natural feature."""
    number: str
    streets: tuple[str, ...]
    areas: tuple[str, ...]
    locale: AddressLocale

    def append_areas(self, prefix: str) -> str:
        return ", ".join((prefix, *self.areas))


def build_structured_query(mention: Mention, locale: AddressLocale) -> StructuredQuery:
    def get_part_texts(*labels: PartLabel) -> list[str]:
        return [" ".join(part.text.split()) for part in mention.parts if part.label in labels]

    text = " ".join(mention.text.split())
    areas, numbers = get_part_texts("area", "postcode"), get_part_texts("number")
    names = get_part_texts("venue") or get_part_texts("natural") or areas or [text.partition(",")[0]]
    streets = tuple(_add_ordinal_suffix(street, locale) for street in get_part_texts("street"))
    return StructuredQuery(mention.kind, text, names[0], numbers[0] if numbers else "", streets, tuple(areas), locale)


def format_query_text(query: StructuredQuery) -> str:
    """Return the free-form query. Providers parse neither "block of" nor "between", and read "in" as part of a name."""
    if query.kind == "intersection" and len(query.streets) > 1:
        return query.append_areas(" & ".join(query.streets[:2]))
    if query.kind == "venue":
        return query.append_areas(query.name)
    if query.streets:
        parts = (query.number, query.streets[0])
        return query.append_areas(" ".join(parts if query.locale.number_precedes_street else parts[::-1]).strip())
    return query.text


def compute_match_score(query: StructuredQuery, result: ProviderResult) -> float:
    """Return a score from 0 to 1. Most providers return a result for any query, so its rank is weak evidence."""
    precision = result.place.precision
    if query.kind in ("area", "natural", "postcode", "venue") or not query.streets:
        if query.kind in ("area", "postcode") and precision != "area":
            return 0.0
        if precision == "street" or (query.kind == "venue" and result.place.place_type == "town"):
            return 0.0
        return max(_compute_name_score(query.name, name) for name in result.names)
    if precision == "intersection":
        names = " ".join(result.names)
        words = {*parse_street(names, query.locale).words, *query.locale.tokenize_name(names)}
        streets = [parse_street(street, query.locale) for street in query.streets[:2]]
        return float(len(streets) > 1 and all(words >= set(street.words) for street in streets))
    if precision == "street":
        is_named = any(is_same_street(query.streets[0], name, query.locale) for name in result.names)
        return is_named * (1.0 if query.kind == "street" else _STREET_FALLBACK_SCORE)
    return float(matches_address(query, result))


def matches_address(query: StructuredQuery, result: ProviderResult) -> bool:
    if not (query.number and query.streets):
        return False
    if not result.house_number:
        number, _, street = result.names[0].partition(" ")
    else:
        number, street = result.house_number, result.street
    numbers = {"".join(tokenize_name(item)) for item in re.split("[;,]", number)}
    return "".join(tokenize_name(query.number)) in numbers and is_same_street(query.streets[0], street, query.locale)


def matches_area(query: StructuredQuery, place: Place) -> bool:
    """Return whether the address of `place` contains the query's first, and smallest, area."""
    address = normalize_name(f"{place.name}, {place.town}, {place.admin1}, {place.country}")
    return query.kind in ("area", "postcode") or f" {normalize_name(query.areas[0])} " in f" {address} "


def is_same_street(requested_name: str, result_name: str, locale: AddressLocale) -> bool:
    """Return whether the base names match, and also the type and direction where both names have them."""
    expected, actual = parse_street(requested_name, locale), parse_street(result_name, locale)
    is_numbered = any(character.isdigit() for character in expected.key)
    if not expected.key or not (
        expected.key == actual.key or (not is_numbered and fuzz.ratio(expected.key, actual.key) >= _MIN_SIMILARITY)
    ):
        return False
    details = [(expected.type, actual.type), (expected.prefix or expected.suffix, actual.prefix or actual.suffix)]
    return all(
        expected_value == actual_value for expected_value, actual_value in details if expected_value and actual_value
    )


def _compute_name_score(requested_name: str, result_name: str) -> float:
    expected, actual = normalize_name(requested_name), normalize_name(result_name)
    if not (expected and actual):
        return 0.0
    if expected == actual or (
        fuzz.ratio(expected, actual) >= _MIN_SIMILARITY and re.findall(r"\d+", expected) == re.findall(r"\d+", actual)
    ):
        return 1.0
    return _PARTIAL_NAME_SCORE if set(expected.split()) <= set(actual.split()) else 0.0


def _add_ordinal_suffix(street: str, locale: AddressLocale) -> str:
    """Nominatim finds 213th St but not 213 St."""
    suffixes = locale.language.get_value("numerals.ordinal_suffix_by_ending")

    def format_ordinal(numeral: re.Match[str]) -> str:
        endings = (numeral[0][-2:], numeral[0][-1:], "other")
        return numeral[0] + next((suffixes[ending] for ending in endings if ending in suffixes), "")

    return _BARE_NUMERAL.sub(format_ordinal, street, count=1) if parse_street(street, locale).key.isdigit() else street
