"""A document's text with its mentions highlighted."""

from __future__ import annotations

import re
from bisect import bisect_left
from pathlib import Path

from qgis.PyQt.QtCore import Qt, QUrl, pyqtSignal
from qgis.PyQt.QtGui import QColor, QDesktopServices, QMouseEvent, QTextCharFormat, QTextCursor
from qgis.PyQt.QtWidgets import QPlainTextEdit, QTextEdit, QWidget

from ...bridge.translation import tr
from ...engine.core.corrections import get_portable_id
from ...engine.core.records import Document
from ...engine.core.source_paths import SourcePaths
from ..common.widgets import ElidedLabel, create_hbox, create_tool_button, create_vbox
from .index import Entry
from .queue import STATE_COLORS

EXCERPT_LENGTH = 12_000
"""Qt takes minutes to lay out a very long text."""

_HIGHLIGHT_ALPHA = 70
_NON_BMP_PATTERN = re.compile("[\U00010000-\U0010ffff]")
# Qt folds CRLF into one position, drops a byte order mark, and draws other control characters as boxes.
_CONTROL_CHARACTER_PATTERN = re.compile("\r(?=\n)|[\x00-\x08\x0b\x0c\x0e-\x1f\ufeff\ufffe]")


class Excerpt:
    """Part of a text. It converts between Python's code point offsets and Qt's UTF-16 positions."""

    def __init__(self, text: str, center_offset: int) -> None:
        self.start = max(0, min(center_offset - EXCERPT_LENGTH // 2, len(text) - EXCERPT_LENGTH))
        self.text = _CONTROL_CHARACTER_PATTERN.sub(" ", text[self.start : self.start + EXCERPT_LENGTH])
        self.end = self.start + len(self.text)
        self._non_bmp_offsets = [match.start() for match in _NON_BMP_PATTERN.finditer(self.text)]
        self._non_bmp_positions = [
            offset + preceding_count for preceding_count, offset in enumerate(self._non_bmp_offsets)
        ]

    def get_qt_position(self, offset: int) -> int:
        """Return Qt's position for an offset into the whole text."""
        relative_offset = min(max(offset, self.start), self.end) - self.start
        return relative_offset + bisect_left(self._non_bmp_offsets, relative_offset)

    def get_offset(self, position: int) -> int:
        return self.start + position - bisect_left(self._non_bmp_positions, position)


class _ClickableTextEdit(QPlainTextEdit):
    clicked = pyqtSignal(int)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() == Qt.MouseButton.LeftButton and not self.textCursor().hasSelection():
            self.clicked.emit(self.textCursor().position())


class TextView(QWidget):
    mention_clicked = pyqtSignal(object)

    def __init__(self) -> None:
        super().__init__()
        self.document: Document | None = None
        self.source_paths = SourcePaths([])
        self._mentions: list[Entry] = []
        self._current: Entry | None = None
        self._excerpt = Excerpt("", 0)

        self.editor = _ClickableTextEdit()
        self.editor.setReadOnly(True)
        flags = Qt.TextInteractionFlag
        self.editor.setTextInteractionFlags(flags.TextSelectableByMouse | flags.TextSelectableByKeyboard)
        self.editor.clicked.connect(self._on_click)
        self._title_label = ElidedLabel()
        self._previous_button = create_tool_button(
            "mActionArrowLeft", tr("Earlier part of this text"), lambda: self._move_excerpt(-1)
        )
        self._next_button = create_tool_button(
            "mActionArrowRight", tr("Later part of this text"), lambda: self._move_excerpt(1)
        )
        self._open_button = create_tool_button("mActionFileOpen", tr("Open the source file"), self._open_source)
        self.header = create_hbox(self._title_label, self._previous_button, self._next_button, self._open_button)
        self.setLayout(create_vbox(self.header, self.editor))
        self.layout().setSpacing(2)
        self.show_document(None, [], None)

    def show_document(self, document: Document | None, mentions: list[Entry], current: Entry | None) -> None:
        is_new_document = document is not self.document
        self.document, self._mentions, self._current = document, mentions, current
        start, end = (current.start, current.end) if current else (self._excerpt.start, self._excerpt.start)
        if document is None or is_new_document or not self._excerpt.start <= start <= end <= self._excerpt.end:
            self._load_excerpt(start if current else 0)
        self._highlight_mentions()
        if current:
            self.editor.setTextCursor(self._create_cursor(start, start))
            self.editor.centerCursor()

    def get_selected_span(self) -> tuple[int, int] | None:
        """Return the offsets of the selection, without surrounding whitespace."""
        cursor = self.editor.textCursor()
        start, end = self._excerpt.get_offset(cursor.selectionStart()), self._excerpt.get_offset(cursor.selectionEnd())
        selection = self.document.text[start:end] if self.document else ""
        start += len(selection) - len(selection.lstrip())
        return (start, start + len(selection.strip())) if selection.strip() else None

    def _load_excerpt(self, center_offset: int) -> None:
        text = self.document.text if self.document else ""
        self._excerpt = Excerpt(text, center_offset)
        self.editor.setPlainText(self._excerpt.text)
        self._title_label.set_text(get_portable_id(self.document.doc_id) if self.document else "")
        self._open_button.setVisible(self.find_source_file() is not None)
        for button, has_more in (
            (self._previous_button, self._excerpt.start > 0),
            (self._next_button, self._excerpt.end < len(text)),
        ):
            button.setVisible(len(text) > EXCERPT_LENGTH)
            button.setEnabled(has_more)

    def _move_excerpt(self, direction: int) -> None:
        # Excerpts overlap by half, so that any span lies wholly in one of them.
        self._load_excerpt(self._excerpt.end if direction > 0 else self._excerpt.start)
        self._highlight_mentions()

    def _highlight_mentions(self) -> None:
        highlights = []
        for entry in self._mentions:
            if entry.start < self._excerpt.end and entry.end > self._excerpt.start:
                highlights.append(QTextEdit.ExtraSelection())
                highlights[-1].cursor = self._create_cursor(entry.start, entry.end)
                highlights[-1].format = _create_format(entry, is_current=entry == self._current)
        self.editor.setExtraSelections(highlights)

    def _create_cursor(self, start: int, end: int) -> QTextCursor:
        cursor = QTextCursor(self.editor.document())
        cursor.setPosition(self._excerpt.get_qt_position(start))
        cursor.setPosition(self._excerpt.get_qt_position(end), QTextCursor.MoveMode.KeepAnchor)
        return cursor

    def _on_click(self, position: int) -> None:
        offset = self._excerpt.get_offset(position)
        if clicked := next((entry for entry in self._mentions if entry.start <= offset <= entry.end), None):
            self.mention_clicked.emit(clicked)

    def find_source_file(self) -> Path | None:
        return self.source_paths.find_file(self.document.source) if self.document else None

    def _open_source(self) -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(str(self.find_source_file())))


def _create_format(entry: Entry, is_current: bool) -> QTextCharFormat:
    color, char_format = QColor(STATE_COLORS[entry.state]), QTextCharFormat()
    if is_current:
        char_format.setForeground(QColor(Qt.GlobalColor.black))
        color = color.lighter(135)
    else:
        color.setAlpha(_HIGHLIGHT_ALPHA)
    char_format.setBackground(color)
    char_format.setFontUnderline(is_current)
    return char_format
