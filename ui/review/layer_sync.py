"""Synchronizes the project's layers with the review."""

from __future__ import annotations

from qgis.core import QgsProject, QgsVectorLayer
from qgis.PyQt.QtCore import QObject, QTimer, pyqtSignal

from .controller import ReviewController
from .results_panel import ResultsPanel

_RELOAD_DELAY_MS = 50


class LayerSync(QObject):
    selected = pyqtSignal(object)
    """The entry for a feature that was selected on the map or in an attribute table."""

    def __init__(self, controller: ReviewController, results: ResultsPanel) -> None:
        super().__init__(results)
        self._controller, self._results = controller, results
        self._outputs_by_layer_id: dict[str, str] = {}
        """The watched layers' outputs, by layer id."""
        self._reload_timer = QTimer(self)
        self._reload_timer.setSingleShot(True)
        self._reload_timer.setInterval(_RELOAD_DELAY_MS)
        self._reload_timer.timeout.connect(self._reload_layers)
        results.refreshed.connect(self._connect_layers)
        controller.changed.connect(lambda: self._reload_timer.start())

    def unload(self) -> None:
        for layer in self._get_layers():
            layer.selectionChanged.disconnect(self._on_selection)
            layer.afterCommitChanges.disconnect(self._on_manual_edit)
            layer.subsetStringChanged.disconnect(self._on_subset_changed)
        self._outputs_by_layer_id = {}

    def _get_layers(self) -> list[QgsVectorLayer]:
        return [layer for layer in map(QgsProject.instance().mapLayer, self._outputs_by_layer_id) if layer is not None]

    def _connect_layers(self) -> None:
        self.unload()
        result = self._results.get_result()
        self._outputs_by_layer_id = {layer.id(): output for output, layer in result.layers.items()} if result else {}
        for layer in self._get_layers():
            layer.selectionChanged.connect(self._on_selection)
            layer.afterCommitChanges.connect(self._on_manual_edit)
            layer.subsetStringChanged.connect(self._on_subset_changed)

    def _on_selection(self) -> None:
        layer, session = self.sender(), self._controller.session
        if session is None or self._controller.is_busy or layer.selectedFeatureCount() == 0:
            return
        # The Explore tab lists the documents of a polygon.
        if self._outputs_by_layer_id[layer.id()] == "POLYGONS":
            return
        # Mentions of one place share a position, so a click selects them all.
        row, index = (self._outputs_by_layer_id[layer.id()], min(layer.selectedFeatureIds())), session.store.index
        entry = index.entries.get(row)
        for place_id in (place_id for place_id, shape_row in index.shape_rows.items() if shape_row == row):
            entry = min(index.get_place_mentions(place_id), default=None)
        if entry:
            self.selected.emit(entry)

    def _on_subset_changed(self) -> None:
        """QGIS switches a filtered layer's file to WAL mode, after which a handle opened earlier reads no rows."""
        if self._controller.session and not self._controller.is_busy:
            self._controller.session.store.close()

    def _on_manual_edit(self) -> None:
        self._controller.open_result(self._controller.path)

    def _reload_layers(self) -> None:
        if self._controller.is_busy:
            self._reload_timer.start()
            return
        for layer in self._get_layers():
            layer.reload()
            layer.updateFields()
            layer.updateExtents()
            layer.triggerRepaint()
