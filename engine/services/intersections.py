"""Finds intersections with Nominatim, which has no search for them, by intersecting both streets' geometries."""

from __future__ import annotations

from dataclasses import replace
from itertools import product

import shapely

from .nominatim import Nominatim
from .provider import ProviderResult, Query, compute_radius_m
from .query_matching import StructuredQuery, is_same_street


def find_intersections(nominatim: Nominatim, structured: StructuredQuery, query: Query) -> list[ProviderResult]:
    """Return the points that the two streets share, or else the first street's ways, with street precision."""
    first_ways = _find_ways(nominatim, structured, structured.streets[0], query)
    second_ways = _find_ways(nominatim, structured, structured.streets[1], query) if first_ways else []
    intersections = []
    for first, second in product(first_ways, second_ways):
        shared = shapely.intersection(shapely.from_wkb(first.place.shape), shapely.from_wkb(second.place.shape))
        if first.names[0] != second.names[0] and not shared.is_empty:
            lon, lat = shapely.get_coordinates(shared)[0].tolist()
            intersections.append(_create_intersection(first, second, lat, lon, " & ".join(structured.streets[:2])))
    return intersections or first_ways


def _find_ways(nominatim: Nominatim, structured: StructuredQuery, street: str, query: Query) -> list[ProviderResult]:
    return [
        result
        for result in nominatim.search_street_ways(query._replace(text=structured.append_areas(street)))
        if result.place.precision == "street"
        and result.place.shape
        and any(is_same_street(street, name, structured.locale) for name in result.names)
    ]


def _create_intersection(
    first: ProviderResult, second: ProviderResult, lat: float, lon: float, requested_name: str
) -> ProviderResult:
    street, name = first.place, f"{first.names[0]} & {second.names[0]}"
    place = replace(
        street,
        place_id=f"osm:crossing@{lat:.5f},{lon:.5f}",
        name=", ".join(filter(None, (name, street.town, street.admin1, street.country))),
        place_type="intersection",
        precision="intersection",
        lat=lat,
        lon=lon,
        radius_m=compute_radius_m(lat, lon, "intersection", "intersection", None),
        shape=None,
    )
    return ProviderResult(place, [name, requested_name])
