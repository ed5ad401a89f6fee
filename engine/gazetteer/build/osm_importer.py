"""Imports streets, addresses, venues and areas from an OpenStreetMap extract."""

from __future__ import annotations

import re
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely

from ...core.feedback import Feedback
from ...core.records import Extent
from ...core.service_terms import OSM_CREDIT
from ...geometry.geodesy import LatLon
from ...languages import get_country, get_language
from ...text.normalization import normalize_name
from ..entry import Entry
from .builder import Builder
from .osm_addresses import OsmAddressResolver, get_town
from .osm_reader import OsmFeature, OsmReader, Tags
from .place_types import create_entry, parse_population

_NAME_KEYS = (
    "name", "name:en", "int_name", "alt_name", "official_name", "short_name", "loc_name", "old_name", "name_1",
)  # fmt: skip
_LANGUAGE_NAME_KEY = re.compile(r"name:[a-z]{2,3}(?:[-_][A-Za-z]+)*")
_VENUE_KEYS = (
    "amenity", "shop", "leisure", "tourism", "office", "healthcare", "historic", "craft", "aeroway", "man_made",
    "military", "club", "emergency", "building", "landuse",
)  # fmt: skip
_STATION_TAGS = {"railway": ("station", "halt"), "public_transport": ("station",)}
_NON_STREET_HIGHWAYS = frozenset(
    ["proposed", "construction", "platform", "bus_stop", "services", "rest_area", "corridor"]
)
_NON_VENUE_CATEGORIES = frozenset(["runway", "taxiway", "pipeline", "information", "survey_point"])
_SETTLEMENTS = {
    "city": ("town", 5000), "town": ("town", 1800), "village": ("town", 800), "hamlet": ("town", 400),
    "borough": ("neighbourhood", 4000), "suburb": ("neighbourhood", 1200), "quarter": ("neighbourhood", 900),
    "neighbourhood": ("neighbourhood", 800), "locality": ("locality", 600), "county": ("county", 25_000),
}  # fmt: skip
"""For each value of `place`, the place type and the radius in meters of a feature without a boundary."""
_VENUE_PLACES = ("farm", "isolated_dwelling", "square")
_LARGE_DIVISION_TYPES = ("county", "state", "country")
_NATURAL_KEYS = ("water", "natural", "waterway")
_WATERWAY_TYPES = ("river", "stream", "canal")
_MAX_WATERWAY_GAP_DEGREES = 0.02


class _Area(NamedTuple):
    entry: Entry
    aliases: list[str]
    boundary: shapely.Geometry | None


class _Waterway(NamedTuple):
    line: shapely.Geometry
    aliases: list[str]


def import_osm(builder: Builder, path: Path, feedback: Feedback, extent: Extent | None = None) -> None:
    """Import the file `path`, or the features of it that intersect `extent`."""
    builder.attributions.append(OSM_CREDIT)
    reader = OsmReader(path, extent, feedback)
    with closing(OsmAddressResolver(builder.staging)) as addresses:
        importer = _FeatureImporter(builder, addresses)
        for feature in reader.iter_features():
            importer.import_feature(feature)
        importer.write_areas()
        importer.write_waterways()
        if addresses.has_streetless_addresses:
            addresses.apply_street_relations(reader.iter_street_relations())
        skipped_address_count = addresses.stage_addresses()
    if reader.invalid_count:
        feedback.info(f"  Features skipped for an invalid or incomplete geometry: {reader.invalid_count:,}.")
    if skipped_address_count:
        feedback.info(f"  Addresses skipped for lack of a street or a valid number: {skipped_address_count:,}.")


