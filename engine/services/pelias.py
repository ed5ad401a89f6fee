"""The Pelias provider."""

from __future__ import annotations

from typing import Any

from geopy import geocoders

from ..core.records import Extent, Place, Precision
from .geopy_provider import GeopyProvider, get_center, get_corners
from .http_client import QueryError
from .place_types import get_place_type
from .provider import ProviderResult, Query, compute_radius_m

_PRECISION_BY_LAYER: dict[str, Precision] = {
    "address": "address", "venue": "venue", "street": "street", "intersection": "intersection",
}  # fmt: skip


class Pelias(GeopyProvider):
    geocoder_class = geocoders.Pelias

    def search(self, query: Query) -> list[ProviderResult]:
        focus = dict(zip(("focus.point.lat", "focus.point.lon"), get_center(query.box) or (), strict=False))
        return self._geocode(query.text, focus, boundary_rect=get_corners(query.box) if query.is_bounded else None)

    def _validate_response(self, response: Any) -> Any:
        # A backend failure can arrive with HTTP 200, where it would look like an empty result.
        if (errors := response.get("geocoding", {}).get("errors")) and not response.get("features"):
            raise QueryError(f"the server reported an error ({'; '.join(map(str, errors))})")
        collection = super()._validate_response(response)
        for feature in collection["features"]:
            # geopy requires a name, which Pelias omits for some records.
            feature["properties"]["name"] = feature["properties"].get("name") or ""
        return collection

    def _parse_record(self, record: Any) -> ProviderResult:
        lon, lat = map(float, record["geometry"]["coordinates"][:2])
        fields = record["properties"]
        name, house_number, street, town, admin1, country = (
            fields.get(key) or "" for key in ("name", "housenumber", "street", "locality", "region", "country")
        )
        # For a fallback match, `layer` is that of the coarser place that was found.
        precision = _PRECISION_BY_LAYER.get(fields["layer"], "area")
        place_type = get_place_type(fields["layer"], precision)
        box = Extent(*record["bbox"]) if "bbox" in record else None
        label = fields.get("label") or ", ".join(filter(None, (name or f"{house_number} {street}".strip(), town)))
        place = Place(
            f"pelias:{fields['gid']}", label, place_type, lat, lon, precision,
            compute_radius_m(lat, lon, precision, place_type, box), 0.0, "pelias", town, admin1, country,
        )  # fmt: skip
        return ProviderResult(place, [name], house_number, street)
