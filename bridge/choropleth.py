"""The style of the output of `coverage`, with the same classes and colors as its report."""

from __future__ import annotations

from itertools import takewhile
from typing import Any

from qgis.core import (
    QgsExpression,
    QgsFillSymbol,
    QgsLayerTree,
    QgsLayerTreeNode,
    QgsProject,
    QgsVectorLayer,
    QgsWkbTypes,
)

from .symbols import create_rule_renderer
from .translation import tr

_OPACITY = 0.6
"""The streets beneath the layer remain visible."""


def apply_choropleth(layer: QgsVectorLayer, legend: dict[str, Any]) -> None:
    field = QgsExpression.quotedColumnRef(legend["field"])
    is_rate = legend["field"] == "rate_10k"
    label_template = tr("{range} documents per 10,000 residents") if is_rate else tr("{range} documents")
    singular_label = tr("1 document per 10,000 residents") if is_rate else tr("1 document")
    rules = [(tr("No documents"), '"documents" = 0', _create_fill(legend["uncovered"]))]
    for value_class in legend["classes"]:
        expression = f"{field} > {value_class['lower_bound']} AND {field} <= {value_class['upper_bound']}"
        label = singular_label if value_class["label"] == "1" else label_template.format(range=value_class["label"])
        rules.append((label, expression, _create_fill(value_class["color"])))
    if is_rate:
        expression = f'"documents" > 0 AND {field} IS NULL'
        rules.append((tr("No population figure"), expression, _create_fill(legend["no_rate"])))
    layer.setRenderer(create_rule_renderer(rules))
    layer.setOpacity(_OPACITY)


def move_below_points(layer: QgsVectorLayer, points_layer_id: str) -> None:
    """Move a loaded `layer` below the points that it counts, and below the point and line layers that follow them."""
    root = QgsProject.instance().layerTreeRoot()
    node, points_node = root.findLayer(layer.id()), root.findLayer(points_layer_id)
    if node is None or points_node is None:
        return
    parent = points_node.parent()
    siblings = parent.children()
    index = siblings.index(points_node) + 1
    index += len(list(takewhile(_is_point_or_line_node, siblings[index:])))
    parent.insertChildNode(index, node.clone())
    node.parent().removeChildNode(node)


def _is_point_or_line_node(node: QgsLayerTreeNode) -> bool:
    layer, types = node.layer() if QgsLayerTree.isLayer(node) else None, QgsWkbTypes.GeometryType
    return isinstance(layer, QgsVectorLayer) and layer.geometryType() in (types.PointGeometry, types.LineGeometry)


def _create_fill(color: str) -> QgsFillSymbol:
    return QgsFillSymbol.createSimple({"color": color, "outline_color": "#555555", "outline_width": "0.1"})
