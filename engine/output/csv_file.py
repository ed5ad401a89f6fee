"""Writes a layer as CSV. Points keep their `lat` and `lon`; other geometries get a WKT column."""

from __future__ import annotations

import csv
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..core.output_paths import has_output_columns
from ..core.output_schema import Row
from ..core.spreadsheet_text import escape_formula
from .layer_writer import LayerSchema, LayerWriter, create_geometry

_MAX_HEADER_CHARACTERS = 10_000


class CsvWriter(LayerWriter):
    def __init__(self, path: Path, schema: LayerSchema) -> None:
        super().__init__(path, schema)
        self._has_wkt = schema.geometry_type is not None and "lat" not in schema.columns
        self._file = path.open("w", encoding="utf-8", errors="replace", newline="")
        self._writer = csv.writer(self._file)
        self._writer.writerow([*map(escape_formula, schema.columns), *(["WKT"] if self._has_wkt else [])])

    def write_feature(self, values: Sequence[Any], row: Row) -> None:
        cells = [_format_value(value) if isinstance(value, (str, bool)) else value for value in values]
        if self._has_wkt:
            cells.append(geometry.wkt if (geometry := create_geometry(row)) else "")
        self._writer.writerow(cells)

    def close(self) -> None:
        self._file.close()


def is_csv_output(path: Path) -> bool:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return has_output_columns(file.readline(_MAX_HEADER_CHARACTERS).strip().split(","))


def _format_value(value: str | bool) -> str | int:
    return escape_formula(value) if isinstance(value, str) else int(value)
