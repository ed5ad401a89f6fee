"""Identifies the file or database table behind a parameter's value, without opening it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsDataSourceUri,
    QgsMapLayer,
    QgsProcessing,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingUtils,
    QgsProperty,
    QgsProviderRegistry,
)

DATABASE_SUFFIXES = (".gpkg", ".sqlite", ".db", ".sqlite3", ".db3")

# As in "ogr:dbname=..." or "postgres://...". A single letter is a Windows drive.
_PROVIDER_PREFIX = re.compile(r"(\w{2,}):(?://)?(.*)", re.DOTALL)
_PROVIDER_ALIASES = {"postgis": "postgres"}
_FILE_PROVIDERS = ("ogr", "gdal", "spatialite", "delimitedtext")
_LAYER_PARAMETER_TYPES = ("source", "vector", "multilayer", "extent")


@dataclass(frozen=True)
class DataLocation:
    """A file if `path` is set, else the table at `uri` in the database of `provider`."""

    path: Path | None = None
    table: str = ""
    provider: str = ""
    uri: str = ""

    def is_same_database_table(self, other: DataLocation) -> bool:
        """One server has many addresses, so only database, schema and table names can prove a difference."""
        first, second = QgsDataSourceUri(self.uri), QgsDataSourceUri(other.uri)
        qualifiers = (first.database(), second.database()), (first.schema(), second.schema())
        return (
            self.path is other.path is None
            and (self.provider, self.table) == (other.provider, other.table)
            and all(left == right for left, right in qualifiers if left and right)
        )


@dataclass(frozen=True)
class InputLocation:
    parameter: str
    location: DataLocation
    is_layer: bool
    """If true and no table is named, the run reads the file's first layer. If false, it reads the whole file."""

    @property
    def is_sqlite_file(self) -> bool:
        return self.location.path is not None and self.location.path.suffix.lower() in DATABASE_SUFFIXES


def get_static_value(value: Any, context: QgsProcessingContext) -> Any:
    """Unwrap a source definition, a destination definition or a data-defined property."""
    if isinstance(value, QgsProcessingFeatureSourceDefinition):
        value = value.source
    elif isinstance(value, QgsProcessingOutputLayerDefinition):
        value = value.sink
    if isinstance(value, QgsProperty):
        value = value.value(context.expressionContext(), "")[0]
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def parse_location(text: str) -> DataLocation:
    """Parse a path or a Processing data source string."""
    match = _PROVIDER_PREFIX.fullmatch(text)
    provider = _PROVIDER_ALIASES.get(match[1], match[1]) if match else ""
    if match and provider in QgsProviderRegistry.instance().providerList():
        return _decode_uri(provider, match[2])
    return _decode_uri("ogr", text)


def list_input_locations(
    algorithm: QgsProcessingAlgorithm, parameters: dict[str, Any], context: QgsProcessingContext
) -> Iterator[InputLocation]:
    """Call on the thread that owns the project's layers."""
    for definition in algorithm.parameterDefinitions():
        name = definition.name()
        if definition.type() == "file":
            if path := algorithm.parameterAsFile(parameters, name, context):
                yield InputLocation(name, DataLocation(Path(path).expanduser()), is_layer=False)
        elif definition.type() == "multilayer" and definition.layerType() == QgsProcessing.SourceType.TypeFile:
            for path in filter(None, algorithm.parameterAsFileList(parameters, name, context)):
                yield InputLocation(name, DataLocation(Path(path).expanduser()), is_layer=False)
        elif definition.type() in _LAYER_PARAMETER_TYPES:
            values = get_static_value(parameters.get(name), context)
            for value in values if isinstance(values, (list, tuple)) else [values]:
                for location in _resolve_layer_value(get_static_value(value, context), context):
                    yield InputLocation(name, location, is_layer=True)


def _resolve_layer_value(value: Any, context: QgsProcessingContext) -> Iterator[DataLocation]:
    if isinstance(value, str) and value:
        layer = QgsProcessingUtils.mapLayerFromString(value, context, False)
        if layer is None or os.access(value, os.F_OK):
            yield parse_location(value)
        value = layer
    if isinstance(value, QgsMapLayer) and value.providerType() != "memory":
        yield _decode_uri(value.providerType(), value.source())


def _decode_uri(provider: str, uri: str) -> DataLocation:
    components = QgsDataSourceUri(uri)
    if provider not in _FILE_PROVIDERS:
        return DataLocation(table=components.table(), provider=provider, uri=uri)
    if uri.lstrip().startswith("dbname="):
        return DataLocation(Path(components.database()).expanduser(), components.table(), provider)
    parts = QgsProviderRegistry.instance().decodeUri(provider, uri)
    return DataLocation(Path(parts.get("path") or uri).expanduser(), parts.get("layerName") or "", provider)
