"""The model and view of the review queue, which lists mentions singly or grouped by name."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable
from enum import Enum
from typing import Any

from qgis.PyQt.QtCore import QAbstractTableModel, QItemSelectionModel, QModelIndex, Qt
from qgis.PyQt.QtGui import QColor, QIcon, QPainter, QPaintEvent, QPixmap, QResizeEvent
from qgis.PyQt.QtWidgets import QAbstractItemView, QTableView

from ...bridge.translation import tr
from ..common.widgets import format_tooltip, paint_placeholder
from .index import Entry, ResultIndex, State
from .store import Change

STATE_COLORS = {
    State.CONFIDENT: QColor("#3d8bd4"),
    State.CONFIRMED: QColor("#3a9d4f"),
    State.DOUBTFUL: QColor("#e8b000"),
    State.UNMATCHED: QColor("#e0492f"),
    State.LEFT_UNPLACED: QColor("#8c8c8c"),
    State.UNREAD: QColor("#e0492f"),
    State.DOCUMENT: QColor("#8c8c8c"),
}
_MAX_INCREMENTAL_UPDATES = 50
_DOT_PIXELS = 16
_ROW_PADDING = 6
_MENTION_COLUMN_FRACTION = 0.65


class Scope(Enum):
    TO_REVIEW = "to review"
    DOUBTFUL = "doubtful"
    UNMATCHED = "unmatched"
    TOWN_ONLY = "town only"
    REVIEWED = "reviewed"
    ALL = "all"
    DOCUMENTS = "documents"
    UNREAD = "unread"


def get_scope_titles() -> dict[Scope, str]:
    return {
        Scope.TO_REVIEW: tr("To review"),
        Scope.DOUBTFUL: tr("Doubtful"),
        Scope.UNMATCHED: tr("Unmatched"),
        Scope.TOWN_ONLY: tr("Town only"),
        Scope.REVIEWED: tr("Reviewed"),
        Scope.ALL: tr("All mentions"),
        Scope.DOCUMENTS: tr("Documents"),
        Scope.UNREAD: tr("Not read"),
    }


_PREDICATES: dict[Scope, Callable[[Entry], bool]] = {
    Scope.TO_REVIEW: lambda entry: entry.state in (State.DOUBTFUL, State.UNMATCHED),
    Scope.DOUBTFUL: lambda entry: entry.state is State.DOUBTFUL,
    Scope.UNMATCHED: lambda entry: entry.state is State.UNMATCHED,
    Scope.TOWN_ONLY: lambda entry: entry.is_town_only or entry.is_fallback,
    Scope.REVIEWED: lambda entry: entry.state in (State.CONFIRMED, State.LEFT_UNPLACED),
    Scope.ALL: lambda entry: entry.is_mention,
    Scope.DOCUMENTS: lambda entry: entry.state is State.DOCUMENT,
    Scope.UNREAD: lambda entry: entry.state is State.UNREAD,
}
_SCOPES_SORTED_BY_CONFIDENCE = (Scope.TO_REVIEW, Scope.DOUBTFUL)
_GROUPED_SCOPES = (Scope.TO_REVIEW, Scope.DOUBTFUL, Scope.UNMATCHED, Scope.TOWN_ONLY)

SortKey = tuple[int, float, int, int, Entry]
"""The negated group size, then the confidence, document and offset of the first entry, then that entry."""
EntryFilter = Callable[[Entry], bool]


def create_dot_icon(color: QColor) -> QIcon:
    pixmap = QPixmap(2 * _DOT_PIXELS, 2 * _DOT_PIXELS)
    pixmap.fill(Qt.GlobalColor.transparent)
    painter = QPainter(pixmap)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(color)
    painter.drawEllipse(pixmap.rect().center(), _DOT_PIXELS // 2 + 1, _DOT_PIXELS // 2 + 1)
    painter.end()
    return QIcon(pixmap)


class QueueModel(QAbstractTableModel):
    """Each row is a group of entries. The columns are the mention and its outcome."""

    def __init__(self) -> None:
        super().__init__()
        self._index: ResultIndex | None = None
        self._scope, self._filter_text, self._is_grouped = Scope.TO_REVIEW, "", False
        self.entry_filter: EntryFilter | None = None
        """It takes effect with the next `load_entries`."""
        self._rows: list[SortKey] = []
        self._groups: dict[str, list[Entry]] = {}
        """By name. A row that is not grouped has no item here."""
        self._icons = {state: create_dot_icon(color) for state, color in STATE_COLORS.items()}

    def load_entries(self, index: ResultIndex | None, scope: Scope, filter_text: str, group_by_name: bool) -> None:
        self._index, self._scope, self._filter_text = index, scope, filter_text.casefold()
        self._is_grouped = group_by_name and scope in _GROUPED_SCOPES
        self._reload()

    def apply_change(self, change: Change) -> None:
        if len(change.removed) + len(change.added) > _MAX_INCREMENTAL_UPDATES:
            self._reload()
            return
        for entry in change.removed:
            if entry in (group := self._find_group(entry)):
                self._replace_group(group, [item for item in group if item != entry])
        for entry in filter(self._is_listed, change.added):
            group = self._find_group(entry)
            self._replace_group(group, [*group, entry])

    def get_group(self, row: int) -> list[Entry]:
        return self._find_group(self._rows[row][-1])

    def find_row(self, entry: Entry) -> int | None:
        group = self._find_group(entry)
        return bisect_left(self._rows, self._get_sort_key(group[0], len(group))) if entry in group else None

    def get_sort_key(self, row: int) -> SortKey:
        return self._rows[row]

    def find_next_row(self, sort_key: SortKey) -> int:
        """Return the row after the position of `sort_key`, which may no longer be listed, or else the last row."""
        *leading, start, _ = sort_key
        return min(bisect_left(self._rows, (*leading, start + 1)), len(self._rows) - 1)

    def rowCount(self, parent: QModelIndex | None = None) -> int:
        return len(self._rows)

    def columnCount(self, parent: QModelIndex | None = None) -> int:
        return 2

    def data(self, cell: QModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        negated_size, *_, entry = self._rows[cell.row()]
        if role == Qt.ItemDataRole.DisplayRole:
            if cell.column() == 0:
                text = " ".join(entry.text.split()) or tr("(inferred)")
                return text if negated_size == -1 else f"{-negated_size:,} \u00d7 {text}"
            return f"{entry.confidence:.0%}  {entry.outcome}" if entry.state is State.DOUBTFUL else entry.outcome
        if role == Qt.ItemDataRole.ToolTipRole:
            return format_tooltip(f"{entry.text}: {entry.outcome}")
        if role == Qt.ItemDataRole.DecorationRole and cell.column() == 0:
            return self._icons[entry.state]
        return None

    def _reload(self) -> None:
        self.beginResetModel()
        groups, self._rows, self._groups = defaultdict(list), [], {}
        for entry in filter(self._is_listed, self._index.entries.values() if self._index else ()):
            if self._is_grouped and entry.text:
                groups[entry.name_key].append(entry)
            else:
                self._rows.append(self._get_sort_key(entry))
        self._rows += map(self._store_group, groups.values())
        self._rows.sort()
        self.endResetModel()

    def _find_group(self, entry: Entry) -> list[Entry]:
        """Return the listed entries of the row that `entry` belongs in."""
        if self._is_grouped and entry.text:
            return self._groups.get(entry.name_key, [])
        row = bisect_left(self._rows, self._get_sort_key(entry))
        return [entry] if row < len(self._rows) and self._rows[row][-1] == entry else []

    def _replace_group(self, old_group: list[Entry], new_group: list[Entry]) -> None:
        if old_group:
            row = bisect_left(self._rows, self._get_sort_key(old_group[0], len(old_group)))
            self.beginRemoveRows(QModelIndex(), row, row)
            del self._rows[row]
            self._groups.pop(old_group[0].name_key, None)
            self.endRemoveRows()
        if new_group:
            sort_key = self._store_group(new_group)
            row = bisect_left(self._rows, sort_key)
            self.beginInsertRows(QModelIndex(), row, row)
            self._rows.insert(row, sort_key)
            self.endInsertRows()

    def _store_group(self, group: list[Entry]) -> SortKey:
        group.sort(key=self._get_sort_key)
        if self._is_grouped and group[0].text:
            self._groups[group[0].name_key] = group
        return self._get_sort_key(group[0], len(group))

    def _is_listed(self, entry: Entry) -> bool:
        if not _PREDICATES[self._scope](entry):
            return False
        if self.entry_filter and entry.state is not State.UNREAD and not self.entry_filter(entry):
            return False
        return not self._filter_text or self._filter_text in f"{entry.text}\n{entry.outcome}".casefold()

    def _get_sort_key(self, entry: Entry, group_size: int = 1) -> SortKey:
        document = self._index.documents.get(entry.doc_id) if self._index else None
        confidence = entry.confidence if self._scope in _SCOPES_SORTED_BY_CONFIDENCE else 0.0
        return -group_size, confidence, document.fid if document else 0, entry.start, entry


class QueueView(QTableView):
    """A table with a fixed row height lays out only its visible rows, unlike a tree or a list."""

    def __init__(self, model: QAbstractTableModel) -> None:
        super().__init__()
        self.placeholder = ""
        self.setModel(model)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        rows, columns = self.verticalHeader(), self.horizontalHeader()
        rows.hide()
        rows.setMinimumSectionSize(0)
        rows.setDefaultSectionSize(self.fontMetrics().height() + _ROW_PADDING)
        columns.hide()
        columns.setStretchLastSection(True)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.setColumnWidth(0, int(self.viewport().width() * _MENTION_COLUMN_FRACTION))

    def get_selected_rows(self) -> list[int]:
        ranges = self.selectionModel().selection()
        return sorted({row for item in ranges for row in range(item.top(), item.bottom() + 1)})

    def select_only(self, row: int) -> None:
        """Unlike `selectRow`, this ignores the modifier keys that are held, such as Ctrl during an undo."""
        flags = QItemSelectionModel.SelectionFlag
        self.selectionModel().setCurrentIndex(self.model().index(row, 0), flags.ClearAndSelect | flags.Rows)
        self.scrollTo(self.currentIndex())

    def moveCursor(self, action: QAbstractItemView.CursorAction, modifiers: Qt.KeyboardModifier) -> QModelIndex:
        # Home and End then move to the first and last row, as in a list.
        return super().moveCursor(action, modifiers | Qt.KeyboardModifier.ControlModifier)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.model().rowCount():
            paint_placeholder(self.viewport(), self.placeholder)
