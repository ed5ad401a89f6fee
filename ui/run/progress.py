"""A progress bar with an estimate of the remaining time and a Cancel button."""

from __future__ import annotations

import math
import time

from qgis.PyQt.QtCore import pyqtSignal
from qgis.PyQt.QtWidgets import QProgressBar, QWidget

from ...bridge.translation import tr
from ..common.widgets import ElidedLabel, create_button, create_hbox, create_vbox

_MIN_SAMPLE_SECONDS = 1.5
_ROUNDING_SECONDS = 5


def format_remaining_time(seconds: float) -> str:
    if seconds < 55:
        rounded = _ROUNDING_SECONDS * max(1, math.ceil(seconds / _ROUNDING_SECONDS))
        return tr("about {seconds} s left").format(seconds=rounded)
    return tr("about {minutes} min left").format(minutes=round(seconds / 60))


class ProgressPanel(QWidget):
    canceled = pyqtSignal()

    def __init__(self) -> None:
        super().__init__()
        self.bar = QProgressBar()
        # The dark theme writes the percentage black on black.
        self.bar.setTextVisible(False)
        self.label = ElidedLabel()
        self.cancel_button = create_button(tr("Cancel"), self._on_cancel_clicked)
        self.setLayout(create_vbox(create_hbox(self.bar, self.cancel_button), self.label))
        self._stage = ""
        self._first_report: tuple[float, float] | None = None
        self._is_linear = False
        self.hide()

    def start_stage(self, stage: str, *, can_cancel: bool = True, is_linear: bool = False) -> None:
        """The remaining time is estimated only if progress `is_linear` in time."""
        self._first_report, self._is_linear = None, is_linear
        self.bar.setRange(0, 0)
        self.cancel_button.setEnabled(can_cancel)
        self.set_stage(stage)
        self.show()

    def set_stage(self, stage: str) -> None:
        self._stage = stage
        self.label.set_text(stage)

    def set_percent(self, percent: float) -> None:
        if not self.cancel_button.isEnabled():
            return
        self.bar.setRange(0, 100)
        self.bar.setValue(int(percent))
        # The rate is measured from the first report, which excludes the engine's startup time.
        now = time.monotonic()
        start_time, start_percent = self._first_report = self._first_report or (now, percent)
        if self._is_linear and now - start_time > _MIN_SAMPLE_SECONDS and percent > start_percent:
            seconds = (100 - percent) * (now - start_time) / (percent - start_percent)
            self.label.set_text(f"{self._stage}, {format_remaining_time(seconds)}")

    def _on_cancel_clicked(self) -> None:
        self.start_stage(tr("Stopping"), can_cancel=False)
        self.canceled.emit()
