"""Moves a place by an offset."""

from __future__ import annotations

from dataclasses import replace
from math import hypot

from ...core.records import Place
from ...geometry.geodesy import compute_destination
from .offset_parser import COMPASS_POINTS, Leg, Offset

# A compass point is accurate to about 20 degrees, and a distance is often rounded or measured by road.
_RELATIVE_ERROR, _TRAVEL_TIME_RELATIVE_ERROR = 0.45, 0.7
# A distance is measured from a town's center or from its edge.
_ANCHOR_RADIUS_FRACTION = 0.6
_MIN_ERROR_M = 150


def apply_offset(anchor: Place, offset: Offset) -> Place:
    """Return the point at `offset` from `anchor`. Without a bearing, that is `anchor` with a larger radius."""
    lat, lon = anchor.lat, anchor.lon
    for leg in offset.legs:
        if leg.bearing is None:
            radius_m = anchor.radius_m + leg.distance_m
            return replace(anchor, precision="area", radius_m=radius_m, is_fallback=leg.distance_m > anchor.radius_m)
        lat, lon = compute_destination(lat, lon, leg.bearing, leg.distance_m)
    relative_error = _TRAVEL_TIME_RELATIVE_ERROR if offset.is_travel_time else _RELATIVE_ERROR
    error_m = relative_error * hypot(*(leg.distance_m for leg in offset.legs))
    description = ", ".join(map(_format_leg, offset.legs))
    return replace(
        anchor,
        place_id=f"{anchor.place_id} {description}",
        name=f"{description} of {anchor.name}",
        place_type="offset",
        lat=lat,
        lon=lon,
        precision="area",
        radius_m=round(hypot(error_m, _ANCHOR_RADIUS_FRACTION * anchor.radius_m, _MIN_ERROR_M)),
        town=anchor.town if anchor.precision != "area" else "",
        shape=None,
    )


def _format_leg(leg: Leg) -> str:
    distance_km = leg.distance_m / 1000
    point = COMPASS_POINTS[round((leg.bearing or 0) / 360 * len(COMPASS_POINTS)) % len(COMPASS_POINTS)]
    return f"{distance_km:,.0f} km {point}" if distance_km >= 100 else f"{distance_km:.3g} km {point}"
