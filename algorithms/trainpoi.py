"""placelens:trainpoi"""

from __future__ import annotations

from functools import partial

from qgis.core import (
    QgsProcessing,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterField,
    QgsProcessingParameterFile,
    QgsProcessingParameterFileDestination,
)

from ..bridge.translation import tr
from ..bridge.worker_client import run_job
from . import Values
from .common.base import Algorithm, Group
from .inputs.tables import describe_tables, open_parameter_table, stream_records
from .outputs.destinations import get_output_path
from .parameters.options import add_advanced_parameter, add_language_parameter, get_input_path, get_language_code


class TrainPoi(Algorithm):
    toolbox_group = Group.PREPARATION
    table_parameters = ("VENUES", "TIPS")

    def displayName(self) -> str:
        return tr("Train a PoI model")

    def shortHelpString(self) -> str:
        return tr(
            "<p>Learns how people write about each venue of a city, so that short posts that name no address can be "
            "placed. Give a layer of venues, or a table with lat and lon columns, and a table of tips or reviews that "
            "says which venue each is about.</p>"
            "<p>One layer of geotagged posts with a venue field will also do: choose it as both, with that field as "
            "the venue's key.</p>"
            "<p>Fields left empty are found by their usual names. The plugin's folder has a sample in "
            "resources/samples/poi. No text leaves this computer.</p>"
        )

    def initAlgorithm(self, configuration: Values | None = None) -> None:
        source = partial(QgsProcessingParameterFeatureSource, types=[QgsProcessing.SourceType.TypeVector])
        field = partial(QgsProcessingParameterField, optional=True)
        for parameter in (
            source("VENUES", tr("Venues, or geotagged posts")),
            field("VENUE_ID", tr("Field with each venue's key"), parentLayerParameterName="VENUES"),
            field("VENUE_NAME", tr("Field with each venue's name"), parentLayerParameterName="VENUES"),
            source("TIPS", tr("Tips"), optional=True),
            field("TIP_VENUE", tr("Field with the key of each tip's venue"), parentLayerParameterName="TIPS"),
            field("TIP_TEXT", tr("Field with each tip's text"), parentLayerParameterName="TIPS"),
        ):
            self.addParameter(parameter)
        add_advanced_parameter(
            self, QgsProcessingParameterFile("LEXICON", tr("Your own phrases, one a line"), optional=True)
        )
        add_language_parameter(self)
        self.addParameter(
            QgsProcessingParameterFileDestination("OUTPUT", tr("PoI model"), tr("PoI models (*.poi)"), optional=True)
        )
        self.add_count_outputs({"VENUE_COUNT": tr("Venues"), "TIP_COUNT": tr("Tips")})

    def execute(self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback) -> Values:
        are_posts = parameters.get("TIPS") in (None, "", parameters["VENUES"])
        names = ["VENUES"] if are_posts else ["VENUES", "TIPS"]
        tables = [open_parameter_table(self, parameters, name, context) for name in names]
        output = get_output_path(self, "OUTPUT", parameters.get("OUTPUT") or QgsProcessing.TEMPORARY_OUTPUT, context)
        options = {
            "tables": describe_tables(tables),
            "fields": {
                "venue_id": self.parameterAsString(parameters, "VENUE_ID", context),
                "venue_name": self.parameterAsString(parameters, "VENUE_NAME", context),
                "tip_venue": self.parameterAsString(parameters, "TIP_VENUE", context),
                "tip_text": self.parameterAsString(parameters, "TIP_TEXT", context),
            },
            "lexicon": get_input_path(self, parameters, "LEXICON", context),
            "language": get_language_code(self, parameters, context),
            "output": output,
        }
        [counts] = run_job("train_poi", options, stream_records(tables, context), feedback)
        return {"OUTPUT": output, "VENUE_COUNT": counts["venues"], "TIP_COUNT": counts["tips"]}
