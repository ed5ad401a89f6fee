"""Writes one output's rows to a memory layer or to a staged file."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransformContext,
    QgsFeature,
    QgsFeatureSink,
    QgsField,
    QgsFields,
    QgsGeometry,
    QgsVectorFileWriter,
    QgsVectorLayer,
    QgsWkbTypes,
)

from ...bridge.compat import make_field
from ...bridge.gdal_datasets import has_all_rows
from ...bridge.layer_export import create_write_error, get_table_uri, open_unstyled
from ...bridge.translation import tr
from ...engine.core.output_schema import Columns, Row, deduplicate_field_names
from ...engine.core.spreadsheet_text import escape_formula
from .standard_layers import create_geometry

_SPREADSHEET_SUFFIXES = (".csv", ".tsv", ".ods")
_MAX_SHAPEFILE_TEXT_BYTES = 254
BATCH_SIZE = 5000
BATCH_SECONDS = 2


@dataclass(frozen=True)
class LayerSchema:
    columns: Columns
    attribute_fields: Sequence[QgsField]
    """The input's fields, which follow `columns`."""
    geometry_type: QgsWkbTypes.Type
    crs: QgsCoordinateReferenceSystem

    def create_fields(self, *, escape_formulas: bool = False) -> QgsFields:
        fields = QgsFields()
        for name, value_type in self.columns.items():
            fields.append(make_field(name, value_type))
        names = [escape_formula(field.name()) if escape_formulas else field.name() for field in self.attribute_fields]
        for field, name in zip(self.attribute_fields, deduplicate_field_names(names, self.columns)):
            # A new field has none of the input's constraints: a unique key repeats here, once for each mention.
            fields.append(QgsField(name, field.type(), "", field.length(), field.precision(), "", field.subType()))
        return fields


class LayerWriter:
    """Writes to any feature sink. `label` names the output in error messages."""

    def __init__(self, sink: QgsFeatureSink, schema: LayerSchema, label: str) -> None:
        self._sink, self._label = sink, label
        self._columns, self._has_attributes = list(schema.columns), bool(schema.attribute_fields)
        self.row_count = 0
        self.truncated_count = 0

    def add_row(self, row: Row, geometry: QgsGeometry | None, attributes: Sequence[Any]) -> None:
        """If `geometry` is None, the feature has the row's own."""
        values = [row.get(column) for column in self._columns]
        if self._has_attributes:
            values += attributes
        feature = QgsFeature()
        feature.setAttributes(self._convert_values(values))
        if (geometry := create_geometry(row) if geometry is None else geometry) is not None:
            feature.setGeometry(geometry)
        self._add_feature(feature)
        self.row_count += 1

    def close(self) -> None:
        # A file is complete only once its writer is destroyed.
        self._sink = None

    def verify(self) -> None:
        """Raise unless the closed output has all its rows."""

    def _convert_values(self, values: list[Any]) -> list[Any]:
        return values

    def _add_feature(self, feature: QgsFeature) -> None:
        if not self._sink.addFeature(feature, QgsFeatureSink.Flag.FastInsert):
            raise create_write_error(self._label, self._sink.lastError())


