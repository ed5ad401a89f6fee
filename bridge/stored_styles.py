"""Stores layers' styles in a GeoPackage, in the table from which QGIS loads them.

QGIS's own method switches the file to WAL mode, in which the read handles that it opened earlier fail.
"""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from qgis.core import QgsVectorLayer
from qgis.PyQt.QtXml import QDomDocument

from .gdal_datasets import execute_sql, find_layer_index, open_dataset, require_success, run_transaction
from .geopackage_values import format_literal

_TABLE = "layer_styles"
_STYLE_NAME = "Placelens"
_COLUMN_DEFINITIONS = (
    "id INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL, f_table_catalog TEXT(256), f_table_schema TEXT(256), "
    "f_table_name TEXT(256), f_geometry_column TEXT(256), styleName TEXT(30), styleQML TEXT, styleSLD TEXT, "
    "useAsDefault BOOLEAN, description TEXT, owner TEXT(30), ui TEXT(30), "
    "update_time DATETIME DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ', 'now'))"
)


def save_styles(layers: Mapping[str, QgsVectorLayer], path: Path) -> None:
    """Store each layer's style as the default style of the table that its key names. The user's styles are kept."""
    with open_dataset(path) as dataset, run_transaction(dataset):
        if find_layer_index(dataset, _TABLE) is None:
            _create_table(dataset)
        for table, layer in layers.items():
            style = QDomDocument()
            layer.exportNamedStyle(style)
            _insert_default_style(dataset, table, style.toString())


def _create_table(dataset: Any) -> None:
    execute_sql(dataset, f"CREATE TABLE {_TABLE} ({_COLUMN_DEFINITIONS})")
    values = f"'{_TABLE}', 'attributes', '{_TABLE}', 0"
    columns = "table_name, data_type, identifier, srs_id"
    execute_sql(dataset, f"INSERT INTO gpkg_contents ({columns}) VALUES ({values})")  # nosec B608


def _insert_default_style(dataset: Any, table: str, qml: str) -> None:
    layer = dataset.GetLayerByName(table)
    require_success(layer is not None)
    row = {
        "f_table_catalog": "",
        "f_table_schema": "",
        "f_table_name": table,
        "f_geometry_column": layer.GetGeometryColumn(),
        "styleName": _STYLE_NAME,
        "styleQML": qml,
        "useAsDefault": True,
    }
    condition = f"f_table_name = {format_literal(table)}"
    execute_sql(dataset, f"DELETE FROM {_TABLE} WHERE {condition} AND styleName = '{_STYLE_NAME}'")  # nosec B608
    execute_sql(dataset, f"UPDATE {_TABLE} SET useAsDefault = 0 WHERE {condition}")  # nosec B608
    values = ", ".join(map(format_literal, row.values()))
    execute_sql(dataset, f"INSERT INTO {_TABLE} ({', '.join(row)}) VALUES ({values})")  # nosec B608
