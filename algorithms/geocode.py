"""placelens:geocode"""

from __future__ import annotations

from qgis.core import QgsProcessingContext, QgsProcessingFeedback

from ..bridge.translation import tr
from ..engine.core.row_documents import LOCATION_SEPARATOR
from . import Values
from .common.mapping_base import MappingAlgorithm, get_mapping_help
from .inputs.documents import add_row_parameters, start_row_job


class Geocode(MappingAlgorithm):
    def displayName(self) -> str:
        return tr("Geocode address columns")

    def shortHelpString(self) -> str:
        summary = tr(
            "<p>Places rows whose chosen fields, taken together in order, are one location: an address, a block, an "
            'intersection ("BROAD ST/LEHIGH AVE"), a venue, a town or coordinates. Each input row gives exactly one '
            "row in Points or in Unmatched.</p>"
        )
        return summary + get_mapping_help()

    def initAlgorithm(self, configuration: Values | None = None) -> None:
        add_row_parameters(self, tr("Fields that together are one location"))
        self.add_hint_and_date_parameters()
        self.add_mapping_parameters()

    def execute(self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback) -> Values:
        options = self.get_job_options(parameters, context)
        job = start_row_job("geocode", options, self, parameters, context, feedback, separator=LOCATION_SEPARATOR)
        return self.write_outputs(job, parameters, context, feedback)
