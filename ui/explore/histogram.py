"""A histogram of the documents' dates. A click or a drag selects a range of its bins."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Mapping
from datetime import date

from qgis.PyQt.QtCore import QRectF, Qt, pyqtSignal
from qgis.PyQt.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPalette
from qgis.PyQt.QtWidgets import QWidget

from ...bridge.symbols import AREA_COLOR
from ...bridge.translation import tr

_HEIGHT_IN_LINES = 2.5
_MIN_BAR_PIXELS = 2
_UNSELECTED_OPACITY = 0.25


def format_day(day: int) -> str:
    return date.fromordinal(day).isoformat()


class DateHistogram(QWidget):
    range_selected = pyqtSignal(int, int)
    """The first and the last day."""

    def __init__(self) -> None:
        super().__init__()
        self.bin_edges: list[int] = []
        self.bin_counts: list[int] = []
        self._selected_days: tuple[int, ...] = ()
        self._anchor_bin: int | None = None
        self.setFixedHeight(round(_HEIGHT_IN_LINES * self.fontMetrics().height()))
        self.setMouseTracking(True)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAccessibleName(tr("Documents by date"))

    def show_counts(self, day_counts: Mapping[int, int], selected_days: tuple[int, ...]) -> None:
        """Every key of `day_counts` must lie within `bin_edges`."""
        self._selected_days, self.bin_counts = selected_days, [0] * len(self.bin_edges[1:])
        for day, count in day_counts.items():
            self.bin_counts[bisect_right(self.bin_edges, day) - 1] += count
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        painter, height = QPainter(self), self.height() - 1
        painter.fillRect(self.rect(), self.palette().color(QPalette.ColorRole.Base))
        width, max_count = self.width() / max(1, len(self.bin_counts)), max(self.bin_counts, default=0)
        for index, count in enumerate(self.bin_counts):
            days = self._selected_days
            is_selected = not days or (self.bin_edges[index] <= days[1] and days[0] < self.bin_edges[index + 1])
            painter.setOpacity(1 if is_selected else _UNSELECTED_OPACITY)
            bar_height = count and max(_MIN_BAR_PIXELS, height * count / max_count)
            painter.fillRect(
                QRectF(index * width, self.height() - bar_height, width - 1, bar_height), QColor(AREA_COLOR)
            )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.bin_counts and event.button() == Qt.MouseButton.LeftButton:
            self._anchor_bin = self._find_bin(event)
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self.bin_counts:
            return
        index = self._find_bin(event)
        days = dict.fromkeys(map(format_day, self._get_days(index, index)))
        self.setToolTip(tr("{days}, documents: {count:,}").format(days=" – ".join(days), count=self.bin_counts[index]))
        if self._anchor_bin is not None:
            self._selected_days = self._get_days(*sorted((self._anchor_bin, index)))
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._anchor_bin is not None and self.bin_counts:
            self.range_selected.emit(*self._get_days(*sorted((self._anchor_bin, self._find_bin(event)))))
        self._anchor_bin = None

    def _find_bin(self, event: QMouseEvent) -> int:
        bin_count = len(self.bin_counts)
        return min(max(int(event.pos().x() * bin_count / self.width()), 0), bin_count - 1)

    def _get_days(self, first_bin: int, last_bin: int) -> tuple[int, int]:
        return self.bin_edges[first_bin], self.bin_edges[last_bin + 1] - 1
