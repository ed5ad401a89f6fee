"""Reads and writes the expression variables of one layer."""

from __future__ import annotations

from qgis.core import QgsExpressionContextUtils, QgsVectorLayer


def set_layer_variable(layer: QgsVectorLayer, name: str, value: str | None) -> None:
    """A `value` of None removes the variable."""
    names, values = (layer.customProperty(key) or [] for key in ("variableNames", "variableValues"))
    # A list of one item is read from a project file as that item.
    variables = {names: values} if isinstance(names, str) else dict(zip(names, values))
    variables.pop(name, None)
    QgsExpressionContextUtils.setLayerVariables(layer, variables if value is None else {**variables, name: value})
