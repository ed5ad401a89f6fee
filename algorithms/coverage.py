"""placelens:coverage"""

from __future__ import annotations

from functools import partial

from qgis.core import (
    QgsFeatureRequest,
    QgsProcessing,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterField,
    QgsProcessingParameterFileDestination,
    QgsProcessingUtils,
    QgsVectorLayer,
    QgsWkbTypes,
)

from ..bridge.choropleth import apply_choropleth, move_below_points
from ..bridge.translation import tr
from ..bridge.worker_client import run_job
from ..engine.core.output_schema import COVERAGE_COLUMNS
from ..engine.core.result_fields import COVERAGE_POINT_FIELDS
from . import Values
from .common.base import Algorithm, Group
from .common.run_recording import record_coverage_run, serialize_parameters
from .inputs.tables import (
    SKIP_VALIDITY_CHECKS,
    SourceInput,
    describe_tables,
    get_required_source,
    open_parameter_table,
    stream_records,
)
from .outputs.data_locations import get_static_value
from .parameters.options import add_advanced_parameter

_FIELD_PARAMETERS = ("NAME_FIELD", "POPULATION_FIELD", "GROUP_FIELD")


def _get_rule_titles() -> dict[str, str]:
    return {
        "PRIMARY_ONLY": tr("Count only the primary mention of each document"),
        "COUNT_INCIDENTAL": tr("Count destinations and residences"),
        "COUNT_DOUBTFUL": tr("Count doubtful points and fallbacks"),
        "COUNT_DUPLICATES": tr("Count duplicate texts"),
        "COUNT_DATELINES": tr("Count datelines"),
        "COUNT_INFERRED": tr("Count inferred places"),
    }


