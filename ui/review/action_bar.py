"""The buttons and shortcuts that apply verdicts to the selected mentions."""

from __future__ import annotations

from functools import partial

from qgis.gui import QgsMapCanvas
from qgis.PyQt.QtWidgets import QCheckBox, QGridLayout, QWidget

from ...bridge.translation import tr
from ...engine.core.records import Place, Placement
from ..common.place_search import MAX_RESULTS
from ..common.preferences import read_setting, write_setting
from .candidates import CandidatePanel
from .controller import ReviewController
from .index import Entry
from .map_tools import PositionTool, create_manual_place
from .queue import QueueView
from .session import Action, supports_rule
from .shortcuts import ShortcutFilter
from .text_view import TextView


class ActionBar(QWidget):
    def __init__(
        self,
        canvas: QgsMapCanvas,
        controller: ReviewController,
        queue_view: QueueView,
        text_view: TextView,
        candidates: CandidatePanel,
    ) -> None:
        super().__init__()
        self._controller, self._queue_view = controller, queue_view
        self._text_view, self._candidates = text_view, candidates
        self._entry: Entry | None = None
        self.placement: Placement | None = None
        self.position_tool = PositionTool(canvas)

        self.by_name_box = QCheckBox(tr("Treat equal names as one place"))
        self.by_name_box.setToolTip(
            tr(
                "<qt>Lists each name once. Placing it also places its other mentions, in this result and in later "
                "runs, unless their text is set in another area.</qt>"
            )
        )
        self.by_name_box.setChecked(read_setting("review_by_name", True))
        self.by_name_box.toggled.connect(partial(write_setting, "review_by_name"))
        self.shortcuts = ShortcutFilter(queue_view, text_view.editor, candidates.list)
        self._create_verdict_buttons()
        self.undo_button = self.shortcuts.create_button("Ctrl+Z", "mActionUndo", tr("Undo"), controller.undo)
        self.redo_button = self.shortcuts.create_button("Ctrl+Shift+Z", "mActionRedo", tr("Redo"), controller.redo)
        self.shortcuts.bind_key("Enter", self._on_enter_pressed)
        self.shortcuts.bind_key("F", candidates.start_search)
        self.shortcuts.bind_key("Ctrl+V", candidates.paste_query)
        self.shortcuts.bind_key("Esc", self.position_tool.stop)
        for row in range(MAX_RESULTS):
            self.shortcuts.bind_key(str(row + 1), partial(candidates.pick_candidate, row))
        ShortcutFilter(candidates.search_box).bind_key("Esc", queue_view.setFocus)

        candidates.picked.connect(self._on_candidate_picked)
        text_view.editor.selectionChanged.connect(self._update_buttons)
        controller.busy_changed.connect(self._update_buttons)
        self.position_tool.clicked.connect(self._on_position_picked)
        self.position_tool.deactivated.connect(self._on_tool_deactivated)

    def set_mention(self, entry: Entry | None, placement: Placement | None) -> None:
        self._entry, self.placement = entry, placement
        self.position_tool.stop()
        self._update_buttons()

    def unload(self) -> None:
        self.position_tool.stop()
        self.position_tool.deleteLater()

    def _create_verdict_buttons(self) -> None:
        create = self.shortcuts.create_button
        accept, reject, leave = (partial(self._apply_action, action) for action in ("accepted", "rejected", "unplaced"))
        self.accept_button = create("A", "mIconSuccess", tr("This place is right"), accept, tr("Accept"))
        self.reject_button = create("R", "mTaskCancel", tr("These words are not a place"), reject, tr("Reject"))
        tooltip = tr("Click the right place")
        self.map_button = create("M", "mActionCapturePoint", tooltip, self._toggle_position_tool, tr("On map"))
        self.map_button.setCheckable(True)
        tooltip = tr("Always ignore this name, here and in this project's later runs")
        self.ignore_button = create("I", "mActionDeleteSelected", tooltip, self._ignore_names, tr("Ignore name"))
        tooltip = tr("It is a place, but leave it off the map")
        self.unknown_button = create("U", "mActionHideAllLayers", tooltip, leave, tr("Unknown"))
        tooltip = tr("Mark the words selected in the text as a place that was missed")
        self.mark_button = create("N", "mActionAdd", tooltip, self._mark_selection, tr("New mention"))
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(3)
        grid.addWidget(self.by_name_box, 0, 0, 1, 2)
        rows = [
            (self.accept_button, self.reject_button),
            (self.map_button, self.ignore_button),
            (self.unknown_button, self.mark_button),
        ]
        for row, buttons in enumerate(rows, start=1):
            for column, button in enumerate(buttons):
                grid.addWidget(button, row, column)

    def _update_buttons(self) -> None:
        session = None if self._controller.is_busy else self._controller.session
        placement = self.placement if session else None
        for button in (self.accept_button, self.reject_button, self.map_button, self.unknown_button):
            button.setEnabled(placement is not None)
        self.ignore_button.setEnabled(bool(placement and placement.mention.text))
        self.mark_button.setEnabled(bool(session and self._text_view.get_selected_span()))
        self.undo_button.setEnabled(bool(session and session.undo_stack))
        self.redo_button.setEnabled(bool(session and session.redo_stack))

    def _get_selected_entries(self, whole_groups: bool) -> list[Entry]:
        """Without `whole_groups`, return one mention for each row. A name rule then decides about the others."""
        if self._entry is None or self.placement is None:
            return []
        groups = [self._queue_view.model().get_group(row) for row in self._queue_view.get_selected_rows()]
        if whole_groups:
            entries = [entry for group in groups for entry in group]
        else:
            entries = [group[0] for group in groups if self._entry not in group]
        return list(dict.fromkeys([self._entry, *entries]))

    def _creates_rule(self, place: Place | None) -> bool:
        if place is None or self.placement is None:
            return False
        return bool(self.by_name_box.isChecked()) and supports_rule(self.placement.mention, place)

    def _on_enter_pressed(self) -> None:
        if self._candidates.list.hasFocus() or self._candidates.search_box.text():
            self._candidates.pick_candidate(self._candidates.list.currentRow())
        else:
            self.accept_button.click()

    def _apply_action(self, action: Action) -> None:
        create_rules = self._creates_rule(self.placement.place if self.placement and action == "accepted" else None)
        if entries := self._get_selected_entries(whole_groups=not create_rules):
            self._controller.apply_action(entries, action, create_rules)
            self._queue_view.setFocus()

    def _assign_place(self, place: Place) -> None:
        create_rules = self._creates_rule(place)
        if not self._controller.is_busy and (entries := self._get_selected_entries(whole_groups=not create_rules)):
            self._controller.assign_place(entries, place, create_rules)
            self._queue_view.setFocus()

    def _on_candidate_picked(self, place: Place) -> None:
        if place.precision == "coordinates" and self._candidates.search_box.text():
            self._on_position_picked(place.lat, place.lon, place.radius_m)
        else:
            self._assign_place(place)

    def _on_position_picked(self, lat: float, lon: float, radius_m: float) -> None:
        if self.placement:
            self._assign_place(create_manual_place(self.placement.mention, lat, lon, radius_m))

    def _ignore_names(self) -> None:
        entries = self._get_selected_entries(whole_groups=False)
        if names := list({entry.name_key: entry.text for entry in entries if entry.text}.values()):
            self._controller.ignore_names(names)

    def _mark_selection(self) -> None:
        if self._text_view.document and (span := self._text_view.get_selected_span()):
            self._controller.mark_mention(self._text_view.document, *span)
            self._queue_view.setFocus()

    def _toggle_position_tool(self) -> None:
        if self.map_button.isChecked():
            self.position_tool.start()
        else:
            self.position_tool.stop()

    def _on_tool_deactivated(self) -> None:
        self.map_button.setChecked(False)
        self._queue_view.setFocus()
