"""The colors, symbols and renderers that the styles share."""

from __future__ import annotations

from qgis.core import QgsFeatureRenderer, QgsFeatureRequest, QgsMarkerSymbol, QgsRuleBasedRenderer, QgsSymbol

Rule = tuple[str, str, QgsSymbol]
"""A legend label, the filter that selects its features, and their symbol."""

EXACT_COLOR, STREET_COLOR, AREA_COLOR, OUTLINE_COLOR = "#d7301f", "#fc8d59", "#2166ac", "#6b6b6b"


def create_marker(shape: str, color: str, size_mm: float, outline_color: str = "white") -> QgsMarkerSymbol:
    return QgsMarkerSymbol.createSimple(
        {"name": shape, "color": color, "size": str(size_mm), "outline_color": outline_color, "outline_width": "0.25"}
    )


def create_hollow_marker(shape: str, size_mm: float) -> QgsMarkerSymbol:
    return create_marker(shape, "0,0,0,0", size_mm, OUTLINE_COLOR)


def create_rule_renderer(rules: list[Rule]) -> QgsRuleBasedRenderer:
    root = QgsRuleBasedRenderer.Rule(None)
    for label, filter_expression, symbol in rules:
        root.appendChild(QgsRuleBasedRenderer.Rule(symbol, filterExp=filter_expression, label=label))
    return QgsRuleBasedRenderer(root)


def set_drawing_order(renderer: QgsFeatureRenderer, size_expression: str) -> None:
    """Draw features by descending size, so that a large one never covers a small one."""
    renderer.setOrderBy(QgsFeatureRequest.OrderBy([QgsFeatureRequest.OrderByClause(size_expression, ascending=False)]))
    renderer.setOrderByEnabled(True)
