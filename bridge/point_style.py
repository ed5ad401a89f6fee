"""The renderer and the labels of POINTS. A symbol shows its point's precision and confidence."""

from __future__ import annotations

from qgis.core import (
    QgsFontMarkerSymbolLayer,
    QgsMarkerSymbol,
    QgsPalLayerSettings,
    QgsPointClusterRenderer,
    QgsProperty,
    QgsSymbolLayer,
    QgsTextFormat,
    QgsVectorLayer,
    QgsVectorLayerSimpleLabeling,
)
from qgis.PyQt.QtGui import QColor

from ..engine.core.records import AREAL_KINDS, DOUBTFUL_THRESHOLD
from .symbols import (
    AREA_COLOR,
    EXACT_COLOR,
    OUTLINE_COLOR,
    STREET_COLOR,
    Rule,
    create_hollow_marker,
    create_marker,
    create_rule_renderer,
)
from .translation import tr

_INFERRED_COLOR, _DOUBTFUL_COLOR, _MIXED_COLOR, _TEXT_COLOR = "#8e44ad", "#ffd92f", "#55606b", "#222222"
# A Shapefile truncates the field's name to 10 characters.
_FALLBACK_FIELD_NAMES = ("is_fallback", "is_fallbac")
_CLUSTER_DISTANCE_MM = 4.5
_CLUSTER_SIZE_EXPRESSION = "3.4 + 1.1 * ln(@cluster_size)"
# `@cluster_color` is the color of the members' symbols, or NULL if they differ. A hollow symbol's is transparent.
_CLUSTER_FILL_EXPRESSION = f"coalesce(@cluster_color, '{_MIXED_COLOR}')"
_IS_HOLLOW_EXPRESSION = f"color_part({_CLUSTER_FILL_EXPRESSION}, 'alpha') = 0"
_IS_LIGHT_EXPRESSION = f"{_IS_HOLLOW_EXPRESSION} OR color_part({_CLUSTER_FILL_EXPRESSION}, 'green') > 128"
_COUNT_SIZE_MM, _LABEL_SIZE_POINTS, _LABEL_OFFSET_MM, _LABEL_BUFFER_MM = 2.6, 8, 2.4, 0.7
_MAX_OBSTACLE_FACTOR = 2
_MAX_OBSTACLE_COUNT = 4000
"""An obstacle takes several times as long to register as its point takes to draw."""
_MAX_OVERVIEW_LABEL_COUNT, _LARGE_LAYER_LABEL_SCALE = 20_000, 50_000
"""Labels double the time to draw a point, so a layer with more points has them only when zoomed in to this scale."""
_MAX_LABEL_COUNT = 1000
"""Labels at one position all conflict, so the time to place them grows with the square of their number."""


def apply_point_style(layer: QgsVectorLayer) -> None:
    """Points that would hide each other are drawn as one symbol with their count."""
    renderer = QgsPointClusterRenderer()
    renderer.setEmbeddedRenderer(create_rule_renderer(_build_rules(layer.fields().names())))
    renderer.setClusterSymbol(_create_cluster_symbol())
    renderer.setTolerance(_CLUSTER_DISTANCE_MM)
    layer.setRenderer(renderer)
    layer.setLabeling(QgsVectorLayerSimpleLabeling(_create_label_settings(layer.featureCount())))
    layer.setLabelsEnabled(True)


