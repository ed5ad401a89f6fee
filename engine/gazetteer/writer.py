"""Writes a gazetteer file atomically."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import date
from operator import attrgetter
from pathlib import Path
from typing import Any

from ..core.errors import InputError
from ..core.gazetteer_info import GazetteerKind, encode_gazetteer_info
from ..core.paths import replace_atomically
from ..core.records import Extent
from ..text.normalization import normalize_name
from . import schema
from .entry import Entry, NameType
from .schema import Setting

INSERT_PLACE = "INSERT INTO places (geom, {}) VALUES (?{})".format(  # nosec B608
    ", ".join(schema.PLACE_COLUMNS.values()), ", ?" * len(schema.PLACE_COLUMNS)
)
_get_column_values = attrgetter(*schema.PLACE_COLUMNS)


class GazetteerWriter:
    """Adds entries to a new file. Other tables are written through `connection`."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection
        # The file is temporary until it is complete, so a journal would protect nothing.
        connection.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;")
        connection.executescript(schema.GEOPACKAGE_TABLES + schema.PLACE_TABLES)
        self.register_layer("places", "POINT")
        self.register_layer("shapes", "GEOMETRY")
        self.set_setting(Setting.FORMAT_VERSION, schema.FORMAT_VERSION)

    def add_entry(
        self, entry: Entry, aliases: Iterable[str] = (), shape: bytes | None = None, codes: Iterable[str] = ()
    ) -> int:
        """Store `entry` under all its names and return its `fid`. `shape` is 2D WKB in EPSG:4326."""
        fid = self.connection.execute(INSERT_PLACE, encode_entry(entry)).lastrowid or 0
        rows = list_name_rows(fid, entry.name, aliases, codes)
        self.connection.executemany("INSERT INTO names (name, fid, standing) VALUES (?, ?, ?)", rows)
        if shape is not None:
            self.connection.execute(
                "INSERT INTO shapes (fid, geom) VALUES (?, ?)", (fid, schema.encode_geometry(shape))
            )
        return fid

    def set_setting(self, setting: Setting, value: Any) -> None:
        """Store `value` as JSON."""
        query = "INSERT OR REPLACE INTO placelens (setting, value) VALUES (?, ?)"
        self.connection.execute(query, (setting, json.dumps(value)))

    def set_info(self, name: str, kind: GazetteerKind, extent: Extent | None, attribution: str) -> None:
        """Store what `read_gazetteer_info` returns, with today's date."""
        self.set_setting(Setting.INFO, encode_gazetteer_info(name, kind, extent, date.today().isoformat(), attribution))

    def register_layer(self, table: str, geometry_type: str) -> None:
        """List `table` as a GeoPackage layer. It needs an integer primary key and a `geom` column."""
        self.connection.execute(
            "INSERT INTO gpkg_contents (table_name, data_type, identifier, srs_id) VALUES (?, 'features', ?, ?)",
            (table, table, schema.WGS84),
        )
        self.connection.execute(
            "INSERT INTO gpkg_geometry_columns VALUES (?, 'geom', ?, ?, 0, 0)", (table, geometry_type, schema.WGS84)
        )


def encode_entry(entry: Entry) -> tuple[Any, ...]:
    """Return the parameters of `INSERT_PLACE`."""
    return schema.encode_point(entry.lat, entry.lon), *_get_column_values(entry)


def list_name_rows(
    fid: int, name: str, aliases: Iterable[str], codes: Iterable[str] = ()
) -> list[tuple[str, int, int]]:
    """Return the rows of `names` for one entry."""
    name_types = dict.fromkeys(map(normalize_name, aliases), NameType.ALIAS)
    name_types[normalize_name(name)] = NameType.MAIN
    for code in codes:
        name_types[normalize_name(code)] = NameType.CODE
    return [(key, fid, int(name_type)) for key, name_type in name_types.items() if key]


@contextmanager
def write_gazetteer(path: Path) -> Iterator[GazetteerWriter]:
    """Yield a writer whose file replaces `path` only if the block succeeds."""
    try:
        with replace_atomically(path) as temporary_path, closing(sqlite3.connect(temporary_path)) as connection:
            yield GazetteerWriter(connection)
            connection.commit()
    except sqlite3.OperationalError as error:
        raise InputError(f"Could not write {path}: {error}. Check the free space on its disk.") from error
