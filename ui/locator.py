"""Searches the offline gazetteers from QGIS's locator bar. No query leaves the machine."""

from __future__ import annotations

import json

from qgis.core import QgsFeedback, QgsGeometry, QgsLocatorContext, QgsLocatorFilter, QgsLocatorResult
from qgis.gui import QgsMapCanvas
from qgis.PyQt.QtGui import QIcon

from ..algorithms.common.base import ICON
from ..bridge.translation import tr
from ..engine.core.errors import PlacelensError
from ..engine.core.output_schema import build_place_row, parse_place_row

_MIN_QUERY_LENGTH = 2
_DEBOUNCE_MS = 200


class PlaceLocatorFilter(QgsLocatorFilter):
    def __init__(self, canvas: QgsMapCanvas) -> None:
        super().__init__()
        self._canvas = canvas
        self.setFetchResultsDelay(_DEBOUNCE_MS)
        # Otherwise every search for a layer or an action would start the engine.
        self.setUseWithoutPrefix(False)

    def clone(self) -> PlaceLocatorFilter:
        return PlaceLocatorFilter(self._canvas)

    def name(self) -> str:
        return "placelens"

    def displayName(self) -> str:
        return tr("Places, offline (Placelens)")

    def prefix(self) -> str:
        return "place"

    def fetchResults(self, text: str, context: QgsLocatorContext, feedback: QgsFeedback) -> None:
        # Imported late, since this filter is registered as QGIS starts.
        from .common import place_search

        if len(text.strip()) < _MIN_QUERY_LENGTH or feedback.isCanceled():
            return
        try:
            _, places = place_search.search_places(text)
        except PlacelensError as error:
            self.resultFetched.emit(QgsLocatorResult(self, str(error), ""))
            return
        for rank, place in enumerate(places):
            result = QgsLocatorResult(self, place.name, json.dumps(build_place_row(place)))
            result.description = place_search.describe_place(place)
            result.icon = QIcon(str(ICON))
            result.score = 1 / (rank + 1)
            self.resultFetched.emit(result)

    def triggerResult(self, result: QgsLocatorResult) -> None:
        from .common import map_extent

        if row := result.userData:
            extent = map_extent.compute_place_extent(parse_place_row(json.loads(row)))
            map_extent.zoom_to_extent(self._canvas, extent)
            center = QgsGeometry.fromPointXY(extent.center())
            self._canvas.flashGeometries([center], map_extent.create_canvas_transform(self._canvas).sourceCrs())
