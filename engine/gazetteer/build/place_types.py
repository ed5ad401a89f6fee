"""Derives the label, place type and radius of an entry from its category, its name and its layer's name."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache, lru_cache

import shapely

from ...addresses.address_locale import DEFAULT_LOCALE, AddressLocale
from ...addresses.venue_names import parse_venue
from ...geometry.centroids import Centroid, compute_centroid
from ...languages import Language, get_language, list_languages
from ...text.name_tokens import tokenize_name
from ..entry import Entry, Label

_DEFAULT_RADII_BY_TYPE_M = {"town": 1500, "neighbourhood": 800, "county": 25_000, "state": 200_000, "postcode": 1500}
_DEFAULT_RADII_BY_LABEL_M = {"area": 1500, "natural": 1000, "venue": 90, "postcode": 1500}
_MAX_NEIGHBORHOOD_RADIUS_M = 2500
_MAX_POPULATION_DIGITS = 10


def create_entry(name: str, label: Label, place_type: str, location: shapely.Geometry | Centroid) -> Entry:
    """Return an entry with the centroid and radius of `location`. A point gets the default radius of its type."""
    lat, lon, radius_m = location if isinstance(location, Centroid) else compute_centroid(location)
    return Entry(name, label, place_type, lat, lon, radius_m or get_default_radius_m(label, place_type))


def get_default_radius_m(label: Label, place_type: str) -> float:
    return _DEFAULT_RADII_BY_TYPE_M.get(place_type, _DEFAULT_RADII_BY_LABEL_M[label])


def find_area_type(descriptions: Sequence[str]) -> str:
    """Return the area type in the first of `descriptions` that names one, such as the layer name "neighborhoods"."""
    for description in descriptions:
        text = " ".join(tokenize_name(description))
        for place_type, pattern in _compile_area_types().items():
            if pattern.search(text):
                return place_type
    return ""


def extract_name_suffixes(name: str, aliases: Sequence[str]) -> list[str]:
    """Return what aliases append to `name`. The Census Bureau appends the type: "Abanda CDP", "Aston township"."""
    return [alias.removeprefix(name) for alias in aliases if alias.startswith(f"{name} ")]


def estimate_area_type(name: str, radius_m: float, is_in_town: bool) -> str:
    if not _load_words("source_data.county_words").isdisjoint(name.lower().split()[1:][-1:]):
        return "county"
    return "neighbourhood" if is_in_town or radius_m <= _MAX_NEIGHBORHOOD_RADIUS_M else "district"


def parse_population(text: str) -> int:
    digits = text.replace(",", "").partition(".")[0]
    return int(digits) if digits.isdecimal() and len(digits) <= _MAX_POPULATION_DIGITS else 0


def get_label(place_type: str, default: Label = "area") -> Label:
    if place_type == "postcode":
        return "postcode"
    if place_type in _load_words("source_data.natural_types"):
        return "natural"
    is_area = any(pattern.fullmatch(place_type) for pattern in _compile_area_types().values())
    return "area" if is_area or place_type in ("area", "region") else default


def classify_venue(name: str, category: str, layer_name: str, locale: AddressLocale) -> tuple[str, str]:
    """Return the name and type. "Station" is added to a station named after a town or street, to keep them apart."""
    category_type = find_venue_type(category, locale) or find_venue_type(layer_name, locale)
    name_type = parse_venue(name, locale).type
    if category_type == "station" and name_type != "station":
        template = locale.language.get_value("source_data.station_template")
        description = f"{category} {layer_name}".lower()
        is_transit = not any(word in description for word in _load_words("source_data.non_transit_stations"))
        if is_transit and template and template.format(name="").strip().lower() not in name.lower():
            return template.format(name=name), category_type
    return name, name_type or category_type or " ".join(tokenize_name(category)) or "venue"


@lru_cache(maxsize=1 << 12)
def find_venue_type(description: str, locale: AddressLocale) -> str:
    """Return the venue type in a category or a layer name, such as "ELEMENTARY SCHOOL" or "stations"."""
    # OpenStreetMap's categories and the stored place types are English in every country.
    for description_locale in dict.fromkeys([locale, DEFAULT_LOCALE]):
        tokens = description_locale.tokenize_name(description)
        if venue_type := parse_venue(" ".join(tokens), description_locale).type:
            return venue_type
        types = _load_category_types(description_locale.language)
        for token in reversed(tokens):
            if venue_type := types.get(token) or types.get(token[:-1], ""):
                return venue_type
    return ""


@cache
def _load_category_types(language: Language) -> dict[str, str]:
    return language.get_synonyms("venues.nouns") | language.get_synonyms("source_data.category_words")


@cache
def _load_words(key: str) -> frozenset[str]:
    return frozenset(word for language in list_languages() for word in language.get_list(key))


@cache
def _compile_area_types() -> dict[str, re.Pattern[str]]:
    tables = [language.get_value("source_data.area_types") for language in list_languages()]
    return {
        place_type: re.compile(rf"\b(?:{'|'.join(table[place_type] for table in tables if place_type in table)})\b")
        for place_type in get_language().get_value("source_data.area_types")
    }
