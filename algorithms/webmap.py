"""placelens:webmap"""

from __future__ import annotations

from qgis.core import (
    QgsProcessing,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterFile,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterString,
)

from ..bridge.translation import tr
from ..bridge.worker_client import run_job
from . import Values
from .common.base import Algorithm, Group
from .inputs.tables import describe_tables, open_parameter_table, stream_records
from .outputs.destinations import get_output_path
from .parameters.options import add_advanced_parameter, get_input_path


class WebMap(Algorithm):
    toolbox_group = Group.ANALYSIS
    table_parameters = ("POINTS",)

    def displayName(self) -> str:
        return tr("Write a web map")

    def shortHelpString(self) -> str:
        return tr(
            "<p>Writes one HTML file that anyone can open in a browser: clustered points, shaded areas, each "
            "mention's sentence and headline, a search box and a date slider.</p>"
            "<p>The file holds sentences and headlines, not whole texts, paths or other attributes. It loads nothing "
            "from the internet unless you give a tile address.</p>"
        )

    def initAlgorithm(self, configuration: Values | None = None) -> None:
        source, source_types = QgsProcessingParameterFeatureSource, QgsProcessing.SourceType
        for parameter in (
            source("POINTS", tr("Points of a Placelens run"), [source_types.TypeVectorPoint]),
            source("POLYGONS", tr("Its areas, or a coverage layer"), [source_types.TypeVectorPolygon], optional=True),
            source("LINES", tr("Its streets"), [source_types.TypeVectorLine], optional=True),
            QgsProcessingParameterFile(
                "GAZETTEER",
                tr("Gazetteer whose streets are drawn"),
                optional=True,
                fileFilter=tr("Gazetteers (*.gpkg)"),
            ),
            QgsProcessingParameterString("TITLE", tr("Title"), optional=True),
            QgsProcessingParameterFileDestination("OUTPUT", tr("Web map"), tr("HTML files (*.html)")),
        ):
            self.addParameter(parameter)
        add_advanced_parameter(
            self, QgsProcessingParameterString("TILE_URL", tr("Tile address, with {z}/{x}/{y}"), optional=True)
        )
        add_advanced_parameter(
            self, QgsProcessingParameterString("ATTRIBUTION", tr("Credit for the tiles or texts"), optional=True)
        )
        self.add_count_outputs({"MENTION_COUNT": tr("Mentions")})

    def execute(self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback) -> Values:
        names = [name for name in ("POINTS", "POLYGONS", "LINES") if name == "POINTS" or parameters.get(name)]
        tables = [open_parameter_table(self, parameters, name, context) for name in names]
        output = get_output_path(self, "OUTPUT", parameters.get("OUTPUT") or QgsProcessing.TEMPORARY_OUTPUT, context)
        gazetteer = get_input_path(self, parameters, "GAZETTEER", context)
        options = {
            "names": names,
            "tables": describe_tables(tables),
            "gazetteers": [gazetteer] if gazetteer else [],
            "output": output,
            **{
                name.lower(): self.parameterAsString(parameters, name, context)
                for name in ("TITLE", "TILE_URL", "ATTRIBUTION")
            },
        }
        [result] = run_job("web_map", options, stream_records(tables, context), feedback)
        return {"OUTPUT": output, "MENTION_COUNT": result["mentions"]}