class _FeatureImporter:
    def __init__(self, builder: Builder, addresses: OsmAddressResolver) -> None:
        self._builder = builder
        self._staging = builder.staging
        self._addresses = addresses
        self._place_nodes: dict[str, list[_Area]] = defaultdict(list)
        self._boundaries: list[_Area] = []
        self._waterways: dict[tuple[str, str], list[_Waterway]] = defaultdict(list)

    def import_feature(self, feature: OsmFeature) -> None:
        tags, shape = feature.tags, feature.shape
        if "addr:postcode" in tags:
            self._staging.add_postcode(tags["addr:postcode"], feature.position)
        if "addr:housenumber" in tags:
            self._addresses.add_address(feature)
        elif feature.node_ids:
            self._addresses.add_interpolation_way(feature)
        names = _extract_names(tags)
        if tags.get("highway") == "motorway_junction":
            # Every language's street parser accepts the English form.
            template = get_language().get_value("source_data.exit_template")
            self._staging.add_street([template.format(number=ref) for ref in _split_values(tags, "ref")], shape)
            if names:
                self._add_venue(feature, names, "junction")
        elif "highway" in tags and tags["highway"] not in _NON_STREET_HIGHWAYS and shape.length:
            self._add_street(feature, names)
        elif tags.get("boundary") == "postal_code" and "postal_code" in tags:
            self._builder.add_place(create_entry(tags["postal_code"], "postcode", "postcode", shape), (), shape)
        elif names:
            self._add_named_feature(feature, names)
        elif house_names := _split_values(tags, "addr:housename"):
            self._add_venue(feature, house_names, "building")

    def write_areas(self) -> None:
        """Write the areas. A boundary is merged with the place node that it contains and shares a name with."""
        for entry, aliases, boundary in sorted(self._boundaries, key=lambda area: area.entry.radius_m):
            nodes = self._place_nodes[normalize_name(entry.name)]
            node = next((node for node in nodes if shapely.contains_xy(boundary, node.entry.lon, node.entry.lat)), None)
            if node and (
                entry.place_type not in _LARGE_DIVISION_TYPES
                or node.entry.population
                or node.entry.place_type == "county"
            ):
                nodes.remove(node)
                entry, aliases = node.entry._replace(radius_m=entry.radius_m), aliases + node.aliases
            self._builder.add_place(entry, aliases, boundary)
        for nodes in self._place_nodes.values():
            for node in nodes:
                self._builder.add_place(node.entry, node.aliases)

    def write_waterways(self) -> None:
        """Write one entry for each group of nearly touching ways that have the same name."""
        from scipy.sparse import coo_array, csgraph

        for (name, place_type), ways in self._waterways.items():
            lines = np.array([way.line for way in ways], object)
            first, second = shapely.STRtree(lines).query(lines, "dwithin", _MAX_WATERWAY_GAP_DEGREES)
            graph = coo_array((np.ones(len(first)), (first, second)), shape=(len(ways), len(ways)))
            group_count, group_indexes = csgraph.connected_components(graph, directed=False)
            for group_index in range(group_count):
                members = np.flatnonzero(group_indexes == group_index)
                entry = create_entry(name, "natural", place_type, shapely.multilinestrings(lines[members]))
                self._builder.add_place(entry, [alias for index in members for alias in ways[index].aliases])

    def _add_street(self, feature: OsmFeature, names: list[str]) -> None:
        self._staging.add_street(names + _split_values(feature.tags, "ref"), feature.shape)
        if names and feature.osm_id[0] == "w":
            self._addresses.add_street_name(feature.osm_id[1], names[0])
        if bridge_names := _split_values(feature.tags, "bridge:name"):
            self._add_venue(feature, bridge_names, "bridge")

    def _add_named_feature(self, feature: OsmFeature, names: list[str]) -> None:
        tags, shape = feature.tags, feature.shape
        place = tags.get("place", "")
        category = next((key if tags[key] == "yes" else tags[key] for key in _VENUE_KEYS if key in tags), "")
        is_line = isinstance(shape, shapely.LineString)
        if place in _SETTLEMENTS or tags.get("boundary") == "administrative":
            if not is_line:
                self._add_area(feature, names)
        elif any(tags.get(key) in values for key, values in _STATION_TAGS.items()) or category == "train_station":
            self._add_venue(feature, names, "station")
        elif is_line and tags.get("waterway") in _WATERWAY_TYPES:
            self._waterways[names[0], tags["waterway"]].append(_Waterway(shape, names[1:]))
        elif category == "residential" and "landuse" in tags and not is_line:
            self._builder.add_place(create_entry(names[0], "area", "neighbourhood", shape), names[1:], shape)
        elif (category and category not in _NON_VENUE_CATEGORIES) or place in _VENUE_PLACES:
            # The category place_of_worship maps to "church".
            is_other_religion = tags.get("religion", "christian") != "christian"
            self._add_venue(feature, names, "" if is_other_religion else category or place)
        elif tags.get("boundary") in ("national_park", "protected_area") and not is_line:
            self._add_venue(feature, names, "park")
        else:
            island_type = place if place in ("island", "islet") else ""
            if natural_type := next((tags[key] for key in _NATURAL_KEYS if key in tags), island_type):
                self._builder.add_place(create_entry(names[0], "natural", natural_type, shape), names[1:], shape)

    def _add_area(self, feature: OsmFeature, names: list[str]) -> None:
        tags, shape = feature.tags, feature.shape
        place_type, radius_m = _SETTLEMENTS.get(tags.get("place", "")) or (
            self._get_admin_type(tags, feature.position),
            0,
        )
        entry = create_entry(names[0], "area", place_type, shape)
        entry = entry._replace(population=parse_population(tags.get("population", "")))
        if shape.area:
            self._boundaries.append(_Area(entry, names[1:], shape))
        elif radius_m:
            self._place_nodes[normalize_name(entry.name)].append(
                _Area(entry._replace(radius_m=radius_m), names[1:], None)
            )

    def _get_admin_type(self, tags: Tags, position: LatLon) -> str:
        country = get_country(self._builder.find_country_code(position))
        return country.get_value("source_data.osm_admin_levels").get(tags.get("admin_level"), "district")

    def _add_venue(self, feature: OsmFeature, names: list[str], category: str) -> None:
        entry = create_entry(names[0], "venue", "venue", feature.shape)._replace(town=get_town(feature.tags))
        self._builder.add_venue(entry, names[1:], feature.shape, category)


def _extract_names(tags: Tags) -> list[str]:
    """Return the distinct names of a feature, the main one first."""
    if not any("name" in key for key in tags):
        return []
    keys = [*_NAME_KEYS, *filter(_LANGUAGE_NAME_KEY.fullmatch, tags)]
    return list(dict.fromkeys(name for key in keys if key in tags for name in _split_values(tags, key)))


def _split_values(tags: Tags, key: str) -> list[str]:
    return [value.strip() for value in tags.get(key, "").split(";") if value.strip()]
