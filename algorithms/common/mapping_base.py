"""The base class of `mapfiles`, `maplayer` and `geocode`: their shared parameters and outputs."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from qgis.core import (
    QgsProcessing,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterExtent,
    QgsProcessingParameterField,
    QgsProcessingParameterFile,
    QgsProcessingParameterMultipleLayers,
)

from ...bridge.project_corrections import get_project_corrections_path
from ...bridge.translation import tr
from ...engine.core.change_tracker import InputState, invalidate_state
from ...engine.core.output_schema import COLUMNS, SHAPE_TABLES
from .. import Values
from ..inputs.documents import DocumentJob
from ..outputs.standard_layers import add_output_parameters
from ..parameters.options import (
    add_advanced_parameter,
    add_tagger_parameters,
    get_extent,
    get_input_path,
    get_tagger_options,
    require_existing_path,
)
from ..parameters.service import add_service_parameters, get_service_options
from .base import Algorithm
from .run_recording import find_result_tables, record_mapping_run, serialize_parameters

_COUNT_OUTPUTS = {
    "document_count": "DOCUMENT_COUNT",
    "skipped_count": "SKIPPED_COUNT",
    "mention_count": "MENTION_COUNT",
    "placed_count": "PLACED_COUNT",
    "doubtful_count": "DOUBTFUL_COUNT",
    "fallback_count": "FALLBACK_COUNT",
    "town_only_count": "TOWN_ONLY_COUNT",
    "unmatched_count": "UNMATCHED_COUNT",
    "service_failed_count": "SERVICE_FAILED_COUNT",
    "corrected_count": "CORRECTED_COUNT",
    "ignored_count": "IGNORED_COUNT",
}


def get_mapping_help() -> str:
    return tr(
        "<p>Every point says how exact it is: see its precision, radius_m and confidence. What cannot be placed goes "
        "to Unmatched with the reason. Documents has one row for each text, at the place it is most about.</p>"
        "<p>Towns, regions and countries are built in. To reach intersections, addresses and venues, give a local "
        'gazetteer made with "Build a local gazetteer"; without one, an address is placed at the town it names.</p>'
        "<p>No text leaves this computer unless you choose an online service.</p>"
    )


def _find_corrections(context: QgsProcessingContext) -> str | None:
    path = get_project_corrections_path(context.project()) if context.project() else None
    return str(path) if path and path.exists() else None


class MappingAlgorithm(Algorithm):
    updated_path: Path | None = None
    """The result that `placelens:update` runs this algorithm for."""
    previous_state: InputState | None = None
    """The documents to skip. With None, the input is not tracked."""
    input_state: InputState | None = None
    """Set by a tracked run."""

    def prepareAlgorithm(
        self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback | None
    ) -> bool:
        self._serialized_parameters = serialize_parameters(self, parameters, context)
        return super().prepareAlgorithm(parameters, context, feedback)

    def add_mapping_parameters(self) -> None:
        self.addParameter(
            QgsProcessingParameterMultipleLayers(
                "GAZETTEER", tr("Gazetteers"), QgsProcessing.SourceType.TypeFile, optional=True
            )
        )
        self.addParameter(QgsProcessingParameterExtent("AREA", tr("Area to prefer"), optional=True))
        self.addParameter(QgsProcessingParameterBoolean("KEEP_TO_AREA", tr("Place nothing outside that area"), False))
        add_advanced_parameter(
            self,
            QgsProcessingParameterFile(
                "POI_MODEL",
                tr("PoI model, for short posts"),
                optional=True,
                fileFilter=tr("PoI models (*.poi);;All files (*)"),
            ),
        )
        add_advanced_parameter(
            self, QgsProcessingParameterFile("CORRECTIONS", tr("Corrections, if not the project's own"), optional=True)
        )
        add_advanced_parameter(
            self, QgsProcessingParameterBoolean("EMBEDDED_NAMES", tr("Also map place names inside other names"), False)
        )
        add_tagger_parameters(self)
        add_service_parameters(self)
        add_output_parameters(self, list(COLUMNS))
        self.add_count_outputs(
            {
                "DOCUMENT_COUNT": tr("Documents"),
                "SKIPPED_COUNT": tr("Documents skipped as blank or unreadable"),
                "MENTION_COUNT": tr("Mentions"),
                "PLACED_COUNT": tr("Mentions placed"),
                "DOUBTFUL_COUNT": tr("Mentions placed with doubt"),
                "FALLBACK_COUNT": tr("Mentions placed only at the area around them"),
                "TOWN_ONLY_COUNT": tr("Addresses and venues placed only at their town"),
                "UNMATCHED_COUNT": tr("Mentions not placed"),
                "SERVICE_FAILED_COUNT": tr("Mentions that the online service failed to answer"),
                "CORRECTED_COUNT": tr("Corrections applied"),
                "IGNORED_COUNT": tr("Mentions removed because the corrections ignore their name"),
            }
        )

    def add_hint_and_date_parameters(self) -> None:
        for name, description in (
            ("HINT_FIELD", tr("Field that names each row's town or outlet")),
            ("DATE_FIELD", tr("Field that dates each row (found by itself if obvious)")),
        ):
            add_advanced_parameter(
                self, QgsProcessingParameterField(name, description, parentLayerParameterName="INPUT", optional=True)
            )

    def get_job_options(self, parameters: Values, context: QgsProcessingContext) -> Values:
        if self.updated_path is None and self._serialized_parameters and find_result_tables(self.destinations):
            self.previous_state = {}
        settings = self._get_settings(parameters, context)
        return {"settings": settings, "previous_state": self.previous_state, "tables": list(self.destinations)}

    def _get_settings(self, parameters: Values, context: QgsProcessingContext) -> Values:
        """Return the engine's `Settings`, as JSON."""
        gazetteers = filter(None, self.parameterAsFileList(parameters, "GAZETTEER", context))
        return {
            "area": get_extent(self, parameters, "AREA", context),
            "keep_to_area": self.parameterAsBoolean(parameters, "KEEP_TO_AREA", context),
            "embedded_names": self.parameterAsBoolean(parameters, "EMBEDDED_NAMES", context),
            "gazetteer": [require_existing_path(path, "GAZETTEER") for path in gazetteers],
            "poi_model": get_input_path(self, parameters, "POI_MODEL", context),
            "corrections": get_input_path(self, parameters, "CORRECTIONS", context) or _find_corrections(context),
            "service": get_service_options(self, parameters, context),
            **get_tagger_options(self, parameters, context),
        }

    def write_outputs(
        self, job: DocumentJob, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> Values:
        counts: Values = {}
        attributes: list[Any] = []
        with self.open_outputs(parameters, context, feedback) as outputs:
            for name in COLUMNS:
                outputs.open_layer(name, () if name in SHAPE_TABLES else job.attribute_fields)
            for row in job.results:
                table = row["table"]
                if "attributes" in row:
                    attributes = job.take_attributes(row)
                if table == "COUNTS":
                    counts = {output: row[name] for name, output in _COUNT_OUTPUTS.items()}
                elif table == "STATE":
                    self.input_state = row["state"]
                    for warning in row["warnings"]:
                        feedback.pushWarning(warning)
                else:
                    outputs.add_row(table, row, attributes)
        if failed := counts["SERVICE_FAILED_COUNT"]:
            message = tr("The online service did not answer {count:,} mentions. Run again later to complete them.")
            feedback.reportError(message.format(count=failed))
            # The next update then sends these documents again.
            self.input_state = self.input_state and invalidate_state(self.input_state)
        if self.updated_path is None and self.input_state and self._serialized_parameters:
            record_mapping_run(self, self._serialized_parameters, self.input_state, feedback)
        return {**outputs.results, **counts}
