"""The Explore tab: the filter bar, the matching documents, and the text of the current one."""

from __future__ import annotations

from qgis.core import QgsProject, QgsVectorLayer
from qgis.gui import QgsMapCanvas
from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtGui import QShowEvent
from qgis.PyQt.QtWidgets import QSplitter, QWidget

from ...bridge.translation import tr
from ...engine.core.errors import PlacelensError
from ...engine.core.source_paths import SourcePaths
from ..common import map_extent
from ..common.widgets import ElidedLabel, create_hbox, create_tool_button, create_vbox
from ..review.controller import ReviewController
from ..review.index import Entry, ResultIndex
from ..review.summary_widget import format_counts
from ..review.text_view import TextView
from .document_list import DocumentModel, DocumentView
from .filter_bar import FilterBar
from .layer_sync import filter_layers, read_filter
from .polygon_selection import PolygonSelectionWatcher, SelectedArea
from .selection import Filter, Selection, apply_filter

_SPLITTER_SIZES = [400, 400]


class ExplorePanel(QWidget):
    filter_changed = pyqtSignal(object)
    """An `EntryFilter` that remains valid through corrections, or None if no filter is active."""
    rows_changed = pyqtSignal(object)
    """A `RowFilter`, or None if no filter is active."""
    area_selected = pyqtSignal(object)
    """The polygon layer whose selection now restricts the list."""
    select_tool_requested = pyqtSignal()

    def __init__(self, canvas: QgsMapCanvas, controller: ReviewController) -> None:
        super().__init__()
        self._canvas, self._controller = canvas, controller
        self._selection: Selection | None = None
        self._area: SelectedArea | None = None
        self._current_doc_id: str | None = None

        self.filter_bar, self.text_view, self.count_label = FilterBar(), TextView(), ElidedLabel()
        self.document_model = DocumentModel()
        self.document_view = DocumentView(self.document_model)
        tooltip = tr("Select an area on the map to list its documents")
        select_button = create_tool_button("mActionSelectRectangle", tooltip, self.select_tool_requested.emit)
        self.deselect_button = create_tool_button("mActionDeselectAll", tr("Deselect the area"), self._deselect_area)
        zoom_button = create_tool_button("mActionZoomToSelected", tr("Zoom to this document"), self._zoom_to_document)
        self.text_view.header.addWidget(zoom_button)
        splitter = QSplitter(Qt.Orientation.Vertical)
        splitter.setChildrenCollapsible(False)
        splitter.addWidget(self.document_view)
        splitter.addWidget(self.text_view)
        splitter.setSizes(_SPLITTER_SIZES)
        header = create_hbox(self.count_label, self.deselect_button, select_button)
        self.setLayout(create_vbox(self.filter_bar, header, splitter, margin=6))
        self.layout().setStretchFactor(splitter, 1)

        self._polygon_watcher = PolygonSelectionWatcher(self)
        self._polygon_watcher.changed.connect(self._on_polygon_selection)
        self.filter_bar.changed.connect(self._on_filter_changed)
        self.document_view.selectionModel().selectionChanged.connect(self._on_document_selected)
        self.document_view.activated.connect(self._zoom_to_document)
        self.text_view.mention_clicked.connect(self._on_mention_clicked)
        controller.opened.connect(self._on_opened)
        controller.changed.connect(self._on_changed)
        controller.busy_changed.connect(self._show_document)
        self._on_opened()

    def unload(self) -> None:
        self._polygon_watcher.unload()

    def showEvent(self, event: QShowEvent) -> None:
        if self._selection is None:
            self._reload(self.filter_bar.get_filter())
        self._show_document()

    def _get_index(self) -> ResultIndex | None:
        return self._controller.session.store.index if self._controller.session else None

    def _on_opened(self) -> None:
        result = self._controller.get_result()
        self._area = self._current_doc_id = None
        self.text_view.source_paths = SourcePaths(result.input_paths if result else [])
        self.filter_bar.setEnabled(self._get_index() is not None)
        self._reload(read_filter(result) if result else Filter())
        self._emit_entry_filter()

    def _on_filter_changed(self) -> None:
        self._apply_filter()
        self._emit_entry_filter()

    def _emit_entry_filter(self) -> None:
        criteria, doc_ids = self.filter_bar.get_filter(), self._selection.doc_ids if self._selection else ()

        def matches(entry: Entry) -> bool:
            return entry.doc_id in doc_ids and (not entry.is_mention or criteria.matches_mention(entry))

        self.filter_changed.emit(matches if self._selection and criteria.is_active else None)

    def _on_changed(self) -> None:
        """A correction must not wait for a pass over the index that nothing displays."""
        self._selection = None
        if self.isVisible():
            self._reload(self.filter_bar.get_filter())
        elif self.filter_bar.get_filter().is_active:
            self._apply_filter()
            self._selection = None

    def _reload(self, criteria: Filter) -> None:
        self._controller.wait_for_edit()
        self.filter_bar.load_choices(self._get_index())
        self.filter_bar.set_filter(criteria)
        self.document_model.load_documents(self._get_index())
        self._apply_filter()

    def _apply_filter(self) -> None:
        self._controller.wait_for_edit()
        criteria, index, result = self.filter_bar.get_filter(), self._get_index(), self._controller.get_result()
        self._selection = selection = apply_filter(index, criteria) if index else None
        self.filter_bar.clear_button.setEnabled(criteria.is_active)
        self.filter_bar.histogram.show_counts(selection.day_counts if selection else {}, criteria.days)
        row_filter = selection.build_row_filter(index) if index and selection and criteria.is_active else None
        if index and result and (names := filter_layers(result, criteria, row_filter)):
            message = tr('The filter does not apply to the layer "{layer}" while it is being edited.')
            self._controller.failed.emit(message.format(layer=names[0]))
        self._list_documents()
        self.rows_changed.emit(row_filter)

    def _list_documents(self) -> None:
        mentions, doc_ids = (self._selection.mentions, self._selection.doc_ids) if self._selection else ([], ())
        if self._area:
            mentions = self._area.filter_mentions(mentions)
            doc_ids = {entry.doc_id for entry in mentions}
        counts = format_counts(len(mentions), len(doc_ids)) if self._selection else ""
        self.count_label.set_text(f"{self._area.title}: {counts}" if self._area else counts)
        self.deselect_button.setEnabled(self._area is not None)
        if self._selection is None:
            placeholder = tr("Reading the result…") if self._controller.path else tr("Map some text first.")
        else:
            placeholder = tr("No document has a place in this area.") if self._area else tr("No document matches.")
        self.document_view.placeholder = placeholder
        self.document_model.show_documents(doc_ids)
        rows = (row for row, entry in enumerate(self.document_model.documents) if entry.doc_id == self._current_doc_id)
        if self.document_model.documents:
            self.document_view.select_only(next(rows, 0))
        self._on_document_selected()

    def _on_polygon_selection(self, layer: QgsVectorLayer) -> None:
        if self._get_index() is None:
            return
        if layer.selectedFeatureCount():
            self._area = SelectedArea(layer)
        elif self._area and self._area.layer_id == layer.id():
            self._area = None
        else:
            return
        if self._selection:
            self._list_documents()
        if self._area:
            self.area_selected.emit(layer)

    def _deselect_area(self) -> None:
        layer = QgsProject.instance().mapLayer(self._area.layer_id) if self._area else None
        self._area = None
        if layer is not None:
            layer.removeSelection()
        self._list_documents()

    def _on_document_selected(self) -> None:
        rows = self.document_view.get_selected_rows()
        self._current_doc_id = self.document_model.documents[rows[0]].doc_id if rows else None
        self._show_document()
        if self.document_view.hasFocus():
            map_extent.flash_positions(self._canvas, [(entry.lon, entry.lat) for entry in self._list_points()])

    def _show_document(self, current: Entry | None = None) -> None:
        session, doc_id = self._controller.session, self._current_doc_id
        if session is None or doc_id is None:
            self.text_view.show_document(None, [], None)
        elif self.isVisible() and not self._controller.is_busy:
            mentions, document = session.store.index.get_document_mentions(doc_id), self.text_view.document
            if current is None and self._area:
                current = next(iter(self._area.filter_mentions(mentions)), None)
            try:
                document = document if document and document.doc_id == doc_id else session.read_document(doc_id)
            except PlacelensError as error:
                self._controller.failed.emit(str(error))
            else:
                self.text_view.show_document(document, mentions, current)

    def _list_points(self) -> list[Entry]:
        index, doc_id = self._get_index(), self._current_doc_id
        mentions = index.get_document_mentions(doc_id) if index and doc_id and not self._controller.is_busy else []
        return [entry for entry in mentions if entry.table == "POINTS"]

    def _zoom_to_document(self) -> None:
        self._zoom_to_points(self._list_points())

    def _on_mention_clicked(self, entry: Entry) -> None:
        self._show_document(entry)
        self._zoom_to_points([entry] if entry.table == "POINTS" else [])

    def _zoom_to_points(self, entries: list[Entry]) -> None:
        rows = [(entry.lon, entry.lat, entry.radius_m) for entry in entries]
        if (extent := map_extent.compute_positions_extent(rows)) is not None:
            map_extent.zoom_to_extent(self._canvas, extent)
            map_extent.flash_positions(self._canvas, [row[:2] for row in rows])
