"""Opens layers of files, and saves layers with their styles to a GeoPackage."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from pathlib import Path

from qgis.core import QgsApplication, QgsVectorFileWriter, QgsVectorLayer

from ..engine.core import paths
from ..engine.core.errors import InputError, PlacelensError
from ..engine.core.output_paths import check_replaceable, check_writable, has_output_columns
from .gdal_datasets import has_all_rows, read_database_tables
from .stored_styles import save_styles
from .table_transaction import TableTransaction
from .translation import tr


def save_geopackage(layers: Mapping[str, QgsVectorLayer], path: Path) -> dict[str, str]:
    """Write each layer as the table that its key names, all or none, and return each table's data source.

    The other tables of an existing GeoPackage are kept.
    """
    check_writable("GeoPackage", path)
    if (existing_tables := read_database_tables(path)) is None:
        check_replaceable("GeoPackage", path)
        with paths.replace_atomically(path) as staged_path:
            _write_tables(layers, staged_path)
            save_styles(layers, staged_path)
    else:
        _replace_tables(layers, path, existing_tables)
    return {table: get_table_uri(path, table) for table in layers}


def write_layer(layer: QgsVectorLayer, path: Path, options: QgsVectorFileWriter.SaveVectorOptions) -> None:
    options.fileEncoding = "UTF-8"
    error, message, *_ = QgsVectorFileWriter.writeAsVectorFormatV3(layer, str(path), layer.transformContext(), options)
    # The writer does not report a failure that occurs as it closes, so the file is read back.
    succeeded = error == QgsVectorFileWriter.WriterError.NoError
    if not (succeeded and has_all_rows(path, options.layerName, layer.featureCount())):
        raise create_write_error(path.name, message or tr("Not all of its rows were stored."))


def create_write_error(output: str, cause: str) -> PlacelensError:
    message = tr("{output} could not be written. {cause} Check that the disk is not full, and run again.")
    return PlacelensError(message.format(output=output, cause=cause))


def open_unstyled(source: str, name: str = "") -> QgsVectorLayer:
    """Skip the lookup of a stored style, which takes as long as opening the table."""
    return QgsVectorLayer(source, name, "ogr", QgsVectorLayer.LayerOptions(loadDefaultStyle=False))


def get_table_uri(path: Path | str, table: str) -> str:
    return f"{path}|layername={table}"


def get_private_table_uri(path: Path, table: str) -> str:
    """Return a data source whose file handle is not shared with the project's layers, for use on another thread.

    QGIS shares one handle among layers whose paths are spelled alike, and deadlocks if two threads reopen it at once.
    """
    return get_table_uri(f"{path.parent}/./{path.name}", table)


@cache
def preload_wgs84_crs() -> None:
    """Call on the main thread before any other thread opens a GeoPackage in EPSG:4326.

    QGIS caches a file's CRS with a PROJ object that belongs to the thread that first read it. Once that thread exits,
    every such GeoPackage has an empty CRS for the rest of the session, and so has whatever is copied from one.
    """
    open_unstyled(_create_empty_geopackage())
    # A change of the user's CRS definitions empties QGIS's cache.
    QgsApplication.coordinateReferenceSystemRegistry().crsDefinitionsChanged.connect(preload_wgs84_crs.cache_clear)


@cache
def _create_empty_geopackage() -> str:
    path = "/vsimem/placelens-wgs84.gpkg"
    options = QgsVectorFileWriter.SaveVectorOptions()
    options.driverName = "GPKG"
    layer = QgsVectorLayer("Point?crs=EPSG:4326", "", "memory")
    QgsVectorFileWriter.writeAsVectorFormatV3(layer, path, layer.transformContext(), options)
    return path


def _replace_tables(layers: Mapping[str, QgsVectorLayer], path: Path, existing_tables: dict[str, list[str]]) -> None:
    for table in layers:
        if table.lower() in existing_tables and not has_output_columns(existing_tables[table.lower()]):
            message = tr('{file} has a table "{table}" that Placelens did not write. Choose another file.')
            raise InputError(message.format(file=path, table=table))
    transaction = TableTransaction(path)
    try:
        transaction.tables += layers
        _write_tables(layers, transaction.staged_path)
        with transaction.commit_provisionally():
            save_styles(layers, path)
    finally:
        transaction.discard()


def _write_tables(layers: Mapping[str, QgsVectorLayer], path: Path) -> None:
    for table, layer in layers.items():
        options = QgsVectorFileWriter.SaveVectorOptions()
        options.driverName, options.layerName = "GPKG", table
        if path.exists():
            options.actionOnExistingFile = QgsVectorFileWriter.ActionOnExistingFile.CreateOrOverwriteLayer
        write_layer(layer, path, options)
