"""Watches the selection of the project's polygon layers, and finds the mentions that lie in it."""

from __future__ import annotations

import math
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsCsException,
    QgsDistanceArea,
    QgsExpression,
    QgsExpressionContext,
    QgsFeature,
    QgsGeometry,
    QgsMapLayer,
    QgsPoint,
    QgsProject,
    QgsRectangle,
    QgsVectorLayer,
    QgsWkbTypes,
)
from qgis.PyQt.QtCore import QObject, pyqtSignal

from ...bridge.compat import is_null
from ...bridge.translation import tr
from ...engine.core.area_rules import BORDER_TOLERANCE_M, CENTERLINE_PRECISIONS, MIN_DISC_OVERLAP
from ..common.map_extent import convert_to_degrees
from ..review.index import Entry


class SelectedArea:
    """The union of the selected features of a polygon layer."""

    def __init__(self, layer: QgsVectorLayer) -> None:
        features = layer.selectedFeatures()
        self.layer_id = layer.id()
        self.title = _get_feature_title(layer, features[0])
        if len(features) > 1:
            self.title = tr("{count:,} selected areas").format(count=len(features))
        self._names = {value.casefold() for item in features for value in item.attributes() if isinstance(value, str)}
        self._place_ids = {item["place_id"] for item in features} if "place_id" in layer.fields().names() else set()
        wgs84 = QgsCoordinateReferenceSystem("EPSG:4326")
        self._geometry = QgsGeometry.collectGeometry([item.geometry() for item in features if item.hasGeometry()])
        try:
            self._geometry.transform(QgsCoordinateTransform(layer.crs(), wgs84, QgsProject.instance()))
        except QgsCsException:
            self._geometry = QgsGeometry()
        if not self._geometry.isEmpty():
            parts = self._geometry.asGeometryCollection()
            self._geometry = QgsGeometry.unaryUnion([part.makeValid() for part in parts])
        calculator = QgsDistanceArea()
        calculator.setSourceCrs(wgs84, QgsProject.instance().transformContext())
        calculator.setEllipsoid("WGS84")
        self._max_radius_m = math.sqrt(calculator.measureArea(self._geometry) / (MIN_DISC_OVERLAP * math.pi))

    def filter_mentions(self, mentions: Iterable[Entry]) -> list[Entry]:
        """A place that is much larger than the area does not lie in it, although its point may."""
        if self._geometry.isEmpty():
            return []
        engine = QgsGeometry.createGeometryEngine(self._geometry.constGet())
        engine.prepareGeometry()
        tolerance = convert_to_degrees(BORDER_TOLERANCE_M)
        box = self._geometry.boundingBox().buffered(tolerance)
        west, south, east, north = box.xMinimum(), box.yMinimum(), box.xMaximum(), box.yMaximum()

        @lru_cache(None)
        def intersects(lon: float, lat: float, is_on_centerline: bool) -> bool:
            if not is_on_centerline:
                return bool(engine.intersects(QgsPoint(lon, lat)))
            square = QgsGeometry.fromRect(
                QgsRectangle(lon - tolerance, lat - tolerance, lon + tolerance, lat + tolerance)
            )
            return bool(engine.intersects(square.constGet()))

        def contains(entry: Entry) -> bool:
            if not (entry.table == "POINTS" and west <= entry.lon <= east and south <= entry.lat <= north):
                return False
            fits = entry.radius_m <= self._max_radius_m or entry.outcome.partition(",")[0].casefold() in self._names
            return fits and intersects(entry.lon, entry.lat, entry.precision in CENTERLINE_PRECISIONS)

        return [entry for entry in mentions if entry.place_id in self._place_ids or contains(entry)]


class PolygonSelectionWatcher(QObject):
    changed = pyqtSignal(object)
    """The polygon layer whose selection changed."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._connect_layers(QgsProject.instance().mapLayers().values())
        QgsProject.instance().layersAdded.connect(self._connect_layers)

    def unload(self) -> None:
        QgsProject.instance().layersAdded.disconnect(self._connect_layers)
        for layer in filter(is_polygon_layer, QgsProject.instance().mapLayers().values()):
            # A layer that was invalid when it was added was not connected.
            with suppress(TypeError):
                layer.selectionChanged.disconnect(self._on_selection_changed)

    def _connect_layers(self, layers: Iterable[QgsMapLayer]) -> None:
        for layer in filter(is_polygon_layer, layers):
            layer.selectionChanged.connect(self._on_selection_changed)

    def _on_selection_changed(self) -> None:
        self.changed.emit(self.sender())


def is_polygon_layer(layer: QgsMapLayer) -> bool:
    return isinstance(layer, QgsVectorLayer) and layer.geometryType() == QgsWkbTypes.GeometryType.PolygonGeometry


def _get_feature_title(layer: QgsVectorLayer, feature: QgsFeature) -> str:
    context = QgsExpressionContext(layer.createExpressionContext())
    context.setFeature(feature)
    value = QgsExpression(layer.displayExpression()).evaluate(context)
    return layer.name() if is_null(value) or value == "" else str(value)