class Coverage(Algorithm):
    toolbox_group = Group.ANALYSIS
    table_parameters = ("POINTS",)

    def displayName(self) -> str:
        return tr("Measure coverage by area")

    def shortHelpString(self) -> str:
        return tr(
            "<p>Counts mapped mentions and documents for each of your polygons, to show which areas get news and "
            "which are news deserts. Rates go by distinct documents. Areas with none are kept and flagged.</p>"
            '<p>A mention counts only if it is precise enough for the area: "Philadelphia" counts for no '
            "neighbourhood. One on a border is shared between the areas that meet there.</p>"
            "<p>It measures where things happened. Unless you switch them on, it leaves out where people were taken "
            "and where they live, doubtful points, duplicate texts, datelines and inferred places.</p>"
            "<p>Group by a field such as the outlet; a date groups by month.</p>"
        )

    def initAlgorithm(self, configuration: Values | None = None) -> None:
        source_types = QgsProcessing.SourceType
        source, field = QgsProcessingParameterFeatureSource, partial(QgsProcessingParameterField, optional=True)
        for parameter in (
            source("POINTS", tr("Points of a Placelens run"), [source_types.TypeVectorPoint]),
            source("AREAS", tr("Your areas"), [source_types.TypeVectorPolygon]),
            field("POPULATION_FIELD", tr("Field with each area's population"), parentLayerParameterName="AREAS"),
            field("NAME_FIELD", tr("Field with each area's name"), parentLayerParameterName="AREAS"),
            field("GROUP_FIELD", tr("Group by (an outlet, or a date)"), parentLayerParameterName="POINTS"),
        ):
            self.addParameter(parameter)
        add_advanced_parameter(
            self, source("POLYGONS", tr("Outlines from the same run"), [source_types.TypeVectorPolygon], optional=True)
        )
        for name, title in _get_rule_titles().items():
            add = self.addParameter if name == "PRIMARY_ONLY" else partial(add_advanced_parameter, self)
            add(QgsProcessingParameterBoolean(name, title, False))
        sink = partial(QgsProcessingParameterFeatureSink, optional=True)
        self.addParameter(sink("OUTPUT", tr("Coverage"), source_types.TypeVectorPolygon))
        self.addParameter(sink("BY_GROUP", tr("Coverage by group"), source_types.TypeVector, createByDefault=False))
        self.addParameter(
            QgsProcessingParameterFileDestination("REPORT", tr("Report"), tr("HTML files (*.html)"), optional=True)
        )
        self.add_count_outputs(
            {
                "COUNTED": tr("Mentions counted"),
                "TOO_COARSE": tr("Mentions too coarse for the areas"),
                "OUTSIDE": tr("Mentions outside the areas"),
                "LEFT_OUT": tr("Mentions left out by the counting rules"),
                "UNCOVERED_COUNT": tr("Areas with no documents"),
            }
        )

    def prepareAlgorithm(
        self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback | None
    ) -> bool:
        self.serialized_parameters = serialize_parameters(self, parameters, context)
        # An update would repeat the run on all points, and so replace the metrics of the filtered ones.
        if "|subset=" in str((self.serialized_parameters or {}).get("POINTS")):
            self.serialized_parameters = None
        self._points_layer_id = _find_layer_id(parameters.get("POINTS"), context)
        return super().prepareAlgorithm(parameters, context, feedback)

    def execute(self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback) -> Values:
        areas = get_required_source(self, parameters, "AREAS", context)
        polygons = self.parameterAsSource(parameters, "POLYGONS", context)
        points = open_parameter_table(self, parameters, "POINTS", context)
        group_field = self.parameterAsString(parameters, "GROUP_FIELD", context)
        # The engine's error for an unknown GROUP_FIELD lists all fields.
        if not group_field or group_field in points.description.get("fields", ()):
            points.select_result_fields([*COVERAGE_POINT_FIELDS, group_field])
        tables = [
            SourceInput("AREAS", areas),
            *([] if polygons is None else [SourceInput("POLYGONS", polygons)]),
            points,
        ]
        options: Values = {
            "tables": describe_tables(tables),
            "fields": {name.lower(): self.parameterAsString(parameters, name, context) for name in _FIELD_PARAMETERS},
            "rules": {name.lower(): self.parameterAsBoolean(parameters, name, context) for name in _get_rule_titles()},
            "by_group": bool(parameters.get("BY_GROUP")),
        }
        features = list(areas.getFeatures(QgsFeatureRequest(), SKIP_VALIDITY_CHECKS))
        fields = list(areas.fields())
        with self.open_outputs(parameters, context, feedback) as outputs:
            options["report"] = outputs.stage_file("REPORT")
            results = run_job("coverage", options, stream_records(tables, context), feedback)
            summary = next(results)
            self.output_style = partial(apply_choropleth, legend=summary["legend"])
            outputs.open_layer(
                "OUTPUT",
                fields,
                columns=COVERAGE_COLUMNS,
                geometry_type=areas.wkbType(),
                crs=areas.sourceCrs(),
                style=self._style_loaded_layer,
            )
            outputs.open_layer(
                "BY_GROUP",
                fields,
                columns={"group": str, **COVERAGE_COLUMNS},
                geometry_type=QgsWkbTypes.Type.NoGeometry,
            )
            for row in results:
                area = features[row["area"]]
                outputs.add_row(
                    row["table"], row, area.attributes(), area.geometry() if row["table"] == "OUTPUT" else None
                )

        if self.serialized_parameters:
            record_coverage_run(self.serialized_parameters, self.destinations)
        totals = summary["totals"]
        counts = {key.upper(): totals.pop(key) for key in ("counted", "too_coarse", "outside")}
        counts.update(LEFT_OUT=sum(totals.values()), UNCOVERED_COUNT=summary["uncovered"])
        return {**outputs.results, **counts}

    def _style_loaded_layer(self, layer: QgsVectorLayer) -> None:
        self.output_style(layer)
        move_below_points(layer, self._points_layer_id)


def _find_layer_id(value: object, context: QgsProcessingContext) -> str:
    """Return the id of the loaded layer that a parameter's `value` names, or an empty string."""
    value = get_static_value(value, context)
    layer = QgsProcessingUtils.mapLayerFromString(value, context, False) if isinstance(value, str) else value
    return layer.id() if isinstance(layer, QgsVectorLayer) else ""
