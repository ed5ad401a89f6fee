"""Computes each place's containers, and each division's population."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np
import shapely

from placelens.engine.geometry.geodesy import compute_distance_m, compute_distances_m
from placelens.engine.text.normalization import normalize_name

from .admin_divisions import ABBREVIATING_COUNTRIES
from .census import UNITED_STATES
from .staged_place import StagedPlace

# Coastlines are generalized, so a coastal town may lie this many degrees outside its polygon.
COAST_TOLERANCE_DEGREES = 0.3
MIN_MAJORITY_FRACTION = 0.85
TOWN_CENTER_WEIGHT = 0.1
POPULATION_CENTER_WEIGHT, MAX_COUNTRY_SHIFT_M = 0.2, 40_000
LARGE_DIVISION_POPULATION, LARGE_DIVISION_PROMINENCE = 3_000_000, 3.5
MAX_CONTAINED_RADIUS_M = 30_000
MAX_TOWN_DISTANCE_DEGREES = 0.6


def fill_containers(places: list[StagedPlace], divisions: list[StagedPlace]) -> None:
    """Give each place its county and province from the outlines of its country, or of its state if that is known."""
    with_counties = {division.entry.country for division in divisions if division.entry.place_type == "county"}
    outlines, groups = defaultdict(list), defaultdict(list)
    for division in divisions:
        entry = division.entry
        if entry.place_type == "county" or entry.country not in with_counties:
            for scope in {(entry.country, ""), (entry.country, entry.admin1)}:
                outlines[scope].append(division)
    for place in places:
        groups[place.entry.country, place.entry.admin1].append(place)
    for scope, group in groups.items():
        for place, division in assign_to_outlines(group, outlines[scope]):
            if division.entry.place_type == "county":
                place.update(county=division.entry.name, admin1=division.entry.admin1)
            else:
                place.update(admin1=division.entry.name)


def assign_to_outlines(
    places: list[StagedPlace], divisions: list[StagedPlace]
) -> Iterator[tuple[StagedPlace, StagedPlace]]:
    tree = shapely.STRtree([division.outline for division in divisions])
    points = shapely.points([(place.entry.lon, place.entry.lat) for place in places])
    inside = shapely.STRtree(points).query(tree.geometries, predicate="contains")
    containers = dict(zip(inside[1], inside[0], strict=True))
    for index, place in enumerate(places):
        nearest = (
            [containers[index]] if index in containers else tree.query_nearest(points[index], COAST_TOLERANCE_DEGREES)
        )
        if len(nearest):
            yield place, divisions[nearest[0]]


def correct_border_errors(towns: list[tuple[StagedPlace, str]]) -> None:
    """Move a town that a coarse outline puts over a border back to the province of its GeoNames code."""
    by_code = defaultdict(list)
    for town, code in towns:
        by_code[town.entry.country, code].append(town)
    for group in by_code.values():
        [(province, count)] = Counter(town.entry.admin1 for town in group).most_common(1)
        if count >= MIN_MAJORITY_FRACTION * len(group):
            for town in group:
                if town.entry.admin1 != province:
                    town.update(admin1=province, county="")


def fill_countries(features: list[StagedPlace], countries: list[StagedPlace], divisions: list[StagedPlace]) -> None:
    """Name the country and the province of the features on land that fit inside one."""
    on_land = [feature for feature in features if feature.entry.place_type not in ("ocean", "sea", "continent")]
    for field, containers in (
        ("country", [country for country in countries if country.outline]),
        ("admin1", [d for d in divisions if not d.entry.admin1]),
    ):
        for feature, container in assign_to_outlines(on_land, containers):
            same_country = field == "country" or container.entry.country == feature.entry.country
            if same_country and feature.entry.radius_m < container.entry.radius_m:
                feature.update(**{field: container.entry.name})


def sum_populations(divisions: list[StagedPlace], towns: list[StagedPlace]) -> None:
    """A division's population is the sum of its listed towns', which suffices for ranking."""
    populations: Counter[tuple[str, str, str]] = Counter()
    for town in towns:
        entry = town.entry
        if entry.place_type != "neighbourhood":
            for county in {"", entry.county}:
                populations[entry.country, entry.admin1, county] += entry.population
    for division in divisions:
        population = populations[_get_scope(division)]
        is_large = population >= LARGE_DIVISION_POPULATION and division.entry.prominence
        division.update(
            population=population,
            prominence=max(division.entry.prominence, LARGE_DIVISION_PROMINENCE if is_large else 0),
        )


def shift_centers_toward_towns(divisions: list[StagedPlace], towns: list[StagedPlace]) -> None:
    """Move each province's point from its centroid toward the median of its towns."""
    positions = defaultdict(list)
    for town in towns:
        positions[town.entry.country, town.entry.admin1, ""].append((town.entry.lon, town.entry.lat))
    for division in divisions:
        if inside := positions.get(_get_scope(division)):
            center = np.array([division.entry.lon, division.entry.lat])
            lon, lat = center + TOWN_CENTER_WEIGHT * (np.median(inside, axis=0) - center)
            if shapely.contains_xy(division.outline, lon, lat):
                division.update(lat=float(lat), lon=float(lon))


