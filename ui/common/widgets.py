"""The widgets and layout factories that all panels use."""

from __future__ import annotations

from collections.abc import Callable
from html import escape
from pathlib import Path

from qgis.core import Qgis, QgsApplication
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QColor, QIcon, QPainter, QPaintEvent, QPalette
from qgis.PyQt.QtWidgets import (
    QBoxLayout,
    QFileDialog,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QListWidget,
    QPushButton,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from ...bridge.translation import tr
from .preferences import read_setting, write_setting

_SPACING = 6
_LEVEL_COLORS = {
    Qgis.MessageLevel.Info: "#3d8bd4",
    Qgis.MessageLevel.Success: "#3a9d4f",
    Qgis.MessageLevel.Warning: "#e0a000",
    Qgis.MessageLevel.Critical: "#d7301f",
}
_MAX_MESSAGE_LENGTH = 400


def get_icon(name: str) -> QIcon:
    """Return an icon of QGIS's theme."""
    return QgsApplication.getThemeIcon(f"/{name}.svg")


def format_tooltip(text: str) -> str:
    """Escape `text`, since a tooltip interprets it as markup."""
    return f"<qt>{escape(text)}</qt>".replace("\n", "<br>")


def create_vbox(*items: QWidget | QLayout | None, margin: int = 0) -> QVBoxLayout:
    """An item of None adds a stretch, here and in `create_hbox`."""
    return _fill_layout(QVBoxLayout(), items, margin)


def create_hbox(*items: QWidget | QLayout | None) -> QHBoxLayout:
    return _fill_layout(QHBoxLayout(), items, 0)


def _fill_layout(layout: QBoxLayout, items: tuple[QWidget | QLayout | None, ...], margin: int) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(_SPACING)
    for item in items:
        if item is None:
            layout.addStretch()
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item)
    return layout


def create_label(text: str = "") -> QLabel:
    """Create a wrapping plain-text label, which a long path does not widen."""
    label = QLabel(text)
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setWordWrap(True)
    label.setMinimumWidth(1)
    return label


def set_bold(widget: QWidget) -> QWidget:
    # A theme's style sheet overrides `setFont`.
    widget.setStyleSheet(f"{widget.metaObject().className()} {{ font-weight: bold; }}")
    return widget


def create_button(text: str, on_click: Callable[[], object], icon_name: str = "") -> QPushButton:
    button = QPushButton(get_icon(icon_name) if icon_name else QIcon(), text)
    button.clicked.connect(lambda: on_click())
    return button


def create_tool_button(icon_name: str, tooltip: str, on_click: Callable[[], object]) -> QToolButton:
    button = QToolButton()
    button.setIcon(get_icon(icon_name))
    button.setToolTip(tooltip)
    button.setAccessibleName(tooltip)
    button.setAutoRaise(True)
    button.clicked.connect(lambda: on_click())
    return button


def prompt_save_path(parent: QWidget, title: str, default_path: Path, format_name: str) -> Path | None:
    """The dialog appends the suffix itself, so its overwrite prompt names the actual file."""
    directory = read_setting("output_folder", str(Path.home()))
    dialog = QFileDialog(parent, title, str(Path(directory, default_path)), f"{format_name} (*{default_path.suffix})")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(default_path.suffix)
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    if path:
        write_setting("output_folder", str(path.parent))
    return path


def paint_placeholder(viewport: QWidget, text: str) -> None:
    """Draw `text` in the center of an empty view."""
    painter = QPainter(viewport)
    painter.setPen(viewport.palette().color(QPalette.ColorRole.Text))
    painter.setOpacity(0.6)
    area = viewport.rect().adjusted(_SPACING, 0, -_SPACING, 0)
    painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, text)
    painter.end()


class PlaceholderList(QListWidget):
    def __init__(self, placeholder: str = "") -> None:
        super().__init__()
        self.placeholder = placeholder
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.count():
            paint_placeholder(self.viewport(), self.placeholder)


class ActionPrompt(QWidget):
    """A sentence and the button that acts on it. It is hidden while it has no text."""

    def __init__(self, button_text: str, on_click: Callable[[], object]) -> None:
        super().__init__()
        self.label, self.button = create_label(), create_button(button_text, on_click)
        self.setLayout(create_vbox(self.label, create_hbox(self.button, None)))
        self.hide()

    def set_text(self, text: str) -> None:
        self.label.setText(text)
        self.setVisible(bool(text))


class ElidedLabel(QLabel):
    """One line of plain text, elided to fit, with the full text as its tooltip."""

    def __init__(self) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def set_text(self, text: str) -> None:
        self.setText(" ".join(text.split()))
        self.setToolTip(format_tooltip(text) if text else "")

    def paintEvent(self, event: QPaintEvent) -> None:
        elided_text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        QPainter(self).drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, elided_text)


class MessageBar(QFrame):
    """Shows a wrapping message. QgsMessageBar shows only a few words in a narrow dock."""

    def __init__(self) -> None:
        super().__init__()
        self.label = create_label()
        self.label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        close = create_tool_button("mIconClose", tr("Close"), self.hide)
        self.setLayout(create_vbox(create_hbox(self.label, create_vbox(close, None)), margin=_SPACING))
        self.hide()

    def show_message(self, text: str, level: Qgis.MessageLevel = Qgis.MessageLevel.Info) -> None:
        """The untruncated `text` also goes to QGIS's message log."""
        QgsApplication.messageLog().logMessage(text, "Placelens", level, notifyUser=False)
        color = QColor(_LEVEL_COLORS[level])
        self.setStyleSheet(
            f"MessageBar {{ border-left: 4px solid {color.name()}; "
            f"background: rgba({color.red()}, {color.green()}, {color.blue()}, 45); }}"
            "QLabel, QToolButton { background: transparent; border: none; }"
        )
        if len(text) > _MAX_MESSAGE_LENGTH:
            text = text[:_MAX_MESSAGE_LENGTH] + tr("… The rest is in the message log.")
        self.label.setText(text)
        self.show()

    def show_warning(self, text: str) -> None:
        self.show_message(text, Qgis.MessageLevel.Warning)

    def show_error(self, text: str) -> None:
        self.show_message(text, Qgis.MessageLevel.Critical)
