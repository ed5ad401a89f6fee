"""Writes a layer as GeoPackage or GeoParquet. Only the pip package has the libraries that this module imports."""

from __future__ import annotations

import json
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyogrio
import shapely
from pyarrow import parquet
from pyogrio.errors import DataLayerError, DataSourceError

from ..core.errors import InputError
from ..core.output_paths import has_output_columns
from ..core.output_schema import Row
from ..core.wkb_points import encode_wkb_point
from .layer_writer import LayerSchema, LayerWriter, create_geometry

_BATCH_SIZE, _BATCH_CHARACTERS = 4000, 2_000_000
_ARROW_TYPES = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_(), datetime: pa.timestamp("ms")}
_GEOMETRY_COLUMN = "geometry"


class _ArrowWriter(LayerWriter):
    """Buffers features, and writes them in batches."""

    def __init__(self, path: Path, schema: LayerSchema) -> None:
        super().__init__(path, schema)
        fields = [(name, _ARROW_TYPES[value_type]) for name, value_type in schema.columns.items()]
        self._arrow_schema = pa.schema(fields + ([(_GEOMETRY_COLUMN, pa.binary())] if schema.geometry_type else []))
        self._values: list[Sequence[Any]] = []
        self._rows: list[Row] = []
        self._character_count = 0
        self._is_closed = False

    def write_feature(self, values: Sequence[Any], row: Row) -> None:
        self._values.append(values)
        self._rows.append(row)
        self._character_count += len(row.get("text") or "")
        if len(self._rows) >= _BATCH_SIZE or self._character_count >= _BATCH_CHARACTERS:
            self._flush()

    def close(self) -> None:
        if not self._is_closed:
            self._is_closed = True
            self._flush()

    def _flush(self) -> None:
        values, rows = self._values, self._rows
        self._values, self._rows, self._character_count = [], [], 0
        columns = [
            _create_array([feature[index] for feature in values], value_type)
            for index, value_type in enumerate(self.schema.columns.values())
        ]
        if self.schema.geometry_type:
            columns.append(list(map(self._encode_geometry, rows)))
        self._write_table(pa.table(columns, schema=self._arrow_schema))

    def _encode_geometry(self, row: Row) -> bytes | None:
        if "shape" in row or row.get("lat") is None:
            return shapely.to_wkb(self._create_geometry(row))
        return encode_wkb_point(row["lon"], row["lat"])

    def _create_geometry(self, row: Row) -> shapely.Geometry | None:
        return create_geometry(row)

    def _write_table(self, table: Any) -> None:
        raise NotImplementedError


class GeoPackageWriter(_ArrowWriter):
    """Replaces its own layer in the file, and keeps the others."""

    _has_layer = False

    def _create_geometry(self, row: Row) -> shapely.Geometry | None:
        """Layers of lines and polygons are declared as multipart."""
        return _promote_to_multi(create_geometry(row))

    def _write_table(self, table: Any) -> None:
        geometry_type = self.schema.geometry_type
        try:
            pyogrio.write_arrow(
                table,
                self.path,
                self.schema.name,
                "GPKG",
                geometry_name=_GEOMETRY_COLUMN if geometry_type else None,
                geometry_type=geometry_type,
                crs="EPSG:4326" if geometry_type else None,
                append=self._has_layer,
                # QGIS 3.22 warns about any later version.
                dataset_options={"VERSION": "1.2"},
            )
        except (DataSourceError, DataLayerError) as error:
            raise OSError(f"The layer {self.schema.name} could not be written: {error}") from error
        self._has_layer = True


class GeoParquetWriter(_ArrowWriter):
    def __init__(self, path: Path, schema: LayerSchema) -> None:
        super().__init__(path, schema)
        if schema.geometry_type:
            # With no `crs`, GeoParquet specifies longitude and latitude in WGS 84.
            column = {"encoding": "WKB", "geometry_types": []}
            metadata = {"version": "1.1.0", "primary_column": _GEOMETRY_COLUMN, "columns": {_GEOMETRY_COLUMN: column}}
            self._arrow_schema = self._arrow_schema.with_metadata({"geo": json.dumps(metadata)})
        self._writer = parquet.ParquetWriter(path, self._arrow_schema)

    def _write_table(self, table: Any) -> None:
        self._writer.write_table(table)

    def close(self) -> None:
        with self._writer:
            super().close()


def check_geopackage_layers(path: Path, layer_names: Sequence[str]) -> None:
    """Raise `InputError` if `path` is no GeoPackage, or if one of `layer_names` in it is not a Placelens output."""
    try:
        existing = {str(name).lower(): str(name) for name, _ in pyogrio.list_layers(path)}
        for name in filter(None, map(existing.get, layer_names)):
            if not has_output_columns(pyogrio.read_info(path, name)["fields"]):
                raise InputError(f'{path} has a layer "{name}" that Placelens did not write. Choose another file.')
    except (DataSourceError, DataLayerError) as error:
        raise InputError(f"{path} exists and cannot be read as a GeoPackage. Choose another file.") from error


def is_parquet_output(path: Path) -> bool:
    try:
        return has_output_columns(parquet.read_schema(path).names)
    except pa.ArrowException:
        return False


def _create_array(values: list[Any], value_type: type) -> Any:
    if set(map(type, values)) <= {value_type, type(None)}:
        with suppress(UnicodeEncodeError):
            return pa.array(values, _ARROW_TYPES[value_type])
    return pa.array([_convert_value(value, value_type) for value in values], _ARROW_TYPES[value_type])


def _convert_value(value: Any, value_type: type) -> Any:
    if value is None:
        return None
    if value_type is datetime:
        return datetime.fromisoformat(value).replace(tzinfo=None)
    # A file name can contain bytes that are not UTF-8.
    return (
        str(value).encode(errors="replace").decode()
        if value_type is str and not str(value).isascii()
        else value_type(value)
    )


def _promote_to_multi(shape: Any) -> Any:
    if isinstance(shape, shapely.Polygon):
        return shapely.MultiPolygon([shape])
    return shapely.MultiLineString([shape]) if isinstance(shape, shapely.LineString) else shape
