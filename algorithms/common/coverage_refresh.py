"""Repeats the coverage runs that are recorded for a result."""

from __future__ import annotations

from pathlib import Path

from qgis.core import QgsProcessingContext, QgsProcessingException, QgsProcessingFeedback

from ...bridge.run_record import RunRecord
from ...bridge.translation import tr
from ..coverage import Coverage
from ..outputs.project_layers import reload_project_layers
from .run_recording import resolve_result_tables


class CoverageRefresh:
    """Create it and call `restyle_layers` on the main thread."""

    def __init__(self, record: RunRecord, result_path: Path, context: QgsProcessingContext) -> None:
        self._runs = [(Coverage(), resolve_result_tables(run, result_path)) for run in record.coverage_runs]
        self._finished: list[Coverage] = []
        for algorithm, parameters in self._runs:
            algorithm.initAlgorithm()
            algorithm.prepareAlgorithm(parameters, context, None)
            algorithm.serialized_parameters = None

    def run(self, context: QgsProcessingContext, feedback: QgsProcessingFeedback) -> None:
        for algorithm, parameters in self._runs:
            try:
                algorithm.processAlgorithm(parameters, context, feedback)
            except QgsProcessingException as error:
                feedback.pushWarning(tr("The result is updated, but not its coverage. {cause}").format(cause=error))
            else:
                self._finished.append(algorithm)

    def restyle_layers(self, context: QgsProcessingContext) -> None:
        """The class breaks of a choropleth depend on its values."""
        for algorithm in self._finished:
            if (destination := algorithm.destinations.get("OUTPUT")) and destination.path:
                for layer in reload_project_layers(context, destination.path, destination.table):
                    algorithm.output_style(layer)
