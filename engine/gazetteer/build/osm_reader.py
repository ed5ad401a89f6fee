"""Reads the named and addressed features of an OpenStreetMap file, optionally clipped to an extent."""

from __future__ import annotations

import locale
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import osmium
import shapely

from ...core.errors import InputError
from ...core.feedback import Feedback, ScaledFeedback
from ...core.records import Extent
from ...geometry.geodesy import LatLon
from ...languages import list_language_codes
from .pbf_nodes import iter_nodes_in_extent

_FEATURE_KEYS = ("name", "int_name", "ref", "addr:housenumber", "addr:housename", "addr:interpolation", "postal_code")
_STREET_RELATION_TAGS = (("type", "associatedStreet"), ("type", "street"))
_NODE_MARGIN_FRACTION = 0.25
"""Nodes are kept this far beyond the extent, so that the boundaries and parks that cross its edge are complete."""
_MIN_NODE_MARGIN_DEGREES = 0.03
_BATCH_SIZE = 2000
_NODE_SCAN_FRACTION = 0.2
_BYTES_PER_FEATURE = 150
"""Typical of PBF extracts. Only the progress estimate depends on it."""

Tags = dict[str, str]
OsmId = tuple[str, int]
"""The element type, "n", "w" or "r", and the id."""


class OsmFeature(NamedTuple):
    osm_id: OsmId
    tags: Tags
    shape: shapely.Geometry
    position: LatLon
    """The centroid, moved inside if the shape is a polygon."""
    node_ids: list[int]
    """For an interpolation way, the node of each vertex. Otherwise empty."""


class StreetRelation(NamedTuple):
    tags: Tags
    members: list[tuple[OsmId, str]]
    """Each member with its role."""


