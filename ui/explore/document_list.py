"""The list of the documents that match the filter, newest first."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from qgis.PyQt.QtCore import QAbstractTableModel, QModelIndex, Qt
from qgis.PyQt.QtWidgets import QAbstractItemView, QHeaderView

from ..common.widgets import format_tooltip
from ..review.index import Entry, ResultIndex
from ..review.queue import QueueView
from .histogram import format_day

_DATE_COLUMN = 1
_DATE_SAMPLE = " 0000-00-00 "


class DocumentModel(QAbstractTableModel):
    """The columns are the headline and the date."""

    def __init__(self) -> None:
        super().__init__()
        self.documents: list[Entry] = []
        self._all_documents: list[Entry] = []
        self._days: dict[str, int] = {}
        self._headlines: dict[str, str] = {}

    def load_documents(self, index: ResultIndex | None) -> None:
        """Sort once, so that `show_documents` need not."""
        self._days = days = index.document_days if index else {}
        self._headlines = index.headlines if index else {}
        documents = index.documents.values() if index else ()
        self._all_documents = sorted(documents, key=lambda entry: (-days.get(entry.doc_id, 0), entry.fid))

    def show_documents(self, doc_ids: Collection[str]) -> None:
        self.beginResetModel()
        self.documents = [entry for entry in self._all_documents if entry.doc_id in doc_ids]
        self.endResetModel()

    def rowCount(self, parent: QModelIndex | None = None) -> int:
        return len(self.documents)

    def columnCount(self, parent: QModelIndex | None = None) -> int:
        return 2 if self._days else 1

    def data(self, cell: QModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        entry = self.documents[cell.row()]
        if role == Qt.ItemDataRole.ToolTipRole:
            return format_tooltip(self._headlines[entry.doc_id])
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        if cell.column() != _DATE_COLUMN:
            return self._headlines[entry.doc_id]
        return format_day(self._days[entry.doc_id]) if entry.doc_id in self._days else ""


class DocumentView(QueueView):
    def __init__(self, model: DocumentModel) -> None:
        super().__init__(model)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        model.modelReset.connect(self._resize_date_column)

    def _resize_date_column(self) -> None:
        if self.horizontalHeader().count() > _DATE_COLUMN:
            self.horizontalHeader().setSectionResizeMode(_DATE_COLUMN, QHeaderView.ResizeMode.Fixed)
            self.setColumnWidth(_DATE_COLUMN, self.fontMetrics().horizontalAdvance(_DATE_SAMPLE))
