"""The Nominatim provider."""

from __future__ import annotations

from typing import Any

import shapely
from geopy import geocoders
from shapely.errors import ShapelyError
from shapely.geometry import shape

from ..core.records import Extent, Place
from .geopy_provider import GeopyProvider, get_corners
from .place_types import get_osm_precision, get_place_type
from .provider import ProviderResult, Query, compute_radius_m, filter_valid_records

_MAX_RESULTS = 10
_MAX_STREET_WAYS = 40
_SIMPLIFICATION_TOLERANCE_DEGREES = 0.0001
_TOWN_KEYS = ("city", "town", "village", "municipality")


class Nominatim(GeopyProvider):
    geocoder_class = geocoders.Nominatim

    def search(self, query: Query) -> list[ProviderResult]:
        extra_parameters = {"polygon_threshold": _SIMPLIFICATION_TOLERANCE_DEGREES} if query.include_geometry else {}
        return self._search(query, _MAX_RESULTS, extra_parameters)

    def search_street_ways(self, query: Query) -> list[ProviderResult]:
        """Return the OSM ways of a street, with their geometries."""
        return self._search(query._replace(include_geometry=True), _MAX_STREET_WAYS, {"dedupe": 0})

    def _search(self, query: Query, limit: int, extra_parameters: dict[str, Any]) -> list[ProviderResult]:
        return self._geocode(
            query.text,
            extra_parameters,
            limit=limit,
            addressdetails=True,
            namedetails=True,
            geometry="geojson" if query.include_geometry else None,
            viewbox=get_corners(query.box),
            bounded=query.is_bounded,
        )

    def _validate_response(self, response: Any) -> Any:
        return filter_valid_records(response, self._parse_record)

    def _parse_record(self, record: Any) -> ProviderResult:
        lat, lon = float(record["lat"]), float(record["lon"])
        address, label = record.get("address") or {}, record["display_name"]
        house_number = address.get("house_number", "")
        # Older servers return the name only as the first component of the label.
        primary_name = record.get("name", label.split(",")[0].removeprefix(house_number))
        if record["type"] == "postcode":
            primary_name = address.get("postcode", primary_name)
        names = [name for name in (primary_name, *(record.get("namedetails") or {}).values()) if name]
        precision = get_osm_precision(record.get("class") or record["category"], record["type"], bool(names))
        category = record.get("addresstype", record["type"]) if precision == "area" else record["type"]
        place_type = get_place_type(category, precision)
        south, north, west, east = map(float, record["boundingbox"])
        place = Place(
            # The server's place_id changes with each import, and postcodes have no OSM id.
            f"osm:{record['osm_type'][0]}{record['osm_id']}" if "osm_id" in record else f"osm:{label}",
            label, place_type, lat, lon, precision,
            compute_radius_m(lat, lon, precision, place_type, Extent(west, south, east, north)), 0.0, "nominatim",
            town=next((address[key] for key in _TOWN_KEYS if key in address), ""),
            admin1=address.get("state", ""),
            country=address.get("country", ""),
            shape=_convert_to_wkb(record.get("geojson")) if precision in ("area", "street") else None,
        )  # fmt: skip
        return ProviderResult(place, names or [""], house_number, address.get("road", ""))


def _convert_to_wkb(geojson: Any) -> bytes | None:
    if not geojson or geojson["type"] == "Point":
        return None
    try:
        return shapely.make_valid(shape(geojson), method="structure").wkb
    except ShapelyError:
        return None
