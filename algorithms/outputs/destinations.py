"""Resolves an algorithm's destination parameters, and checks them before the run starts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, combinations, count
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsProcessing,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingOutputLayerDefinition,
    QgsVectorFileWriter,
)

from ...bridge.gdal_datasets import read_database_tables, read_table_fields
from ...bridge.layer_export import get_table_uri
from ...bridge.translation import tr
from ...engine.core.errors import InputError
from ...engine.core.output_paths import (
    check_output_paths,
    check_writable,
    create_input_conflict_error,
    has_output_columns,
    is_same_file,
)
from .data_locations import DATABASE_SUFFIXES, DataLocation, InputLocation, get_static_value, parse_location
from .server_table import ServerTable

_MULTILAYER_SUFFIXES = (*DATABASE_SUFFIXES, ".xlsx", ".ods", ".gdb", ".kml", ".gml")


@dataclass(frozen=True)
class Destination:
    name: str
    location: DataLocation | None
    """None for a memory layer."""
    layer_source: str = ""
    """The algorithm's result for a file."""
    is_in_existing_database: bool = False
    """If true, only `location.table` is replaced, not the file."""

    @property
    def path(self) -> Path | None:
        return self.location.path if self.location else None

    @property
    def table(self) -> str:
        return self.location.table if self.location else ""


def get_output_path(
    algorithm: QgsProcessingAlgorithm, name: str, destination: Any, context: QgsProcessingContext
) -> str:
    """Return the absolute path of a file destination, or "" if it is not requested."""
    path = algorithm.parameterAsFileOutput({name: destination}, name, context) if destination else ""
    return path and str(Path(path).expanduser().absolute())


def resolve_destinations(
    algorithm: QgsProcessingAlgorithm,
    parameters: dict[str, Any],
    context: QgsProcessingContext,
    inputs: Sequence[InputLocation],
) -> dict[str, Destination]:
    """Return the requested destinations. Raise if one is unwritable, or would replace an input or a user's layer."""
    destinations: list[Destination] = []
    for definition in algorithm.destinationParameterDefinitions():
        name, value = definition.name(), parameters.get(definition.name())
        if not (text := get_static_value(value, context)):
            continue
        if isinstance(value, QgsProcessingOutputLayerDefinition) and value.useRemapping():
            raise InputError(tr("{name} cannot be appended to a layer. Give it a file or a table.").format(name=name))
        if definition.type() != "sink":
            path = Path(get_output_path(algorithm, name, value, context))
            if path.suffix.lower() != f".{definition.defaultFileExtension()}":
                _check_no_other_layers(name, path, replaced_count=0)
            destinations.append(Destination(name, DataLocation(path), str(path)))
        elif text == QgsProcessing.TEMPORARY_OUTPUT or text.startswith("memory:"):
            destinations.append(Destination(name, None))
        else:
            destinations.append(_resolve_layer(name, parse_location(text), definition.defaultFileExtension()))
    _check_distinct(destinations)
    _check_against_inputs(destinations, inputs)
    return {destination.name: destination for destination in destinations}


def _resolve_layer(name: str, location: DataLocation, default_extension: str) -> Destination:
    if (path := location.path) is None:
        return Destination(name, location)
    is_database = location.provider == "spatialite" or path.suffix.lower() in DATABASE_SUFFIXES
    if not is_database and not path.is_dir() and not QgsVectorFileWriter.driverForExtension(path.suffix):
        return _resolve_layer(name, replace(location, path=Path(f"{path}.{default_extension}")), "gpkg")
    if not is_database:
        _check_no_other_layers(name, path, replaced_count=1)
        if path.suffix.lower() == ".dbf" and path.with_suffix(".shp").exists():
            message = tr("{name} would replace the attributes of {file}. Choose another file.")
            raise InputError(message.format(name=name, file=path.with_suffix(".shp")))
        return Destination(name, location, str(path))
    check_writable(name, path)
    tables = read_database_tables(path)
    table = location.table or _choose_table(name, path, tables or {})
    is_only_layer = not location.table and not {*map(str.lower, read_table_fields(path) or ())} - {table.lower()}
    source = str(path) if is_only_layer else get_table_uri(path, table)
    return Destination(name, replace(location, table=table), source, is_in_existing_database=tables is not None)


def _choose_table(name: str, path: Path, tables: dict[str, list[str]]) -> str:
    """Return the file's stem or, if that names a table that Placelens did not write, the first free variant."""
    qualified_name = f"{path.stem}_{name.lower()}"
    names = chain((path.stem, qualified_name), (f"{qualified_name}_{number}" for number in count(2)))
    return next(table for table in names if table.lower() not in tables or has_output_columns(tables[table.lower()]))


def _check_no_other_layers(name: str, path: Path, replaced_count: int) -> None:
    """`path` will be replaced whole. The user has chosen that for at most `replaced_count` layers."""
    if path.suffix.lower() in _MULTILAYER_SUFFIXES and path.exists():
        layers = list(read_table_fields(path) or ())
        if len(layers) > replaced_count:
            message = tr("{name} would replace {file} with all its layers ({layers}). Choose another file.")
            raise InputError(message.format(name=name, file=path, layers=", ".join(layers)))


def _check_distinct(destinations: Sequence[Destination]) -> None:
    for first, second in combinations(destinations, 2):
        if first.path and second.path:
            are_tables = first.table and second.table and first.path.suffix.lower() in DATABASE_SUFFIXES
            is_distinct = are_tables and first.table.lower() != second.table.lower()
            is_duplicate = is_same_file(first.path, second.path) and not is_distinct
        else:
            is_duplicate = bool(
                first.location and second.location and first.location.is_same_database_table(second.location)
            )
        if is_duplicate:
            message = tr(
                "{first} and {second} both go to {target}, so one would replace the other. Give each its own file, "
                "or its own table: ogr:dbname='all.gpkg' table=\"points\" (geom)"
            )
            raise InputError(message.format(first=first.name, second=second.name, target=first.path or first.table))


def _check_against_inputs(destinations: Sequence[Destination], inputs: Sequence[InputLocation]) -> None:
    files: list[tuple[str, Path]] = []
    for destination in destinations:
        if (location := destination.location) is None:
            continue
        if location.path is None or destination.is_in_existing_database:
            if source := next((source for source in inputs if _reads_table(source, location)), None):
                raise create_input_conflict_error(destination.name, f'the table "{location.table}"', source.parameter)
            if location.path is None:
                ServerTable(location).check_writable(destination.name)
        elif not any(is_same_file(location.path, path) for _, path in files):
            files.append((destination.name, location.path))
    input_paths = [(source.parameter, source.location.path) for source in inputs if source.location.path]
    check_output_paths(files, input_paths, _is_previous_output)


def _reads_table(source: InputLocation, location: DataLocation) -> bool:
    if source.location.path is None or location.path is None:
        return location.is_same_database_table(source.location)
    if not is_same_file(source.location.path, location.path):
        return False
    if not source.is_layer:
        return True
    table = source.location.table or next(iter(read_table_fields(location.path) or ()), "")
    return table.lower() == location.table.lower()


def _is_previous_output(path: Path) -> bool:
    """An output without rows has no fields in some formats."""
    layers = read_table_fields(path)
    return layers is not None and all(not fields or has_output_columns(fields) for fields in layers.values())
