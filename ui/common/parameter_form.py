"""A form of Processing's widgets for a subset of an algorithm's parameters."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from qgis.core import QgsProcessingParameterDefinition, QgsProject
from qgis.gui import QgsCollapsibleGroupBox, QgsGui, QgsMapCanvas, QgsProcessingGui, QgsProcessingParameterWidgetContext
from qgis.PyQt.QtCore import pyqtSignal
from qgis.PyQt.QtWidgets import QCheckBox, QComboBox, QWidget

from ...algorithms import Values
from ...bridge.compat import is_null
from .algorithm_runner import create_context
from .preferences import read_setting, write_setting
from .widgets import create_label, create_vbox, format_tooltip

_MIN_COMBO_BOX_LENGTH = 8


def create_collapsed_box(title: str, *contents: QWidget) -> QgsCollapsibleGroupBox:
    box = QgsCollapsibleGroupBox(title)
    box.setSaveCollapsedState(False)
    # Expanding the box shows all its direct children, even hidden ones, so they get an intermediate parent.
    inner = QWidget()
    inner.setLayout(create_vbox(*contents))
    box.setLayout(create_vbox(inner, margin=6))
    box.setCollapsed(True)
    return box


def allow_shrinking(combo: QComboBox) -> QComboBox:
    """Stop long items from setting the minimum width of `combo`."""
    combo.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    combo.setMinimumContentsLength(_MIN_COMBO_BOX_LENGTH)
    return combo


class ParameterForm(QWidget):
    changed = pyqtSignal()

    def __init__(
        self,
        definitions: Iterable[QgsProcessingParameterDefinition],
        settings_group: str = "",
        canvas: QgsMapCanvas | None = None,
    ) -> None:
        super().__init__()
        self._settings_group = settings_group
        self._context = create_context()
        self._widget_context = QgsProcessingParameterWidgetContext()
        self._widget_context.setProject(QgsProject.instance())
        self._widget_context.setMapCanvas(canvas)
        self._definitions = {definition.name(): definition.clone() for definition in definitions}
        self._wrappers: dict[str, Any] = {}
        self.rows: dict[str, QWidget] = {}
        self.setLayout(create_vbox())
        for name in self._definitions:
            self._add_row(name)

    def get_values(self) -> Values:
        """Return the parameters that differ from their defaults."""
        values = {name: wrapper.parameterValue() for name, wrapper in self._wrappers.items()}
        return {
            name: value
            for name, value in values.items()
            if not is_null(value) and value != "" and value != self._definitions[name].defaultValue()
        }

    def set_value(self, name: str, value: Any) -> None:
        self._wrappers[name].setParameterValue(value, self._context)

    def format_value(self, name: str, value: Any) -> str:
        """Return a short description of the parameter `name` with `value`."""
        definition = self._definitions[name]
        if definition.type() == "enum" and not definition.usesStaticStrings():
            value = definition.options()[value]
        elif definition.type() == "file":
            value = Path(value).name
        elif definition.type() not in ("enum", "string"):
            return definition.description()
        title = re.split(r", | \(", definition.description())[0]
        return f"{title}: {value}"

    def _add_row(self, name: str) -> None:
        definition = self._definitions[name]
        registry = QgsGui.processingGuiRegistry()
        wrapper = registry.createParameterWidgetWrapper(definition, QgsProcessingGui.WidgetType.Standard)
        self._wrappers[name] = wrapper
        wrapper.setWidgetContext(self._widget_context)
        widget = wrapper.createWrappedWidget(self._context)
        widget.setToolTip(format_tooltip(definition.help() or definition.description()))
        for combo in [widget, *widget.findChildren(QComboBox)]:
            if isinstance(combo, QComboBox):
                allow_shrinking(combo)

        self.rows[name] = QWidget()
        if isinstance(widget, QCheckBox):
            widget.setText(definition.description())
            self.rows[name].setLayout(create_vbox(widget))
        else:
            self.rows[name].setLayout(create_vbox(create_label(definition.description()), widget))
            self.rows[name].layout().setSpacing(2)
        self.layout().addWidget(self.rows[name])

        if self._settings_group and (value := read_setting(f"{self._settings_group}/{name}")):
            self.set_value(name, value)
        wrapper.widgetValueHasChanged.connect(self._on_change)

    def _on_change(self) -> None:
        if self._settings_group:
            values = self.get_values()
            for name in self._definitions:
                write_setting(f"{self._settings_group}/{name}", str(values.get(name, "")))
        self.changed.emit()
