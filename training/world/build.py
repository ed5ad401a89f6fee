"""Builds the world gazetteer: python -m placelens.training.world.build DOWNLOAD_DIRECTORY"""

import argparse
from collections import Counter
from pathlib import Path

from placelens.engine.core.world_file import COMPRESSED_WORLD_PATH
from placelens.engine.gazetteer.schema import Setting
from placelens.engine.text.normalization import normalize_name

from . import admin_divisions, admin_hierarchy, census, lexical_lists, postcodes, towns
from .airports import read_airports
from .countries import read_countries
from .credits import CREDITS, format_notice
from .districts import create_districts
from .landmarks import merge_landmarks
from .natural_features import read_natural_features
from .sources import Sources
from .staged_place import NameIndex, StagedPlace
from .town_names import remove_country_aliases, remove_misleading_aliases, tag_english_aliases
from .translations import Translations
from .world_file import compress_world, write_world


def collect_places(sources: Sources) -> tuple[list[StagedPlace], list[StagedPlace], dict[Setting, object]]:
    """Return the named places, the postcodes outside the Census areas, and the settings."""
    translations = Translations(sources)
    countries_by_code = read_countries(sources)
    countries = list(countries_by_code.values())
    divisions = [*admin_divisions.read_provinces(sources), *census.read_counties(sources)]
    admin_divisions.assign_crimea_to_ukraine(countries_by_code, divisions)
    states = [
        division
        for division in divisions
        if division.entry.country in admin_divisions.ABBREVIATING_COUNTRIES and not division.entry.admin1
    ]

    coded_towns = list(towns.read_towns(translations))
    settlements = [town for town, _ in coded_towns]
    settlements += towns.join_census(settlements, census.read_settlements(sources))
    aliases = {normalize_name(alias) for town in settlements for alias in town.aliases}
    remove_misleading_aliases(
        settlements, countries + states, lexical_lists.list_common_words(sources.wordnet, aliases)
    )
    tag_english_aliases(settlements, lexical_lists.list_place_names(sources.wordnet))
    zip_codes = list(census.read_zip_codes(sources))
    admin_hierarchy.fill_containers(settlements + zip_codes, divisions)
    admin_hierarchy.correct_border_errors(coded_towns)
    admin_hierarchy.sum_populations(divisions, settlements)
    admin_hierarchy.shift_centers_toward_towns(divisions, settlements)
    admin_hierarchy.shift_countries_toward_population(countries, settlements)
    zip_codes = [place for place in zip_codes if place.entry.admin1]

    regions = [
        *admin_divisions.create_regions(countries_by_code, divisions),
        *admin_divisions.create_english_regions(sources),
    ]
    districts = create_districts(settlements, divisions, countries, translations)
    remove_country_aliases(divisions + districts, countries)
    index = NameIndex(settlements)
    airports = list(read_airports(index))
    postal_rows = postcodes.read_postal_rows()
    other_postcodes = postcodes.merge_zip_codes(postcodes.create_postcodes(postal_rows, index), zip_codes)
    villages = list(postcodes.create_villages(postal_rows, index))
    features = list(read_natural_features(sources))
    for place in (*countries, *divisions, *regions, *districts, *features):
        index.add_place(place)
    landmarks = list(merge_landmarks(index))

    small_districts = [place for place in districts if place.entry.place_type != "region" and not place.entry.admin1]
    admin_hierarchy.fill_provinces(small_districts, divisions)
    admin_hierarchy.fill_containers(airports + villages, divisions)
    admin_hierarchy.fill_countries(features, countries, divisions)
    admin_hierarchy.fill_landmark_containers(landmarks, divisions, settlements)
    admin_hierarchy.demote_town_names(divisions + districts, settlements)

    places = [
        *countries,
        *divisions,
        *regions,
        *districts,
        *features,
        *landmarks,
        *airports,
        *settlements,
        *villages,
        *zip_codes,
    ]
    names = {name for place in places for name in (*place.list_normalized_names(), *map(normalize_name, place.codes))}
    return (
        places,
        other_postcodes,
        {
            Setting.CREDITS: CREDITS,
            Setting.CAPITALS: towns.list_capitals(settlements),
            Setting.COUNTRY_CODES: {country.entry.name: code for code, country in countries_by_code.items()},
            Setting.NATIONALITIES: lexical_lists.list_nationalities(sources.wordnet, countries),
            Setting.COMMON_WORDS: lexical_lists.list_common_words(sources.wordnet, names),
            Setting.STATES: sorted(state.entry.name for state in states),
            Setting.AREA_CODES: lexical_lists.list_area_codes(states),
        },
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path, help="where the source packages are, or are to be downloaded")
    sources = Sources(parser.parse_args().directory)
    sources.download_missing()
    places, other_postcodes, settings = collect_places(sources)
    write_world(places, other_postcodes, settings, sources.directory / "world.gpkg")
    compress_world(sources.directory / "world.gpkg", COMPRESSED_WORLD_PATH)
    COMPRESSED_WORLD_PATH.with_name("NOTICE.txt").write_text(format_notice(sources), encoding="utf-8")
    for place_type, count in Counter(place.entry.place_type for place in places + other_postcodes).most_common():
        print(f"{count:>9,} {place_type}")
    print(f"{COMPRESSED_WORLD_PATH}: {len(places):,} places in {COMPRESSED_WORLD_PATH.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
