"""Selects the aliases of a town from GeoNames' alternate names, which have no language tags."""

import math
import re
from collections.abc import Collection
from typing import Any

from rapidfuzz.distance import Indel

from placelens.engine.text.normalization import normalize_name

from . import english_aliases
from .staged_place import StagedPlace
from .translations import is_in_local_script

MIN_POPULATION_FOR_VARIANTS = 5_000
MIN_POPULATION_FOR_OTHER_NAMES = 100_000
MIN_POPULATION_FOR_NICKNAMES = 400_000
MIN_CITY_POPULATION = 20_000
MIN_VARIANT_SIMILARITY = 0.7
MIN_VARIANT_LENGTH, MIN_OTHER_NAME_LENGTH = 4, 6
ENGLISH_SPEAKING_COUNTRIES = {"US", "CA", "GB", "IE", "AU", "NZ"}
MAX_PROMINENCE = 5

_LATIN_NAME = re.compile(r"[A-Z\u00c0-\u024f][A-Za-z\u00c0-\u024f .'’-]+")
_FEATURE_NOUN = re.compile(r" (?:river|lake|valley|bay|creek|island|falls|beach|park|hills?)$")
_LOCATING_SUFFIX = re.compile(r"[ -](?:upon|on|am|an der|im|sur|en|de|del|under|by)[ -].*| \(.*| City$")


def estimate_prominence(row: dict[str, Any]) -> float:
    """Return a prominence in steps of 0.5. It rises by 1 for each factor of 2.5 in the number of alternate names."""
    prominence = math.log(1 + len(row["alternatenames"]), 2.5) - 0.5
    # Bots have transliterated the names of many small US towns into a dozen scripts.
    if row["countrycode"] == "US" and row["population"] < MIN_CITY_POPULATION:
        prominence -= 1
    return max(0, min(MAX_PROMINENCE, math.floor(2 * prominence) / 2))


def select_aliases(row: dict[str, Any]) -> list[str]:
    """Return the local-script names, the shortenings and, for larger towns, spelling variants and other names."""
    name, population = row["name"], row["population"]
    aliases = [name, *(other for other in row["alternatenames"] if is_in_local_script(other, row["countrycode"]))]
    aliases += english_aliases.TOWN_ALIASES.get(row["geonameid"], [])
    if population >= MIN_CITY_POPULATION:
        aliases.append(_LOCATING_SUFFIX.sub("", name))
    # An English-speaking town's other names are mostly historical.
    is_english = row["countrycode"] in ENGLISH_SPEAKING_COUNTRIES
    has_variants = population >= (MIN_POPULATION_FOR_NICKNAMES if is_english else MIN_POPULATION_FOR_VARIANTS)
    has_other_names = has_variants and population >= MIN_POPULATION_FOR_OTHER_NAMES
    key, initials = normalize_name(name), "".join(word[0] for word in name.split())
    for other in filter(_LATIN_NAME.fullmatch, row["alternatenames"]):
        other_key = normalize_name(other)
        if other.isupper():
            # Other names in capitals are airport codes.
            is_selected = has_other_names and len(other) > 2 and other == initials
        else:
            is_variant = Indel.normalized_similarity(key, other_key) >= MIN_VARIANT_SIMILARITY
            is_selected = (
                f" {other_key} " in f" {key} "
                or (has_variants and is_variant and len(other_key) >= MIN_VARIANT_LENGTH)
                or (has_other_names and len(other_key) >= MIN_OTHER_NAME_LENGTH and not _FEATURE_NOUN.search(other_key))
            )
        if is_selected:
            aliases.append(other)
    return aliases


def remove_misleading_aliases(
    towns: list[StagedPlace], divisions: list[StagedPlace], common_words: Collection[str]
) -> None:
    """Remove an alias that is a common word, or the main name of a city or of one of `divisions`.

    Mexico City is not "Mexico". A shortening stays: Frankfurt am Main is "Frankfurt".
    """
    cities = [town for town in towns if town.entry.population >= MIN_CITY_POPULATION]
    reserved = {normalize_name(place.entry.name) for place in divisions + cities}.union(common_words)
    for town in towns:
        name = f" {normalize_name(town.entry.name)} "
        has_shortening = not name.endswith(" city ")
        town.aliases = [
            alias
            for alias in town.aliases
            if (key := normalize_name(alias)) not in reserved or (has_shortening and name.startswith(f" {key} "))
        ]


def tag_english_aliases(towns: list[StagedPlace], english_names: Collection[str]) -> None:
    """Tag as English each name of a large town that is among the normalized `english_names`."""
    for town in towns:
        if town.entry.population >= MIN_POPULATION_FOR_OTHER_NAMES:
            for name in (*town.aliases, *town.translations):
                if normalize_name(name) in english_names:
                    town.add_translations({"en": name})


def remove_country_aliases(divisions: list[StagedPlace], countries: list[StagedPlace]) -> None:
    """Remove a division's alias that is the name of a country: British Columbia is not "New Caledonia"."""
    reserved = {normalize_name(country.entry.name) for country in countries}
    for division in divisions:
        forbidden = reserved - {normalize_name(division.entry.name)}
        division.aliases = [name for name in division.aliases if normalize_name(name or "") not in forbidden]
        division.codes = [name for name in division.codes if normalize_name(name) not in forbidden]
