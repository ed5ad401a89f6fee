"""The size of gazetteer entries, and the spatial relations between two of them."""

from __future__ import annotations

from enum import IntEnum
from math import degrees, log10

from ...gazetteer.entry import Entry
from ...geometry.geodesy import EARTH_RADIUS_M, compute_distance_m

SAME_PLACE_M = 3000
NEAR_M = 25_000
ADMIN1_TYPES = frozenset(["state", "province"])
DIVISION_TYPES = ADMIN1_TYPES | {"country", "region", "continent"}
COUNTY_TYPES = frozenset(["county", "district"])
SETTLEMENT_TYPES = frozenset(["town", "township", "village"])
_DEFAULT_POPULATION = 300
# GeoNames gives some neighborhoods the population of their whole city.
_MAX_NEIGHBORHOOD_POPULATION = 20_000


class Containment(IntEnum):
    NONE = 0
    NEAR = 1
    """Inferred from distance alone."""
    INSIDE = 2


def is_large_region(entry: Entry) -> bool:
    """Return whether `entry` is too large to indicate a town."""
    return entry.place_type in DIVISION_TYPES or (entry.label == "natural" and entry.radius_m > NEAR_M)


def compute_log_size(entry: Entry) -> float:
    """Return the common logarithm of the population, or of a default where it is unknown."""
    population = entry.population or _DEFAULT_POPULATION
    return log10(min(population, _MAX_NEIGHBORHOOD_POPULATION) if entry.place_type == "neighbourhood" else population)


def compute_entry_distance_m(first: Entry, second: Entry) -> float:
    return compute_distance_m(first.lat, first.lon, second.lat, second.lon)


def is_same_place(first: Entry, second: Entry) -> bool:
    """Return whether two entries with the same name are one place."""
    if is_large_region(first) != is_large_region(second):
        return False
    if (first.place_type in COUNTY_TYPES) != (second.place_type in COUNTY_TYPES):
        return False
    return compute_entry_distance_m(first, second) < SAME_PLACE_M + max(first.radius_m, second.radius_m)


def is_contained_in(inner: Entry, outer: Entry) -> bool:
    return get_containment(inner, outer) > Containment.NONE


def get_containment(inner: Entry, outer: Entry) -> Containment:
    """Return how well "`inner`, `outer`" fits: by the stored containers where they are known, else by distance."""
    outer_type = outer.place_type
    if outer_type == "country":
        return Containment.INSIDE if inner.country == outer.name else Containment.NONE
    if inner.place_type == "country" or (inner.country != outer.country and inner.country and outer.country):
        is_in_region = outer_type in ("region", "continent") and inner.radius_m < outer.radius_m
        return _compare_distance(inner, outer, outer.radius_m) if is_in_region else Containment.NONE
    if outer_type in ADMIN1_TYPES and (inner.admin1 or inner.place_type == "state"):
        return Containment.INSIDE if inner.admin1 == outer.name else Containment.NONE
    if "postcode" in (inner.label, outer.label) and not is_large_region(outer) and outer_type not in COUNTY_TYPES:
        return _get_postal_containment(inner, outer)
    if inner.admin1 == outer.admin1 and outer.name == (inner.county if outer_type in COUNTY_TYPES else inner.town):
        # The stored town of a neighborhood is an estimate, which a different county puts in doubt.
        is_other_county = inner.county and outer.county and inner.county != outer.county
        return Containment.NEAR if is_other_county else Containment.INSIDE
    if is_large_region(outer):
        is_smaller = not is_large_region(inner) or inner.radius_m < outer.radius_m
        return _compare_distance(inner, outer, 1.5 * outer.radius_m) if is_smaller else Containment.NONE
    is_across_border = inner.admin1 not in ("", outer.admin1)
    is_in_other_town = inner.place_type == "neighbourhood" and inner.town and outer_type == "town"
    if is_large_region(inner) or is_in_other_town or (is_across_border and inner.town):
        return Containment.NONE
    return _compare_distance(inner, outer, (1 if is_across_border else 1.5) * outer.radius_m)


def _get_postal_containment(inner: Entry, outer: Entry) -> Containment:
    """A postcode and a town overlap, so that either may be written inside the other."""
    if is_large_region(inner):
        return Containment.NONE
    is_post_town = inner.town == outer.name or outer.town == inner.name
    max_distance_m = 2 * (inner.radius_m + outer.radius_m) + is_post_town * NEAR_M
    return Containment.INSIDE if compute_entry_distance_m(inner, outer) < max_distance_m else Containment.NONE


def _compare_distance(inner: Entry, outer: Entry, radius_m: float) -> Containment:
    max_distance_m = radius_m + 2 * SAME_PLACE_M
    # The difference in latitude rejects most pairs at a fraction of the cost.
    is_near = (
        abs(inner.lat - outer.lat) < degrees(max_distance_m / EARTH_RADIUS_M)
        and compute_entry_distance_m(inner, outer) < max_distance_m
    )
    return Containment.NEAR if is_near else Containment.NONE