class OsmReader:
    """With an `extent`, the file must be a PBF file, and memory depends on the extent instead of on the file."""

    def __init__(self, path: Path, extent: Extent | None, feedback: Feedback) -> None:
        self._path = path
        self._extent = extent
        self._feedback = feedback
        self._wkb_factory = osmium.geom.WKBFactory()
        self.invalid_count = 0
        """The number of features skipped for an invalid or incomplete geometry."""

    def iter_features(self) -> Iterator[OsmFeature]:
        """Yield nodes, open ways, closed highways and areas. The part of a way without node locations is omitted."""
        with self._translate_errors():
            records = self._iter_records()
            while batch := list(islice(records, _BATCH_SIZE)):
                shapes = np.array([record[2] for record in batch], object)
                is_wkb = ~shapely.is_geometry(shapes)
                shapes[is_wkb] = shapely.from_wkb(shapes[is_wkb], on_invalid="ignore")
                is_valid = ~(shapely.is_missing(shapes) | shapely.is_empty(shapes))
                self.invalid_count += int((~is_valid).sum())
                if self._extent:
                    is_valid &= shapely.intersects(shapely.envelope(shapes), shapely.box(*self._extent))
                positions = _compute_positions(shapes[is_valid])
                for index, position in zip(np.flatnonzero(is_valid).tolist(), positions, strict=True):
                    osm_id, tags, _, node_ids = batch[index]
                    yield OsmFeature(osm_id, tags, shapes[index], position, node_ids)

    def iter_street_relations(self) -> Iterator[StreetRelation]:
        with self._translate_errors(), self._open_reader(osmium.osm.RELATION) as reader:
            relation: Any
            for relation in osmium.OsmFileIterator(reader, osmium.filter.TagFilter(*_STREET_RELATION_TAGS)):
                members = [((member.type, member.ref), member.role) for member in relation.members]
                yield StreetRelation(dict(relation.tags), members)

    def _iter_records(self) -> Iterator[tuple[OsmId, Tags, str | shapely.Geometry | None, list[int]]]:
        """Yield each element's id, tags, geometry (hexadecimal WKB where possible, None if invalid) and node ids."""
        start_fraction = _NODE_SCAN_FRACTION if self._extent else 0
        expected_count = self._path.stat().st_size / _BYTES_PER_FEATURE
        for count, element in enumerate(self._iter_elements()):
            if count % _BATCH_SIZE == 0:
                self._feedback.report_progress(1 - (1 - start_fraction) * 0.25 ** (count / expected_count))
            if element.is_node():
                location = element.location
                if not location.valid():
                    self.invalid_count += 1
                elif not self._extent or self._extent.contains(location.lat, location.lon):
                    yield ("n", element.id), dict(element.tags), self._wkb_factory.create_point(location), []
            elif element.is_way():
                if self._extent and not self._has_located_node(element):
                    continue
                is_interpolation = "addr:interpolation" in element.tags
                # A closed way is also delivered as an area, which represents it unless it is a street.
                if is_interpolation or "highway" in element.tags or not element.is_closed():
                    node_ids = [node.ref for node in element.nodes if node.location.valid()] if is_interpolation else []
                    yield ("w", element.id), dict(element.tags), self._create_line(element, is_interpolation), node_ids
            elif element.is_area() and not (element.from_way() and "highway" in element.tags):
                wkb = self._wkb_factory.create_multipolygon(element) if element.num_rings()[0] else None
                yield ("w" if element.from_way() else "r", element.orig_id()), dict(element.tags), wkb, []

    def _iter_elements(self) -> Iterator[Any]:
        """Yield the elements that have a feature key, as `osmium.FileProcessor.with_areas` does."""
        key_filter = osmium.filter.KeyFilter(*_FEATURE_KEYS, *(f"name:{code}" for code in list_language_codes()))
        area_manager = osmium.area.AreaManager()
        with self._open_reader(osmium.osm.RELATION) as reader:
            osmium.apply(reader, key_filter, area_manager.first_pass_handler())
        locations = osmium.index.create_map("flex_mem")
        location_handler = osmium.NodeLocationsForWays(locations)
        location_handler.ignore_errors()
        entities = osmium.osm.NODE | osmium.osm.WAY
        if self._extent:
            feedback = ScaledFeedback(self._feedback, 0, _NODE_SCAN_FRACTION)
            for node_id, lon, lat in iter_nodes_in_extent(self._path, _add_margin(self._extent), feedback):
                locations.set(node_id, osmium.osm.Location(lon, lat))
            # The location handler would store every node that it saw, so the nodes get a pass of their own.
            with self._open_reader(osmium.osm.NODE) as reader:
                yield from osmium.OsmFileIterator(reader, key_filter)
            entities = osmium.osm.WAY
        areas = osmium.BufferIterator(key_filter)
        area_handler = area_manager.second_pass_to_buffer(areas)
        with self._open_reader(entities) as reader:
            for element in osmium.OsmFileIterator(reader, location_handler, area_handler, key_filter):
                yield element
                if areas:
                    yield from areas
        yield from areas

    def _open_reader(self, entities: Any) -> osmium.io.Reader:
        if sys.platform != "win32":
            return osmium.io.Reader(str(self._path), entities)
        # libosmium passes the UTF-8 path to the C runtime, which decodes it in the code page of the current locale.
        previous_locale = locale.setlocale(locale.LC_CTYPE)
        locale.setlocale(locale.LC_CTYPE, ".UTF8")
        try:
            return osmium.io.Reader(str(self._path), entities)
        finally:
            locale.setlocale(locale.LC_CTYPE, previous_locale)

    @staticmethod
    def _has_located_node(way: Any) -> bool:
        """Test only the ends: a way that reaches the extent from beyond the node margin on both sides is rare."""
        nodes = way.nodes
        return len(nodes) > 0 and (nodes[0].location.valid() or nodes[-1].location.valid())

    def _create_line(self, way: Any, keep_duplicates: bool) -> str | shapely.Geometry | None:
        try:
            return self._wkb_factory.create_linestring(way, osmium.geom.ALL if keep_duplicates else osmium.geom.UNIQUE)
        except (osmium.InvalidLocationError, RuntimeError):
            points = [(node.lon, node.lat) for node in way.nodes if node.location.valid()]
            return shapely.LineString(points) if len(set(points)) > 1 else None

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        try:
            yield
        except (RuntimeError, ValueError, osmium.InvalidLocationError) as error:
            raise InputError(
                f"{self._path} cannot be read as OpenStreetMap data ({error}). Give a complete .osm.pbf or .osm file,"
                " sorted with nodes before ways."
            ) from error


def _add_margin(extent: Extent) -> Extent:
    margin = max(_MIN_NODE_MARGIN_DEGREES, _NODE_MARGIN_FRACTION * (extent.north - extent.south))
    return Extent(extent.west - margin, extent.south - margin, extent.east + margin, extent.north + margin)


def _compute_positions(shapes: Any) -> list[LatLon]:
    points = shapely.centroid(shapes)
    is_outside = (shapely.get_dimensions(shapes) == 2) & ~shapely.contains(shapes, points)
    points[is_outside] = shapely.point_on_surface(shapes[is_outside])
    return list(map(LatLon, shapely.get_y(points).tolist(), shapely.get_x(points).tolist()))
