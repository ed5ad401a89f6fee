"""The Photon provider."""

from __future__ import annotations

from typing import Any

from geopy import geocoders

from ..core.records import Extent, Place
from .geopy_provider import GeopyProvider, get_center, get_corners
from .place_types import get_osm_precision, get_place_type
from .provider import ProviderResult, Query, compute_radius_m

_MAX_RESULTS = 10


class Photon(GeopyProvider):
    geocoder_class = geocoders.Photon

    def search(self, query: Query) -> list[ProviderResult]:
        options = {"bbox": get_corners(query.box)} if query.is_bounded else {"location_bias": get_center(query.box)}
        return self._geocode(query.text, {}, limit=_MAX_RESULTS, **options)

    def _parse_record(self, record: Any) -> ProviderResult:
        lon, lat = map(float, record["geometry"]["coordinates"][:2])
        fields = record["properties"]
        name, house_number, street, town, admin1, country = (
            fields.get(key) or "" for key in ("name", "housenumber", "street", "city", "state", "country")
        )
        precision = get_osm_precision(fields["osm_key"], fields["osm_value"], bool(name))
        category = fields.get("type", fields["osm_value"]) if fields["osm_key"] == "boundary" else fields["osm_value"]
        place_type = get_place_type(category, precision)
        box = None
        if fields.get("extent"):
            west, north, east, south = fields["extent"]
            box = Extent(west, south, east, north)
        address = " ".join((house_number, street)).strip()
        label = ", ".join(dict.fromkeys(filter(None, (name, address, town, admin1, country))))
        osm_id = f"{fields['osm_type'].lower()}{fields['osm_id']}" if "osm_type" in fields else label
        place = Place(
            f"osm:{osm_id}", label, place_type, lat, lon, precision,
            compute_radius_m(lat, lon, precision, place_type, box), 0.0, "photon", town, admin1, country,
        )  # fmt: skip
        return ProviderResult(place, [name], house_number, street)
