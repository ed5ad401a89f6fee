"""Reads a vector file outside QGIS. Only the pip package has the libraries that this module imports."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyogrio
import shapely
from pyarrow import parquet
from pyogrio.errors import DataLayerError, DataSourceError
from pyproj import CRS, Transformer

from ..core.errors import InputError
from ..core.input_table import InputTable, Record, split_layer_path

_BATCH_SIZE = 5000


def read_vector_table(source: Path, default_layer: str = "") -> InputTable:
    """`source` is a file of any GDAL vector format or GeoParquet, optionally followed by `|layername=NAME`.

    Of several layers, `default_layer` is read if none is named.
    """
    path, layer = split_layer_path(source)
    try:
        return (
            _read_parquet(path)
            if path.suffix.lower() in (".parquet", ".geoparquet")
            else _read_ogr(path, layer, default_layer)
        )
    except (DataSourceError, DataLayerError, pa.ArrowException) as error:
        raise InputError(f"{source} cannot be read as a vector layer or table: {error}") from error


def _read_ogr(path: Path, layer: str, default_layer: str) -> InputTable:
    layers = [str(name) for name, _ in pyogrio.list_layers(path) if name != "layer_styles"]
    layer = layer or (default_layer if default_layer in layers else "")
    if not layer and len(layers) > 1:
        raise InputError(f"{path} has the layers {', '.join(layers)}. Name one, as in '{path}|layername={layers[0]}'.")
    info = pyogrio.read_info(path, layer or 0)
    fields = list(info["fields"])

    def iter_records() -> Iterator[Record]:
        with pyogrio.open_arrow(path, layer or 0, batch_size=_BATCH_SIZE, use_pyarrow=True) as (metadata, batches):
            geometry_column = (metadata["geometry_name"] or "wkb_geometry") if info["geometry_type"] else None
            yield from _convert_batches(batches, fields, geometry_column, info["crs"])

    with pyogrio.open_arrow(path, layer or 0, use_pyarrow=True) as (_, reader):
        types = [_get_value_type(reader.schema.field(name).type) for name in fields]
    name = info["layer_name"] if len(layers) > 1 else path.stem
    return InputTable(name, fields, iter_records(), max(0, info["features"]), types)


def _read_parquet(path: Path) -> InputTable:
    file = parquet.ParquetFile(path)
    schema = file.schema_arrow
    metadata = json.loads((schema.metadata or {}).get(b"geo", "{}"))
    geometry_column = metadata.get("primary_column")
    crs = metadata["columns"][geometry_column].get("crs") if geometry_column else None
    fields = [name for name in schema.names if name not in metadata.get("columns", ())]
    records = _convert_batches(file.iter_batches(_BATCH_SIZE), fields, geometry_column, crs)
    types = [_get_value_type(schema.field(name).type) for name in fields]
    return InputTable(path.stem, fields, records, file.metadata.num_rows, types)


def _convert_batches(
    batches: Iterable[Any], fields: list[str], geometry_column: str | None, crs: Any
) -> Iterator[Record]:
    for batch in batches:
        geometries = [""] * batch.num_rows
        if geometry_column:
            shapes = shapely.from_wkb(batch[geometry_column].to_numpy(zero_copy_only=False), on_invalid="ignore")
            geometries = encode_geometries(shapes, crs)
        yield from zip(geometries, *(map(encode_value, batch[name].to_pylist()) for name in fields), strict=True)


def encode_geometries(shapes: Any, crs: Any) -> list[str]:
    """Return an array of geometries as hexadecimal 2D WKB in EPSG:4326. With no `crs` they are taken as degrees."""
    if crs:
        transformer = Transformer.from_crs(CRS.from_user_input(crs), "EPSG:4326", always_xy=True)
        shapes = shapely.transform(shapes, lambda points: np.column_stack(transformer.transform(*points.T)))
    return [wkb or "" for wkb in shapely.to_wkb(shapes, hex=True, output_dimension=2)]


def encode_value(value: Any) -> Any:
    """Return an attribute as a JSON scalar."""
    if isinstance(value, float) and math.isnan(value):
        return None
    if value is None or isinstance(value, str | int | float):
        return value
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


def _get_value_type(arrow_type: Any) -> type:
    checks = ((pa.types.is_boolean, bool), (pa.types.is_integer, int), (pa.types.is_floating, float))
    return next((value_type for is_type, value_type in checks if is_type(arrow_type)), str)
