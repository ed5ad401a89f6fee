"""The base class of the algorithms that build a gazetteer."""

from __future__ import annotations

import shutil
from collections.abc import Iterable
from pathlib import Path

from qgis.core import QgsProcessing, QgsProcessingContext, QgsProcessingFeedback, QgsProcessingParameterFileDestination

from ...bridge.translation import tr
from ...bridge.worker_client import run_job
from ...engine.core.file_transaction import find_staged_files
from .. import Values
from ..outputs.destinations import get_output_path
from .base import Algorithm, Group

_COUNT_KEY_BY_OUTPUT = {
    "STREET_COUNT": "streets",
    "ADDRESS_COUNT": "addresses",
    "VENUE_COUNT": "venues",
    "AREA_COUNT": "areas",
}


class GazetteerAlgorithm(Algorithm):
    toolbox_group = Group.PREPARATION

    def add_gazetteer_outputs(self) -> None:
        self.addParameter(
            QgsProcessingParameterFileDestination("OUTPUT", tr("Gazetteer"), tr("GeoPackage (*.gpkg)"), optional=True)
        )
        self.add_count_outputs(
            dict(zip(_COUNT_KEY_BY_OUTPUT, (tr("Streets"), tr("Addresses"), tr("Venues"), tr("Areas"))))
        )

    def run_build_job(
        self,
        job: str,
        options: Values,
        inputs: Iterable[Values],
        parameters: Values,
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback,
    ) -> Values:
        """Run a job that writes the gazetteer named by its `output` option, and return the algorithm's results."""
        output = get_output_path(self, "OUTPUT", parameters.get("OUTPUT") or QgsProcessing.TEMPORARY_OUTPUT, context)
        previous_files = set(find_staged_files(Path(output)))
        try:
            [counts] = run_job(job, {**options, "output": output}, inputs, feedback)
        finally:
            # A worker that is cancelled during a long sort or file scan is killed before it can clean up.
            for path in set(find_staged_files(Path(output))) - previous_files:
                shutil.rmtree(path.parent, ignore_errors=True)
        return {"OUTPUT": output, **{name: counts[count] for name, count in _COUNT_KEY_BY_OUTPUT.items()}}
