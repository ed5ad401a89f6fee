"""placelens:update"""

from __future__ import annotations

from pathlib import Path

from qgis.core import (
    QgsProcessing,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterFile,
    QgsProcessingParameterMultipleLayers,
)

from ..bridge.layer_export import get_table_uri
from ..bridge.processes import check_canceled
from ..bridge.run_record import RunRecord, read_run_record, write_run_record
from ..bridge.translation import tr
from ..engine.core.change_tracker import invalidate_state, list_removed_ids
from ..engine.core.errors import InputError, PlacelensError
from ..engine.core.file_transaction import FileTransaction
from ..engine.core.output_paths import check_writable
from . import Values, geocode, mapfiles, maplayer
from .common.base import Algorithm
from .common.coverage_refresh import CoverageRefresh
from .common.mapping_base import MappingAlgorithm
from .common.run_recording import is_private_parameter, serialize_parameters
from .outputs.project_layers import reload_project_layers
from .parameters.options import add_advanced_parameter, get_input_path

_MAPPING_CLASSES = {"mapfiles": mapfiles.MapFiles, "maplayer": maplayer.MapLayer, "geocode": geocode.Geocode}
_INPUT_PARAMETERS = ("FILES", "FOLDER", "INPUT")
_OVERRIDES = (*_INPUT_PARAMETERS, "GAZETTEER", "CORRECTIONS")


