"""The keyboard shortcuts of the Review tab."""

from __future__ import annotations

from collections.abc import Callable

from qgis.PyQt.QtCore import QEvent, QObject, Qt
from qgis.PyQt.QtGui import QKeyEvent, QKeySequence
from qgis.PyQt.QtWidgets import QSizePolicy, QToolButton, QWidget

from ..common.widgets import create_tool_button

_COMMAND_MODIFIERS = (
    Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier | Qt.KeyboardModifier.MetaModifier
)
_KEY_NAMES = {
    Qt.Key.Key_Return: "Enter",
    Qt.Key.Key_Enter: "Enter",
    Qt.Key.Key_Escape: "Esc",
    Qt.Key.Key_Left: "Left",
    Qt.Key.Key_Right: "Right",
}


class ShortcutFilter(QObject):
    """Intercepts its keys before QGIS's shortcuts, while one of the watched widgets has the focus."""

    def __init__(self, *watched: QWidget) -> None:
        super().__init__(watched[0])
        self._commands: dict[str, Callable[[], object]] = {}
        for widget in watched:
            widget.installEventFilter(self)

    def bind_key(self, key: str, command: Callable[[], object]) -> None:
        self._commands[key] = command

    def create_button(
        self, key: str, icon_name: str, tooltip: str, command: Callable[[], object], text: str = ""
    ) -> QToolButton:
        button = create_tool_button(icon_name, f"{tooltip} ({key})", command)
        # The keys must keep working after a click, so the button takes no focus.
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        if text:
            button.setText(f"{text} ({key})")
            button.setAutoRaise(False)
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            button.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.bind_key(key, button.click)
        return button

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() not in (QEvent.Type.ShortcutOverride, QEvent.Type.KeyPress):
            return False
        command = self._commands.get(_get_key_name(event))
        if command is None:
            return False
        event.accept()
        # Auto-repeat would apply verdicts to mentions that the user has not seen.
        if event.type() == QEvent.Type.KeyPress and not event.isAutoRepeat():
            command()
        return True


def _get_key_name(event: QKeyEvent) -> str:
    if event.matches(QKeySequence.StandardKey.Undo):
        return "Ctrl+Z"
    if event.matches(QKeySequence.StandardKey.Redo):
        return "Ctrl+Shift+Z"
    if event.matches(QKeySequence.StandardKey.Paste):
        return "Ctrl+V"
    if event.modifiers() & _COMMAND_MODIFIERS:
        return ""
    return _KEY_NAMES.get(event.key()) or event.text().upper()
