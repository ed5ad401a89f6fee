"""Encodes points as little-endian WKB, many times faster than a geometry library does one by one."""

from __future__ import annotations

import struct

_POINT = struct.Struct("<BI2d")
_LITTLE_ENDIAN, _POINT_TYPE = 1, 1


def encode_wkb_point(lon: float, lat: float) -> bytes:
    return _POINT.pack(_LITTLE_ENDIAN, _POINT_TYPE, lon, lat)


def decode_wkb_point(data: bytes) -> tuple[float, float]:
    """Return the longitude and latitude of the point that `data` ends with."""
    return _POINT.unpack_from(data, -_POINT.size)[2:]
