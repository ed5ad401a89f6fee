"""placelens:maplayer"""

from __future__ import annotations

from qgis.core import QgsProcessingContext, QgsProcessingFeedback

from ..bridge.translation import tr
from . import Values
from .common.mapping_base import MappingAlgorithm, get_mapping_help
from .inputs.documents import add_row_parameters, start_row_job


class MapLayer(MappingAlgorithm):
    def displayName(self) -> str:
        return tr("Map text in a layer")

    def shortHelpString(self) -> str:
        summary = tr(
            "<p>Finds the places mentioned in a layer's free-text fields and puts each mention on the map, with the "
            "row's other attributes. Each chosen field of each row is one document. Blank cells are skipped and "
            "counted.</p>"
        )
        return summary + get_mapping_help()

    def initAlgorithm(self, configuration: Values | None = None) -> None:
        add_row_parameters(self, tr("Fields with free text"))
        self.add_hint_and_date_parameters()
        self.add_mapping_parameters()

    def execute(self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback) -> Values:
        options = self.get_job_options(parameters, context)
        job = start_row_job("map_texts", options, self, parameters, context, feedback)
        return self.write_outputs(job, parameters, context, feedback)