def shift_countries_toward_population(countries: list[StagedPlace], towns: list[StagedPlace]) -> None:
    """Move each country's point toward its center of population, but keep it near the center that other tools use."""
    rows = defaultdict(list)
    for town in towns:
        rows[town.entry.country].append((town.entry.lat, town.entry.lon, town.entry.population + 1))
    for country in countries:
        if country.outline and country.entry.name in rows:
            table, center = np.array(rows[country.entry.name]), np.array([country.entry.lat, country.entry.lon])
            target = np.average(table[:, :2], axis=0, weights=table[:, 2])
            weight = min(POPULATION_CENTER_WEIGHT, MAX_COUNTRY_SHIFT_M / (1 + compute_distance_m(*center, *target)))
            lat, lon = center + weight * (target - center)
            # A point that is already offshore, among scattered islands, has no land to leave.
            if shapely.contains_xy(country.outline, lon, lat) >= shapely.contains_xy(country.outline, *center[::-1]):
                country.update(lat=float(lat), lon=float(lon))


def demote_town_names(divisions: list[StagedPlace], towns: list[StagedPlace]) -> None:
    """Mark as a code the name that a division takes from a town inside it: "Aleppo" alone means the city."""
    largest = defaultdict(set)
    for town in towns:
        entry = town.entry
        if entry.country not in ABBREVIATING_COUNTRIES:
            names = {normalize_name(name) for name in (entry.name, *town.aliases, *town.translations)}
            for county in {"", entry.county}:
                largest[entry.country, entry.admin1, county].add((entry.population, frozenset(names)))
    for division in divisions:
        if inside := largest.get(_get_scope(division)):
            _, town_names = max(inside, key=lambda town: town[0])
            division.codes += [
                name
                for name in (division.entry.name, *division.aliases, *division.translations)
                if normalize_name(name) in town_names
            ]


def _get_scope(division: StagedPlace) -> tuple[str, str, str]:
    entry = division.entry
    return (entry.country, entry.admin1, entry.name) if entry.admin1 else (entry.country, entry.name, "")


def fill_provinces(places: list[StagedPlace], divisions: list[StagedPlace]) -> None:
    fill_containers(places, divisions)
    for place in places:
        if place.entry.place_type == "county":
            place.update(county="")


def fill_landmark_containers(
    landmarks: list[StagedPlace], divisions: list[StagedPlace], settlements: list[StagedPlace]
) -> None:
    """Give a small landmark its province and, unless it is a natural feature, the town whose radius contains it."""
    small = [place for place in landmarks if place.entry.country and place.entry.radius_m <= MAX_CONTAINED_RADIUS_M]
    fill_containers(small, divisions)
    towns = [town.entry for town in settlements if town.entry.place_type == "town" and town.entry.population]
    lats, lons, radii = np.array([(town.lat, town.lon, town.radius_m) for town in towns]).T
    for place in small:
        entry = place.entry
        if entry.label == "natural" or entry.place_type == "region":
            continue
        nearby = np.flatnonzero(np.abs(lats - entry.lat) < MAX_TOWN_DISTANCE_DEGREES)
        containing = nearby[compute_distances_m(entry.lat, entry.lon, lats[nearby], lons[nearby]) < radii[nearby]]
        if candidates := [towns[index] for index in containing if towns[index].admin1 == entry.admin1]:
            if entry.country == UNITED_STATES:
                town = min(candidates, key=lambda town: place.compute_distance_m(town) / town.radius_m)
            else:
                # GeoNames also lists the boroughs of a city as towns, and only the US has a source to tell them apart.
                town = max(candidates, key=lambda town: town.population)
            place.update(town=town.town or town.name)
