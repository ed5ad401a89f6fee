"""The outputs of one run. Either all are committed, or none is and the finished rows are retained elsewhere."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import TracebackType
from typing import Any, ClassVar

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsField,
    QgsGeometry,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingLayerPostProcessorInterface,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingUtils,
    QgsVectorLayer,
    QgsWkbTypes,
)

from ...bridge.layer_export import save_geopackage
from ...bridge.processes import check_canceled
from ...bridge.styles import apply_style
from ...bridge.translation import tr
from ...engine.core.errors import PlacelensError
from ...engine.core.output_paths import is_same_file
from ...engine.core.output_schema import COLUMNS, Columns, Row
from .. import Values
from .destinations import Destination
from .geopackage_writer import GeoPackageWriter
from .layer_writers import FileWriter, LayerSchema, LayerWriter, SharedFileWriter
from .server_table import ServerTable
from .staging_area import StagingArea
from .standard_layers import GEOMETRY_TYPES

Style = Callable[[QgsVectorLayer], None]


class _StylePostProcessor(QgsProcessingLayerPostProcessorInterface):
    # Processing keeps only the C++ object of a post-processor alive.
    _instances: ClassVar[set[_StylePostProcessor]] = set()

    def __init__(self, style: Style) -> None:
        super().__init__()
        self._style = style
        self._instances.add(self)

    def postProcessLayer(
        self, layer: QgsVectorLayer, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> None:
        # If the project already has the replaced table, Processing passes that layer.
        layer.reload()
        self._style(layer)
        layer.triggerRepaint()


class OutputSet:
    """A context manager: call `open_layer` and `add_row` in the block, and read `results` after it."""

    def __init__(
        self,
        algorithm: QgsProcessingAlgorithm,
        destinations: dict[str, Destination],
        parameters: Values,
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback,
    ) -> None:
        self._algorithm, self._parameters, self._context, self._feedback = algorithm, parameters, context, feedback
        self._destinations = destinations
        self._staging_area = StagingArea()
        self._writers: dict[str, LayerWriter] = {}
        self._staged_paths: dict[str, Path] = {}
        self._styles: dict[str, Style] = {}
        self.results: Values = {}

    def open_layer(
        self,
        name: str,
        attribute_fields: Sequence[QgsField] = (),
        *,
        columns: Columns | None = None,
        geometry_type: QgsWkbTypes.Type | None = None,
        crs: QgsCoordinateReferenceSystem | None = None,
        style: Style | None = None,
    ) -> None:
        """Open the output `name` if it is requested. The keyword arguments have defaults for the standard layers."""
        if destination := self._destinations.get(name):
            schema = LayerSchema(
                columns or COLUMNS[name],
                attribute_fields,
                GEOMETRY_TYPES[name] if geometry_type is None else geometry_type,
                crs or QgsCoordinateReferenceSystem("EPSG:4326"),
            )
            self._writers[name] = self._create_writer(destination, schema)
            if style or name in COLUMNS:
                self._styles[name] = style or partial(apply_style, output=name)

    def stage_file(self, name: str) -> str:
        """Return the path to which the file output `name` must be written, or "" if it is not requested."""
        if (destination := self._destinations.get(name)) is None:
            return ""
        self.results[name] = destination.layer_source
        return str(self._staging_area.stage(destination))

    def add_row(self, name: str, row: Row, attributes: Sequence[Any] = (), geometry: QgsGeometry | None = None) -> None:
        if writer := self._writers.get(name):
            writer.add_row(row, geometry, attributes)

    def __enter__(self) -> OutputSet:
        return self

    def __exit__(
        self, error_type: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        for writer in self._writers.values():
            writer.close()
        if error is not None:
            self._abort(error)
            return
        try:
            for writer in self._writers.values():
                writer.verify()
            check_canceled(self._feedback)
            self._staging_area.commit(self._feedback.pushWarning)
        except BaseException as commit_error:
            self._abort(commit_error)
            raise
        for name in self._writers:
            self._register_result(self._destinations[name])

    def _create_writer(self, destination: Destination, schema: LayerSchema) -> LayerWriter:
        name, path = destination.name, destination.path
        if destination.location is None:
            sink, self.results[name] = self._algorithm.parameterAsSink(
                self._parameters, name, self._context, schema.create_fields(), schema.geometry_type, schema.crs
            )
            if sink is None:
                raise PlacelensError(self._algorithm.invalidSinkError(self._parameters, name))
            return LayerWriter(sink, schema, name)
        other_paths = (other.path for other in self._destinations.values() if other is not destination)
        is_shared = any(path and other_path and is_same_file(path, other_path) for other_path in other_paths)
        staged_path = self._staged_paths[name] = self._staging_area.stage(destination)
        table = destination.table if path else name.lower()
        if staged_path.suffix.lower() == ".gpkg":
            return GeoPackageWriter(staged_path, table, schema, str(path or name))
        return (SharedFileWriter if is_shared else FileWriter)(staged_path, table, schema, str(path or name))

    def _register_result(self, destination: Destination) -> None:
        name, writer = destination.name, self._writers[destination.name]
        if isinstance(writer, FileWriter) and destination.location:
            if destination.path is None:
                layer = ServerTable(destination.location).open_layer()
                self.results[name] = layer.id()
                self._context.temporaryLayerStore().addMapLayer(layer)
            elif writer.path != self._staged_paths[name]:
                self.results[name] = str(destination.path.with_name(writer.path.name))
            else:
                self.results[name] = destination.layer_source
            self._request_loading(name)
        if name in self._styles and self._context.willLoadLayerOnCompletion(self.results[name]):
            details = self._context.layerToLoadOnCompletionDetails(self.results[name])
            details.setPostProcessor(_StylePostProcessor(self._styles[name]))
        if writer.truncated_count:
            message = tr("A Shapefile holds 254 bytes a value, so {count} in {file} were cut. Use a GeoPackage.")
            self._feedback.pushWarning(message.format(count=writer.truncated_count, file=self.results[name]))

    def _request_loading(self, name: str) -> None:
        definition = self._parameters[name]
        if isinstance(definition, QgsProcessingOutputLayerDefinition) and definition.destinationProject is not None:
            title = definition.destinationName or self._algorithm.parameterDefinition(name).description()
            details = QgsProcessingContext.LayerDetails(
                title, definition.destinationProject, name, QgsProcessingUtils.LayerHint.Vector
            )
            self._context.addLayerToLoadOnCompletion(self.results[name], details)

    def _abort(self, error: BaseException) -> None:
        """Discard the empty outputs. If others have rows and `error` is for the user, raise one that names them."""
        writers = {name: writer for name, writer in self._writers.items() if writer.row_count}
        self._staging_area.discard(*(path for name, path in self._staged_paths.items() if name in writers))
        paths = [writer.path for writer in writers.values() if isinstance(writer, FileWriter)]
        if memory_names := [name for name in writers if name not in self._staged_paths]:
            # The original error is the one to report, even if this fails for the same cause.
            with suppress(PlacelensError, OSError):
                paths.append(self._save_memory_layers(memory_names))
        if paths and isinstance(error, (PlacelensError, OSError)):
            notice = tr("The run is incomplete. What it finished is kept in: {files}")
            raise PlacelensError(f"{error}\n{notice.format(files=', '.join(map(str, dict.fromkeys(paths))))}")

    def _save_memory_layers(self, names: list[str]) -> Path:
        path = Path(QgsProcessingUtils.generateTempFilename("incomplete.gpkg"))
        store = self._context.temporaryLayerStore()
        save_geopackage({name.lower(): store.mapLayer(self.results[name]) for name in names}, path)
        return path