class Update(Algorithm):
    _preparation_error: PlacelensError | None = None

    def displayName(self) -> str:
        return tr("Update a result")

    def shortHelpString(self) -> str:
        return tr(
            "<p>Maps only the new and changed documents of a result's input into its GeoPackage, with the options of "
            "its first run. Corrections are kept, and its coverage is computed again. The rows of a file that no "
            "longer exists are kept.</p>"
            "<p>The result is one that the dock made, or any run whose Points and Documents went to one GeoPackage. "
            "Give the input only if it has moved, or on another computer.</p>"
        )

    def initAlgorithm(self, configuration: Values | None = None) -> None:
        files, directory = QgsProcessing.SourceType.TypeFile, QgsProcessingParameterFile.Behavior.Folder
        self.addParameter(QgsProcessingParameterFile("RESULT", tr("Result"), fileFilter=tr("GeoPackage (*.gpkg)")))
        self.addParameter(QgsProcessingParameterBoolean("REMAP", tr("Map unchanged documents again too"), False))
        for parameter in (
            QgsProcessingParameterMultipleLayers("FILES", tr("Files, if they have moved"), files, optional=True),
            QgsProcessingParameterFile("FOLDER", tr("Folder, if it has moved"), directory, optional=True),
            QgsProcessingParameterFeatureSource(
                "INPUT", tr("Layer, if it has moved"), [QgsProcessing.SourceType.TypeVector], optional=True
            ),
            QgsProcessingParameterMultipleLayers("GAZETTEER", tr("Other gazetteers"), files, optional=True),
            QgsProcessingParameterFile("CORRECTIONS", tr("Other corrections"), optional=True),
        ):
            add_advanced_parameter(self, parameter)
        self.add_count_outputs(
            {
                "NEW_COUNT": tr("New documents"),
                "CHANGED_COUNT": tr("Documents mapped again"),
                "REMOVED_COUNT": tr("Documents removed, since their file or layer no longer has them"),
                "CORRECTED_COUNT": tr("Corrections applied"),
                "IGNORED_COUNT": tr("Mentions removed because the corrections ignore their name"),
            }
        )

    def prepareAlgorithm(
        self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback | None
    ) -> bool:
        """The nested algorithms are prepared here too, since only the main thread may resolve their layers."""
        try:
            self._path = Path(get_input_path(self, parameters, "RESULT", context) or "")
            self._record = _require_run_record(self._path)
            self._mapping: MappingAlgorithm = _MAPPING_CLASSES[self._record.algorithm]()
            self._mapping.initAlgorithm()
            self._mapping_parameters = self._resolve_parameters(parameters, context)
            self._mapping.prepareAlgorithm(self._mapping_parameters, context, feedback)
            self._coverage = CoverageRefresh(self._record, self._path, context)
        except PlacelensError as error:
            # Raised here, its message would not reach a caller of `processing.run`.
            self._preparation_error = error
        return super().prepareAlgorithm(parameters, context, feedback)

    def execute(self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback) -> Values:
        from ..bridge.result_merge import merge_result, read_documents
        from .common.verdict_transfer import transfer_result_verdicts

        if self._preparation_error:
            raise self._preparation_error
        record, mapping = self._record, self._mapping
        check_writable("RESULT", self._path)
        remap = self.parameterAsBoolean(parameters, "REMAP", context)
        mapping.updated_path = self._path
        mapping.previous_state = invalidate_state(record.state) if remap else record.state
        corrections_path = self._mapping_parameters.get("CORRECTIONS")
        transaction = FileTransaction()
        try:
            staged_path = transaction.stage(self._path)
            # The second pass applies the verdicts that the first has carried over to edited documents.
            for is_first_pass in (True, False):
                results = self._map_changes(staged_path, context, feedback)
                documents = read_documents(staged_path, record.tables["DOCUMENTS"])
                removed_ids = list_removed_ids(record.state, mapping.input_state or {})
                if not (
                    is_first_pass
                    and transfer_result_verdicts(
                        self._path, record.tables, corrections_path, documents, removed_ids, feedback
                    )
                ):
                    break
            check_canceled(feedback)
            merge_result(self._path, staged_path, record.tables, removed_ids)
        finally:
            transaction.discard()
        known_ids = {doc_id for entry in record.state.values() for doc_id in entry["digests"]}
        changed_count = sum(document.doc_id in known_ids for document in documents)
        counts = {
            "NEW_COUNT": len(documents) - changed_count,
            "CHANGED_COUNT": changed_count,
            "REMOVED_COUNT": len(removed_ids),
        }
        record.state = {**record.state, **(mapping.input_state or {})}
        if remap:
            record.applied_gazetteers = record.private_parameters.get("GAZETTEER", [])
        write_run_record(self._path, record)
        feedback.pushInfo(tr("Documents: {0:,} new, {1:,} mapped again, {2:,} removed.").format(*counts.values()))
        self._coverage.run(context, feedback)
        return {**counts, **{name: results[name] for name in ("CORRECTED_COUNT", "IGNORED_COUNT")}}

    def postProcessAlgorithm(self, context: QgsProcessingContext, feedback: QgsProcessingFeedback | None) -> Values:
        reload_project_layers(context, self._path)
        self._coverage.restyle_layers(context)
        return {}

    def _resolve_parameters(self, parameters: Values, context: QgsProcessingContext) -> Values:
        """Apply the overrides to the record, and return the parameters of the mapping algorithm."""
        record, get_definition = self._record, self._mapping.parameterDefinition
        given = {name: parameters[name] for name in _OVERRIDES if parameters.get(name) is not None}
        if unsupported := [name for name in given if given[name] and not get_definition(name)]:
            message = tr("{name} does not apply to RESULT, which placelens:{algorithm} made.")
            raise InputError(message.format(name=unsupported[0], algorithm=record.algorithm))
        overrides = serialize_parameters(self, given, context) or {}
        if "CORRECTIONS" not in given and "CORRECTIONS" in record.private_parameters:
            overrides.pop("CORRECTIONS", None)
        replaced = {*given.keys() & {"GAZETTEER"}, *(_INPUT_PARAMETERS if overrides.keys() & _INPUT_PARAMETERS else ())}
        kept = {name: value for name, value in record.private_parameters.items() if name not in replaced}
        record.private_parameters = {**kept, **overrides}
        if not any(map(record.private_parameters.get, _INPUT_PARAMETERS)):
            names = "FOLDER or FILES" if record.algorithm == "mapfiles" else "INPUT"
            raise InputError(
                tr("This computer has no record of the input of RESULT. Give {names}.").format(names=names)
            )
        # The file may come from someone else, so it must not choose a path or a service.
        values = {
            name: value
            for name, value in record.options.items()
            if get_definition(name)
            and not is_private_parameter(get_definition(name))
            and not get_definition(name).isDestination()
        }
        values.update(record.private_parameters)
        if "CORRECTIONS" not in given and not Path(values.get("CORRECTIONS", "")).is_file():
            # Review creates the file with its first correction.
            values.pop("CORRECTIONS", None)
        return values

    def _map_changes(self, staged_path: Path, context: QgsProcessingContext, feedback: QgsProcessingFeedback) -> Values:
        outputs = {name: get_table_uri(staged_path, table) for name, table in self._record.tables.items()}
        try:
            return self._mapping.processAlgorithm({**self._mapping_parameters, **outputs}, context, feedback)
        except QgsProcessingException as error:
            # A last line may name the staged file, which is about to be deleted.
            lines = [line for line in str(error).splitlines() if staged_path.parent.name not in line]
            raise PlacelensError(" ".join([*(lines or [str(error)]), tr("The result is unchanged.")])) from None


def _require_run_record(path: Path) -> RunRecord:
    record = read_run_record(path) if path.is_file() else None
    if record is None or record.algorithm not in _MAPPING_CLASSES:
        message = tr(
            "RESULT ({file}) has no record of its run. Map the input once more, in the dock or with POINTS and "
            "DOCUMENTS as tables of one GeoPackage."
        )
        raise InputError(message.format(file=path))
    return record
