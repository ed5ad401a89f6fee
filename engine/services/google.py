"""Text Search of the Google Places API (New), which geopy cannot call."""

from __future__ import annotations

from typing import Any

from ..core.records import Extent, Place, Precision
from ..geometry.geodesy import LatLon
from .http_client import HttpClient
from .provider import RESULT_LANGUAGE, ProviderResult, Query, compute_radius_m, filter_valid_records

# The field mask determines the price, so it lists only the fields in use.
_FIELDS = ("id", "displayName", "formattedAddress", "addressComponents", "location", "viewport", "types")
_MAX_RESULTS = 5
_MAX_BOX_WIDTH_DEGREES = 180
_PRECISION_AND_PLACE_TYPE: dict[str, tuple[Precision, str]] = {
    "intersection": ("intersection", "intersection"),
    "street_address": ("address", "address"),
    "premise": ("address", "address"),
    "subpremise": ("address", "address"),
    "route": ("street", "street"),
    "country": ("area", "country"),
    "administrative_area_level_1": ("area", "state"),
    "administrative_area_level_2": ("area", "county"),
    "locality": ("area", "town"),
    "postal_town": ("area", "town"),
    "postal_code": ("area", "postcode"),
    "sublocality": ("area", "neighbourhood"),
    "neighborhood": ("area", "neighbourhood"),
    "natural_feature": ("area", "natural"),
    "political": ("area", "area"),
}


class Google:
    def __init__(self, client: HttpClient) -> None:
        self._client = client

    def search(self, query: Query) -> list[ProviderResult]:
        payload: dict[str, Any] = {"textQuery": query.text, "languageCode": RESULT_LANGUAGE, "pageSize": _MAX_RESULTS}
        if (box := query.box) and box.east - box.west < _MAX_BOX_WIDTH_DEGREES:
            low, high = {"latitude": box.south, "longitude": box.west}, {"latitude": box.north, "longitude": box.east}
            # locationRestriction is documented only for category queries, so the caller filters the results.
            payload["locationBias"] = {"rectangle": {"low": low, "high": high}}
        settings = self._client.settings
        headers = {
            "X-Goog-Api-Key": settings.api_key,
            "X-Goog-FieldMask": ",".join(f"places.{field}" for field in _FIELDS),
        }
        return self._client.post_json(f"{settings.url}/v1/places:searchText", headers, payload, _parse_response)


def _parse_response(response: Any) -> list[ProviderResult]:
    # An empty result is an empty object.
    return [] if response == {} else list(map(_parse_record, filter_valid_records(response["places"], _parse_record)))


def _parse_record(record: Any) -> ProviderResult:
    lat, lon = _parse_position(record["location"])
    types = record.get("types") or ["venue"]
    default: tuple[Precision, str] = ("venue", types[0])
    precision, place_type = next((value for key, value in _PRECISION_AND_PLACE_TYPE.items() if key in types), default)
    box = None
    # Addresses and venues all have the same 300 m viewport.
    if "viewport" in record and precision in ("area", "street"):
        (south, west), (north, east) = (_parse_position(record["viewport"][corner]) for corner in ("low", "high"))
        box = Extent(west, south, east, north)
    components = {
        component_type: component.get("longText", "")
        for component in record.get("addressComponents", [])
        for component_type in component.get("types", [])
    }
    name, address = record.get("displayName", {}).get("text", ""), record.get("formattedAddress", "")
    place = Place(
        f"google:{record['id']}", address if address.startswith(name) else ", ".join(filter(None, (name, address))),
        place_type, lat, lon, precision, compute_radius_m(lat, lon, precision, place_type, box), 0.0, "google",
        components.get("locality") or components.get("postal_town", ""),
        components.get("administrative_area_level_1", ""),
        components.get("country", ""),
    )  # fmt: skip
    return ProviderResult(place, [name], components.get("street_number", ""), components.get("route", ""))


def _parse_position(point: Any) -> LatLon:
    # The response omits a coordinate that is zero.
    return LatLon(float(point.get("latitude", 0)), float(point.get("longitude", 0)))
