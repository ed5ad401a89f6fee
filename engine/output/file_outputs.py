"""Streams a run's output rows into files, which replace their targets together."""

from __future__ import annotations

import sqlite3
from collections.abc import Mapping
from contextlib import closing, suppress
from pathlib import Path
from types import TracebackType
from typing import NamedTuple, Self

from ..core.errors import InputError
from ..core.file_transaction import FileTransaction
from ..core.output_schema import SHAPE_TABLES, Columns, Row, deduplicate_field_names
from ..core.sqlite_files import connect_read_only
from .csv_file import CsvWriter, is_csv_output
from .geojson import GeoJsonWriter, is_geojson_output
from .layer_writer import LayerSchema, LayerWriter

GEOPACKAGE_SUFFIX = ".gpkg"
OUTPUT_SUFFIXES = (GEOPACKAGE_SUFFIX, ".geojson", ".json", ".csv", ".parquet", ".geoparquet")
_GEOMETRY_TYPES = {
    "POINTS": "Point", "DOCUMENTS": "Point", "POLYGONS": "MultiPolygon", "LINES": "MultiLineString",
    "COVERAGE": "MultiPolygon",
}  # fmt: skip


class _Layer(NamedTuple):
    writer: LayerWriter
    columns: list[str]
    attribute_names: list[str]


class FileOutputs:
    """A context manager. If its block or a write fails, no target changes and `partial_paths` has the finished rows."""

    def __init__(self, paths: Mapping[str, Path]) -> None:
        """`paths` maps output names, such as POINTS, to target files. Several may share one GeoPackage."""
        self.paths = paths
        self._transaction = FileTransaction()
        self._layers: dict[str, _Layer] = {}
        self._attributes: Row = {}
        self._nonempty_tables: set[str] = set()
        self.partial_paths: list[Path] = []

    def open_layers(self, columns: Mapping[str, Columns], attribute_columns: Columns) -> None:
        """`columns` has each output's own columns, and `attribute_columns` those copied from the input."""
        for table, path in self.paths.items():
            attributes = {} if table in SHAPE_TABLES else attribute_columns
            names = deduplicate_field_names(list(attributes), columns[table])
            all_columns = {**columns[table], **dict(zip(names, attributes.values(), strict=True))}
            writer = self._create_writer(path, LayerSchema(table.lower(), all_columns, _GEOMETRY_TYPES.get(table)))
            self._layers[table] = _Layer(writer, list(columns[table]), list(attributes))

    def add_row(self, row: Row) -> None:
        """Write `row` if its `table` has a path. Its `attributes` also apply to the rows that follow."""
        self._attributes = row.get("attributes", self._attributes)
        if layer := self._layers.get(row["table"]):
            layer.writer.write_feature(
                [*map(row.get, layer.columns), *map(self._attributes.get, layer.attribute_names)], row
            )
            self._nonempty_tables.add(row["table"])

    def stage_file(self, target: Path) -> Path:
        """Return the path at which to write another file that replaces `target` together with the layers."""
        return self._transaction.stage(target)

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, error_type: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        try:
            if error is None:
                for layer in self._layers.values():
                    layer.writer.close()
                self._transaction.commit()
        finally:
            self._retain_partial_files()

    def _create_writer(self, target: Path, schema: LayerSchema) -> LayerWriter:
        path, suffix = self._transaction.stage(target), target.suffix.lower()
        if suffix == ".csv":
            return CsvWriter(path, schema)
        if suffix in (".geojson", ".json"):
            return GeoJsonWriter(path, schema)
        from . import arrow_writers

        if suffix != GEOPACKAGE_SUFFIX:
            return arrow_writers.GeoParquetWriter(path, schema)
        if target.exists() and target.stat().st_size:
            arrow_writers.check_geopackage_layers(target, [schema.name])
            if not path.exists():
                # A backup, unlike a file copy, includes what is still in the write-ahead log.
                with closing(connect_read_only(target)) as source, closing(sqlite3.connect(path)) as copy:
                    source.backup(copy)
        return arrow_writers.GeoPackageWriter(path, schema)

    def _retain_partial_files(self) -> None:
        retained: dict[Path, Path] = {}
        for table, (writer, _, _) in self._layers.items():
            with suppress(OSError):
                writer.close()
                if table in self._nonempty_tables and writer.path.exists() and writer.is_complete():
                    retained[writer.path] = self.paths[table].with_suffix(f".incomplete{writer.path.suffix}")
        for staged_path, path in retained.items():
            with suppress(OSError):
                self.partial_paths.append(staged_path if path.exists() else staged_path.rename(path))
        self._transaction.discard(*self.partial_paths)


def check_output_format(name: str, path: Path) -> None:
    if path.suffix.lower() not in OUTPUT_SUFFIXES:
        raise InputError(f"{name} is {path}; expected a name that ends in .gpkg, .geojson, .csv or .parquet.")


def is_previous_output(path: Path) -> bool:
    """Return whether replacing `path` loses only what Placelens wrote. A GeoPackage keeps its other layers."""
    suffix = path.suffix.lower()
    if suffix in (".parquet", ".geoparquet"):
        from .arrow_writers import is_parquet_output

        return is_parquet_output(path)
    return suffix == GEOPACKAGE_SUFFIX or (is_csv_output if suffix == ".csv" else is_geojson_output)(path)
