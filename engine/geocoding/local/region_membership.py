"""Which named places belong to the region that a local gazetteer covers."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from ...addresses.address_parser import parse_location, parse_streets
from ...core.records import Place
from ...gazetteer.entry import Entry
from ...gazetteer.reader import Gazetteer
from ...gazetteer.reverse_geocoder import ReverseGeocoder
from ...geometry.geodesy import compute_destination, compute_distance_m
from ...languages import get_country
from ...text.normalization import normalize_name
from ..candidates.generator import NAME_CACHE_SIZE
from ..candidates.hierarchy import (
    ADMIN1_TYPES,
    COUNTY_TYPES,
    NEAR_M,
    SETTLEMENT_TYPES,
    compute_entry_distance_m,
    is_large_region,
)

_NEAR_REGION_M = 60_000
_MAX_MAIN_TOWNS = 20
# A town with a smaller fraction of the data may come from one erroneous address.
_MIN_MAIN_TOWN_FRACTION = 0.005
_BORDER_MARGIN_M = 1000
_MIN_MISSPELLING_SIMILARITY = 85
_MIN_ABBREVIATION_LENGTH = 4
# Where the world gazetteer lists districts as towns, a city this many times larger contains one.
_MIN_CITY_TO_DISTRICT_RATIO = 5


class RegionMembership:
    def __init__(self, local: Gazetteer, reverse_geocoder: ReverseGeocoder) -> None:
        # Street matching imports shapely and RapidFuzz, which a run without a local gazetteer does not need.
        from .matcher import LocalMatcher

        self.matcher = LocalMatcher(local)
        self._region = self.matcher.region
        self._country_codes = reverse_geocoder.world.country_codes
        towns = self._region.towns
        self._town_names = {(normalize_name(town.name), town.admin1) for town in towns}
        self._main_towns = [town for town in towns[:_MAX_MAIN_TOWNS] if town.fraction >= _MIN_MAIN_TOWN_FRACTION]
        self._main_entries = [
            entry for town in self._main_towns if (entry := reverse_geocoder.find_town(town.lat, town.lon))
        ]
        # The divisions that a file stores have the spelling of the world gazetteer that it was built with.
        self._divisions = {(town.admin1, town.country) for town in towns}
        self._divisions |= {(entry.admin1, entry.country) for entry in self._main_entries}
        self.contains_entry = lru_cache(NAME_CACHE_SIZE)(self._contains_entry)

    def is_near(self, entry: Entry) -> bool:
        center = self._region.center
        return center is not None and compute_distance_m(entry.lat, entry.lon, *center) < _NEAR_REGION_M

    def is_misspelled_town(self, name: str) -> bool:
        """Return whether the unknown `name` is a misspelling or a truncation of one of the region's towns."""
        from rapidfuzz.fuzz import ratio

        return any(
            ratio(name, town) >= _MIN_MISSPELLING_SIMILARITY
            or (len(name) >= _MIN_ABBREVIATION_LENGTH and town.startswith(name))
            for town in (normalize_name(town.name) for town in self._main_towns)
        )

    def search_streets(self, text: str, limit: int) -> tuple[list[Place], list[Place]]:
        """Return the addresses and intersections that `text` spells out, and the streets whose names it starts."""
        mention = parse_location(text, self.matcher.locale) or parse_streets(text, self.matcher.locale)
        matches = self.matcher.match(mention) if mention else []
        return [match for match in matches if match.precision != "street"], self.matcher.suggest(text, limit)

    def _contains_entry(self, entry: Entry) -> bool:
        """Return whether a street that is said to be in `entry` may be one of the region's."""
        if entry.place_type == "country":
            return any(entry.name == country for _, country in self._divisions)
        if entry.place_type in ADMIN1_TYPES:
            return (entry.name, entry.country) in self._divisions
        if is_large_region(entry):
            return any(
                compute_distance_m(entry.lat, entry.lon, town.lat, town.lon) < entry.radius_m
                for town in self._main_towns
            )
        if entry.admin1 and (entry.admin1, entry.country) not in self._divisions:
            return False
        is_covered = self._region.covers(entry.lat, entry.lon)
        if entry.place_type in COUNTY_TYPES:
            return is_covered or any(
                (town.county, town.admin1) == (entry.name, entry.admin1) for town in self._main_entries
            )
        if entry.place_type in SETTLEMENT_TYPES:
            is_listed = (normalize_name(entry.name), entry.admin1) in self._town_names
            # A neighbor's center may be just inside the border, but it has the region on one side only.
            is_inside = is_covered and (is_listed or all(self._sample_coverage(entry, _BORDER_MARGIN_M)))
            return is_inside or self._is_main_town(entry) or self._is_enclosing_city(entry)
        # Postcodes and a city's neighborhoods have no boundaries here.
        is_in_main_town = any(entry.town in (town.name, town.town or town.name) for town in self._main_entries)
        has_loose_boundary = entry.place_type == "postcode" or is_in_main_town
        return is_covered or (has_loose_boundary and any(self._sample_coverage(entry, entry.radius_m)))

    def _is_main_town(self, entry: Entry) -> bool:
        return any(
            normalize_name(town.name) == normalize_name(entry.name)
            and compute_distance_m(entry.lat, entry.lon, town.lat, town.lon) < NEAR_M
            for town in self._main_towns
        )

    def _is_enclosing_city(self, city: Entry) -> bool:
        """Return whether the region is a district of `city`."""
        if get_country(self._country_codes.get(city.country, "")).get_value("world_gazetteer.has_town_hierarchy"):
            return any((town.town, town.admin1) == (city.name, city.admin1) for town in self._main_entries)
        return any(
            city.population > _MIN_CITY_TO_DISTRICT_RATIO * town.population
            and compute_entry_distance_m(city, town) < city.radius_m
            for town in self._main_entries
        )

    def _sample_coverage(self, entry: Entry, radius_m: float) -> Iterator[bool]:
        for bearing in range(0, 360, 30):
            yield self._region.covers(*compute_destination(entry.lat, entry.lon, bearing, radius_m))
