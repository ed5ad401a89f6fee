"""Every airport that has an IATA code."""

import re
from collections.abc import Iterator

import airportsdata

from placelens.engine.gazetteer.entry import Entry

from .countries import get_country_names
from .staged_place import NameIndex, StagedPlace

RADIUS_M = 2000
MAX_CITY_DISTANCE_M = 60_000
MIN_CITY_POPULATION = 200_000
INTERNATIONAL_PROMINENCE, OTHER_PROMINENCE = 2, 0.5

_TITLE = re.compile(r" (?:International|Regional|Municipal|Airport)\b")
_LOCAL_TEMPLATES = {
    "de": "Flughafen {}", "es": "Aeropuerto de {}", "fr": "Aéroport de {}", "it": "Aeroporto di {}",
    "nl": "Luchthaven {}", "pt": "Aeroporto de {}",
}  # fmt: skip


def read_airports(towns: NameIndex) -> Iterator[StagedPlace]:
    for code, row in airportsdata.load("IATA").items():
        name, city, country = row["name"], row["city"], get_country_names().get(row["country"], "")
        entry = Entry(name, "venue", "airport", row["lat"], row["lon"], RADIUS_M, country=country, key=f"iata:{code}")
        served = towns.find_nearby([city], entry, MAX_CITY_DISTANCE_M)
        is_major = "International" in name or any(town.entry.population >= MIN_CITY_POPULATION for town in served)
        entry = entry._replace(prominence=INTERNATIONAL_PROMINENCE if is_major else OTHER_PROMINENCE)
        stem = _TITLE.sub("", name)
        short_name = stem.removeprefix(f"{city} ")
        titles = ("Airport", "International Airport") if is_major else ("Airport",)
        airport = StagedPlace(
            entry, [f"{text} {title}" for text in (stem, short_name, code) for title in titles], [code]
        )
        if city and "Airport" in name:
            airport.aliases.append(f"{city} Airport")
        if name == stem and not re.search("Air|Field|Base|Strip|port", name):
            airport.update(name=f"{name} Airport")
        if is_major and "Airport" in name:
            # "London Heathrow" is known as Heathrow, but most airports' short names are people's or other towns'.
            if short_name != stem and " " not in short_name:
                airport.aliases += [short_name, stem]
            for town in served[:1]:
                local_names = {language: text for text, codes in town.translations.items() for language in codes}
                airport.add_translations(
                    {
                        language: template.format(local_names.get(language, city))
                        for language, template in _LOCAL_TEMPLATES.items()
                        if town.entry.population >= MIN_CITY_POPULATION
                    }
                )
        yield airport
