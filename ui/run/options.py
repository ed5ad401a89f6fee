"""The collapsible options form, with a summary of the options that differ from their defaults."""

from __future__ import annotations

from qgis.gui import QgsFileWidget, QgsMapCanvas
from qgis.PyQt.QtWidgets import QPushButton, QWidget

from ...algorithms import Values
from ...bridge.translation import tr
from ...engine.core import paths
from ..common.algorithm_runner import get_algorithm, open_algorithm_dialog
from ..common.gazetteer_library import list_enabled_paths
from ..common.parameter_form import ParameterForm, create_collapsed_box
from ..common.widgets import create_button, create_hbox, create_label, create_vbox
from ..results.result import Result, create_unique_path
from ..review.corrections_store import resolve_corrections_path
from .services import get_option_visibility

_INPUTS = ("INPUT", "FILES", "FOLDER")
_SEPARATE_OPTIONS = ("ACCEPT_TERMS", "GAZETTEER")
"""The consent dialog and the gazetteer library set these."""
_TABLE_OPTIONS = ("FIELDS", "HINT_FIELD", "DATE_FIELD", "ENCODING")


def get_file_options(result: Result | None = None) -> Values:
    """Return the gazetteers and the corrections, which apply to every run and every update."""
    corrections_path = resolve_corrections_path(result)
    return {
        "GAZETTEER": list_enabled_paths(),
        "CORRECTIONS": str(corrections_path) if corrections_path.exists() else None,
    }


class OptionsPanel(QWidget):
    def __init__(self, canvas: QgsMapCanvas) -> None:
        super().__init__()
        definitions = [
            definition
            for definition in get_algorithm("mapfiles").parameterDefinitions()
            if not definition.isDestination() and definition.name() not in (*_INPUTS, *_SEPARATE_OPTIONS)
        ]
        self.general_form = ParameterForm(
            [item for item in definitions if item.name() not in _TABLE_OPTIONS], "options", canvas
        )
        # These apply to one set of files and would be wrong for the next, so they are not stored.
        self.table_form = ParameterForm([item for item in definitions if item.name() in _TABLE_OPTIONS])
        self.repair_button = QPushButton(tr("Check and repair the engine"))
        self.group_box = create_collapsed_box(tr("Options"), self.general_form, self.table_form, self.repair_button)
        self._summary_label = create_label()
        self.setLayout(create_vbox(self.group_box, self._summary_label))

        train = create_button(tr("Train…"), self._train_poi_model)
        train.setToolTip(tr("Make a model from venues and what people wrote about them"))
        self.general_form.rows["POI_MODEL"].layout().addLayout(create_hbox(None, train))
        file_widget = self.general_form.rows["CORRECTIONS"].findChild(QgsFileWidget)
        file_widget.lineEdit().setPlaceholderText(tr("This project's own file"))
        # The file need not exist, since review creates it.
        file_widget.setStorageMode(QgsFileWidget.StorageMode.SaveFile)
        file_widget.setConfirmOverwrite(False)

        self.general_form.changed.connect(self._update_service_options)
        self._update_service_options()
        for form in (self.general_form, self.table_form):
            form.changed.connect(self._update_summary)
        self.group_box.collapsedStateChanged.connect(self._update_summary)
        self._update_summary()

    def get_values(self, algorithm_name: str) -> Values:
        values = {
            **self.general_form.get_values(),
            **(self.table_form.get_values() if algorithm_name == "mapfiles" else {}),
        }
        return {**values, **get_file_options()}

    def set_table_options_visible(self, is_visible: bool) -> None:
        self.table_form.setVisible(is_visible)
        self._update_summary()

    def _train_poi_model(self) -> None:
        # The dialog's own default is a temporary file, which the stored option would outlive.
        default_path = create_unique_path(paths.get_data_directory(), "PoI model", "poi")
        default_path.parent.mkdir(parents=True, exist_ok=True)
        if output_path := open_algorithm_dialog("trainpoi", {"OUTPUT": str(default_path)}).get("OUTPUT"):
            self.general_form.set_value("POI_MODEL", output_path)

    def _update_service_options(self) -> None:
        for name, is_visible in get_option_visibility(self.general_form.get_values()).items():
            self.general_form.rows[name].setVisible(is_visible)

    def _update_summary(self) -> None:
        forms = [self.general_form] if self.table_form.isHidden() else [self.general_form, self.table_form]
        lines = [
            form.format_value(name, value)
            for form in forms
            for name, value in form.get_values().items()
            if not form.rows[name].isHidden()
        ]
        self._summary_label.setText("\n".join(lines))
        self._summary_label.setVisible(bool(lines) and self.group_box.isCollapsed())
