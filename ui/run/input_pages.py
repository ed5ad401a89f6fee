"""The input pages for pasted text and for files."""

from __future__ import annotations

import textwrap
from pathlib import Path

from qgis.core import QgsFeature, QgsVectorLayer
from qgis.PyQt.QtCore import QMimeData, Qt
from qgis.PyQt.QtWidgets import QAbstractItemView, QFileDialog, QListWidgetItem, QPlainTextEdit, QWidget

from ...bridge.translation import tr
from ...engine.core.errors import InputError
from ..common.preferences import read_setting, write_setting
from ..common.widgets import (
    PlaceholderList,
    create_button,
    create_hbox,
    create_tool_button,
    create_vbox,
    format_tooltip,
    get_icon,
)
from .request import Request, create_files_request

_MAX_TITLE_LENGTH = 40


class TextPage(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__()
        self.setPlaceholderText(tr("Paste an article, a report or a post."))
        self.setTabChangesFocus(True)
        # A dropped file would be inserted as its URL. The dock handles drops instead.
        self.setAcceptDrops(False)

    def create_request(self) -> Request:
        text = self.toPlainText()
        if not text.strip():
            raise InputError(tr("Paste some text first, or try the sample."))
        layer = QgsVectorLayer("None?field=text:string(0)", "pasted", "memory")
        feature = QgsFeature(layer.fields())
        feature.setAttributes([text])
        layer.dataProvider().addFeatures([feature])
        title = textwrap.shorten(text.strip()[: 2 * _MAX_TITLE_LENGTH], _MAX_TITLE_LENGTH, placeholder="…")
        return Request(title, "maplayer", {"INPUT": layer, "FIELDS": ["text"]}, is_small=True)


class FilesPage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        formats = tr("Text, PDF, Office, web pages, e-mail, tables, ZIP")
        self.list = PlaceholderList(tr("Drop files or folders here") + f"\n\n{formats}")
        self.list.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        tooltip = tr("Remove the selected files from the list, or else all")
        buttons = create_hbox(
            create_button(tr("Add files…"), self._prompt_for_files),
            create_button(tr("Add folder…"), self._prompt_for_directory),
            None,
            create_tool_button("symbologyRemove", tooltip, self._remove_selected),
        )
        self.setLayout(create_vbox(self.list, buttons))

    def get_paths(self) -> list[Path]:
        return [Path(self.list.item(index).data(Qt.ItemDataRole.UserRole)) for index in range(self.list.count())]

    def add_paths(self, paths: list[Path]) -> None:
        listed_paths = set(self.get_paths())
        for path in paths:
            if path not in listed_paths:
                item = QListWidgetItem(get_icon("mIconFolder" if path.is_dir() else "mIconFile"), path.name, self.list)
                item.setData(Qt.ItemDataRole.UserRole, str(path))
                item.setToolTip(format_tooltip(str(path)))
                write_setting("input_folder", str(path.parent))

    def create_request(self) -> Request:
        if not self.list.count():
            raise InputError(tr("Add files or a folder first, or try the sample."))
        return create_files_request(self.get_paths())

    def _prompt_for_files(self) -> None:
        file_names, _ = QFileDialog.getOpenFileNames(self, tr("Files to map"), read_setting("input_folder"))
        self.add_paths([Path(file_name) for file_name in file_names])

    def _prompt_for_directory(self) -> None:
        if directory := QFileDialog.getExistingDirectory(self, tr("Folder to map"), read_setting("input_folder")):
            self.add_paths([Path(directory)])

    def _remove_selected(self) -> None:
        if not self.list.selectedItems():
            self.list.clear()
        for item in self.list.selectedItems():
            self.list.takeItem(self.list.row(item))


def get_dropped_paths(mime_data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in mime_data.urls() if url.isLocalFile()]
