"""The canvas item that draws the candidates, and the map tool that picks a position."""

from __future__ import annotations

from contextlib import suppress

from qgis.core import QgsCoordinateTransform, QgsCsException, QgsDistanceArea, QgsPointXY, QgsProject
from qgis.gui import QgsMapCanvas, QgsMapCanvasItem, QgsMapMouseEvent, QgsMapTool
from qgis.PyQt.QtCore import QPointF, QRectF, Qt, pyqtSignal
from qgis.PyQt.QtGui import QColor, QKeyEvent, QPainter, QPen

from ...engine.core.corrections import REVIEW_GEOCODER
from ...engine.core.records import Mention, Place, Precision
from ..common.map_extent import create_canvas_transform

_MARKER_COLOR = QColor("#c2185b")
_RING_PIXELS, _DISC_PIXELS = 13, 9
_CLICK_ERROR_PIXELS = 5
"""The assumed error of a click."""
_MIN_RADIUS_M, _MIN_AREA_RADIUS_M = 5, 1000
_MAX_EXACT_RADIUS_M = 250
_EXACT_KINDS: tuple[Precision, ...] = ("address", "block", "intersection", "segment", "venue", "coordinates", "street")


class CandidateMarkers(QgsMapCanvasItem):
    def __init__(self, canvas: QgsMapCanvas) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self.current_place: Place | None = None
        self.candidates: list[Place] = []

    def set_places(self, current_place: Place | None, candidates: list[Place]) -> None:
        self.current_place, self.candidates = current_place, candidates
        self.update()

    def boundingRect(self) -> QRectF:
        return QRectF(self._canvas.rect())

    def updatePosition(self) -> None:
        self.prepareGeometryChange()
        self.setPos(0, 0)
        self.update()

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        # The best candidates are drawn last, on top.
        for number, place in reversed(list(enumerate(self.candidates, start=1))):
            if (center := self._get_pixel_position(place)) is not None:
                painter.setPen(QPen(Qt.GlobalColor.white, 1.5))
                painter.setBrush(_MARKER_COLOR)
                painter.drawEllipse(center, _DISC_PIXELS, _DISC_PIXELS)
                corner = QPointF(_DISC_PIXELS, _DISC_PIXELS)
                painter.drawText(QRectF(center - corner, center + corner), Qt.AlignmentFlag.AlignCenter, str(number))
        if self.current_place and (center := self._get_pixel_position(self.current_place)) is not None:
            painter.setBrush(Qt.BrushStyle.NoBrush)
            for color, width in ((QColor(Qt.GlobalColor.white), 5), (_MARKER_COLOR, 3)):
                painter.setPen(QPen(color, width))
                painter.drawEllipse(center, _RING_PIXELS, _RING_PIXELS)

    def _get_pixel_position(self, place: Place) -> QPointF | None:
        with suppress(QgsCsException):
            center = self.toCanvasCoordinates(create_canvas_transform(self._canvas).transform(place.lon, place.lat))
            if self.boundingRect().contains(center):
                return center
        return None


class PositionTool(QgsMapTool):
    """Captures one click and restores the previous map tool. Escape or a right click cancels."""

    clicked = pyqtSignal(float, float, float)
    """Latitude, longitude, and the uncertainty in meters at the current scale."""

    def __init__(self, canvas: QgsMapCanvas) -> None:
        super().__init__(canvas)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self._previous_tool: QgsMapTool | None = None

    def start(self) -> None:
        if not self.isActive():
            self._previous_tool = self.canvas().mapTool()
            self.canvas().setMapTool(self)

    def stop(self) -> None:
        if self.isActive():
            self.canvas().unsetMapTool(self)
            if self._previous_tool is not None:
                self.canvas().setMapTool(self._previous_tool)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.stop()

    def canvasReleaseEvent(self, event: QgsMapMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            self.stop()
            return
        point = event.mapPoint()
        offset_point = QgsPointXY(point.x() + _CLICK_ERROR_PIXELS * self.canvas().mapUnitsPerPixel(), point.y())
        transform = create_canvas_transform(self.canvas())
        inverse = QgsCoordinateTransform(transform.destinationCrs(), transform.sourceCrs(), QgsProject.instance())
        try:
            point, offset_point = inverse.transform(point), inverse.transform(offset_point)
        except QgsCsException:
            return
        if abs(point.y()) > 90 or abs(point.x()) > 180:
            return
        distance_area = QgsDistanceArea()
        distance_area.setSourceCrs(transform.sourceCrs(), QgsProject.instance().transformContext())
        distance_area.setEllipsoid("EPSG:7030")
        self.stop()
        self.clicked.emit(point.y(), point.x(), max(_MIN_RADIUS_M, distance_area.measureLine(point, offset_point)))


def create_manual_place(mention: Mention, lat: float, lon: float, radius_m: float) -> Place:
    """Create the place for a position that the user gave. A large `radius_m` limits its precision to "area"."""
    is_exact = radius_m <= _MAX_EXACT_RADIUS_M
    precision = next((kind for kind in _EXACT_KINDS if is_exact and kind == mention.kind), None)
    if precision is None and is_exact and mention.kind == "inferred":
        precision = "venue"
    if precision in (None, "street"):
        # A position does not determine the extent of a town or street.
        radius_m = max(radius_m, _MIN_AREA_RADIUS_M)
    name = " ".join(mention.text.split()) or f"{lat:.5f}, {lon:.5f}"
    place_id = f"{REVIEW_GEOCODER}:{lat:.6f},{lon:.6f}"
    return Place(place_id, name, mention.kind, lat, lon, precision or "area", radius_m, 1.0, REVIEW_GEOCODER)
