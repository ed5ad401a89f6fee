"""The controls of the filter: words, region, precision, role and dates."""

from __future__ import annotations

import json
from collections import Counter

from qgis.gui import QgsFilterLineEdit
from qgis.PyQt.QtCore import QDate, Qt, QTimer, pyqtSignal
from qgis.PyQt.QtWidgets import QComboBox, QDateEdit, QWidget

from ...bridge.translation import tr
from ..common.parameter_form import allow_shrinking
from ..common.widgets import create_button, create_hbox, create_label, create_vbox
from ..results.time_steps import compute_time_steps, convert_to_qdate
from ..review.index import ResultIndex
from .histogram import DateHistogram
from .selection import Filter

_TYPING_DELAY_MS = 250
_MAX_VISIBLE_REGIONS = 25
_INDENT = "\u2003"


class FilterBar(QWidget):
    changed = pyqtSignal()

    def __init__(self) -> None:
        super().__init__()
        self._all_days: tuple[int, ...] = ()
        self.words_box = QgsFilterLineEdit()
        self.words_box.setShowSearchIcon(True)
        self.words_box.setPlaceholderText(tr('Words or a "phrase" in the text'))
        self.clear_button = create_button(tr("Clear"), self.clear_filter)
        self.region_box = self._create_box(tr("Country or district"), {})
        self.region_box.setMaxVisibleItems(_MAX_VISIBLE_REGIONS)
        # Without this, some styles ignore `maxVisibleItems` and fill the screen.
        self.region_box.setStyleSheet("QComboBox { combobox-popup: 0; }")
        precision_titles = {
            "": tr("Any precision"),
            "exact": tr("Address, intersection or venue"),
            "street": tr("Somewhere on a street"),
            "area": tr("Named town or area"),
            "fallback": tr("Only the area around it is known"),
        }
        self.precision_box = self._create_box(tr("Precision"), precision_titles)
        role_titles = {
            "": tr("Any role"),
            "scene": tr("Scene"),
            "dateline": tr("Dateline"),
            "destination": tr("Destination"),
            "residence": tr("Residence"),
            "other": tr("Other role"),
        }
        self.role_box = self._create_box(tr("Why the text mentions the place"), role_titles)
        self.histogram = DateHistogram()
        self.first_date_box, self.last_date_box = self._create_date_box(tr("From")), self._create_date_box(tr("To"))
        self._undated_label = create_label()
        self._undated_label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        date_boxes = create_hbox(self.first_date_box, self._undated_label, self.last_date_box)
        date_boxes.setStretch(1, 1)
        self._date_controls = QWidget()
        self._date_controls.setLayout(create_vbox(self.histogram, date_boxes))
        boxes = create_hbox(self.region_box, self.precision_box, self.role_box)
        self.setLayout(create_vbox(create_hbox(self.words_box, self.clear_button), boxes, self._date_controls))

        self._typing_timer = QTimer(self)
        self._typing_timer.setSingleShot(True)
        self._typing_timer.setInterval(_TYPING_DELAY_MS)
        self._typing_timer.timeout.connect(self._emit_changed)
        self.words_box.textEdited.connect(lambda: self._typing_timer.start())
        self.words_box.returnPressed.connect(self._emit_changed)
        self.words_box.cleared.connect(self._emit_changed)
        self.histogram.range_selected.connect(lambda *days: self.apply_filter(self.get_filter()._replace(days=days)))

    def load_choices(self, index: ResultIndex | None) -> None:
        """List the regions and the dates that `index` has. Call `set_filter` afterwards."""
        counts: Counter[tuple[str, ...]] = Counter()
        for region, count in Counter(entry.region for entry in index.list_mentions()).items() if index else ():
            counts.update({region[:length]: count for length, name in enumerate(region, 1) if name})
        self.region_box.clear()
        self.region_box.addItem(tr("Anywhere"), json.dumps(()))
        # A region follows its parent, and siblings are in descending order of mentions.
        for region in sorted(counts, key=lambda key: [(-counts[key[: n + 1]], name) for n, name in enumerate(key)]):
            self.region_box.addItem(_INDENT * sum(map(bool, region[:-1])) + region[-1], json.dumps(region))
        _fit_popup(self.region_box)
        days = index.document_days.values() if index else ()
        self._all_days = (min(days), max(days)) if days else ()
        self.histogram.bin_edges = compute_time_steps(*self._all_days).edges if days else []
        self._date_controls.setVisible(bool(days))
        undated_count = len(index.documents) - len(days) if index else 0
        self._undated_label.setText(tr("{count:,} undated").format(count=undated_count) if undated_count else "")
        self.role_box.setEnabled(index is not None and any(entry.role for entry in index.list_mentions()))

    def get_filter(self) -> Filter:
        days = tuple(sorted(box.date().toPyDate().toordinal() for box in (self.first_date_box, self.last_date_box)))
        return Filter(
            self.words_box.text().strip(),
            days if self._all_days and days != self._all_days else (),
            tuple(json.loads(self.region_box.currentData() or "[]")),
            self.precision_box.currentData(),
            self.role_box.currentData(),
        )

    def set_filter(self, criteria: Filter) -> None:
        """This does not emit `changed`."""
        self.blockSignals(True)
        if criteria.words != self.words_box.text().strip():
            self.words_box.setText(criteria.words)
        region_key = json.dumps(criteria.region)
        # A correction may have removed the region's last mention.
        if criteria.region and self.region_box.findData(region_key) < 0:
            self.region_box.addItem(criteria.region[-1], region_key)
        for box, value in (
            (self.region_box, region_key),
            (self.precision_box, criteria.precision_class),
            (self.role_box, criteria.role),
        ):
            box.setCurrentIndex(max(0, box.findData(value)))
        for box, day in zip((self.first_date_box, self.last_date_box), criteria.days or self._all_days):
            box.setDate(convert_to_qdate(day))
        self.blockSignals(False)

    def apply_filter(self, criteria: Filter) -> None:
        self.set_filter(criteria)
        self._emit_changed()

    def clear_filter(self) -> None:
        self.apply_filter(Filter())

    def _emit_changed(self) -> None:
        self._typing_timer.stop()
        self.changed.emit()

    def _create_box(self, name: str, titles: dict[str, str]) -> QComboBox:
        box = allow_shrinking(QComboBox())
        box.setToolTip(name)
        box.setAccessibleName(name)
        for value, title in titles.items():
            box.addItem(title, value)
        _fit_popup(box)
        box.activated.connect(self._emit_changed)
        return box

    def _create_date_box(self, name: str) -> QDateEdit:
        box = QDateEdit()
        box.setAccessibleName(name)
        box.setCalendarPopup(True)
        box.setDisplayFormat("yyyy-MM-dd")
        box.setMinimumDate(QDate(100, 1, 1))
        box.setKeyboardTracking(False)
        box.dateChanged.connect(self._emit_changed)
        return box


def _fit_popup(box: QComboBox) -> None:
    """Make the list as wide as its items, since the box itself is narrow."""
    view = box.view()
    view.setMinimumWidth(max(0, view.sizeHintForColumn(0)) + 2 * view.verticalScrollBar().sizeHint().width())
