"""Reads and edits a result's GeoPackage, and keeps its index consistent."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from qgis.core import QgsFeature, QgsFeatureRequest, QgsFeedback, QgsGeometry, QgsVectorLayer, QgsWkbTypes

from ...algorithms.outputs.standard_layers import create_geometry
from ...bridge.translation import tr
from ...engine.core.errors import InputError, PlacelensError
from ...engine.core.output_schema import COLUMNS
from ..results.result import Layers, open_table, open_tables
from .edit_writer import write_feature_edits
from .feature_conversion import Edit
from .index import Entry, ResultIndex, create_entry
from .migration import add_virtual_columns, migrate_tables

_TABLE_BY_GEOMETRY_TYPE = {
    QgsWkbTypes.GeometryType.PolygonGeometry: "POLYGONS",
    QgsWkbTypes.GeometryType.LineGeometry: "LINES",
}


@dataclass
class Change:
    """The effect of a write on the index. An updated row is in both lists."""

    removed: list[Entry] = field(default_factory=list)
    added: list[Entry] = field(default_factory=list)
    rule_count: int = 0
    """The mentions that a new name rule placed."""
    needs_verdict: bool = False
    """Whether the changed mention still needs a verdict, as after an undo or a new mark."""


class ResultStore:
    """Opens its own layers, since the project's may be filtered or removed.

    A layer belongs to one thread, so `close` the store before another thread uses it.
    """

    def __init__(self, path: Path, feedback: QgsFeedback | None = None) -> None:
        self.path = path
        self._layers: Layers = {}
        layers = open_tables(path)
        migrate_tables(layers)
        for table, layer in layers.items():
            if missing := [name for name in COLUMNS[table] if layer.fields().indexOf(name) < 0]:
                message = tr('Review needs the field "{field}" of {layer}, which is missing. Map the text again.')
                raise InputError(message.format(field=missing[0], layer=layer.name()))
        self.is_complete = layers.keys() == COLUMNS.keys()
        self.index = ResultIndex(layers, feedback)

    def close(self) -> None:
        self._layers.clear()

    def get_layer(self, table: str) -> QgsVectorLayer:
        if table not in self._layers:
            self._layers[table] = open_table(self.path, table)
            add_virtual_columns(table, self._layers[table])
        return self._layers[table]

    def read_features(self, entries: Iterable[Entry]) -> dict[Entry, QgsFeature]:
        requested = {(entry.table, entry.fid): entry for entry in entries}
        features = {}
        for table in {table for table, _ in requested}:
            request = QgsFeatureRequest().setFilterFids([fid for row_table, fid in requested if row_table == table])
            features.update(
                {create_entry(table, feature): feature for feature in self.get_layer(table).getFeatures(request)}
            )
        if features.keys() != set(requested.values()):
            message = tr("{file} was changed or removed outside the review. Open the project again to continue.")
            raise PlacelensError(message.format(file=self.path.name))
        return features

    def read_feature(self, entry: Entry) -> QgsFeature:
        return self.read_features([entry])[entry]

    def read_shape(self, place_id: str) -> bytes | None:
        if place_id not in self.index.shape_rows:
            return None
        table, fid = self.index.shape_rows[place_id]
        return bytes(self.get_layer(table).getFeature(fid).geometry().asWkb())

    def write_edits(self, edits: list[Edit], shapes: dict[str, bytes]) -> Change:
        """Apply `edits`. A deleted geometry is added to `shapes`."""
        write_feature_edits(self.path, edits)
        change = Change(
            [self.index.remove_entry(table, old.id()) for table, old, _ in edits if old is not None],
            [create_entry(table, new) for table, _, new in edits if new is not None],
        )
        for entry in change.added:
            self.index.add_entry(entry)
        self._update_shape_counts({entry.place_id for entry in change.removed + change.added}, shapes)
        return change

    def _update_shape_counts(self, place_ids: set[str], shapes: dict[str, bytes]) -> None:
        edits = list(filter(None, (self._build_shape_edit(place_id, shapes) for place_id in place_ids)))
        write_feature_edits(self.path, edits)
        for table, before, after in edits:
            if after is not None:
                self.index.shape_rows[after["place_id"]] = table, after.id()
            elif before is not None:
                del self.index.shape_rows[before["place_id"]]

    def _build_shape_edit(self, place_id: str, shapes: dict[str, bytes]) -> Edit | None:
        mentions = list(self.index.get_place_mentions(place_id))
        if place_id in self.index.shape_rows:
            table, fid = self.index.shape_rows[place_id]
            before = self.get_layer(table).getFeature(fid)
            if not mentions:
                shapes[place_id] = bytes(before.geometry().asWkb())
                return Edit(table, before, None)
            after = QgsFeature(before)
        elif mentions and place_id in shapes:
            geometry = create_geometry({"shape": shapes[place_id].hex()}) or QgsGeometry()
            if not (table := _TABLE_BY_GEOMETRY_TYPE.get(geometry.type(), "")):
                return None
            point, before, after = self.read_feature(mentions[0]), None, QgsFeature(self.get_layer(table).fields())
            for name in ("place", "place_id", "place_type"):
                after[name] = point[name]
            after.setGeometry(geometry)
        else:
            return None
        after["mentions"], after["documents"] = len(mentions), len({entry.doc_id for entry in mentions})
        return Edit(table, before, after)
