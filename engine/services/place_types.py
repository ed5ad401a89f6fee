"""Maps the categories of OpenStreetMap and Pelias to Placelens's precisions and place types."""

from __future__ import annotations

from ..core.records import Precision

_AREA_KEYS = ("boundary", "place", "natural", "waterway", "water")
_NON_AREA_VALUES = ("house", "houses", "square", "farm")
_NON_STREET_HIGHWAYS = ("bus_stop", "platform", "services", "rest_area", "motorway_junction")
_PLACE_TYPES = {
    "city": "town", "village": "town", "hamlet": "town", "municipality": "town", "locality": "town",
    "localadmin": "town", "suburb": "neighbourhood", "quarter": "neighbourhood", "borough": "neighbourhood",
    "district": "neighbourhood", "region": "state", "province": "state", "postalcode": "postcode",
}  # fmt: skip


def get_osm_precision(key: str, value: str, has_name: bool) -> Precision:
    if key == "highway" and value not in _NON_STREET_HIGHWAYS:
        return "street"
    if key in _AREA_KEYS and value not in _NON_AREA_VALUES:
        return "area"
    return "venue" if has_name else "address"


def get_place_type(category: str, precision: Precision) -> str:
    return _PLACE_TYPES.get(category, category) if precision in ("area", "venue") else precision