class FileWriter(LayerWriter):
    """Writes the layer `table`, or the only layer if `table` is "", in the format of the suffix of `path`."""

    layer_options: tuple[str, ...] = ()
    """GDAL's layer creation options, in place of QGIS's defaults."""

    def __init__(self, path: Path, table: str, schema: LayerSchema, label: str) -> None:
        self._suffix = path.suffix.lower()
        options = QgsVectorFileWriter.SaveVectorOptions()
        options.driverName = QgsVectorFileWriter.driverForExtension(self._suffix) or "SQLite"
        options.layerName, options.fileEncoding = table, "UTF-8"
        options.datasourceOptions = QgsVectorFileWriter.defaultDatasetOptions(options.driverName)
        options.layerOptions = [*self.layer_options] or QgsVectorFileWriter.defaultLayerOptions(options.driverName)
        if path.exists():
            options.actionOnExistingFile = QgsVectorFileWriter.ActionOnExistingFile.CreateOrOverwriteLayer
        fields = schema.create_fields(escape_formulas=self._suffix in _SPREADSHEET_SUFFIXES)
        arguments = (fields, schema.geometry_type, schema.crs, QgsCoordinateTransformContext(), options)
        super().__init__(QgsVectorFileWriter.create(str(path), *arguments), schema, label)
        if self._sink.hasError() != QgsVectorFileWriter.WriterError.NoError:
            cause = self._sink.errorMessage()
            self._sink = None
            raise create_write_error(label, cause)
        # A Shapefile without geometry is only its attribute table.
        is_bare_table = self._suffix == ".shp" and schema.geometry_type == QgsWkbTypes.Type.NoGeometry
        self.path = path.with_suffix(".dbf") if is_bare_table else path
        self._table = table if options.driverName in ("GPKG", "SQLite") else ""

    def verify(self) -> None:
        """A QGIS writer cannot report a failure that occurs as it closes, so the file is read back."""
        if not self._is_complete():
            raise create_write_error(self._label, tr("Not all of its rows were stored."))

    def _is_complete(self) -> bool:
        if not self.row_count and not self._table:
            # Some formats cannot be opened without a row.
            return True
        if self._suffix in (".csv", ".tsv"):
            return _count_csv_records(self.path) == self.row_count + 1
        return has_all_rows(self.path, self._table, self.row_count)

    def _convert_values(self, values: list[Any]) -> list[Any]:
        if self._suffix in _SPREADSHEET_SUFFIXES:
            return [escape_formula(value) if isinstance(value, str) else value for value in values]
        if self._suffix in (".shp", ".dbf"):
            texts = (value for value in values if isinstance(value, str))
            self.truncated_count += sum(len(text.encode()) > _MAX_SHAPEFILE_TEXT_BYTES for text in texts)
        return values


class SharedFileWriter(FileWriter):
    """Writes one of several tables of an SQLite file that is not a GeoPackage.

    A QGIS file writer holds a transaction until it closes, which would lock out the other tables. So it only creates
    the table, and the rows are added in batches.
    """

    def __init__(self, path: Path, table: str, schema: LayerSchema, label: str) -> None:
        super().__init__(path, table, schema, label)
        self._sink = None
        self._source = get_table_uri(path, table)
        self._layer: QgsVectorLayer | None = None
        self._batch: list[QgsFeature] = []
        self._flush_time = time.monotonic() + BATCH_SECONDS

    def close(self) -> None:
        # `verify` detects a failure.
        self._flush_batch()
        self._layer = None

    def _convert_values(self, values: list[Any]) -> list[Any]:
        """The provider's first field is the primary key."""
        return [None, *values]

    def _add_feature(self, feature: QgsFeature) -> None:
        self._batch.append(feature)
        # The time limit bounds the memory that long texts take.
        is_due = len(self._batch) >= BATCH_SIZE or time.monotonic() > self._flush_time
        if is_due and (cause := self._flush_batch()) is not None:
            raise create_write_error(self._label, cause)

    def _flush_batch(self) -> str | None:
        """Return the cause of a failure."""
        batch, self._batch, self._flush_time = self._batch, [], time.monotonic() + BATCH_SECONDS
        if not batch:
            return None
        if self._layer is None:
            self._layer = open_unstyled(self._source)
        provider = self._layer.dataProvider()
        succeeded, _ = provider.addFeatures(batch, QgsFeatureSink.Flag.FastInsert)
        return None if succeeded else " ".join(provider.errors()[:1])


def _count_csv_records(path: Path) -> int:
    """Count the terminated records. GDAL would count a truncated one, and a header that contains a number."""
    record_count = quote_count = 0
    with path.open("rb") as file:
        for line in file:
            quote_count += line.count(b'"')
            record_count += quote_count % 2 == 0 and line.endswith(b"\n")
    return record_count
