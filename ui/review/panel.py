"""The Review tab, which synchronizes the queue, the text, the candidates and the canvas."""

from __future__ import annotations

from functools import partial

from qgis.gui import QgsFilterLineEdit, QgsMapCanvas
from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtGui import QHideEvent, QShowEvent
from qgis.PyQt.QtWidgets import QComboBox, QSplitter, QWidget

from ...bridge.translation import tr
from ...engine.core.errors import PlacelensError
from ...engine.core.records import Place
from ...engine.core.source_paths import SourcePaths
from ..common import map_extent
from ..common.parameter_form import allow_shrinking
from ..common.widgets import ElidedLabel, create_hbox, create_tool_button, create_vbox
from .action_bar import ActionBar
from .candidates import CandidatePanel
from .controller import ReviewController
from .corrections_menu import CorrectionsMenuButton
from .index import Entry, State
from .map_tools import CandidateMarkers
from .queue import EntryFilter, QueueModel, QueueView, Scope, get_scope_titles
from .shortcuts import ShortcutFilter
from .store import Change
from .text_view import TextView

_SPLITTER_SIZES = [250, 400, 300]
_MAX_CANDIDATES_IN_VIEW = 2


class ReviewPanel(QWidget):
    select_tool_requested = pyqtSignal()

    def __init__(self, canvas: QgsMapCanvas, controller: ReviewController) -> None:
        super().__init__()
        self._canvas, self._controller = canvas, controller
        self.current_entry: Entry | None = None
        self._is_updating_selection = False
        self._entry_filter: EntryFilter | None = None

        self.scope_box = allow_shrinking(QComboBox())
        for scope, title in get_scope_titles().items():
            self.scope_box.addItem(title, scope.value)
        self.filter_box = QgsFilterLineEdit()
        self.filter_box.setPlaceholderText(tr("Filter"))
        self.queue = QueueModel()
        self.queue_view = QueueView(self.queue)
        self.text_view, self.candidates, self.markers = TextView(), CandidatePanel(), CandidateMarkers(canvas)
        self.action_bar = ActionBar(canvas, controller, self.queue_view, self.text_view, self.candidates)
        self.menu_button = CorrectionsMenuButton(controller)
        self.status_label = ElidedLabel()

        splitter = QSplitter(Qt.Orientation.Vertical)
        splitter.setChildrenCollapsible(False)
        for widget in (self.queue_view, self.text_view, self.candidates):
            splitter.addWidget(widget)
        splitter.setSizes(_SPLITTER_SIZES)
        tooltip = tr("Click a point to read its text")
        select_button = create_tool_button("mActionSelectRectangle", tooltip, self.select_tool_requested.emit)
        header = create_hbox(self.scope_box, self.filter_box, select_button)
        footer = create_hbox(
            self.status_label, self.action_bar.undo_button, self.action_bar.redo_button, self.menu_button
        )
        self.status_slot = create_vbox()
        """A widget here takes its height from the splitter, so no button moves."""
        self.setLayout(create_vbox(header, splitter, self.status_slot, self.action_bar, footer, margin=6))
        self.layout().setStretchFactor(splitter, 1)

        group_shortcuts = ShortcutFilter(self.queue_view)
        group_shortcuts.bind_key("Left", partial(self._step_within_group, -1))
        group_shortcuts.bind_key("Right", partial(self._step_within_group, 1))
        self.scope_box.currentIndexChanged.connect(self._reload_queue)
        self.filter_box.textChanged.connect(self._reload_queue)
        self.filter_box.returnPressed.connect(self.queue_view.setFocus)
        self.action_bar.by_name_box.toggled.connect(self._on_grouping_toggled)
        self.queue_view.selectionModel().selectionChanged.connect(self._on_selection_changed)
        self.text_view.mention_clicked.connect(self.select_entry)
        self.candidates.places_changed.connect(self._update_markers)
        self.candidates.highlighted.connect(self._zoom_to_places)
        controller.opened.connect(self._on_opened)
        controller.changed.connect(self._on_changed)
        # The selection can change while the result's file is busy.
        controller.busy_changed.connect(self._on_selection_changed)
        self._on_opened()

    def unload(self) -> None:
        self.action_bar.unload()
        self._canvas.scene().removeItem(self.markers)

    def set_entry_filter(self, entry_filter: EntryFilter | None) -> None:
        """Apply the filter of the Explore tab. A hidden queue is reloaded only when it is next needed."""
        self._entry_filter = entry_filter
        if self.isVisible():
            self._refresh_filter()

    def _refresh_filter(self) -> None:
        if self.queue.entry_filter is not self._entry_filter:
            self._reload_queue()

    def show_scope(self, scope: Scope) -> None:
        self._refresh_filter()
        self.filter_box.clear()
        self.scope_box.setCurrentIndex(self.scope_box.findData(scope.value))
        self._select_row(0)
        self.queue_view.setFocus()

    def select_entry(self, entry: Entry | None, *, zoom: bool = True) -> None:
        if self._controller.is_busy:
            return
        if entry:
            self._refresh_filter()
        row = self.queue.find_row(entry) if entry else None
        self._is_updating_selection = True
        if row is None:
            self.queue_view.clearSelection()
        else:
            self.queue_view.select_only(row)
        self._is_updating_selection = False
        self._set_current_entry(entry, zoom)

    def showEvent(self, event: QShowEvent) -> None:
        self.markers.show()
        self._refresh_filter()
        if self.current_entry is None:
            self._select_row(0)

    def hideEvent(self, event: QHideEvent) -> None:
        self.markers.hide()
        self.action_bar.position_tool.stop()

    def _set_current_entry(self, entry: Entry | None, zoom: bool) -> None:
        self.current_entry = entry
        self._update_status()
        try:
            self._show_entry(entry)
            if zoom and entry:
                self._zoom_to_places(*self._list_places_in_view(entry))
        except PlacelensError as error:
            self._show_entry(None)
            self._controller.failed.emit(str(error))

    def _show_entry(self, entry: Entry | None) -> None:
        session, document, mentions, placement = self._controller.session, None, [], None
        if session and entry and entry.doc_id in session.store.index.documents:
            document = self.text_view.document
            if document is None or document.doc_id != entry.doc_id:
                document = session.read_document(entry.doc_id)
            mentions = session.store.index.get_document_mentions(entry.doc_id)
            placement = session.read_placement(entry) if entry.is_mention else None
        self.text_view.show_document(document, mentions, entry if placement else None)
        self.action_bar.set_mention(entry, placement)
        self.candidates.show_placement(placement, entry.outcome if entry else "")
        if placement and placement.review_state == "marked":
            self.candidates.search_box.setText(placement.mention.text)

    def _find_current_row(self) -> int | None:
        return self.queue.find_row(self.current_entry) if self.current_entry else None

    def _update_status(self) -> None:
        row, row_count = self._find_current_row(), self.queue.rowCount()
        selected_count = len(self.queue_view.get_selected_rows())
        if selected_count > 1:
            status = tr("{count:,} of {total:,} selected").format(count=selected_count, total=row_count)
        elif row is None or self.current_entry is None:
            status = tr("{total:,} listed").format(total=row_count)
        else:
            status = tr("{number:,} of {total:,}").format(number=row + 1, total=row_count)
            if len(group := self.queue.get_group(row)) > 1:
                position = tr("mention {number:,} of {total:,} (← →)")
                status += " · " + position.format(number=group.index(self.current_entry) + 1, total=len(group))
        self.status_label.set_text(self._controller.status_text or status)

    def _on_selection_changed(self) -> None:
        if self._is_updating_selection:
            return
        rows = self.queue_view.get_selected_rows()
        row = self.queue_view.currentIndex().row()
        row = row if row in rows or not rows else rows[0]
        if rows and row != self._find_current_row() and not self._controller.is_busy:
            self._set_current_entry(self.queue.get_group(row)[0], zoom=True)
        else:
            self._update_status()

    def _select_row(self, row: int) -> None:
        self.select_entry(self.queue.get_group(row)[0] if self.queue.rowCount() else None)

    def _step_within_group(self, step: int) -> None:
        if self.current_entry and (row := self._find_current_row()) is not None:
            group = self.queue.get_group(row)
            self.select_entry(group[(group.index(self.current_entry) + step) % len(group)])

    def _on_opened(self) -> None:
        self.current_entry = None
        self._show_entry(None)
        session, result = self._controller.session, self._controller.get_result()
        self.text_view.source_paths = SourcePaths(result.input_paths if result else [])
        needs_review = session is None or session.store.index.count_entries(State.DOUBTFUL, State.UNMATCHED)
        self.scope_box.setCurrentIndex(self.scope_box.findData((Scope.TO_REVIEW if needs_review else Scope.ALL).value))
        self._reload_queue()

    def _on_grouping_toggled(self) -> None:
        entry = self.current_entry
        self._reload_queue()
        self.select_entry(entry)
        self.queue_view.setFocus()

    def _reload_queue(self) -> None:
        session, scope = self._controller.session, Scope(self.scope_box.currentData())
        self._controller.wait_for_edit()
        self.queue.entry_filter = self._entry_filter
        index, filter_text = session.store.index if session else None, self.filter_box.text()
        self.queue.load_entries(index, scope, filter_text, self.action_bar.by_name_box.isChecked())
        if session is None:
            placeholder = tr("Reading the result…") if self._controller.path else tr("Map some text first.")
        elif scope is Scope.TO_REVIEW and not filter_text and self._entry_filter is None:
            placeholder = tr("Nothing is left to review.")
        else:
            placeholder = tr("Nothing here.")
        self.queue_view.placeholder = placeholder
        if self.isVisible():
            self._select_row(0)
        else:
            self.select_entry(None)

    def _on_changed(self, change: Change) -> None:
        row = self._find_current_row()
        sort_key = None if row is None else self.queue.get_sort_key(row)
        self._is_updating_selection = True
        self.queue.apply_change(change)
        self._is_updating_selection = False
        entry = self._find_changed_entry(change)
        if sort_key and not (change.needs_verdict and entry and entry.is_mention):
            self._select_row(self.queue.find_next_row(sort_key))
        else:
            self.select_entry(entry)

    def _find_changed_entry(self, change: Change) -> Entry | None:
        """Return the mention that `change` modified, or its document if the mention was removed."""
        session = self._controller.session
        if session is None or not (change.added or change.removed):
            return self.current_entry
        old_entries = {entry._replace(is_primary=False) for entry in change.removed}
        mentions = [
            item for item in change.added if item.is_mention and item._replace(is_primary=False) not in old_entries
        ]
        current_doc_id = self.current_entry and self.current_entry.doc_id
        document = session.store.index.documents.get(change.removed[0].doc_id) if change.removed else None
        return min(mentions, key=lambda entry: entry.doc_id != current_doc_id, default=document)

    def _update_markers(self) -> None:
        placement = self.action_bar.placement
        self.markers.set_places(placement.place if placement else None, self.candidates.places)

    def _list_places_in_view(self, entry: Entry) -> list[Place]:
        """An uncertain mention is shown with its best candidates and its document's primary place."""
        placement, session = self.action_bar.placement, self._controller.session
        places = [placement.place] if placement and placement.place else []
        if session is None or entry.state in (State.CONFIDENT, State.CONFIRMED):
            return places
        places += placement.runners_up[:_MAX_CANDIDATES_IN_VIEW] if placement else []
        primary = (item for item in session.store.index.get_document_mentions(entry.doc_id) if item.is_primary)
        return places + [place for item in primary if (place := session.read_placement(item).place)]

    def _zoom_to_places(self, *places: Place) -> None:
        if places and self.isVisible():
            map_extent.zoom_to_extent(self._canvas, map_extent.compute_place_extent(*places))
