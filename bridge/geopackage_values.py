"""Converts QGIS's attributes and geometries for code that writes a GeoPackage without a QGIS layer."""

from __future__ import annotations

import json
import struct
from typing import Any

from osgeo import ogr
from qgis.core import QgsGeometry
from qgis.PyQt.QtCore import QByteArray, QDate, QDateTime, Qt, QTime

from ..engine.core.wkb_points import encode_wkb_point
from .compat import is_null

# A geometry is a header (magic, version, flags, SRS id, optional envelope) and ISO WKB. All is little-endian.
_POINT_HEADER_FORMAT = struct.Struct("<2sBBi")
_HEADER_FORMAT = struct.Struct("<2sBBi 4d")
_NO_ENVELOPE_FLAGS, _XY_ENVELOPE_FLAGS = 0b01, 0b11
_SQLITE_TYPES = frozenset((str, int, float, bool, type(None)))


def convert_attribute(value: Any) -> Any:
    """Return a QGIS attribute in the form that a GeoPackage stores."""
    if type(value) in _SQLITE_TYPES:
        return value
    if is_null(value):
        return None
    if isinstance(value, (QDate, QDateTime, QTime)):
        date_format = Qt.DateFormat.ISODateWithMs if isinstance(value, QDateTime) else Qt.DateFormat.ISODate
        return value.toString(date_format) or None
    if isinstance(value, (QByteArray, bytes)):
        return bytes(value)
    if isinstance(value, (list, dict)):
        return json.dumps(value, ensure_ascii=False, default=convert_attribute)
    return str(value)


def encode_point(lon: float, lat: float, srs_id: int) -> bytes:
    return _POINT_HEADER_FORMAT.pack(b"GP", 0, _NO_ENVELOPE_FLAGS, srs_id) + encode_wkb_point(lon, lat)


def encode_geometry(geometry: QgsGeometry, srs_id: int) -> bytes | None:
    if geometry.isEmpty():
        return None
    # QGIS's own WKB is not ISO's for the 2.5D types.
    shape = ogr.CreateGeometryFromWkb(bytes(geometry.asWkb()))
    if shape.GetGeometryType() == ogr.wkbPoint:
        return encode_point(shape.GetX(), shape.GetY(), srs_id)
    header = _HEADER_FORMAT.pack(b"GP", 0, _XY_ENVELOPE_FLAGS, srs_id, *shape.GetEnvelope())
    return header + shape.ExportToIsoWkb(ogr.wkbNDR)


def quote_identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def format_literal(value: Any) -> str:
    """Return the SQL literal of an attribute."""
    value = convert_attribute(value)
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    if isinstance(value, bytes):
        return f"X'{value.hex()}'"
    if isinstance(value, float):
        # SQLite reads an overflowing literal as infinity.
        return repr(value).replace("inf", "9e999").replace("nan", "NULL")
    return "NULL" if value is None else str(int(value))
