"""The part of the dock that appears and disappears: the filter notice, the progress bar and the message bar."""

from __future__ import annotations

from collections.abc import Callable

from qgis.PyQt.QtWidgets import QWidget

from ..bridge.translation import tr
from .common.widgets import create_button, create_hbox, create_label, create_vbox


class StatusArea(QWidget):
    def __init__(self, progress: QWidget, message_bar: QWidget, clear_filter: Callable[[], object]) -> None:
        super().__init__()
        self.filter_notice = QWidget()
        row = create_hbox(
            create_label(tr("The filter of the Explore tab applies.")), create_button(tr("Clear"), clear_filter)
        )
        row.setStretch(0, 1)
        self.filter_notice.setLayout(row)
        self.filter_notice.hide()
        self.setLayout(create_vbox(self.filter_notice, progress, message_bar))
