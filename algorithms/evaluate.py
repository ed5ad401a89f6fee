"""placelens:evaluate"""

from __future__ import annotations

from functools import partial

from qgis.core import (
    QgsProcessing,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterField,
    QgsProcessingParameterFileDestination,
)

from ..bridge.translation import tr
from ..bridge.worker_client import run_job
from . import Values
from .common.base import Algorithm, Group
from .inputs.tables import describe_tables, open_parameter_table, stream_records
from .outputs.destinations import get_output_path


class Evaluate(Algorithm):
    toolbox_group = Group.ANALYSIS
    table_parameters = ("POINTS", "TRUTH")

    def displayName(self) -> str:
        return tr("Evaluate against true positions")

    def shortHelpString(self) -> str:
        return tr(
            "<p>Compares any layer of predicted points with the true positions, joined by a key, and gives "
            "Accuracy@1km, the mean and median error, and a report with plots. Either input may be a table with lat "
            "and lon columns.</p>"
            "<p>Of several points for one key, the one of rank 1 or the primary one counts, or else the first. A key "
            "with no point counts as wrong. A true row with no position is a text that should not be placed: the "
            "paper's accuracy credits leaving it out.</p>"
        )

    def initAlgorithm(self, configuration: Values | None = None) -> None:
        source = partial(QgsProcessingParameterFeatureSource, types=[QgsProcessing.SourceType.TypeVector])
        field = partial(QgsProcessingParameterField, optional=True)
        for parameter in (
            source("POINTS", tr("Predicted points")),
            field("POINTS_ID", tr("Field with each point's key"), parentLayerParameterName="POINTS"),
            source("TRUTH", tr("True positions")),
            field("TRUTH_ID", tr("Field with each true position's key"), parentLayerParameterName="TRUTH"),
            QgsProcessingParameterFileDestination("REPORT", tr("Report"), tr("HTML files (*.html)"), optional=True),
        ):
            self.addParameter(parameter)
        self.add_count_outputs(_get_metric_titles())

    def execute(self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback) -> Values:
        tables = [open_parameter_table(self, parameters, name, context) for name in ("TRUTH", "POINTS")]
        report = get_output_path(self, "REPORT", parameters.get("REPORT"), context)
        options = {
            "tables": describe_tables(tables),
            "points_id": self.parameterAsString(parameters, "POINTS_ID", context),
            "truth_id": self.parameterAsString(parameters, "TRUTH_ID", context),
            "report": report,
        }
        [results] = run_job("evaluate", options, stream_records(tables, context), feedback)
        for name, title in _get_metric_titles().items():
            if results[name] is not None:
                feedback.pushInfo(f"{title}: {round(results[name], 3):,}")
        return {**results, **({"REPORT": report} if report else {})}


def _get_metric_titles() -> dict[str, str]:
    return {
        "TEXT_COUNT": tr("True rows"),
        "ACC_1KM": tr("Accuracy@1km"),
        "PAPER_ACC_1KM": tr("Accuracy@1km, crediting texts rightly left out"),
        "ANSWERED": tr("Share answered"),
        "RIGHT_WHEN_ANSWERED": tr("Share of answers within 1 km"),
        "MEAN_KM": tr("Mean error in km"),
        "MEDIAN_KM": tr("Median error in km"),
        "WITHIN_RADIUS": tr("Share of answers within their own radius"),
    }
