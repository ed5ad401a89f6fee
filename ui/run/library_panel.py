"""The collapsible box that lists the user's gazetteers, and downloads, builds, adds and removes them."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from qgis.core import QgsCoordinateTransform, QgsCsException
from qgis.gui import QgsFilterLineEdit, QgsMapCanvas
from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtWidgets import QComboBox, QFileDialog, QListWidgetItem, QMenu, QMessageBox, QPushButton, QWidget

from ...bridge.translation import tr
from ...engine.core.download_plan import format_byte_count
from ...engine.core.errors import InputError
from ...engine.core.gazetteer_info import read_gazetteer_info
from ..common.algorithm_runner import get_algorithm, open_algorithm_dialog
from ..common.download_prompt import (
    SERVER_PARAMETERS,
    SERVER_SETTINGS_GROUP,
    DownloadPrompt,
    DownloadRequest,
    create_region_request,
)
from ..common.gazetteer_library import get_library_directory, read_library, write_library
from ..common.map_extent import create_canvas_transform
from ..common.parameter_form import ParameterForm, allow_shrinking, create_collapsed_box
from ..common.widgets import MessageBar, PlaceholderList, create_button, create_hbox, create_vbox, format_tooltip
from ..results.basemap import remove_street_layers
from ..results.result import create_unique_path

_VISIBLE_LINE_COUNT = 6


class LibraryPanel(QWidget):
    changed = pyqtSignal()

    def __init__(self, canvas: QgsMapCanvas, message_bar: MessageBar) -> None:
        super().__init__()
        self._canvas, self._message_bar = canvas, message_bar
        self.list = PlaceholderList(
            tr("Towns, regions and landmarks are built in. Streets and addresses need a download.")
        )
        self.list.setFixedHeight(_VISIBLE_LINE_COUNT * self.fontMetrics().lineSpacing())
        self.remove_button = create_button(tr("Remove"), self._confirm_removal)
        self.kind_box = allow_shrinking(QComboBox())
        self.kind_box.addItem(tr("Streets of a town or county"), "place")
        self.kind_box.addItem(tr("Streets in the map's extent"), "extent")
        self.kind_box.addItem(tr("Hamlets, hills and schools of a country"), "countries")
        self.name_box, self.download_prompt = QgsFilterLineEdit(), DownloadPrompt()
        definitions = [
            get_algorithm(algorithm).parameterDefinition(name)
            for algorithm, names in SERVER_PARAMETERS.items()
            for name in names
        ]
        self.server_form = ParameterForm(definitions, SERVER_SETTINGS_GROUP)
        buttons = QWidget()
        buttons.setLayout(create_hbox(self._create_add_button(), None, self.remove_button))
        servers = create_collapsed_box(tr("Servers"), self.server_form)
        widgets = (self.list, buttons, self.kind_box, self.name_box, self.download_prompt, servers)
        self.group_box = create_collapsed_box("", *widgets)
        self.setLayout(create_vbox(self.group_box))

        self.list.itemChanged.connect(self._on_item_toggled)
        self.list.currentRowChanged.connect(lambda row: self.remove_button.setEnabled(row >= 0))
        self.kind_box.currentIndexChanged.connect(self._update_request)
        self.name_box.textChanged.connect(self._update_request)
        self.name_box.returnPressed.connect(self.download_prompt.button.click)
        canvas.extentsChanged.connect(self._update_request)
        self._update_request()
        self._reload_list()

    def add_gazetteer(self, path: Path) -> None:
        try:
            read_gazetteer_info(path)
        except InputError as error:
            self._message_bar.show_error(str(error))
            return
        self._save_library({**read_library(), path: True})

    def remove_gazetteer(self, path: Path) -> None:
        """Delete the file too if the dock created it."""
        remove_street_layers(path)
        try:
            if path.parent == get_library_directory():
                path.unlink(missing_ok=True)
        except OSError as error:
            message = tr("{file} could not be deleted ({cause}). Close what uses it, and try again.")
            self._message_bar.show_error(message.format(file=path, cause=error.strerror))
            return
        self._save_library({other: is_enabled for other, is_enabled in read_library().items() if other != path})

    def _create_add_button(self) -> QPushButton:
        menu = QMenu(self)
        menu.addAction(tr("A gazetteer file…")).triggered.connect(self._prompt_for_file)
        for title, algorithm in (
            (tr("Build from my own layers…"), "buildgazetteer"),
            (tr("Build from an Overpass server…"), "downloadosm"),
        ):
            menu.addAction(title).triggered.connect(partial(self._open_build_dialog, algorithm))
        button = QPushButton(tr("Add"))
        button.setMenu(menu)
        return button

    def _prompt_for_file(self) -> None:
        file_name, _ = QFileDialog.getOpenFileName(self, tr("Add a gazetteer"), "", tr("Gazetteers (*.gpkg)"))
        if file_name:
            self.add_gazetteer(Path(file_name))

    def _open_build_dialog(self, algorithm: str, *_: object) -> None:
        if output_path := open_algorithm_dialog(algorithm, {"OUTPUT": str(create_library_path("gazetteer"))}).get(
            "OUTPUT"
        ):
            self.add_gazetteer(Path(output_path))

    def _confirm_removal(self) -> None:
        path = Path(self.list.currentItem().data(Qt.ItemDataRole.UserRole))
        if path.parent == get_library_directory() and path.exists():
            question = tr("Delete {file} from this computer?").format(file=path.name)
            if QMessageBox.question(self, tr("Remove the gazetteer"), question) != QMessageBox.StandardButton.Yes:
                return
        self.remove_gazetteer(path)

    def _on_item_toggled(self, item: QListWidgetItem) -> None:
        is_enabled = item.checkState() == Qt.CheckState.Checked
        write_library({**read_library(), Path(item.data(Qt.ItemDataRole.UserRole)): is_enabled})
        self._update_title()
        self.changed.emit()

    def _save_library(self, library: dict[Path, bool]) -> None:
        write_library(library)
        self._reload_list()
        self.changed.emit()

    def _reload_list(self) -> None:
        self.list.clear()
        for path, is_enabled in read_library().items():
            text, tooltip = _describe_gazetteer(path)
            item = QListWidgetItem(text)
            item.setToolTip(format_tooltip(tooltip))
            item.setData(Qt.ItemDataRole.UserRole, str(path))
            item.setCheckState(Qt.CheckState.Checked if is_enabled else Qt.CheckState.Unchecked)
            self.list.addItem(item)
        self.remove_button.setEnabled(False)
        self._update_title()

    def _update_title(self) -> None:
        count = sum(read_library().values())
        self.group_box.setTitle(tr("Gazetteers ({count} in use)").format(count=count) if count else tr("Gazetteers"))

    def _update_request(self) -> None:
        kind, text = self.kind_box.currentData(), self.name_box.text().strip()
        self.name_box.setVisible(kind != "extent")
        is_place = kind == "place"
        self.name_box.setPlaceholderText(
            tr("Such as: Leeds, England") if is_place else tr("ISO codes, such as: FR, BE")
        )
        if kind == "extent":
            request = self._create_extent_request()
        elif is_place:
            request = create_region_request(text) if text else None
        else:
            codes = text.upper().replace(",", " ").split()
            title = ", ".join(codes) or tr("the world")
            request = DownloadRequest(title, "downloadplaces", {"COUNTRIES": ",".join(codes)}, {"countries": codes})
        self.download_prompt.set_request(request)

    def _create_extent_request(self) -> DownloadRequest | None:
        forward = create_canvas_transform(self._canvas)
        inverse = QgsCoordinateTransform(forward.destinationCrs(), forward.sourceCrs(), forward.context())
        try:
            box = inverse.transformBoundingBox(self._canvas.extent())
        except QgsCsException:
            return None
        west, south, east, north = extent = [box.xMinimum(), box.yMinimum(), box.xMaximum(), box.yMaximum()]
        parameters = {"EXTENT": f"{west},{east},{south},{north} [EPSG:4326]"}
        return DownloadRequest(tr("this view"), "downloadregion", parameters, {"extent": extent})


def create_library_path(title: str) -> Path:
    get_library_directory().mkdir(parents=True, exist_ok=True)
    return create_unique_path(get_library_directory(), title, "gpkg")


def _describe_gazetteer(path: Path) -> tuple[str, str]:
    """Return the text and the tooltip of a list item."""
    try:
        info = read_gazetteer_info(path)
    except InputError as error:
        return f"{path.name}\n{tr('Missing or unreadable')}", str(error)
    details = [tr("streets") if info.kind == "streets" else tr("places"), info.date, format_byte_count(info.size_bytes)]
    area = tr("{0:.2f}° to {2:.2f}° E, {1:.2f}° to {3:.2f}° N").format(*info.extent) if info.extent else ""
    return f"{info.name}\n{' · '.join(details)}", "\n".join(filter(None, (area, info.attribution, str(path))))
