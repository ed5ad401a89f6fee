"""placelens:extract"""

from __future__ import annotations

from qgis.core import (
    QgsProcessing,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingParameterFeatureSink,
    QgsWkbTypes,
)

from ..bridge.translation import tr
from ..engine.core.output_schema import EXTRACT_COLUMNS
from . import Values
from .common.base import Algorithm
from .inputs.documents import add_row_parameters, start_row_job
from .parameters.options import add_tagger_parameters, get_tagger_options


class Extract(Algorithm):
    def displayName(self) -> str:
        return tr("Extract location mentions")

    def shortHelpString(self) -> str:
        return tr(
            "<p>Lists the location mentions in a layer's free-text fields without placing them: one row for each, with "
            "its sentence, its offsets, its parts (venue, number, street, area and so on) as JSON, and the input "
            "row's other attributes. Blank cells are skipped and counted.</p>"
            "<p>No text leaves this computer.</p>"
        )

    def initAlgorithm(self, configuration: Values | None = None) -> None:
        add_row_parameters(self, tr("Fields with free text"))
        add_tagger_parameters(self)
        self.addParameter(
            QgsProcessingParameterFeatureSink(
                "OUTPUT", tr("Mentions"), QgsProcessing.SourceType.TypeVector, optional=True
            )
        )
        self.add_count_outputs(
            {
                "DOCUMENT_COUNT": tr("Documents"),
                "SKIPPED_COUNT": tr("Documents skipped as blank"),
                "MENTION_COUNT": tr("Mentions"),
            }
        )

    def execute(self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback) -> Values:
        options = {"settings": get_tagger_options(self, parameters, context)}
        job = start_row_job("extract", options, self, parameters, context, feedback)
        documents = skipped = mentions = 0
        with self.open_outputs(parameters, context, feedback) as outputs:
            outputs.open_layer(
                "OUTPUT", job.attribute_fields, columns=EXTRACT_COLUMNS, geometry_type=QgsWkbTypes.Type.NoGeometry
            )
            for row in job.results:
                if row["table"] == "DOCUMENTS":
                    attributes = job.take_attributes(row)
                    if row["problem"]:
                        feedback.pushWarning(row["problem"])
                    documents += 1
                    skipped += row["skipped"]
                else:
                    outputs.add_row("OUTPUT", row, attributes)
                    mentions += 1
        summary = tr("Documents: {documents:,} ({skipped:,} skipped as blank). Mentions: {mentions:,}.")
        feedback.pushInfo(summary.format(documents=documents, skipped=skipped, mentions=mentions))
        return {**outputs.results, "DOCUMENT_COUNT": documents, "SKIPPED_COUNT": skipped, "MENTION_COUNT": mentions}
