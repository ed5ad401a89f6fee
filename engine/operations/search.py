"""Looks up places in the offline gazetteers, for the locator and for review."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import shapely

from ..addresses.address_parser import parse_location
from ..coordinates import parse_coordinates
from ..core.records import Kind, Place
from ..geocoding.geocoder import Geocoder

_MAX_CANDIDATES = 50


class SearchResult(NamedTuple):
    kind: Kind
    """The kind of mention that the query is."""
    places: list[Place]


def search_places(geocoder: Geocoder, query: str, limit: int) -> SearchResult:
    if (literal := parse_coordinates(query)) and literal.place:
        return SearchResult("coordinates", [literal.place, *literal.runners_up][:limit])
    places = geocoder.search_places(query, limit)
    if mention := parse_location(query):
        return SearchResult(mention.kind, places)
    return SearchResult(places[0].precision if places else "venue", places)


def complete_place(geocoder: Geocoder, place: Place) -> Place:
    """Return `place` with its administrative hierarchy and its geometry."""
    if not place.country:
        place = geocoder.add_admin_hierarchy(place)
    # The gazetteers are indexed by name, and a full name begins with the place's own.
    queries = (place.name, place.name.partition(",")[0])
    candidates = (candidate for query in queries for candidate in geocoder.search_places(query, _MAX_CANDIDATES))
    shape = next((item.shape for item in candidates if item.place_id == place.place_id), None)
    # Review writes it to POLYGONS, whose rings are oriented.
    return replace(place, shape=shape and shapely.orient_polygons(shapely.from_wkb(shape)).wkb)
