"""Writes one output's rows to a staged GeoPackage with bulk inserts, at a third of the cost of QGIS features."""

from __future__ import annotations

import sqlite3
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from qgis.core import QgsGeometry, QgsWkbTypes

from ...bridge.gdal_datasets import execute_sql, open_dataset
from ...bridge.geopackage_values import (
    convert_attribute,
    encode_geometry,
    encode_point,
    format_literal,
    quote_identifier,
)
from ...bridge.layer_export import create_write_error
from ...engine.core.errors import PlacelensError
from ...engine.core.output_schema import Row
from .layer_writers import BATCH_SECONDS, BATCH_SIZE, FileWriter, LayerSchema
from .standard_layers import create_geometry


class GeoPackageWriter(FileWriter):
    """QGIS creates the table, and GDAL its spatial index after the last row.

    No connection stays open between batches, so several writers can share one file.
    """

    layer_options = ("SPATIAL_INDEX=NO",)

    def __init__(self, path: Path, table: str, schema: LayerSchema, label: str) -> None:
        super().__init__(path, table, schema, label)
        self._sink = None
        self._is_multipart = QgsWkbTypes.isMultiType(schema.geometry_type)
        self._batch: list[list[Any]] = []
        self._flush_time = time.monotonic() + BATCH_SECONDS
        self._close_error: PlacelensError | None = None
        try:
            with closing(sqlite3.connect(path)) as connection:
                query = "SELECT column_name, srs_id FROM gpkg_geometry_columns WHERE table_name = ?"
                geometry_column: tuple[str, int] = connection.execute(query, [table]).fetchone() or ("", 0)
        except sqlite3.Error as error:
            raise create_write_error(label, f"{error}.") from None
        self._geometry_column, self._srs_id = geometry_column

    def add_row(self, row: Row, geometry: QgsGeometry | None, attributes: Sequence[Any]) -> None:
        values = [self._encode_geometry(row, geometry)] if self._geometry_column else []
        values += map(row.get, self._columns)
        if self._has_attributes:
            values += map(convert_attribute, attributes)
        self._batch.append(values)
        self.row_count += 1
        # The time limit bounds the memory that long texts take.
        if len(self._batch) >= BATCH_SIZE or time.monotonic() > self._flush_time:
            self._flush_batch()

    def close(self) -> None:
        try:
            self._flush_batch()
            if self._geometry_column:
                self._create_spatial_index()
        except PlacelensError as error:
            self._close_error = error

    def verify(self) -> None:
        if self._close_error:
            raise self._close_error
        super().verify()

    def _encode_geometry(self, row: Row, geometry: QgsGeometry | None) -> bytes | None:
        if geometry is None and "shape" not in row and row.get("lat") is not None:
            return encode_point(row["lon"], row["lat"], self._srs_id)
        geometry = create_geometry(row) if geometry is None else QgsGeometry(geometry)
        if geometry is None:
            return None
        if self._is_multipart:
            geometry.convertToMultiType()
        return encode_geometry(geometry, self._srs_id)

    def _flush_batch(self) -> None:
        batch, self._batch, self._flush_time = self._batch, [], time.monotonic() + BATCH_SECONDS
        if not batch:
            return
        try:
            try:
                self._insert_rows(batch)
            except UnicodeEncodeError:
                # A file name can contain bytes that are not UTF-8.
                self._insert_rows([list(map(_replace_surrogates, values)) for values in batch])
        except sqlite3.Error as error:
            raise create_write_error(self._label, f"{error}.") from None

    def _insert_rows(self, batch: list[list[Any]]) -> None:
        statement = f"INSERT INTO {quote_identifier(self._table)} VALUES (NULL{', ?' * len(batch[0])})"  # nosec B608
        with closing(sqlite3.connect(self.path)) as connection, connection:
            # The commit of the staged file syncs it once.
            connection.execute("PRAGMA synchronous = OFF")
            connection.executemany(statement, batch)

    def _create_spatial_index(self) -> None:
        arguments = ", ".join(map(format_literal, (self._table, self._geometry_column)))
        with open_dataset(self.path) as dataset:
            execute_sql(dataset, f"SELECT CreateSpatialIndex({arguments})")
            execute_sql(dataset, f"RECOMPUTE EXTENT ON {self._table}")


def _replace_surrogates(value: Any) -> Any:
    return value.encode(errors="replace").decode() if isinstance(value, str) else value
