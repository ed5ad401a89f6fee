"""Provinces from Natural Earth, and the regions that group them."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import shapely
from shapely.geometry.base import BaseGeometry

from . import english_aliases
from .countries import get_country_names
from .sources import Sources
from .staged_place import StagedPlace, create_entry
from .translations import get_natural_earth_names

# Natural Earth draws these countries' second level. The value is the field that names the first.
FIRST_LEVEL_FIELDS = {"GB": "geonunit", "FR": "region", "IT": "region", "ES": "region"}
# Where writers follow a town with its province's abbreviation.
ABBREVIATING_COUNTRIES = {"United States", "Canada", "Australia"}
# Where "County Cork" and "Co. Down" are usual.
COUNTY_FIRST_COUNTRIES = {"IE", "GB"}
PROVINCE_PROMINENCE, MERGED_REGION_PROMINENCE, ABBREVIATED_STATE_PROMINENCE = 2, 3, 4
# Natural Earth's `region` of English counties, where it is not a name by itself.
ENGLISH_REGION_SUFFIXED = {"North East", "North West", "South East", "South West"}
ENGLISH_REGION_NAMES = {"East": "East of England", "Eastern": "East of England"}


# Natural Earth draws Crimea in Russia. We follow ISO 3166 and GeoNames.
UKRAINE, RUSSIA = "UA", "RU"


def read_provinces(sources: Sources) -> list[StagedPlace]:
    """Return first-level divisions, and the second level where Natural Earth has it."""
    names = get_country_names()
    places = []
    members: dict[tuple[str, str], list[BaseGeometry]] = defaultdict(list)
    for row, outline in sources.read_features("admin_1_states_provinces_lakes"):
        iso = row["iso_a2"] = UKRAINE if row["iso_3166_2"].startswith(f"{UKRAINE}-") else row["iso_a2"]
        if iso not in names or not row["name"]:
            continue
        place = _create_province(row, shapely.make_valid(outline, method="structure"), names[iso])
        if iso in FIRST_LEVEL_FIELDS:
            first_level = row[FIRST_LEVEL_FIELDS[iso]]
            members[iso, first_level].append(place.outline)
            place.update(place_type="county", admin1=english_aliases.PROVINCE_NAMES.get(first_level, first_level))
        places.append(place)
    for (iso, local_name), outlines in members.items():
        outline = shapely.union_all(outlines)
        name = english_aliases.PROVINCE_NAMES.get(local_name, local_name)
        entry = create_entry(outline, name, "province", country=names[iso], key=f"province:{iso}-{name}")
        entry = entry._replace(prominence=MERGED_REGION_PROMINENCE)
        places.append(StagedPlace(entry, [local_name], outline=outline))
    return places


def _create_province(row: dict[str, Any], outline: BaseGeometry, country: str) -> StagedPlace:
    abbreviates = country in ABBREVIATING_COUNTRIES
    name = row["name"] if abbreviates else row["name_en"] or row["name"]
    title = row["type_en"].split("|")[0] or "Province"
    place_type = "state" if title == "State" or row["iso_a2"] == "US" else "province"
    entry = create_entry(outline, name, place_type, country=country, key=f"ne:{row['adm1_code']}")
    aliases = [row["name"], row["gn_name"], f"{name} {title}", f"{row['name']} {title}", f"{title} of {name}"]
    if row["iso_a2"] in COUNTY_FIRST_COUNTRIES:
        aliases += [f"County {name}", f"Co {name}"]
    aliases += english_aliases.PROVINCE_ALIASES.get(name, [])
    # Natural Earth lists the names of an Italian province's region among its own.
    codes = [] if row["iso_a2"] == "IT" else row["name_alt"].split("|")
    if abbreviates:
        codes += [row["abbrev"], row["iso_3166_2"].partition("-")[2], *english_aliases.PROVINCE_CODES.get(name, [])]
    prominence = ABBREVIATED_STATE_PROMINENCE if abbreviates else PROVINCE_PROMINENCE
    place = StagedPlace(entry._replace(prominence=prominence), aliases, codes, outline)
    place.add_translations(get_natural_earth_names(row))
    return place


def assign_crimea_to_ukraine(countries: dict[str, StagedPlace], divisions: list[StagedPlace]) -> None:
    ukraine, russia = countries[UKRAINE], countries[RUSSIA]
    ukraine.outline = shapely.union_all(
        [division.outline for division in divisions if division.entry.country == ukraine.entry.name]
    )
    russia.outline = shapely.difference(russia.outline, ukraine.outline)


def create_regions(countries: dict[str, StagedPlace], divisions: list[StagedPlace]) -> Iterator[StagedPlace]:
    """Yield groups such as New England and the Balkans. They have no agreed border, so they get no outline."""
    north_american = {countries["US"].entry.name, countries["CA"].entry.name}
    by_name = {place.entry.name: place for place in divisions if place.entry.country in north_american}
    by_key = {place.entry.key: place for place in divisions}
    for names, members in english_aliases.PROVINCES_BY_REGION.items():
        yield _create_region(names, [by_name[member] for member in members.split("|")])
    for names, members in english_aliases.COUNTIES_BY_REGION.items():
        yield _create_region(names, [by_key[f"fips:{member}"] for member in members.split()])
    for names, members in english_aliases.COUNTRIES_BY_REGION.items():
        yield _create_region(names, [countries[member] for member in members.split()])


def _create_region(names: str, members: list[StagedPlace]) -> StagedPlace:
    name, *aliases = names.split("|")
    outline = shapely.union_all([shapely.make_valid(member.outline, method="structure") for member in members])
    first = members[0].entry
    population = sum(member.entry.population for member in members)
    fields = {"admin1": first.admin1, "country": first.country, "population": population, "key": f"region:{name}"}
    return StagedPlace(
        create_entry(outline, name, "region", "area", prominence=MERGED_REGION_PROMINENCE, **fields), aliases
    )


def create_english_regions(sources: Sources) -> Iterator[StagedPlace]:
    outlines = defaultdict(list)
    for row, outline in sources.read_features("admin_1_states_provinces_lakes"):
        if row["geonunit"] == "England" and row["region"]:
            outlines[row["region"]].append(shapely.make_valid(outline, method="structure"))
    for label, members in outlines.items():
        name = f"{label} England" if label in ENGLISH_REGION_SUFFIXED else ENGLISH_REGION_NAMES.get(label, label)
        fields = {"admin1": "England", "country": get_country_names()["GB"], "prominence": PROVINCE_PROMINENCE}
        outline = shapely.union_all(members)
        entry = create_entry(outline, name, "region", "area", key=f"region:{name}", **fields)
        aliases = [f"{label} of England", name.replace(" ", "", 1)] if label in ENGLISH_REGION_SUFFIXED else []
        yield StagedPlace(entry, aliases, outline=outline)
