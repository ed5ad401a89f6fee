"""A result's mention counts. Each count opens its mentions in the review queue."""

from __future__ import annotations

from qgis.PyQt.QtCore import QRectF, QSize, Qt, pyqtSignal
from qgis.PyQt.QtGui import QPainter, QPaintEvent
from qgis.PyQt.QtWidgets import QSizePolicy, QToolButton, QWidget

from ...bridge.translation import tr
from ..common.widgets import create_hbox, create_label, create_vbox
from ..results.layer_filter import RowFilter
from .index import ResultIndex, State
from .queue import STATE_COLORS, Scope, create_dot_icon

_BAR_PIXELS, _DOT_PIXELS = 8, 12


class _StackedBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.counts: dict[State, int] = {}
        self.setFixedHeight(_BAR_PIXELS)

    def paintEvent(self, event: QPaintEvent) -> None:
        painter, left = QPainter(self), 0.0
        for state, count in self.counts.items():
            width = self.width() * count / max(1, sum(self.counts.values()))
            painter.fillRect(QRectF(left, 0, width, self.height()), STATE_COLORS[state])
            left += width


class SummaryWidget(QWidget):
    scope_selected = pyqtSignal(object)

    def __init__(self) -> None:
        super().__init__()
        self.total_label = create_label()
        self._bar = _StackedBar()
        self.count_buttons: dict[State, QToolButton] = {}
        scopes = {State.CONFIDENT: Scope.ALL, State.DOUBTFUL: Scope.DOUBTFUL, State.UNMATCHED: Scope.UNMATCHED}
        for state, scope in scopes.items():
            button = self.count_buttons[state] = QToolButton()
            button.setIcon(create_dot_icon(STATE_COLORS[state]))
            button.setIconSize(QSize(_DOT_PIXELS, _DOT_PIXELS))
            button.setAutoRaise(True)
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            button.setSizePolicy(QSizePolicy.Policy.MinimumExpanding, QSizePolicy.Policy.Fixed)
            button.clicked.connect(lambda _, scope=scope: self.scope_selected.emit(scope))
            button.setToolTip(tr("List them for review"))
        count_buttons = create_hbox(*self.count_buttons.values())
        count_buttons.setSpacing(0)
        self.setLayout(create_vbox(self.total_label, self._bar, count_buttons))

    def show_counts(self, index: ResultIndex | None, row_filter: RowFilter | None) -> None:
        def count(*states: State) -> int:
            if row_filter:
                return sum(row_filter.state_counts[state] for state in states)
            return index.count_entries(*states) if index else 0

        self._bar.counts = counts = {
            State.CONFIDENT: count(State.CONFIDENT, State.CONFIRMED),
            State.DOUBTFUL: count(State.DOUBTFUL),
            State.UNMATCHED: count(State.UNMATCHED, State.LEFT_UNPLACED),
        }
        self._bar.update()
        titles = {State.CONFIDENT: tr("confident"), State.DOUBTFUL: tr("doubtful"), State.UNMATCHED: tr("unmatched")}
        for state, title in titles.items():
            self.count_buttons[state].setText(f"{counts[state]:,}\n{title}" if index else f"…\n{title}")
        mention_count, document_count = sum(counts.values()), count(State.DOCUMENT)
        counts_text = format_counts(mention_count, document_count)
        if index is None:
            self.total_label.setText(tr("Counting…"))
        else:
            self.total_label.setText(tr("Filtered: {counts}").format(counts=counts_text) if row_filter else counts_text)


def format_counts(mention_count: int, document_count: int) -> str:
    mentions = tr("1 mention") if mention_count == 1 else tr("{count:,} mentions").format(count=mention_count)
    documents = tr("1 document") if document_count == 1 else tr("{count:,} documents").format(count=document_count)
    return tr("{mentions} in {documents}").format(mentions=mentions, documents=documents)
