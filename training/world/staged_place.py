"""A place while the world gazetteer is being built."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from placelens.engine.gazetteer.entry import Entry, Label
from placelens.engine.geometry.geodesy import compute_distance_m
from placelens.engine.text.normalization import normalize_name

SAMPLES_PER_SIDE = 24
MIN_RADIUS_M = 1000


@dataclass
class StagedPlace:
    entry: Entry
    aliases: list[str] = field(default_factory=list)
    codes: list[str] = field(default_factory=list)
    outline: BaseGeometry | None = None
    translations: dict[str, set[str]] = field(default_factory=dict)
    """The ISO 639-1 codes of the languages that use each name."""

    def __post_init__(self) -> None:
        # Sources repeat full names among their abbreviations, which would demote them.
        names = {normalize_name(name) for name in (self.entry.name, *self.aliases)} if self.codes else set()
        self.codes = [code for code in self.codes if normalize_name(code) not in names]

    def update(self, **fields: Any) -> None:
        self.entry = self.entry._replace(**fields)

    def add_translations(self, names: Mapping[str, str]) -> None:
        """`names` has one name for each language code."""
        for language, name in names.items():
            if name:
                self.translations.setdefault(name, set()).add(language)

    def list_normalized_names(self) -> set[str]:
        return {normalize_name(name) for name in (self.entry.name, *self.aliases, *self.translations) if name}

    def compute_distance_m(self, other: Entry) -> float:
        return compute_distance_m(self.entry.lat, self.entry.lon, other.lat, other.lon)


class NameIndex:
    """Finds staged places by any of their names."""

    def __init__(self, places: Iterable[StagedPlace] = ()) -> None:
        self._places: defaultdict[str, list[StagedPlace]] = defaultdict(list)
        for place in places:
            self.add_place(place)

    def add_place(self, place: StagedPlace) -> None:
        for name in place.list_normalized_names():
            self._places[name].append(place)

    def find_places(self, name: str) -> list[StagedPlace]:
        return self._places.get(normalize_name(name), [])

    def find_nearby(self, names: Iterable[str], entry: Entry, margin_m: float) -> list[StagedPlace]:
        """Return the places with one of `names` that lie within `margin_m` plus the larger radius of `entry`."""
        return [
            place
            for name in names
            for place in self.find_places(name)
            if place.compute_distance_m(entry) < margin_m + max(entry.radius_m, place.entry.radius_m)
        ]


def create_entry(geometry: BaseGeometry, name: str, place_type: str, label: Label = "area", **fields: Any) -> Entry:
    """Return an entry at the center of the main part of `geometry`, with the radius that contains 90% of it."""
    parts = shapely.get_parts(geometry)
    if shapely.get_dimensions(geometry) == 2:
        main = max(parts, key=lambda part: part.area)
        center = find_interior_point(main, main.centroid)
        samples = _sample_grid(parts, step=np.sqrt(geometry.area) / SAMPLES_PER_SIDE)
    else:
        center = shapely.Point(shapely.shortest_line(geometry, geometry.centroid).coords[0])
        samples = shapely.get_coordinates(geometry)
    samples = np.vstack([samples, center.coords])
    distances = [compute_distance_m(center.y, center.x, lat, lon) for lon, lat in samples]
    area_weights = np.cos(np.radians(samples[:, 1]))
    radius_m = max(MIN_RADIUS_M, float(np.quantile(distances, 0.9, weights=area_weights, method="inverted_cdf")))
    return Entry(name, label, place_type, center.y, center.x, radius_m, **fields)


def find_interior_point(polygon: BaseGeometry, requested: shapely.Point) -> shapely.Point:
    """Return `requested` if `polygon` contains it, else the nearest point that is clear of the boundary."""
    if polygon.contains(requested):
        return requested
    core = polygon.buffer(-polygon.area / polygon.length / 2)
    if core.is_empty:
        return polygon.representative_point()
    return shapely.Point(shapely.shortest_line(core, requested).coords[0])


def _sample_grid(polygons: Any, step: float) -> Any:
    points = []
    for polygon in polygons:
        west, south, east, north = polygon.bounds
        lons, lats = np.meshgrid(np.arange(west + step / 2, east, step), np.arange(south + step / 2, north, step))
        inside = shapely.contains_xy(polygon, lons, lats)
        points.append(np.column_stack([lons[inside], lats[inside]]))
    return np.concatenate(points)
