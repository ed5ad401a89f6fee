"""placelens:downloadregion"""

from __future__ import annotations

from qgis.core import (
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingParameterExtent,
    QgsProcessingParameterString,
)

from ..bridge.translation import tr
from ..engine.core.download_plan import GEOFABRIK_INDEX_URL, OSM_TERMS, TIGER_TERMS, TIGER_URL
from . import Values
from .common.gazetteer_base import GazetteerAlgorithm
from .parameters.options import add_advanced_parameter, get_extent


class DownloadRegion(GazetteerAlgorithm):
    def displayName(self) -> str:
        return tr("Download streets of a town or county")

    def shortHelpString(self) -> str:
        summary = tr(
            "<p>Builds a gazetteer of the streets, addresses, venues and neighbourhoods of a town, a county or an "
            "extent. Give the name, with its state or country if it is ambiguous, or else the extent.</p>"
            "<p>It downloads the smallest OpenStreetMap extract from Geofabrik that covers the area, often a few "
            "hundred MB, and in the US the Census Bureau's address ranges. The log gives the sizes first. Downloads "
            "are kept for 30 days, and a cancelled one resumes. No text is sent.</p>"
        )
        return f"{summary}<p>{OSM_TERMS} {TIGER_TERMS}</p>"

    def initAlgorithm(self, configuration: Values | None = None) -> None:
        self.addParameter(QgsProcessingParameterString("PLACE", tr("Town or county"), optional=True))
        self.addParameter(QgsProcessingParameterExtent("EXTENT", tr("Or an extent"), optional=True))
        add_advanced_parameter(
            self, QgsProcessingParameterString("INDEX_URL", tr("Geofabrik's index"), GEOFABRIK_INDEX_URL)
        )
        add_advanced_parameter(
            self,
            QgsProcessingParameterString(
                "TIGER_URL", tr("TIGER/Line server (empty for no address ranges)"), TIGER_URL, optional=True
            ),
        )
        self.add_gazetteer_outputs()

    def execute(self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback) -> Values:
        options = {
            "extent": get_extent(self, parameters, "EXTENT", context),
            **{
                name.lower(): self.parameterAsString(parameters, name, context)
                for name in ("PLACE", "INDEX_URL", "TIGER_URL")
            },
        }
        return self.run_build_job("download_region", options, (), parameters, context, feedback)
