"""placelens:downloadosm"""

from __future__ import annotations

from qgis.core import (
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterExtent,
    QgsProcessingParameterString,
)

from ..bridge.translation import tr
from ..engine.core.errors import InputError
from ..engine.core.service_terms import OSM_CREDIT, PUBLIC_OVERPASS_URL, validate_url
from . import Values
from .common.gazetteer_base import GazetteerAlgorithm
from .parameters.options import add_advanced_parameter, get_extent
from .parameters.service import require_consent


class DownloadOsm(GazetteerAlgorithm):
    def displayName(self) -> str:
        return tr("Build local gazetteer from OpenStreetMap download")

    def shortHelpString(self) -> str:
        summary = tr(
            "<p>Downloads the streets, addresses, venues and areas of a town or county from an Overpass server, and "
            "builds a local gazetteer from them. After that, mapping needs no connection. For a larger region, give a "
            '.pbf extract to "Build local gazetteer".</p>'
        )
        return f"{summary}<p>{_get_terms()}</p>"

    def initAlgorithm(self, configuration: Values | None = None) -> None:
        self.addParameter(QgsProcessingParameterExtent("EXTENT", tr("Extent to download")))
        add_advanced_parameter(self, QgsProcessingParameterString("SERVER", tr("Overpass server"), PUBLIC_OVERPASS_URL))
        self.addParameter(QgsProcessingParameterBoolean("ACCEPT_TERMS", tr("I accept the terms in the help"), False))
        self.add_gazetteer_outputs()

    def execute(self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback) -> Values:
        extent = get_extent(self, parameters, "EXTENT", context)
        if extent is None:
            raise InputError(tr("Give the EXTENT to download."))
        url = validate_url(self.parameterAsString(parameters, "SERVER", context), "Overpass")
        require_consent(f"overpass {url}", _get_terms(), self.parameterAsBoolean(parameters, "ACCEPT_TERMS", context))
        return self.run_build_job("download_osm", {"url": url, "extent": extent}, (), parameters, context, feedback)


def _get_terms() -> str:
    return tr(
        "Only the extent is sent. Public servers are shared, and are for occasional downloads. Credit the data, and "
        "maps made with it, to: {credit}."
    ).format(credit=OSM_CREDIT)
