"""The input page for a layer, whose fields hold free text or the parts of an address."""

from __future__ import annotations

from qgis.core import (
    QgsFeatureRequest,
    QgsMapLayerProxyModel,
    QgsProcessingFeatureSourceDefinition,
    QgsProject,
    QgsVectorLayer,
)
from qgis.gui import QgsCheckableComboBox, QgsFieldComboBox, QgsMapLayerComboBox
from qgis.PyQt.QtGui import QShowEvent
from qgis.PyQt.QtWidgets import QCheckBox, QComboBox, QWidget

from ...bridge.translation import tr
from ...engine.core.column_roles import TextField, select_text_columns
from ...engine.core.errors import InputError
from ..common.parameter_form import allow_shrinking
from ..common.widgets import ActionPrompt, create_label, create_vbox
from ..results.result import list_result_layers
from .request import Request

_SAMPLE_ROW_COUNT = 50


class LayerPage(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.layer_box = allow_shrinking(QgsMapLayerComboBox())
        self.layer_box.setFilters(QgsMapLayerProxyModel.Filter.VectorLayer)
        self.selected_only_box = QCheckBox(tr("Selected rows only"))
        self.mode_box = allow_shrinking(QComboBox())
        self.mode_box.addItem(tr("Find places in these text fields"), "maplayer")
        self.mode_box.addItem(tr("Geocode these fields as one address"), "geocode")
        self.fields_box = allow_shrinking(QgsCheckableComboBox())
        self.address_prompt = ActionPrompt(tr("Geocode them instead"), lambda: self._set_mode("geocode"))
        self.hint_box = allow_shrinking(QgsFieldComboBox())
        self.hint_box.setAllowEmptyFieldName(True)
        self.setLayout(
            create_vbox(
                self.layer_box,
                self.selected_only_box,
                self.mode_box,
                self.fields_box,
                self.address_prompt,
                create_label(tr("Field that names each row's town or outlet, if any")),
                self.hint_box,
                None,
            )
        )
        self._layer_id = ""
        self._prose_columns: list[str] = []
        self._location_fields: list[TextField] = []
        self.layer_box.layerChanged.connect(self._refresh)
        QgsProject.instance().layersAdded.connect(self._refresh)
        self.mode_box.currentIndexChanged.connect(self._check_default_fields)
        self.fields_box.checkedItemsChanged.connect(self._update_address_prompt)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def create_request(self) -> Request:
        layer, field_names = self.layer_box.currentLayer(), self.fields_box.checkedItems()
        if layer is None:
            raise InputError(tr("Add a layer or table with text to the project first."))
        if not field_names:
            raise InputError(tr('Tick the fields of "{layer}" that hold the text.').format(layer=layer.name()))
        if self.selected_only_box.isChecked() and not layer.selectedFeatureCount():
            raise InputError(tr('No rows of "{layer}" are selected.').format(layer=layer.name()))
        parameters = {
            "INPUT": QgsProcessingFeatureSourceDefinition(layer.id(), self.selected_only_box.isChecked()),
            "FIELDS": field_names,
            "HINT_FIELD": self.hint_box.currentField() or None,
        }
        note = tr("Fields read: {fields}.").format(fields=", ".join(field_names))
        if (
            unread_names := [name for name in self._prose_columns if name not in field_names]
            + self._list_unread_locations()
        ):
            note += " " + tr("Not read: {fields}.").format(fields=", ".join(unread_names))
        return Request(layer.name(), self.mode_box.currentData(), parameters, note=note)

    def _refresh(self) -> None:
        # Sampling a layer may query a remote server, so it waits until this page is visible.
        if not self.isVisible():
            return
        self.layer_box.setExceptedLayerList(list_result_layers())
        layer = self.layer_box.currentLayer()
        layer_id = "" if layer is None else layer.id()
        if layer_id == self._layer_id:
            return
        self._layer_id = layer_id
        self.hint_box.setLayer(layer)
        self.hint_box.setField("")
        text_fields = [] if layer is None else _detect_text_fields(layer)
        self._prose_columns = [name for field in text_fields if field.is_prose for name in field.columns]
        self._location_fields = [field for field in text_fields if not field.is_prose]
        self._set_mode("geocode" if self._location_fields and not self._prose_columns else "maplayer")
        self._check_default_fields()

    def _set_mode(self, algorithm_name: str) -> None:
        self.mode_box.setCurrentIndex(self.mode_box.findData(algorithm_name))

    def _check_default_fields(self) -> None:
        addresses = [field.columns for field in self._location_fields[:1]]
        if self.mode_box.currentData() == "geocode":
            default_names = addresses[0] if addresses else []
        else:
            default_names = self._prose_columns or (addresses[0] if addresses else [])
        layer = self.layer_box.currentLayer()
        all_names = [] if layer is None else layer.fields().names()
        self.fields_box.clear()
        # The checked items are returned in list order, which must be the order of the address.
        self.fields_box.addItems([*default_names, *(name for name in all_names if name not in default_names)])
        self.fields_box.setCheckedItems(default_names)
        self._update_address_prompt()

    def _list_unread_locations(self) -> list[str]:
        checked_names = self.fields_box.checkedItems()
        return [name for field in self._location_fields for name in field.columns if name not in checked_names]

    def _update_address_prompt(self) -> None:
        names = self._list_unread_locations() if self.mode_box.currentData() == "maplayer" else []
        message = tr("These fields look like an address, and will not be read: {fields}.")
        self.address_prompt.set_text(message.format(fields=", ".join(names)) if names else "")


def _detect_text_fields(layer: QgsVectorLayer) -> list[TextField]:
    names = layer.fields().names()
    rows = [
        {name: value for name, value in zip(names, feature.attributes()) if isinstance(value, (str, int, float))}
        for feature in layer.getFeatures(QgsFeatureRequest().setLimit(_SAMPLE_ROW_COUNT))
    ]
    return select_text_columns(names, rows) if names else []