def _build_rules(field_names: list[str]) -> list[Rule]:
    # An expression that looks the field up for each feature would triple the time to draw the layer.
    is_fallback = next((f'coalesce("{name}", false)' for name in _FALLBACK_FIELD_NAMES if name in field_names), "false")
    areal = '"kind" IN ({})'.format(", ".join(f"'{kind}'" for kind in AREAL_KINDS))
    area_only = f"{is_fallback} OR (\"precision\" = 'area' AND NOT {areal})"
    explicit = f"\"kind\" <> 'inferred' AND NOT ({area_only})"
    confident = f'{explicit} AND "confidence" >= {DOUBTFUL_THRESHOLD}'
    return [
        (
            tr("Address, intersection or venue"),
            f"{confident} AND \"precision\" NOT IN ('street', 'area')",
            create_marker("circle", EXACT_COLOR, 2.8),
        ),
        (
            tr("Somewhere on a street"),
            f"{confident} AND \"precision\" = 'street'",
            create_marker("circle", STREET_COLOR, 2.6),
        ),
        (tr("Named town or area"), f"{confident} AND \"precision\" = 'area'", create_marker("square", AREA_COLOR, 2.4)),
        # No fill and no transparency: many addresses at one town's centroid must not look like a hot spot.
        (tr("Only the area around it is known"), area_only, create_hollow_marker("circle", 4)),
        (
            tr("Doubtful"),
            f'{explicit} AND "confidence" < {DOUBTFUL_THRESHOLD}',
            create_marker("triangle", _DOUBTFUL_COLOR, 3.2, OUTLINE_COLOR),
        ),
        (tr("Inferred from wording"), "\"kind\" = 'inferred'", create_marker("diamond", _INFERRED_COLOR, 3.2)),
        # This rule only adds the cluster symbol to the legend.
        (tr("Several of these kinds"), "false", create_marker("circle", _MIXED_COLOR, 4)),
    ]


def _create_cluster_symbol() -> QgsMarkerSymbol:
    keys = QgsSymbolLayer.Property
    symbol = create_marker("circle", _MIXED_COLOR, 5)
    disc, count = symbol.symbolLayer(0), QgsFontMarkerSymbolLayer(QgsTextFormat().font().family(), "9", _COUNT_SIZE_MM)
    count.setColor(QColor("white"))
    for symbol_layer, key, expression in (
        (disc, keys.PropertySize, _CLUSTER_SIZE_EXPRESSION),
        (disc, keys.PropertyFillColor, _CLUSTER_FILL_EXPRESSION),
        (disc, keys.PropertyStrokeColor, f"if({_IS_LIGHT_EXPRESSION}, '{OUTLINE_COLOR}', 'white')"),
        (count, keys.PropertyCharacter, "@cluster_size"),
        (count, keys.PropertyFillColor, f"if({_IS_LIGHT_EXPRESSION}, '{_TEXT_COLOR}', 'white')"),
    ):
        symbol_layer.setDataDefinedProperty(key, QgsProperty.fromExpression(expression))
    symbol.appendSymbolLayer(count)
    return symbol


def _create_label_settings(feature_count: int) -> QgsPalLayerSettings:
    text_format = QgsTextFormat()
    text_format.setSize(_LABEL_SIZE_POINTS)
    text_format.setColor(QColor(_TEXT_COLOR))
    text_format.buffer().setEnabled(True)
    text_format.buffer().setSize(_LABEL_BUFFER_MM)
    settings = QgsPalLayerSettings()
    settings.setFormat(text_format)
    settings.fieldName, settings.isExpression = "array_first(string_to_array(\"place\", ', '))", True
    # With one candidate position, a place has one label however many mentions it has.
    settings.placement = QgsPalLayerSettings.Placement.OverPoint
    settings.quadOffset = QgsPalLayerSettings.QuadrantPosition.QuadrantBelow
    settings.yOffset = _LABEL_OFFSET_MM
    settings.limitNumLabels, settings.maxNumLabels = True, _MAX_LABEL_COUNT
    settings.scaleVisibility = feature_count > _MAX_OVERVIEW_LABEL_COUNT
    settings.minimumScale = _LARGE_LAYER_LABEL_SCALE
    # A label that would cover a symbol is not drawn.
    settings.obstacleSettings().setIsObstacle(feature_count <= _MAX_OBSTACLE_COUNT)
    settings.obstacleSettings().setFactor(_MAX_OBSTACLE_FACTOR)
    return settings
