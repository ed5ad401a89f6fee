"""An input layer, or the path of a CSV file, as a table for the worker."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsFeature,
    QgsFeatureRequest,
    QgsGeometry,
    QgsPointXY,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeatureSource,
    QgsProviderRegistry,
    QgsVectorLayer,
    QgsVectorLayerFeatureSource,
    QgsWkbTypes,
)
from qgis.PyQt.QtCore import QDate, QDateTime, Qt, QTime

from ...bridge.compat import is_null
from ...engine.core.errors import InputError
from ...engine.core.result_fields import find_result_fields
from .reprojection import create_wgs84_request

Json = dict[str, Any]

SKIP_VALIDITY_CHECKS = QgsProcessingFeatureSource.Flag.FlagSkipGeometryValidityChecks
"""By default Processing stops at an invalid geometry, which the engine accepts."""

_CSV_SUFFIXES = (".csv", ".tsv")


def get_csv_path(value: Any, context: QgsProcessingContext) -> Path | None:
    """Return the CSV file that a parameter's `value` names, unless it has provider options.

    The engine reads such a file: QGIS garbles Windows-1252, takes a title for the header, and refuses a single column.
    """
    if not isinstance(value, str) or not value.lower().endswith(_CSV_SUFFIXES):
        return None
    path = Path(value).absolute()
    layers = context.project().mapLayers().values() if context.project() else ()
    is_layer = any(value in (layer.source(), layer.name()) for layer in layers)
    return path if path.is_file() and not is_layer and not path.with_suffix(".csvt").exists() else None


def get_required_source(
    algorithm: QgsProcessingAlgorithm, parameters: Json, name: str, context: QgsProcessingContext
) -> QgsProcessingFeatureSource:
    source = algorithm.parameterAsSource(parameters, name, context)
    if source is None:
        raise InputError(algorithm.invalidSourceError(parameters, name))
    return source


def encode_value(value: Any) -> Any:
    """Return an attribute as a JSON scalar."""
    if isinstance(value, (str, int, float)):
        return value
    if is_null(value):
        return None
    return value.toString(Qt.DateFormat.ISODate) if isinstance(value, (QDate, QDateTime, QTime)) else str(value)


class TableInput:
    """One table of a job, as `engine.jobs.inputs.decode_tables` takes it. The worker reads a file by itself."""

    def __init__(self, description: Json) -> None:
        self.description = description
        self.field_indexes: list[int] | None = None
        """The attributes to send. None for all."""

    def select_result_fields(self, names: Iterable[str]) -> None:
        """Send only the fields `names`, of those that the layer has."""
        if fields := self.description.get("fields"):
            self.field_indexes = sorted(set(find_result_fields(fields, names).values()))
            self.description["fields"] = [fields[index] for index in self.field_indexes]

    def iter_features(self, context: QgsProcessingContext) -> Iterator[QgsFeature]:
        """Yield the features to send, in EPSG:4326."""
        return iter(())


class SourceInput(TableInput):
    def __init__(self, name: str, source: QgsProcessingFeatureSource) -> None:
        super().__init__({"name": name, "fields": source.fields().names(), "row_count": max(0, source.featureCount())})
        self._source = source

    def iter_features(self, context: QgsProcessingContext) -> Iterator[QgsFeature]:
        source = self._source
        request = create_wgs84_request(source.sourceCrs(), source.sourceExtent().center(), context.transformContext())
        if self.field_indexes is not None:
            request.setSubsetOfAttributes(self.field_indexes)
        return source.getFeatures(request, SKIP_VALIDITY_CHECKS)


class LayerInput(TableInput):
    """Create it on the thread that owns the layer. Any thread may read it."""

    def __init__(self, name: str, layer: QgsVectorLayer) -> None:
        super().__init__({"name": name, "fields": layer.fields().names(), "row_count": max(0, layer.featureCount())})
        self._crs = layer.crs()
        self._source = QgsVectorLayerFeatureSource(layer)

    def iter_features(self, context: QgsProcessingContext) -> Iterator[QgsFeature]:
        geometries = (feature.geometry() for feature in self._source.getFeatures() if feature.hasGeometry())
        first = next(geometries, None) if self._crs.isValid() else None
        sample = QgsPointXY(0, 0) if first is None else first.boundingBox().center()
        request: QgsFeatureRequest = create_wgs84_request(self._crs, sample, context.transformContext())
        return self._source.getFeatures(request)


def open_parameter_table(
    algorithm: QgsProcessingAlgorithm, parameters: Json, name: str, context: QgsProcessingContext
) -> TableInput:
    if path := get_csv_path(parameters.get(name), context):
        return TableInput({"path": str(path)})
    return SourceInput(name, get_required_source(algorithm, parameters, name, context))


def open_layer_table(layer: QgsVectorLayer) -> TableInput:
    uri = QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())
    path = Path(uri.get("path") or "")
    is_unfiltered = not layer.subsetString() and not layer.isModified()
    if is_unfiltered and not layer.isSpatial() and path.suffix.lower() in _CSV_SUFFIXES and path.is_file():
        return TableInput({"path": str(path.absolute())})
    # A layer opened from a path is named after its file, even if the file has many layers.
    return LayerInput((layer.name() == path.stem and uri.get("layerName")) or layer.name(), layer)


def describe_tables(tables: Sequence[TableInput]) -> list[Json]:
    return [table.description for table in tables]


def stream_records(tables: Sequence[TableInput], context: QgsProcessingContext) -> Iterator[Json]:
    for index, table in enumerate(tables):
        field_indexes = table.field_indexes
        for feature in table.iter_features(context):
            values = feature.attributes() if field_indexes is None else map(feature.attribute, field_indexes)
            record = [_encode_geometry(feature.geometry()), *map(encode_value, values)]
            yield {"table": index, "record": record}


def _encode_geometry(geometry: QgsGeometry) -> str:
    """Return hexadecimal WKB without curves, Z or M values."""
    if geometry.isNull():
        return ""
    wkb_type = geometry.wkbType()
    if QgsWkbTypes.isCurvedType(wkb_type):
        geometry = QgsGeometry(geometry.constGet().segmentize())
    if QgsWkbTypes.flatType(wkb_type) != wkb_type:
        geometry.get().dropZValue()
        geometry.get().dropMValue()
    return bytes(geometry.asWkb()).hex()
