"""The lower part of the Map tab: selects a result, shows its counts, and saves or exports it."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from qgis.core import QgsProject
from qgis.PyQt.QtCore import QTimer, pyqtSignal
from qgis.PyQt.QtWidgets import QComboBox, QGroupBox

from ...bridge.run_record import has_run_record
from ...bridge.translation import tr
from ..common.parameter_form import allow_shrinking
from ..common.widgets import (
    ActionPrompt,
    MessageBar,
    create_button,
    create_hbox,
    create_label,
    create_vbox,
    format_tooltip,
)
from ..results.layer_filter import RowFilter
from ..results.result import (
    Result,
    list_project_results,
)
from .controller import ReviewController
from .coverage_button import CoverageButton
from .index import State
from .queue import Scope
from .save_button import SaveButton
from .street_prompt import StreetPrompt
from .summary_widget import SummaryWidget


class ResultsPanel(QGroupBox):
    review_requested = pyqtSignal(object)
    update_requested = pyqtSignal()
    refreshed = pyqtSignal()

    def __init__(self, controller: ReviewController, message_bar: MessageBar) -> None:
        super().__init__(tr("Result"))
        self._controller, self._message_bar = controller, message_bar
        self.result_box = allow_shrinking(QComboBox())
        self.summary = SummaryWidget()
        self.street_prompt = StreetPrompt(controller)
        self._is_updatable = self._is_running = False
        self.update_button = create_button(tr("Update"), self.update_requested.emit, "mActionRefresh")
        self.update_button.setToolTip(tr("Map the new and changed documents of this result's files or layer"))
        self._unread_prompt = ActionPrompt(tr("See why"), partial(self.review_requested.emit, Scope.UNREAD))
        self.notes_label = create_label()
        self._notes: dict[Path, str] = {}
        self.review_button = create_button(tr("Review"), self._request_review)
        self.save_button = SaveButton(controller, message_bar)
        self.coverage_button = CoverageButton(controller, message_bar)
        self._row_filter: RowFilter | None = None
        header = create_hbox(self.result_box, self.update_button)
        header.setStretch(0, 1)
        actions = create_hbox(self.review_button, self.save_button, self.coverage_button)
        self.setLayout(
            create_vbox(
                header,
                self.summary,
                actions,
                self.notes_label,
                self._unread_prompt,
                self.street_prompt,
                margin=6,
            )
        )

        # Opening a project adds its layers one by one, and only then their groups.
        self._refresh_timer = QTimer(self)
        self._refresh_timer.setSingleShot(True)
        self._refresh_timer.timeout.connect(self.refresh_results)
        project = QgsProject.instance()
        for signal in (project.layersAdded, project.layersRemoved, project.layerTreeRoot().nameChanged):
            signal.connect(self._schedule_refresh)
        project.readProject.connect(self._schedule_refresh)
        project.cleared.connect(self.refresh_results)
        self.result_box.activated.connect(lambda: self.refresh_results(Path(self.result_box.currentData())))
        self.summary.scope_selected.connect(self.review_requested)
        self.save_button.moved.connect(self.refresh_results)
        controller.opened.connect(self._on_opened)
        controller.changed.connect(self._show_counts)

    def get_result(self) -> Result | None:
        return self._controller.get_result()

    def show_new_result(self, path: Path, notes: str) -> None:
        """`notes` lists which columns the run read and how many corrections it applied."""
        self._notes[path] = notes
        self.street_prompt.draw_streets_when_opened(path)
        self.refresh_results(path)

    def set_row_filter(self, row_filter: RowFilter | None) -> None:
        self._row_filter = self.save_button.row_filter = row_filter
        self._show_counts()

    def set_running(self, is_running: bool) -> None:
        self._is_running = is_running
        self._update_buttons()

    def refresh_results(self, preferred_path: Path | None = None) -> None:
        all_results = list_project_results()
        results = [result for result in all_results if result.is_readable]
        if newer := next((result for result in all_results if not result.is_readable), None):
            message = tr('"{title}" was made by a newer Placelens. Upgrade Placelens to review it.')
            self._message_bar.show_warning(message.format(title=newer.title))
        paths = [result.path for result in results]
        selected_path = next((path for path in (preferred_path, self._controller.path, *paths) if path in paths), None)
        self.result_box.clear()
        for result in results:
            self.result_box.addItem(result.title, str(result.path))
        self.result_box.setCurrentIndex(self.result_box.findData(str(selected_path)))
        self.result_box.setToolTip(format_tooltip(tr("Stored in {file}").format(file=selected_path)))
        self.setVisible(selected_path is not None)
        if selected_path != self._controller.path:
            self._controller.open_result(selected_path)
        self.refreshed.emit()

    def _request_review(self) -> None:
        self.review_requested.emit(None)

    def _schedule_refresh(self) -> None:
        self._refresh_timer.start()

    def _show_counts(self) -> None:
        index = self._controller.session.store.index if self._controller.session else None
        self.summary.show_counts(index, self._row_filter)
        notes = self._notes.get(self._controller.path or Path(), "")
        self.notes_label.setText(notes)
        self.notes_label.setVisible(bool(notes))
        unread_count = index.count_entries(State.UNREAD) if index else 0
        message = tr("Files, or parts of files, that were not mapped: {count:,}.")
        self._unread_prompt.set_text(message.format(count=unread_count) if unread_count else "")

    def _on_opened(self) -> None:
        self._show_counts()
        session = self._controller.session
        self._is_updatable = session is not None and has_run_record(session.store.path)
        self._update_buttons()

    def _update_buttons(self) -> None:
        self.update_button.setEnabled(self._is_updatable and not self._is_running)
        for widget in (self.street_prompt, self.save_button, self.coverage_button):
            widget.setEnabled(not self._is_running)
