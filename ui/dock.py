"""The Placelens dock: its tabs run the algorithms, filter their results, and correct them."""

from __future__ import annotations

from qgis.core import QgsMimeDataUtils, QgsProject, QgsRectangle, QgsVectorLayer
from qgis.gui import QgisInterface, QgsDockWidget, QgsScrollArea
from qgis.PyQt.QtCore import QSize, Qt, QTimer
from qgis.PyQt.QtGui import QDragEnterEvent, QDropEvent, QShowEvent
from qgis.PyQt.QtWidgets import QFrame, QTabWidget, QWidget

from ..bridge.translation import tr
from .common import map_extent
from .common.tasks import cancel_all_tasks
from .common.widgets import MessageBar, create_vbox
from .explore.panel import ExplorePanel
from .explore.polygon_selection import is_polygon_layer
from .results.basemap import add_basemap, add_street_layers, set_web_mercator
from .results.result import Layers
from .results.time_steps import prepare_temporal_controller
from .review.controller import ReviewController
from .review.index import Entry
from .review.layer_sync import LayerSync
from .review.panel import ReviewPanel
from .review.queue import Scope
from .review.results_panel import ResultsPanel
from .run.input_pages import get_dropped_paths
from .run.panel import RunPanel
from .run.result_updater import ResultUpdater
from .run.sample import STREETS_EXTENT, read_sample_gazetteer_info
from .status_area import StatusArea

_WIDTH_IN_CHARACTERS = 50
_MARGIN = 6
_MAX_COVERAGE_WIDTH_DEGREES = 180


