"""The coverage tables inside a result's GeoPackage, which are saved and updated with it."""

from __future__ import annotations

import re
from itertools import count
from pathlib import Path

from qgis.core import QgsProject, QgsVectorLayer

from ...algorithms.outputs.data_locations import parse_location
from ...bridge.gdal_datasets import read_database_tables
from ...bridge.layer_export import get_private_table_uri
from ...engine.core.output_paths import is_same_file
from .result import Layers

_TABLE_NAME_PATTERN = re.compile(r"coverage(_\d+)?")


def create_coverage_destination(result_path: Path) -> str:
    """Return a Processing destination for a coverage table that the project does not show."""
    used_names = list_coverage_layers(result_path)
    names = (f"coverage_{number}" if number > 1 else "coverage" for number in count(1))
    escaped_path = result_path.as_posix().replace("'", "\\'")
    return f"ogr:dbname='{escaped_path}' table=\"{next(name for name in names if name not in used_names)}\" (geom)"


def list_coverage_layers(result_path: Path) -> Layers:
    """Return the project's layers of the result's coverage tables, by table."""
    layers = [layer for layer in QgsProject.instance().mapLayers().values() if layer.providerType() == "ogr"]
    return {
        location.table: layer
        for layer, location in ((layer, parse_location(layer.source())) for layer in layers)
        if _TABLE_NAME_PATTERN.fullmatch(location.table) and location.path and is_same_file(location.path, result_path)
    }


def open_coverage_tables(result_path: Path) -> Layers:
    tables = filter(_TABLE_NAME_PATTERN.fullmatch, read_database_tables(result_path) or ())
    return {table: QgsVectorLayer(get_private_table_uri(result_path, table), table, "ogr") for table in tables}
