"""Converts gazetteer entries to `Place` records."""

from __future__ import annotations

from functools import lru_cache

from ..core.records import Place
from ..gazetteer.collection import GazetteerCollection
from ..gazetteer.entry import Entry
from ..gazetteer.reverse_geocoder import ReverseGeocoder, get_containing_town_name
from ..text.normalization import normalize_name
from .candidates.candidate import Candidate
from .candidates.hierarchy import ADMIN1_TYPES, COUNTY_TYPES, NEAR_M, SETTLEMENT_TYPES, compute_entry_distance_m
from .disambiguation.candidate_features import get_country_name

_SHAPE_CACHE_SIZE = 512
_COORDINATE_DIGITS = 5
# The last digits of the ranker's probabilities vary with the number of BLAS threads.
_CONFIDENCE_DIGITS = 3


class PlaceFactory:
    def __init__(self, local: GazetteerCollection, reverse_geocoder: ReverseGeocoder) -> None:
        world = reverse_geocoder.world
        self._get_world_shape = lru_cache(_SHAPE_CACHE_SIZE)(world.get_shape)
        self._get_local_shape = lru_cache(_SHAPE_CACHE_SIZE)(local.get_shape)
        self._country_codes = world.country_codes
        self._reverse_geocoder = reverse_geocoder

    def create_place(self, candidate: Candidate, confidence: float, with_shape: bool = True) -> Place:
        entry = candidate.entry
        if entry.label == "postcode" and not entry.admin1 and with_shape:
            town = self._find_post_town(entry)
            if town and town.country == entry.country:
                entry = entry._replace(county=town.county, admin1=town.admin1)
        place_type, country = entry.place_type, get_country_name(entry)
        admin1 = "" if entry.admin1 == entry.country else entry.admin1
        get_shape = self._get_local_shape if candidate.is_local else self._get_world_shape
        return Place(
            place_id=entry.key or f"{entry.label}:{entry.name}@{entry.lat:.3f},{entry.lon:.3f}",
            name=", ".join(filter(None, (entry.name, entry.town, admin1, entry.country))),
            place_type=place_type,
            lat=round(entry.lat, _COORDINATE_DIGITS),
            lon=round(entry.lon, _COORDINATE_DIGITS),
            precision="venue" if entry.label == "venue" else "area",
            radius_m=entry.radius_m,
            confidence=round(confidence, _CONFIDENCE_DIGITS),
            geocoder="local" if candidate.is_local else "world",
            town=entry.town or (entry.name if place_type in SETTLEMENT_TYPES else ""),
            admin1=entry.name if place_type in ADMIN1_TYPES else entry.admin1,
            country=country,
            shape=get_shape(entry.fid) if with_shape else None,
            admin2=entry.name if place_type in COUNTY_TYPES else entry.county,
            country_code=self._country_codes.get(country, ""),
            is_fallback=candidate.is_fallback,
        )

    def _find_post_town(self, postcode: Entry) -> Entry | None:
        """A lookup by name is much faster than reading the tiles around a position."""
        for entry, _ in self._reverse_geocoder.world.find_by_name(normalize_name(postcode.town)):
            if entry.place_type in SETTLEMENT_TYPES and compute_entry_distance_m(entry, postcode) < NEAR_M:
                return entry
        return self._reverse_geocoder.find_town(postcode.lat, postcode.lon)

    def add_admin_hierarchy(self, place: Place) -> Place:
        """Return a copy of `place` with the containers that it lacks."""
        copy = Place(**vars(place))
        self._fill_admin_hierarchy(copy)
        return copy

    def _fill_admin_hierarchy(self, place: Place) -> None:
        if place.country and place.precision == "area" and place.radius_m > NEAR_M:
            # The containers of a large area's center do not contain the area.
            place.country_code = self._country_codes.get(place.country) or self._find_country_code(place)
        elif town := self._reverse_geocoder.find_town(place.lat, place.lon):
            place.town = place.town or get_containing_town_name(town, place.lat, place.lon)
            place.admin2 = place.admin2 or town.county
            place.admin1 = place.admin1 or town.admin1
            place.country = place.country or town.country
            place.country_code = self._country_codes.get(place.country) or self._find_country_code(place)

    def _find_country_code(self, place: Place) -> str:
        town = self._reverse_geocoder.find_town(place.lat, place.lon)
        return self._country_codes.get(town.country, "") if town else ""

    def complete_local_match(self, place: Place, confidence: float) -> Place:
        """Add its containers and its full name to a street or venue of a local gazetteer, in place, and return it."""
        self._fill_admin_hierarchy(place)
        place.name = ", ".join(filter(None, (place.name, place.town, place.admin1, place.country)))
        place.confidence = round(confidence, _CONFIDENCE_DIGITS)
        return place
