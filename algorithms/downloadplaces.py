"""placelens:downloadplaces"""

from __future__ import annotations

from qgis.core import QgsProcessingContext, QgsProcessingFeedback, QgsProcessingParameterString

from ..bridge.translation import tr
from ..engine.core.download_plan import GEONAMES_TERMS, GEONAMES_URL
from . import Values
from .common.gazetteer_base import GazetteerAlgorithm
from .parameters.options import add_advanced_parameter


class DownloadPlaces(GazetteerAlgorithm):
    def displayName(self) -> str:
        return tr("Download all places of a country")

    def shortHelpString(self) -> str:
        summary = tr(
            "<p>Builds a gazetteer of GeoNames' places and postcodes, with which hamlets, hills and schools are found. "
            "Give two-letter country codes, such as <code>FR,BE</code>, or none for the whole world: a download of "
            "about 450 MB and a file of about 2 GB.</p>"
            "<p>The log gives the sizes first. Downloads are kept for 30 days, and a cancelled one resumes. No text is "
            "sent.</p>"
        )
        return f"{summary}<p>{GEONAMES_TERMS}</p>"

    def initAlgorithm(self, configuration: Values | None = None) -> None:
        self.addParameter(
            QgsProcessingParameterString("COUNTRIES", tr("Country codes (empty for the world)"), optional=True)
        )
        add_advanced_parameter(self, QgsProcessingParameterString("GEONAMES_URL", tr("GeoNames server"), GEONAMES_URL))
        self.add_gazetteer_outputs()

    def execute(self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback) -> Values:
        options = {
            "countries": [self.parameterAsString(parameters, "COUNTRIES", context)],
            "geonames_url": self.parameterAsString(parameters, "GEONAMES_URL", context),
        }
        return self.run_build_job("download_places", options, (), parameters, context, feedback)