class Dock(QgsDockWidget):
    def __init__(self, iface: QgisInterface) -> None:
        super().__init__("Placelens", iface.mainWindow())
        self.setObjectName("PlacelensDock")
        self.setAcceptDrops(True)
        self._iface = iface

        self.message_bar, self.controller = MessageBar(), ReviewController()
        self.run_panel = RunPanel(iface.mapCanvas(), iface.layerTreeView(), self.message_bar)
        self.results_panel = ResultsPanel(self.controller, self.message_bar)
        self.review_panel = ReviewPanel(iface.mapCanvas(), self.controller)
        self.explore_panel = ExplorePanel(iface.mapCanvas(), self.controller)
        self._status_area = StatusArea(
            self.run_panel.progress, self.message_bar, self.explore_panel.filter_bar.clear_filter
        )
        self._layer_sync = LayerSync(self.controller, self.results_panel)
        self._updater = ResultUpdater(self.run_panel, self.results_panel, self.controller, self.message_bar)
        self.tabs = QTabWidget()
        self.tabs.setDocumentMode(True)
        self.tabs.addTab(self._create_map_tab(), tr("Map"))
        self.tabs.addTab(self.explore_panel, tr("Explore"))
        self.tabs.addTab(self.review_panel, tr("Review"))
        body = _Body()
        self._status_slot = create_vbox()
        self._status_slot.setContentsMargins(_MARGIN, 0, _MARGIN, 0)
        body.setLayout(create_vbox(self.tabs, self._status_slot))
        body.layout().setStretchFactor(self.tabs, 1)
        self.setWidget(body)

        self.run_panel.layers_added.connect(self._on_layers_added)
        self.run_panel.sample_streets_used.connect(self._show_sample_streets)
        self.run_panel.result_stored.connect(self.results_panel.show_new_result)
        self.results_panel.review_requested.connect(self._open_review)
        self.run_panel.running_changed.connect(self.results_panel.set_running)
        self.run_panel.library.changed.connect(self.results_panel.street_prompt.refresh)
        self.results_panel.update_requested.connect(self._updater.update_result)
        self.results_panel.street_prompt.download_prompt.confirmed.connect(self._updater.download_and_remap)
        self.results_panel.street_prompt.remap_requested.connect(lambda: self._updater.update_result(remap=True))
        self._updater.remapped.connect(self._on_layers_added)
        self._updater.updating_changed.connect(self._disable_result_widgets)
        for button in (self.results_panel.save_button, self.results_panel.coverage_button):
            button.run_requested.connect(self.run_panel.run_algorithm)
        self.results_panel.coverage_button.layer_added.connect(self._zoom_to_coverage)
        self.explore_panel.rows_changed.connect(self.results_panel.set_row_filter)
        self.explore_panel.filter_changed.connect(self.review_panel.set_entry_filter)
        self.explore_panel.filter_changed.connect(self._update_status_area)
        self.explore_panel.area_selected.connect(self._on_area_selected)
        self.explore_panel.select_tool_requested.connect(self._activate_area_tool)
        self.tabs.currentChanged.connect(self._update_status_area)
        self.review_panel.select_tool_requested.connect(self._activate_select_tool)
        self._layer_sync.selected.connect(self._on_map_selection)
        self.controller.edit_started.connect(self.message_bar.hide)
        self.controller.message_posted.connect(self.message_bar.show_message)
        self.controller.failed.connect(self.message_bar.show_error)
        QgsProject.instance().writeProject.connect(self.run_panel.finish_storing)
        self._update_status_area()
        self.results_panel.refresh_results()

    def unload(self) -> None:
        self.run_panel.unload()
        self.controller.open_result(None)
        self.review_panel.unload()
        self.explore_panel.unload()
        self._layer_sync.unload()
        cancel_all_tasks()

    def showEvent(self, event: QShowEvent) -> None:
        # Set-up may have been run from the Processing toolbox meanwhile.
        self.run_panel.refresh()
        super().showEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        mime_data = event.mimeData()
        if get_dropped_paths(mime_data) or mime_data.hasText() or QgsMimeDataUtils.isUriList(mime_data):
            # A move action would remove a dragged layer from the layer tree.
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        mime_data = event.mimeData()
        uris = QgsMimeDataUtils.decodeUriList(mime_data) if QgsMimeDataUtils.isUriList(mime_data) else []
        layer = QgsProject.instance().mapLayer(uris[0].layerId) if uris else None
        if isinstance(layer, QgsVectorLayer):
            self.run_panel.select_page(self.run_panel.layer_page)
            self.run_panel.layer_page.layer_box.setLayer(layer)
        elif paths := get_dropped_paths(mime_data):
            self.run_panel.files_page.add_paths(paths)
            self.run_panel.select_page(self.run_panel.files_page)
        elif mime_data.hasText():
            self.run_panel.text_page.appendPlainText(mime_data.text())
            self.run_panel.select_page(self.run_panel.text_page)
        self.tabs.setCurrentIndex(0)
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()

    def _create_map_tab(self) -> QWidget:
        page = QWidget()
        page.setLayout(create_vbox(self.run_panel, self.results_panel, None, margin=_MARGIN))
        area = QgsScrollArea()
        area.setFrameShape(QFrame.Shape.NoFrame)
        area.setWidgetResizable(True)
        area.setWidget(page)
        area.setVerticalOnly(True)
        return area

    def _update_status_area(self) -> None:
        """The buttons of the Review tab are at its bottom, and those of the other tabs at their top."""
        page = self.tabs.currentWidget()
        # A disabled tab would disable the Cancel button too.
        is_in_review = page is self.review_panel and page.isEnabled()
        (self.review_panel.status_slot if is_in_review else self._status_slot).addWidget(self._status_area)
        self._status_area.show()
        is_filtered = self.explore_panel.filter_bar.get_filter().is_active
        self._status_area.filter_notice.setVisible(is_filtered and page is not self.explore_panel)

    def _disable_result_widgets(self, is_disabled: bool) -> None:
        for panel in (self.results_panel, self.explore_panel, self.review_panel):
            panel.setDisabled(is_disabled)
        self._update_status_area()

    def _on_layers_added(self, layers: Layers) -> None:
        other_layers = set(QgsProject.instance().mapLayers().values()) - set(layers.values())
        is_first_result = not any(layer.isSpatial() for layer in other_layers)
        extent = map_extent.compute_overview_extent(layers["POINTS"]) if "POINTS" in layers else None
        self._iface.setActiveLayer(layers.get("POINTS"))

        def zoom_to_result() -> None:
            if extent is not None:
                map_extent.zoom_to_extent(self._iface.mapCanvas(), extent)

        if is_first_result:
            add_basemap()
            self._iface.actionMapTips().setChecked(True)
            # QGIS gives an empty project its CRS and its extent only after this event.
            QTimer.singleShot(0, set_web_mercator)
        QTimer.singleShot(0, zoom_to_result)
        if "POINTS" in layers:
            prepare_temporal_controller(self._iface.mapCanvas(), layers["POINTS"])

    def _show_sample_streets(self) -> None:
        add_street_layers([read_sample_gazetteer_info()])
        # This follows the zoom to the whole result.
        QTimer.singleShot(0, lambda: map_extent.zoom_to_extent(self._iface.mapCanvas(), QgsRectangle(*STREETS_EXTENT)))

    def _zoom_to_coverage(self, layer: QgsVectorLayer) -> None:
        """A gazetteer's areas are in EPSG:4326. The extent of those that cross the antimeridian spans the world."""
        if layer.extent().width() < _MAX_COVERAGE_WIDTH_DEGREES:
            map_extent.zoom_to_extent(self._iface.mapCanvas(), layer.extent())

    def _open_review(self, scope: Scope | None) -> None:
        self.tabs.setCurrentWidget(self.review_panel)
        if scope is not None:
            self.review_panel.show_scope(scope)
        self.review_panel.queue_view.setFocus()

    def _on_map_selection(self, entry: Entry) -> None:
        self.review_panel.select_entry(entry, zoom=False)
        self._open_review(None)

    def _on_area_selected(self, layer: QgsVectorLayer) -> None:
        """The user may instead be selecting the rows to map."""
        layer_page = self.run_panel.layer_page
        if not (layer_page.isVisible() and layer_page.layer_box.currentLayer() is layer):
            self.tabs.setCurrentWidget(self.explore_panel)

    def _activate_area_tool(self) -> None:
        """Select in the active layer if it has polygons, or else in the top visible layer that has."""
        layers = [self._iface.mapCanvas().currentLayer(), *QgsProject.instance().layerTreeRoot().checkedLayers()]
        if (layer := next(filter(is_polygon_layer, layers), None)) is not None:
            self._iface.setActiveLayer(layer)
            self._iface.actionSelect().trigger()

    def _activate_select_tool(self) -> None:
        if (result := self.results_panel.get_result()) and "POINTS" in result.layers:
            self._iface.setActiveLayer(result.layers["POINTS"])
            self._iface.actionSelect().trigger()


class _Body(QWidget):
    def sizeHint(self) -> QSize:
        return QSize(_WIDTH_IN_CHARACTERS * self.fontMetrics().averageCharWidth(), super().sizeHint().height())
