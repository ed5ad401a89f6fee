"""Writes a result as an Excel workbook or as KML. Neither a spreadsheet nor a KML viewer may evaluate its text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from pathlib import Path
from typing import Any

from osgeo import ogr, osr
from qgis.core import QgsFeature, QgsVectorLayer

from ...algorithms.inputs.tables import encode_value
from ...bridge.gdal_datasets import close_dataset, has_all_rows, require_success, translate_errors
from ...bridge.layer_export import create_write_error
from ...bridge.styles import get_layer_titles
from ...bridge.translation import tr
from ...engine.core import paths
from ...engine.core.errors import InputError
from ...engine.core.records import DOUBTFUL_THRESHOLD, is_town_only
from .result import Layers

_MAX_CELL_UNITS = 32_767
"""In UTF-16 code units. Excel reports a workbook with a longer cell as corrupt."""
_MAX_SHEET_ROWS = 1_048_575
_INVALID_XML_PATTERN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_INTERNAL_FIELDS = ("fid", "runners_up", "context_start", "text_key")
_KML_FIELDS = {
    "POINTS": ("mention", "precision", "radius_m", "confidence", "role", "date", "title", "doc_id"),
    "LINES": ("place_type", "mentions", "documents"),
    "POLYGONS": ("place_type", "mentions", "documents"),
}
_ISO_DATE_TIME_LENGTH = 19


def export_workbook(tables: Layers, target: Path) -> int:
    """Write a sheet for each table, and return the number of truncated cells. Every string is a text cell."""
    for table in tables.values():
        if table.featureCount() > _MAX_SHEET_ROWS:
            message = tr("A sheet holds {limit:,} rows, and {layer} has more. Filter the result, or save a GeoPackage.")
            raise InputError(message.format(limit=_MAX_SHEET_ROWS, layer=table.name()))
    truncated_count = 0
    with _create_dataset("XLSX", target, tables) as dataset:
        for output, table in tables.items():
            names = [name for name in table.fields().names() if name not in _INTERNAL_FIELDS]
            sheet = _create_layer(dataset, output, table, names, None)
            for feature in table.getFeatures():
                values = [_read_value(feature, name) for name in names]
                cells = [_truncate_cell(value) if isinstance(value, str) else value for value in values]
                truncated_count += sum(cell is not value for cell, value in zip(cells, values))
                _write_feature(sheet, cells)
    return truncated_count


def export_kml(tables: Layers, target: Path) -> None:
    """Write a folder for the points, the streets and the areas. A balloon has the mention's sentence."""
    tables = {output: tables[output] for output in _KML_FIELDS if output in tables}
    wgs84 = osr.SpatialReference()
    wgs84.SetWellKnownGeogCS("CRS84")
    wgs84.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    with _create_dataset("KML", target, tables) as dataset:
        for output, table in tables.items():
            names = [name for name in _KML_FIELDS[output] if name in table.fields().names()]
            # The driver gives each layer the fields Name and Description.
            folder = _create_layer(dataset, output, table, names, wgs84)
            for feature in table.getFeatures():
                is_point = output == "POINTS"
                name = _format_point_name(feature) if is_point else _read_value(feature, "place")
                values = [_read_value(feature, "context") if is_point else None]
                values += [_read_value(feature, name) for name in names]
                # A viewer renders a balloon as HTML, which includes the name and every value.
                texts = [_escape_markup(value) if isinstance(value, str) else value for value in (name, *values)]
                _write_feature(folder, texts, bytes(feature.geometry().asWkb()))


def _format_point_name(feature: QgsFeature) -> str:
    place = _read_value(feature, "place")
    is_fallback = feature.fieldNameIndex("is_fallback") >= 0 and _read_value(feature, "is_fallback")
    if is_fallback or is_town_only(feature["kind"], feature["precision"]):
        return tr("{mention} (somewhere in {place})").format(mention=_read_value(feature, "mention"), place=place)
    is_doubtful = (_read_value(feature, "confidence") or 0) < DOUBTFUL_THRESHOLD
    return tr("{place} (doubtful)").format(place=place) if is_doubtful else str(place)


def _escape_markup(text: str) -> str:
    """Text without a tag is kept, so that a program that does not render HTML still shows "Broad & Lehigh"."""
    return escape(text, quote=False) if "<" in text else text


def _truncate_cell(text: str) -> str:
    if 2 * len(text) <= _MAX_CELL_UNITS or len(encoded := text.encode("utf-16-le")) <= 2 * _MAX_CELL_UNITS:
        return text
    return encoded[: 2 * (_MAX_CELL_UNITS - 1)].decode("utf-16-le", "ignore") + "…"


def _read_value(feature: QgsFeature, name: str) -> Any:
    value = feature[name]
    if isinstance(value, str):
        return _INVALID_XML_PATTERN.sub(" ", value)
    encoded = encode_value(value)
    # The time zone is dropped, since a spreadsheet has none.
    is_date = isinstance(encoded, str) and feature.fields().field(name).isDateOrTime()
    return encoded[:_ISO_DATE_TIME_LENGTH] if is_date else encoded


@contextmanager
def _create_dataset(driver: str, target: Path, tables: Layers) -> Iterator[Any]:
    with paths.replace_atomically(target) as staged_path:
        with translate_errors(target):
            dataset = ogr.GetDriverByName(driver).CreateDataSource(str(staged_path))
            require_success(dataset is not None)
            try:
                yield dataset
            finally:
                close_dataset(dataset)
        # The drivers do not report a failure that occurs as they close, so the last layer with rows is read back.
        for output in [output for output, table in tables.items() if table.featureCount()][-1:]:
            if not has_all_rows(staged_path, get_layer_titles()[output], tables[output].featureCount()):
                raise create_write_error(target.name, tr("Not all of its rows were stored."))


def _create_layer(dataset: Any, output: str, table: QgsVectorLayer, names: list[str], crs: Any) -> Any:
    layer = dataset.CreateLayer(get_layer_titles()[output], crs, ogr.wkbUnknown if crs else ogr.wkbNone)
    require_success(layer is not None)
    for field in map(table.fields().field, names):
        is_date = field.isDateOrTime() and crs is None and field.typeName().lower() != "time"
        is_real = field.isNumeric() and "int" not in field.typeName().lower()
        is_integer = field.isNumeric() or field.typeName().lower().startswith("bool")
        types = ((is_date, ogr.OFTDateTime), (is_real, ogr.OFTReal), (is_integer, ogr.OFTInteger64))
        field_type = next((field_type for matches, field_type in types if matches), ogr.OFTString)
        definition = ogr.FieldDefn(_INVALID_XML_PATTERN.sub(" ", field.name()), field_type)
        require_success(layer.CreateField(definition) == ogr.OGRERR_NONE)
    return layer


def _write_feature(layer: Any, values: list[Any], wkb: bytes = b"") -> None:
    feature = ogr.Feature(layer.GetLayerDefn())
    for index, value in enumerate(values):
        if value is not None:
            feature.SetField(index, int(value) if isinstance(value, bool) else value)
    if wkb:
        feature.SetGeometryDirectly(ogr.CreateGeometryFromWkb(wkb))
    require_success(layer.CreateFeature(feature) == ogr.OGRERR_NONE)
