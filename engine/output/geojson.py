"""Writes a layer as GeoJSON, one feature a line."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from shapely.geometry import mapping

from ..core.output_paths import has_output_columns
from ..core.output_schema import Row
from .layer_writer import LayerSchema, LayerWriter, create_geometry

_HEADER, _FOOTER = '{"type": "FeatureCollection", "features": [', "\n]}\n"
_encode_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


class GeoJsonWriter(LayerWriter):
    def __init__(self, path: Path, schema: LayerSchema) -> None:
        super().__init__(path, schema)
        # Encoding errors are replaced because a file name can contain bytes that are not UTF-8.
        self._file = path.open("w", encoding="utf-8", errors="replace")
        self._file.write(_HEADER)
        self._separator = "\n"

    def write_feature(self, values: Sequence[Any], row: Row) -> None:
        properties = dict(zip(self.schema.columns, values, strict=True))
        feature = {"type": "Feature", "properties": properties, "geometry": _encode_geometry(row)}
        self._file.write(self._separator + _encode_json(feature))
        self._separator = ",\n"

    def close(self) -> None:
        if not self._file.closed:
            with self._file:
                self._file.write(_FOOTER)

    def is_complete(self) -> bool:
        with self.path.open("rb") as file:
            file.seek(max(0, self.path.stat().st_size - 2 * len(_FOOTER)))
            return file.read().splitlines()[-1:] == [_FOOTER.strip().encode()]


def is_geojson_output(path: Path) -> bool:
    """Return whether `path` was written by `GeoJsonWriter`, judged by its header and first feature."""
    try:
        with path.open(encoding="utf-8") as file:
            if file.readline(len(_HEADER) + 1) != f"{_HEADER}\n":
                return False
            line = file.readline().rstrip(",\n")
        return line == _FOOTER.strip() or has_output_columns(json.loads(line)["properties"])
    except (OSError, ValueError, LookupError, TypeError):
        return False


def _encode_geometry(row: Row) -> dict[str, Any] | None:
    if "shape" in row:
        return dict(mapping(geometry)) if (geometry := create_geometry(row)) else None
    return None if row.get("lat") is None else {"type": "Point", "coordinates": [row["lon"], row["lat"]]}
