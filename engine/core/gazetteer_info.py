"""The description of a gazetteer file, which QGIS reads without the engine."""

from __future__ import annotations

import json
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any, Literal, NamedTuple

from .errors import InputError
from .records import Extent
from .sqlite_files import connect_read_only

CELL_DEGREES = 0.005
"""The size of a cell of a local gazetteer's `coverage` table."""
INFO_SETTING = "info"
"""Its value has the keys "name", "kind", "extent", "date" and "attribution". Version 0.1.0 did not write it."""

GazetteerKind = Literal["streets", "places"]
"""A local gazetteer of one region, or a GeoNames gazetteer that extends the bundled world."""


class GazetteerInfo(NamedTuple):
    path: Path
    name: str
    kind: GazetteerKind
    extent: Extent | None
    date: str
    """The day of the build, in ISO 8601."""
    attribution: str
    size_bytes: int
    has_streets: bool


def encode_gazetteer_info(
    name: str, kind: GazetteerKind, extent: Extent | None, date: str, attribution: str
) -> dict[str, Any]:
    return {"name": name, "kind": kind, "extent": extent, "date": date, "attribution": attribution}


def read_gazetteer_info(path: Path) -> GazetteerInfo:
    try:
        with closing(connect_read_only(path)) as connection:
            info = _read_setting(connection, INFO_SETTING) or _derive_info(connection)
            has_streets = info["kind"] == "streets" and _has_streets(connection)
        extent = Extent(*info["extent"]) if info["extent"] else None
        size_bytes = path.stat().st_size
        return GazetteerInfo(
            path,
            info["name"] or path.stem,
            info["kind"],
            extent,
            info["date"],
            info["attribution"],
            size_bytes,
            has_streets,
        )
    except (sqlite3.Error, OSError, ValueError, LookupError, TypeError) as error:
        raise InputError(f"{path} is missing, is damaged or is not a Placelens gazetteer ({error}).") from error


def compute_coverage_extent(connection: sqlite3.Connection) -> Extent | None:
    """Return the bounds of a local gazetteer's streets, addresses and venues, or None if it has none."""
    cells = connection.execute("SELECT min(x), min(y), max(x) + 1, max(y) + 1 FROM coverage").fetchone()
    return None if cells[0] is None else Extent(*(round(cell * CELL_DEGREES, 3) for cell in cells))


def _read_setting(connection: sqlite3.Connection, key: str) -> Any:
    row = connection.execute("SELECT value FROM placelens WHERE setting = ?", (key,)).fetchone()
    return row and json.loads(row[0])


def _has_streets(connection: sqlite3.Connection) -> bool:
    return bool(connection.execute("SELECT 1 FROM streets LIMIT 1").fetchone())


def _derive_info(connection: sqlite3.Connection) -> dict[str, Any]:
    towns = _read_setting(connection, "towns")
    [(last_change,)] = connection.execute("SELECT min(last_change) FROM gpkg_contents")
    name = towns[0][0] if towns else ""
    return encode_gazetteer_info(name, "streets", compute_coverage_extent(connection), last_change[:10], "")
