"""Replaces tables inside an existing GeoPackage or SpatiaLite file, and leaves the rest of the file unchanged.

It uses GDAL directly, since QGIS's writers commit the deletion of a table before they write its replacement.
"""

from __future__ import annotations

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from osgeo import gdal, ogr

from ..engine.core.errors import PlacelensError
from ..engine.core.file_transaction import FileTransaction
from .gdal_datasets import (
    execute_sql,
    find_layer_index,
    open_dataset,
    query_column,
    require_success,
    run_transaction,
    translate_errors,
)
from .translation import tr

_FREE_SPACE_MARGIN_BYTES = 1_000_000


def delete_tables(path: Path, tables: Iterable[str]) -> None:
    with open_dataset(path) as dataset:
        for table in tables:
            _delete_table(dataset, table)


class TableTransaction:
    """Like `FileTransaction`, for tables of the existing database `target`. They are staged in a GeoPackage."""

    def __init__(self, target: Path) -> None:
        self.tables: list[str] = []
        self._target = target
        self._files = FileTransaction()
        self.staged_path = self._files.stage(target).with_suffix(".gpkg")

    @contextmanager
    def commit_provisionally(self) -> Iterator[None]:
        """Replace `tables` in one SQLite transaction before the block, and restore them if the block raises."""
        backup_path = self.staged_path.with_name(f"backup-{self.staged_path.name}")
        try:
            self._create_backup(backup_path)
            self._check_free_space(backup_path)
            _replace_tables(self._target, self.staged_path, self.tables)
        except BaseException:
            backup_path.unlink(missing_ok=True)
            raise
        try:
            yield
        except BaseException:
            _replace_tables(self._target, backup_path, self.tables)
            backup_path.unlink()
            raise
        self.discard()

    def discard(self, *retained_paths: Path) -> None:
        if self.staged_path not in retained_paths:
            self._files.discard()

    def _check_free_space(self, backup_path: Path) -> None:
        """A full disk makes SQLite roll back by itself, and GDAL would then go on deleting outside the transaction."""
        # The journal takes a copy of the old tables.
        required_bytes = self.staged_path.stat().st_size + 2 * backup_path.stat().st_size + _FREE_SPACE_MARGIN_BYTES
        if shutil.disk_usage(backup_path.parent).free < required_bytes:
            message = tr("{file} could not be changed: its disk needs {megabytes:,.0f} MB of free space.")
            raise PlacelensError(message.format(file=self._target, megabytes=required_bytes / 1e6))

    def _create_backup(self, backup_path: Path) -> None:
        with translate_errors(backup_path):
            require_success(
                gdal.GetDriverByName("GPKG").Create(str(backup_path), 0, 0, 0, gdal.GDT_Unknown) is not None
            )
        _replace_tables(backup_path, self._target, self.tables)


def _replace_tables(target: Path, source: Path, tables: list[str]) -> None:
    """Make each of `tables` in `target` equal to that in `source`. One that `source` lacks is deleted."""
    # An empty GeoPackage opens only for update.
    with open_dataset(source) as source_dataset, open_dataset(target) as dataset:
        # Otherwise the text of the deleted rows would remain in the file's free pages.
        query_column(dataset, "PRAGMA secure_delete = ON")
        [user_version] = query_column(dataset, "PRAGMA user_version")
        with run_transaction(dataset):
            # This write takes the lock. Without it, each of GDAL's statements would wait for a timeout in turn.
            execute_sql(dataset, f"PRAGMA user_version = {user_version}")
            for table in tables:
                _delete_table(dataset, table)
                if (index := find_layer_index(source_dataset, table)) is not None:
                    _copy_layer(source_dataset.GetLayerByIndex(index), dataset)


def _copy_layer(source: Any, dataset: Any) -> None:
    """GDAL's own `CopyLayer` would commit the enclosing transaction, and ignores write errors."""
    options = [f"FID={source.GetFIDColumn() or 'fid'}", f"GEOMETRY_NAME={source.GetGeometryColumn() or 'geom'}"]
    if dataset.GetDriver().GetDescription() == "SQLite":
        options.append("LAUNDER=NO")
    layer = dataset.CreateLayer(source.GetName(), source.GetSpatialRef(), source.GetGeomType(), options)
    require_success(layer is not None)
    for field in source.schema:
        require_success(layer.CreateField(field) == ogr.OGRERR_NONE)
    feature, field_indexes = ogr.Feature(layer.GetLayerDefn()), list(range(len(source.schema)))
    for source_feature in source:
        feature.SetFromWithMap(source_feature, True, field_indexes)
        feature.SetFID(source_feature.GetFID())
        require_success(layer.CreateFeature(feature) == ogr.OGRERR_NONE)
    # This creates the spatial index, which GDAL would defer until after the transaction.
    require_success(layer.SyncToDisk() == ogr.OGRERR_NONE)


def _delete_table(dataset: Any, table: str) -> None:
    if (index := find_layer_index(dataset, table)) is not None:
        require_success(dataset.DeleteLayer(index) == ogr.OGRERR_NONE)
