"""The styles of the output layers."""

from __future__ import annotations

from qgis.core import (
    Qgis,
    QgsAction,
    QgsFillSymbol,
    QgsLineSymbol,
    QgsProperty,
    QgsSymbolLayer,
    QgsUnitTypes,
    QgsVectorLayer,
)

from ..engine.core.row_documents import DATE_ATTRIBUTE
from .map_tips import build_document_tip, build_point_tip, build_shape_tip
from .point_style import apply_point_style
from .shape_counts import MENTION_COUNT_EXPRESSION
from .source_links import SOURCE_FILE_EXPRESSION
from .symbols import (
    AREA_COLOR,
    EXACT_COLOR,
    STREET_COLOR,
    Rule,
    create_hollow_marker,
    create_marker,
    create_rule_renderer,
    set_drawing_order,
)
from .translation import tr

_COUNT_CLASSES = [(1, 1), (2, 4), (5, 19), (20, None)]
_AREA_FILL_COLORS = ["198,219,239,70", "107,174,214,70", "49,130,189,70", "8,81,156,75"]
_METERS_PER_DEGREE = QgsUnitTypes.fromUnitToUnitFactor(
    QgsUnitTypes.DistanceUnit.DistanceDegrees, QgsUnitTypes.DistanceUnit.DistanceMeters
)
# At a city's scale, the fill of its state and country would cover the whole canvas. An area is filled only while it
# is under 0.17 m tall on the screen, which is about the height of the canvas.
_FILL_STYLE_EXPRESSION = f"if(bounds_height($geometry) * {_METERS_PER_DEGREE:.0f} < 0.17 * @map_scale, 'solid', 'no')"
_LINE_WIDTHS_MM = [0.5, 0.8, 1.2, 1.8]


def get_layer_titles() -> dict[str, str]:
    """Return each output's title, in drawing order from the top."""
    return {
        "POINTS": tr("Points"),
        "LINES": tr("Streets"),
        "POLYGONS": tr("Areas"),
        "DOCUMENTS": tr("Documents"),
        "UNMATCHED": tr("Unmatched"),
    }


def apply_style(layer: QgsVectorLayer, output: str) -> None:
    """Style a layer as the output of that name: POINTS, POLYGONS, LINES, UNMATCHED or DOCUMENTS."""
    _enable_temporal_filter(layer)
    if output == "POINTS":
        apply_point_style(layer)
        layer.setDisplayExpression('coalesce("mention", "place")')
        layer.setMapTipTemplate(build_point_tip())
        _add_source_action(layer)
    elif output in ("POLYGONS", "LINES"):
        layer.setRenderer(create_rule_renderer(_build_count_rules(output)))
        set_drawing_order(layer.renderer(), "area($geometry)")
        layer.setDisplayExpression('"place"')
        layer.setMapTipTemplate(build_shape_tip())
    elif output == "DOCUMENTS":
        coarse = "\"primary_precision\" IN ('area', 'street')"
        rules = [
            (tr("Exact place"), f"NOT ({coarse})", create_marker("square", EXACT_COLOR, 2.4)),
            (tr("Street or area only"), coarse, create_hollow_marker("square", 3)),
        ]
        layer.setRenderer(create_rule_renderer(rules))
        layer.setDisplayExpression('"doc_id"')
        layer.setMapTipTemplate(build_document_tip())
    else:
        layer.setDisplayExpression('coalesce("mention", "doc_id")')


def _enable_temporal_filter(layer: QgsVectorLayer) -> None:
    index = layer.fields().indexOf(DATE_ATTRIBUTE)
    if index >= 0 and layer.fields().at(index).isDateOrTime():
        properties = layer.temporalProperties()
        properties.setMode(Qgis.VectorTemporalMode.FeatureDateTimeInstantFromField)
        properties.setStartField(DATE_ATTRIBUTE)
        properties.setIsActive(True)


def _build_count_rules(output: str) -> list[Rule]:
    rules = []
    for (min_count, max_count), fill_color, width in zip(_COUNT_CLASSES, _AREA_FILL_COLORS, _LINE_WIDTHS_MM):
        if output == "POLYGONS":
            symbol = QgsFillSymbol.createSimple(
                {"color": fill_color, "outline_color": AREA_COLOR, "outline_width": "0.2"}
            )
            symbol.symbolLayer(0).setDataDefinedProperty(
                QgsSymbolLayer.Property.PropertyFillStyle, QgsProperty.fromExpression(_FILL_STYLE_EXPRESSION)
            )
        else:
            symbol = QgsLineSymbol.createSimple({"color": STREET_COLOR, "width": str(width), "capstyle": "round"})
        if max_count is None:
            rules.append(
                (
                    tr("{minimum} or more mentions").format(minimum=min_count),
                    f"{MENTION_COUNT_EXPRESSION} >= {min_count}",
                    symbol,
                )
            )
        else:
            label = (
                tr("1 mention")
                if max_count == 1
                else tr("{minimum}–{maximum} mentions").format(minimum=min_count, maximum=max_count)
            )
            rules.append(
                (
                    label,
                    f"{MENTION_COUNT_EXPRESSION} >= {min_count} AND {MENTION_COUNT_EXPRESSION} <= {max_count}",
                    symbol,
                )
            )
    return rules


def _add_source_action(layer: QgsVectorLayer) -> None:
    title = tr("Open the source file")
    if all(action.name() != title for action in layer.actions().actions()):
        action = QgsAction(QgsAction.ActionType.OpenUrl, title, f"[% coalesce({SOURCE_FILE_EXPRESSION}, '') %]")
        action.setActionScopes({"Feature", "Canvas"})
        layer.actions().addAction(action)
