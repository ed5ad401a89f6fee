"""Shows the current mention's place, and lists its other candidates or the results of a search."""

from __future__ import annotations

from qgis.gui import QgsFilterLineEdit
from qgis.PyQt.QtCore import QTimer, pyqtSignal
from qgis.PyQt.QtWidgets import QListWidgetItem, QWidget

from ...bridge.translation import tr
from ...engine.core.records import Kind, Place, Placement
from ..common import place_search
from ..common.tasks import Task
from ..common.widgets import PlaceholderList, create_label, create_vbox, format_tooltip, set_bold

_DEBOUNCE_MS = 200
_MAX_DISPLAYED_CONFIDENCE = 0.99


class CandidatePanel(QWidget):
    places_changed = pyqtSignal()
    highlighted = pyqtSignal(object)
    picked = pyqtSignal(object)

    def __init__(self) -> None:
        super().__init__()
        self.places: list[Place] = []
        self._placement: Placement | None = None
        self._search_task: Task | None = None

        self._title_label, self.detail_label = set_bold(create_label()), create_label()
        self.search_box = QgsFilterLineEdit()
        self.search_box.setShowSearchIcon(True)
        self.search_box.setPlaceholderText(tr("Find a place, or paste coordinates (F)"))
        self.list = PlaceholderList()
        self.setLayout(create_vbox(self._title_label, self.detail_label, self.search_box, self.list))
        self.layout().setSpacing(2)

        self._debounce_timer = QTimer(self)
        self._debounce_timer.setSingleShot(True)
        self._debounce_timer.setInterval(_DEBOUNCE_MS)
        self._debounce_timer.timeout.connect(self._update_list)
        self.search_box.textChanged.connect(lambda: self._debounce_timer.start())
        self.search_box.returnPressed.connect(self.list.setFocus)
        self.list.currentRowChanged.connect(self._on_current_row_changed)
        self.list.itemDoubleClicked.connect(lambda item: self.pick_candidate(self.list.row(item)))

    def show_placement(self, placement: Placement | None, note: str = "") -> None:
        self._placement = placement
        if placement and (place := placement.place):
            self._title_label.setText(place.name)
            details = (_describe_confidence(placement, place), place_search.describe_place(place), placement.reason)
            self.detail_label.setText(" · ".join(filter(None, (*details, place.attribution))))
        else:
            self._title_label.setText(tr("Not placed") if placement else "")
            self.detail_label.setText(placement.reason if placement else note)
        self.search_box.clear()
        self.search_box.setEnabled(placement is not None)
        self._update_list()

    def start_search(self) -> None:
        if self._placement and not self.search_box.text():
            self.search_box.setText(" ".join(self._placement.mention.text.split()))
        self.search_box.setFocus()
        self.search_box.selectAll()

    def paste_query(self) -> None:
        self.search_box.clear()
        self.search_box.paste()

    def pick_candidate(self, row: int) -> None:
        if 0 <= row < len(self.places):
            self.picked.emit(self.places[row])

    def _update_list(self) -> None:
        self._debounce_timer.stop()
        if self._search_task:
            self._search_task.discard_result()
        if query := self.search_box.text().strip():
            self._set_places([], tr("Searching…"))
            self._search_task = Task(
                tr("Searching the gazetteers"),
                lambda _: place_search.search_places(query),
                self._on_search_finished,
                self._on_search_failed,
            )
        elif self._placement:
            placeholder = tr("No other candidate. Search, or click the place on the map.")
            self._set_places(self._placement.runners_up, placeholder)
        else:
            self._set_places([], "")

    def _on_search_finished(self, result: tuple[Kind, list[Place]]) -> None:
        self._set_places(result[1], tr("No such place in the gazetteers. You can click it on the map."))
        if result[0] == "coordinates" and self.places:
            self.list.setCurrentRow(0)

    def _on_search_failed(self, message: str) -> None:
        self._set_places([], message)

    def _set_places(self, places: list[Place], placeholder: str) -> None:
        self.places = []
        self.list.clear()
        self.list.placeholder = placeholder
        self.list.viewport().update()
        self.places = places[: place_search.MAX_RESULTS]
        for number, place in enumerate(self.places, start=1):
            item = QListWidgetItem(f"{number}   {place.name} ({place.place_type})", self.list)
            item.setToolTip(format_tooltip(f"{place.name}: {place_search.describe_place(place)}"))
        self.places_changed.emit()

    def _on_current_row_changed(self, row: int) -> None:
        if 0 <= row < len(self.places):
            self.highlighted.emit(self.places[row])


def _describe_confidence(placement: Placement, place: Place) -> str:
    if placement.review_state == "placed":
        return tr("Reviewed")
    if placement.review_state == "rule":
        return tr("Placed like a reviewed mention of this name")
    return tr("{confidence:.0%} sure").format(confidence=min(place.confidence, _MAX_DISPLAYED_CONFIDENCE))
