"""Stores the parameters of a mapping or coverage run with its result, for `placelens:update`."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingFeedback,
    QgsProcessingParameterDefinition,
    QgsProcessingUtils,
    QgsVectorLayer,
)

from ...bridge.compat import get_field_names
from ...bridge.layer_export import get_private_table_uri, get_table_uri
from ...bridge.project_corrections import get_project_corrections_path
from ...bridge.run_record import Parameters, RunRecord, read_run_record, write_private_record, write_run_record
from ...bridge.translation import tr
from ...engine.core.change_tracker import InputState
from ...engine.core.errors import PlacelensError
from ...engine.core.output_paths import is_same_file
from ..outputs.data_locations import get_static_value, parse_location
from ..outputs.destinations import Destination
from ..parameters.options import get_extent
from .base import Algorithm

_PATH_TYPES = ("file", "multilayer", "source", "vector")
_SERVICE_PREFIXES = ("SERVICE", "GOOGLE_URL", "ACCEPT_TERMS")
_RESULT_TABLE_KEY = "result_table"
"""A stored value {"result_table": NAME} refers to a table of the result, wherever that is moved or copied."""


def serialize_parameters(
    algorithm: QgsProcessingAlgorithm, parameters: Parameters, context: QgsProcessingContext
) -> Parameters | None:
    """Return the input parameters as JSON values, or None if the run cannot be repeated. Call on the main thread."""
    values = {}
    for definition in algorithm.parameterDefinitions():
        name, value = definition.name(), parameters.get(definition.name())
        if isinstance(value, QgsProcessingFeatureSourceDefinition) and value.selectedFeaturesOnly:
            return None
        if not definition.isDestination() and name != "ACCEPT_TERMS" and value is not None and value not in ("", []):
            try:
                values[name] = _serialize_value(algorithm, definition, parameters, context)
            except PlacelensError:
                # The run itself reports the invalid value.
                return None
    if "CORRECTIONS" not in values and algorithm.parameterDefinition("CORRECTIONS") and context.project():
        path = get_project_corrections_path(context.project())
        values.update({"CORRECTIONS": str(path)} if path else {})
    return values


def is_private_parameter(definition: QgsProcessingParameterDefinition) -> bool:
    return bool(definition.type() in _PATH_TYPES or definition.name().startswith(_SERVICE_PREFIXES))


def find_result_tables(destinations: Mapping[str, Destination]) -> tuple[Path, dict[str, str]] | None:
    """Return the GeoPackage and its table for each output, if POINTS and DOCUMENTS go to the same one."""
    path = destinations["DOCUMENTS"].path if "DOCUMENTS" in destinations else None
    if path is None or path.suffix.lower() != ".gpkg":
        return None
    tables = {name: item.table for name, item in destinations.items() if item.path and is_same_file(item.path, path)}
    return (path, tables) if "POINTS" in tables else None


def record_mapping_run(
    algorithm: Algorithm, values: Parameters, state: InputState, feedback: QgsProcessingFeedback
) -> None:
    if (result := find_result_tables(algorithm.destinations)) is None:
        return
    private = {
        name: value for name, value in values.items() if is_private_parameter(algorithm.parameterDefinition(name))
    }
    options = {name: value for name, value in values.items() if name not in private}
    record = RunRecord(algorithm.name(), result[1], options, state, private, [], private.get("GAZETTEER", []))
    try:
        write_run_record(result[0], record)
    except (PlacelensError, OSError) as error:
        feedback.pushWarning(tr("The result is complete, but cannot be updated later. {cause}").format(cause=error))


def record_coverage_run(values: Parameters, destinations: Mapping[str, Destination]) -> None:
    """If POINTS is in an updatable result and every output is a file, make each update repeat this run."""
    path = parse_location(values.get("POINTS", "")).path
    if not (
        path and path.suffix.lower() == ".gpkg" and path.is_file() and all(item.path for item in destinations.values())
    ):
        return
    if destinations and (record := read_run_record(path)):
        outputs = {
            name: get_table_uri(Path(item.path).absolute(), item.table) if item.table else str(item.path.absolute())
            for name, item in destinations.items()
            if item.path
        }
        run = {name: _make_relative(value, path) for name, value in {**values, **outputs}.items()}
        kept_runs = [old for old in record.coverage_runs if all(old.get(name) != run[name] for name in outputs)]
        record.coverage_runs = [*kept_runs, run]
        write_private_record(record)


def resolve_result_tables(stored_run: Parameters, path: Path) -> Parameters:
    return {
        name: get_private_table_uri(path, value[_RESULT_TABLE_KEY]) if isinstance(value, dict) else value
        for name, value in stored_run.items()
    }


def _make_relative(value: Any, result_path: Path) -> Any:
    if isinstance(value, str) and "|layername=" in value:
        location = parse_location(value)
        if location.path and is_same_file(location.path, result_path):
            # A filter on the layer is dropped, since it is the view of one moment.
            return {_RESULT_TABLE_KEY: location.table}
    return value


def _serialize_value(
    algorithm: QgsProcessingAlgorithm,
    definition: QgsProcessingParameterDefinition,
    parameters: Parameters,
    context: QgsProcessingContext,
) -> Any:
    name, kind = definition.name(), definition.type()
    if kind == "file":
        return _make_absolute(algorithm.parameterAsFile(parameters, name, context))
    if kind == "multilayer":
        return [_make_absolute(path) for path in algorithm.parameterAsFileList(parameters, name, context) if path]
    if kind in ("source", "vector"):
        return _serialize_layer(get_static_value(parameters[name], context), context)
    if kind == "extent":
        box = get_extent(algorithm, parameters, name, context)
        return box and f"{box.west},{box.east},{box.south},{box.north} [EPSG:4326]"
    if kind == "field" and definition.allowMultiple():
        return get_field_names(algorithm, parameters, name, context)
    readers = {
        "boolean": algorithm.parameterAsBoolean,
        "enum": algorithm.parameterAsEnum,
        "number": algorithm.parameterAsDouble,
    }
    return readers.get(kind, algorithm.parameterAsString)(parameters, name, context)


def _serialize_layer(value: Any, context: QgsProcessingContext) -> str:
    """A file is stored by its source. Another layer is stored by its id, since its source may hold a password."""
    layer = value if isinstance(value, QgsVectorLayer) else QgsProcessingUtils.mapLayerFromString(value, context, False)
    if layer is None:
        path, separator, options = str(value).partition("|")
        return _make_absolute(path) + separator + options if Path(path).exists() else ""
    if layer.providerType() == "delimitedtext":
        return str(QgsProcessingUtils.encodeProviderKeyAndUri("delimitedtext", layer.source()))
    # A CSV layer's feature ids and text differ from those that the engine reads from its path.
    is_file_layer = layer.providerType() == "ogr" and Path(layer.source().partition("|")[0]).exists()
    return str(layer.source() if is_file_layer and layer.dataProvider().storageType() != "CSV" else layer.id())


def _make_absolute(path: str) -> str:
    return path and str(Path(path).expanduser().absolute())
