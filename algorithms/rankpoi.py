"""placelens:rankpoi"""

from __future__ import annotations

from collections import Counter

from qgis.core import (
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingParameterEnum,
    QgsProcessingParameterFile,
    QgsProcessingParameterNumber,
)

from ..bridge.translation import tr
from ..engine.core.output_schema import COLUMNS, RANKING_COLUMNS
from ..engine.core.ranking_options import DEFAULT_CONFIDENCE, MAX_PLACES, METHODS
from ..engine.core.row_documents import POST_SEPARATOR
from . import Values
from .common.base import Algorithm
from .inputs.documents import add_row_parameters, start_row_job
from .outputs.standard_layers import add_output_parameters
from .parameters.options import add_advanced_parameter, get_input_path


class RankPoi(Algorithm):
    def displayName(self) -> str:
        return tr("Place short posts")

    def shortHelpString(self) -> str:
        return tr(
            '<p>Places short posts that name no address, by their wording, with a model from "Train a PoI model". '
            "Each row gets its likeliest places, best first, with the words that decided them.</p>"
            "<p>Confidence is the probability that the true place lies within a kilometre of the point. Rows below "
            "the least confidence, and rows on other subjects than the model's tips, go to Unmatched; 0 answers "
            "everything. A venue is named as the place only when it is itself likely. Otherwise the point stands for "
            "an area, and its radius says how large.</p>"
            "<p>The other methods are those of the FGST-L paper, for comparison. No text leaves this computer.</p>"
        )

    def initAlgorithm(self, configuration: Values | None = None) -> None:
        number, kinds = QgsProcessingParameterNumber, QgsProcessingParameterNumber.Type
        add_row_parameters(self, tr("Fields with the post's text"))
        self.addParameter(QgsProcessingParameterFile("POI_MODEL", tr("PoI model"), fileFilter=tr("PoI models (*.poi)")))
        self.addParameter(number("TOP_N", tr("Places for each post"), kinds.Integer, 1, False, 1, MAX_PLACES))
        self.addParameter(
            number("MIN_CONFIDENCE", tr("Least confidence"), kinds.Double, DEFAULT_CONFIDENCE, False, 0, 1)
        )
        titles = {
            "placelens": tr("Placelens (most accurate)"),
            "fgst-l": tr("FGST-L, repaired"),
            "fgst-l-printed": tr("FGST-L, exactly as printed"),
            "frv": tr("FRV: filter, rank and validate"),
            "lw": tr("LW: location-indicative weighting"),
            "wmv": tr("WMV: weighted majority voting"),
        }
        add_advanced_parameter(
            self, QgsProcessingParameterEnum("METHOD", tr("Method"), [titles[name] for name in METHODS], defaultValue=0)
        )
        add_advanced_parameter(self, number("THETA", tr("Threshold θ of the hint filter"), kinds.Double, None, True, 0))
        add_output_parameters(self, ("POINTS", "UNMATCHED"))
        self.add_count_outputs({"PLACED_COUNT": tr("Posts placed"), "UNMATCHED_COUNT": tr("Posts not placed")})

    def execute(self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback) -> Values:
        has_theta = parameters.get("THETA") not in (None, "")
        options = {
            "poi_model": get_input_path(self, parameters, "POI_MODEL", context),
            "ranking": {
                "top_n": self.parameterAsInt(parameters, "TOP_N", context),
                "min_confidence": self.parameterAsDouble(parameters, "MIN_CONFIDENCE", context),
                "method": METHODS[self.parameterAsEnum(parameters, "METHOD", context)],
                "theta": self.parameterAsDouble(parameters, "THETA", context) if has_theta else None,
            },
        }
        job = start_row_job("rank_poi", options, self, parameters, context, feedback, separator=POST_SEPARATOR)
        counts: Counter[str] = Counter()
        with self.open_outputs(parameters, context, feedback) as outputs:
            outputs.open_layer("POINTS", job.attribute_fields, columns={**COLUMNS["POINTS"], **RANKING_COLUMNS})
            outputs.open_layer("UNMATCHED", job.attribute_fields)
            for result in job.results:
                attributes = job.take_attributes(result)
                counts[result["table"]] += 1
                for row in result["rows"]:
                    outputs.add_row(result["table"], row, attributes)
        summary = tr("Posts placed: {placed:,}. Not placed: {unmatched:,}.")
        feedback.pushInfo(summary.format(placed=counts["POINTS"], unmatched=counts["UNMATCHED"]))
        return {**outputs.results, "PLACED_COUNT": counts["POINTS"], "UNMATCHED_COUNT": counts["UNMATCHED"]}
