"""The gazetteer file: a GeoPackage with tables of places, geometries, names and settings."""

from __future__ import annotations

import struct
from enum import StrEnum

from ..core.gazetteer_info import INFO_SETTING
from ..core.wkb_points import decode_wkb_point, encode_wkb_point
from ..geometry.geodesy import LatLon

FORMAT_VERSION = 1
WGS84 = 4326

_LITTLE_ENDIAN = 1
_HEADER = struct.pack("<2sBBi", b"GP", 0, _LITTLE_ENDIAN, WGS84)
# Indexed by the envelope code in the header flags. The writer omits the envelope; QGIS adds one on editing.
_ENVELOPE_BYTES = (0, 32, 48, 48, 64)

GEOPACKAGE_TABLES = """
PRAGMA application_id = 0x47504B47;
PRAGMA user_version = 10200;
CREATE TABLE gpkg_spatial_ref_sys (
    srs_name TEXT NOT NULL, srs_id INTEGER NOT NULL PRIMARY KEY, organization TEXT NOT NULL,
    organization_coordsys_id INTEGER NOT NULL, definition TEXT NOT NULL, description TEXT);
INSERT INTO gpkg_spatial_ref_sys VALUES
    ('Undefined Cartesian SRS', -1, 'NONE', -1, 'undefined', NULL),
    ('Undefined geographic SRS', 0, 'NONE', 0, 'undefined', NULL),
    ('WGS 84', 4326, 'EPSG', 4326, 'GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],'
        || 'PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433],AUTHORITY["EPSG","4326"]]', NULL);
CREATE TABLE gpkg_contents (
    table_name TEXT NOT NULL PRIMARY KEY, data_type TEXT NOT NULL, identifier TEXT UNIQUE,
    description TEXT DEFAULT '', last_change DATETIME NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ','now')),
    min_x DOUBLE, min_y DOUBLE, max_x DOUBLE, max_y DOUBLE,
    srs_id INTEGER REFERENCES gpkg_spatial_ref_sys (srs_id));
CREATE TABLE gpkg_geometry_columns (
    table_name TEXT NOT NULL UNIQUE REFERENCES gpkg_contents (table_name), column_name TEXT NOT NULL,
    geometry_type_name TEXT NOT NULL, srs_id INTEGER NOT NULL REFERENCES gpkg_spatial_ref_sys (srs_id),
    z TINYINT NOT NULL, m TINYINT NOT NULL, PRIMARY KEY (table_name, column_name));
"""

PLACE_TABLES = """
CREATE TABLE placelens (setting TEXT NOT NULL PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE places (
    fid INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL, geom POINT, name TEXT NOT NULL, label TEXT NOT NULL,
    place_type TEXT NOT NULL, radius_m REAL NOT NULL, population INTEGER NOT NULL, town TEXT NOT NULL,
    county TEXT NOT NULL, admin1 TEXT NOT NULL, country TEXT NOT NULL, key TEXT NOT NULL, is_own BOOLEAN NOT NULL);
CREATE TABLE shapes (fid INTEGER PRIMARY KEY AUTOINCREMENT NOT NULL, geom GEOMETRY);
CREATE TABLE names (
    name TEXT NOT NULL, fid INTEGER NOT NULL, standing INTEGER NOT NULL, PRIMARY KEY (name, fid)) WITHOUT ROWID;
"""

PLACE_COLUMNS = {
    "name": "name",
    "label": "label",
    "place_type": "place_type",
    "radius_m": "radius_m",
    "population": "population",
    "town": "town",
    "county": "county",
    "admin1": "admin1",
    "country": "country",
    "key": "key",
    "is_user_defined": "is_own",
}
"""The column of `places` that stores each field of `Entry`, in field order. `lat` and `lon` are stored in `geom`.

`names.standing` stores the `NameType`.
"""


class Setting(StrEnum):
    """The stored keys of the `placelens` table, whose values are JSON."""

    FORMAT_VERSION = "format_version"
    # The world gazetteer.
    NATIONALITIES = "nationalities"
    AREA_CODES = "area_codes"
    STATES = "states"
    COMMON_WORDS = "ordinary_words"
    CAPITALS = "capitals"
    CREDITS = "credits"
    COUNTRY_CODES = "country_codes"
    # Local gazetteers.
    LOCAL_VERSION = "local_version"
    ADDRESS_LOCALE = "address_locale"
    TOWNS = "towns"
    POSTAL_AREAS = "postal_areas"
    # GeoNames gazetteers.
    ADMIN1_NAMES = "admin1_names"
    # Local and GeoNames gazetteers.
    INFO = INFO_SETTING


def encode_geometry(wkb: bytes) -> bytes:
    """Return the GeoPackage geometry, in EPSG:4326, for `wkb`."""
    return _HEADER + wkb


def decode_geometry(geometry: bytes) -> bytes:
    """Return the WKB of a GeoPackage geometry."""
    envelope_code = (geometry[3] >> 1) & 0b111
    return geometry[len(_HEADER) + _ENVELOPE_BYTES[envelope_code] :]


def encode_point(lat: float, lon: float) -> bytes:
    return _HEADER + encode_wkb_point(lon, lat)


def decode_point(geometry: bytes) -> LatLon:
    """Return the position of a GeoPackage point."""
    lon, lat = decode_wkb_point(geometry)
    return LatLon(lat, lon)
