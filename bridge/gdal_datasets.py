"""Inspects files with GDAL directly.

A QGIS layer shares its file handle with other threads, and keeps it open until the event loop next runs.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import Any

from osgeo import gdal, ogr

from ..engine.core.errors import PlacelensError
from .translation import tr

_SQLITE_HEADER = b"SQLite format 3\0"
_HEADER_OPTIONS = {"OGR_XLSX_HEADERS": "FORCE", "OGR_ODS_HEADERS": "FORCE"}
"""GDAL would take a header for data if a column's name is a number, or if no cell of the sheet is one."""


def read_table_fields(path: Path) -> dict[str, list[str]] | None:
    """Return the field names of each vector layer, in the file's order, or None if GDAL cannot open the file."""
    try:
        with open_dataset(path, update=False) as dataset:
            layers = map(dataset.GetLayerByIndex, range(dataset.GetLayerCount()))
            return {layer.GetName(): [field.GetName() for field in layer.schema] for layer in layers}
    except PlacelensError:
        return None


def read_database_tables(path: Path) -> dict[str, list[str]] | None:
    """Return the field names of each table by its lower-case name, or None if `path` is not an SQLite database.

    Raster and system tables have no fields. Raises if the database cannot be opened for writing.
    """
    if not path.is_file() or not path.stat().st_size:
        return None
    try:
        with open_dataset(path) as dataset:
            tables: dict[str, list[str]] = {
                name.lower(): [] for name in query_column(dataset, "SELECT name FROM sqlite_master")
            }
            for layer in map(dataset.GetLayerByIndex, range(dataset.GetLayerCount())):
                tables[layer.GetName().lower()] = [field.GetName() for field in layer.schema]
            return tables
    except PlacelensError:
        with path.open("rb") as file:
            # A database that is locked or damaged may still contain the user's layers.
            if file.read(len(_SQLITE_HEADER)) == _SQLITE_HEADER:
                raise
        return None


def has_all_rows(path: Path, table: str, row_count: int) -> bool:
    """Return whether `table`, or the only layer if `table` is "", has `row_count` rows."""
    try:
        with open_dataset(path, update=False) as dataset:
            layer = dataset.GetLayerByName(table) if table else dataset.GetLayerByIndex(0)
            if layer is None or layer.GetFeatureCount() != row_count:
                return False
            if row_count and dataset.GetDriver().GetDescription() == "ESRI Shapefile":
                # The count is that of the header, even if the attribute table is truncated.
                last_feature = layer.GetFeature(row_count - 1)
                return last_feature is not None and any(value is not None for value in last_feature.items().values())
            return True
    except PlacelensError:
        return False


def find_layer_index(dataset: Any, table: str) -> int | None:
    names = [dataset.GetLayerByIndex(index).GetName().lower() for index in range(dataset.GetLayerCount())]
    return names.index(table.lower()) if table.lower() in names else None


def query_column(dataset: Any, sql: str) -> list[str]:
    result = dataset.ExecuteSQL(sql)
    if result is None:
        return []
    try:
        return [feature.GetField(0) for feature in result]
    finally:
        dataset.ReleaseResultSet(result)


def execute_sql(dataset: Any, sql: str) -> None:
    gdal.ErrorReset()
    query_column(dataset, sql)
    require_success(gdal.GetLastErrorType() < gdal.CE_Failure)


def require_success(succeeded: bool) -> None:
    """GDAL either raises `RuntimeError` or returns a status, by a global setting that any plugin can change."""
    if not succeeded:
        raise RuntimeError(gdal.GetLastErrorMsg())


@contextmanager
def translate_errors(path: Path) -> Iterator[None]:
    gdal.PushErrorHandler("CPLQuietErrorHandler")
    try:
        yield
    except RuntimeError as error:
        message = tr("{file} could not be changed ({cause}). Check that it is not locked, damaged or on a full disk.")
        raise PlacelensError(message.format(file=path, cause=error)) from None
    finally:
        gdal.PopErrorHandler()


@contextmanager
def open_dataset(path: Path, *, update: bool = True) -> Iterator[Any]:
    with translate_errors(path), _set_options(_HEADER_OPTIONS):
        dataset = ogr.Open(str(path), update)
        require_success(dataset is not None)
        try:
            yield dataset
        finally:
            close_dataset(dataset)


@contextmanager
def run_transaction(dataset: Any) -> Iterator[None]:
    """Commit the block's changes, or roll them back if it raises."""
    require_success(dataset.StartTransaction() == ogr.OGRERR_NONE)
    try:
        yield
    except BaseException:
        dataset.RollbackTransaction()
        raise
    require_success(dataset.CommitTransaction() == ogr.OGRERR_NONE)


def close_dataset(dataset: Any) -> None:
    """GDAL 3.8 added `Close` and deprecated `Destroy`."""
    getattr(dataset, "Close", dataset.Destroy)()


def keep_journal_mode(path: Path) -> AbstractContextManager[None]:
    """Prevent the next open of `path` by QGIS from switching it to WAL mode, in which earlier handles read no rows."""
    return _set_options({} if Path(f"{path}-wal").exists() else {"OGR_SQLITE_JOURNAL": "DELETE"})


@contextmanager
def _set_options(options: dict[str, str]) -> Iterator[None]:
    with ExitStack() as stack:
        for name, value in options.items():
            stack.callback(gdal.SetThreadLocalConfigOption, name, gdal.GetThreadLocalConfigOption(name))
            gdal.SetThreadLocalConfigOption(name, value)
        yield
