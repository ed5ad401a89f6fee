"""The bundled world gazetteer, which ships compressed and is decompressed once."""

from __future__ import annotations

import lzma
import os
import re
import shutil
import sqlite3
import time
from bisect import bisect_left
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from functools import cached_property, lru_cache
from math import floor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..core.errors import InputError, InstallationError
from ..core.paths import MAX_UNUSED_SECONDS, replace_atomically
from ..core.world_file import COMPRESSED_WORLD_PATH, get_world_path
from ..text.normalization import normalize_name
from .entry import Entry, NameType
from .postcodes import find_postcodes
from .reader import Gazetteer
from .schema import Setting, decode_point

_PROBE_CACHE_SIZE = 16_384
_ZIP_CODE = re.compile(r"(\d{5})(?:[- ]\d{4})?")

WORLD_COLUMNS = """
ALTER TABLE places ADD COLUMN prominence NUMERIC NOT NULL DEFAULT 0;
ALTER TABLE names ADD COLUMN languages TEXT NOT NULL DEFAULT '';
"""

Tile = tuple[int, int]


def get_tile(lat: float, lon: float) -> Tile:
    """Return the 1° tile that contains a point. The world's entries are stored in tile order."""
    return floor(lat), floor(lon)


class WorldGazetteer(Gazetteer):
    """The world gazetteer, which also has prominence, name languages, postcodes and lookup by tile."""

    _entry_columns = f"{Gazetteer._entry_columns}, places.prominence"

    @cached_property
    def country_codes(self) -> dict[str, str]:
        """ISO 3166-1 alpha-2 codes by the names in `Entry.country`."""
        return self.get_setting(Setting.COUNTRY_CODES)

    @cached_property
    def common_words(self) -> frozenset[str]:
        return frozenset(self.get_setting(Setting.COMMON_WORDS))

    @cached_property
    def _country_names(self) -> dict[str, str]:
        return {code: name for name, code in self.country_codes.items()}

    def get_name_languages(self, name: str, fid: int) -> frozenset[str]:
        """Return the languages in which entry `fid` has the alias `name`. Most aliases are untagged."""
        rows = self.query_rows("SELECT languages FROM names WHERE name = ? AND fid = ?", (name, fid))
        return frozenset(language for (languages,) in rows for language in languages.split())

    def find_postcodes(self, text: str) -> list[Entry]:
        """Return the areas in any country that have the postcode `text`, as written. Most have no `admin1`."""
        match = _ZIP_CODE.fullmatch(text.strip())
        zip_codes = (
            [item.entry for item in self.find_by_name(match[1]) if item.entry.label == "postcode"] if match else []
        )
        return [*zip_codes, *find_postcodes(self, text, self._country_names)]

    def read_shape_fids(self) -> dict[tuple[str, str, str], int]:
        """Return the first fid with a shape for each name, `admin1` and `country`."""
        query = (
            "SELECT name, admin1, country, fid FROM shapes CROSS JOIN places USING (fid)"
            " WHERE shapes.geom IS NOT NULL ORDER BY shapes.fid DESC"
        )
        return {(name, admin1, country): fid for name, admin1, country, fid in self.query_rows(query)}

    def list_tile_entries(self, tile: Tile) -> list[Entry]:
        query = f"SELECT {self._entry_columns} FROM places WHERE fid >= ? AND fid < ?"  # nosec B608
        return list(map(self._parse_entry, self.query_rows(query, self._find_fid_range(tile))))

    def read_circles(self, tile: Tile, tile_count: int, place_types: Sequence[str]) -> NDArray[np.float64]:
        """Return rows of the fids, latitudes, longitudes and radii in `tile_count` tiles eastward from `tile`."""
        # A point ends in its longitude and latitude.
        query = (
            "SELECT fid, substr(geom, -16), radius_m FROM places WHERE fid >= ? AND fid < ?"  # nosec B608
            f" AND place_type IN ({', '.join('?' * len(place_types))})"
        )
        rows = list(self.query_rows(query, (*self._find_fid_range(tile, tile_count), *place_types)))
        fids, points, radii = zip(*rows, strict=True) if rows else ((), (), ())
        lons, lats = np.frombuffer(b"".join(points), "<f8").reshape(-1, 2).T
        return np.array([fids, lats, lons, radii], float)

    def _find_fid_range(self, tile: Tile, tile_count: int = 1) -> tuple[int, int]:
        """Return the first fid in `tile`, and the first fid after `tile_count` tiles."""
        row, column = tile
        start = bisect_left(self._fids, tile, lo=1, key=self._get_entry_tile)
        return start, bisect_left(self._fids, (row, column + tile_count), lo=1, key=self._get_entry_tile)

    @cached_property
    def _fids(self) -> range:
        [(max_fid,)] = self.query_rows("SELECT max(fid) FROM places")
        return range(max_fid + 1)

    @cached_property
    def _get_entry_tile(self) -> Callable[[int], Tile]:
        # Binary searches for nearby tiles probe nearly the same fids.
        return lru_cache(_PROBE_CACHE_SIZE)(self._read_entry_tile)

    def _read_entry_tile(self, fid: int) -> Tile:
        [(geometry,)] = self.query_rows("SELECT geom FROM places WHERE fid = ?", (fid,))
        return get_tile(*decode_point(geometry))


def open_world(compressed_path: Path = COMPRESSED_WORLD_PATH) -> WorldGazetteer:
    """Open the world gazetteer, decompressing it unless a valid copy exists. Safe for concurrent processes."""
    try:
        path = get_world_path(compressed_path)
    except OSError as error:
        raise _create_damage_error(compressed_path) from error
    try:
        world = WorldGazetteer(path)
    except InputError:
        _decompress_world(compressed_path, path)
        world = WorldGazetteer(path)
    _remove_unused_copies(path)
    return world


def _remove_unused_copies(current_path: Path) -> None:
    """Delete the copies of other plugin versions that are no longer used. A copy's mtime is its time of last use."""
    # The directory may be read-only, and Windows cannot delete a copy that another process has open.
    with suppress(OSError):
        os.utime(current_path)
    for path in current_path.parent.glob("*.gpkg"):
        with suppress(OSError):
            if path != current_path and time.time() - path.stat().st_mtime > MAX_UNUSED_SECONDS:
                path.unlink()


def _decompress_world(compressed_path: Path, path: Path) -> None:
    try:
        with replace_atomically(path) as temporary_path:
            with lzma.open(compressed_path) as source, temporary_path.open("wb") as target:
                shutil.copyfileobj(source, target)
            _index_main_names(temporary_path)
    except (lzma.LZMAError, EOFError) as error:
        raise _create_damage_error(compressed_path) from error
    except (OSError, sqlite3.OperationalError) as error:
        # Windows cannot replace a copy that another process has just decompressed and opened.
        if not (isinstance(error, PermissionError) and path.exists()):
            raise InstallationError(
                f"The world gazetteer could not be decompressed into {path.parent}: {error}."
                " Free some space there, or set PLACELENS_HOME to a writable directory."
            ) from error


def _index_main_names(path: Path) -> None:
    """Add the rows of `names` that the compressed file omits because they follow from `places.name`."""
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("PRAGMA journal_mode = OFF")
        connection.create_function("normalize_name", 1, normalize_name, deterministic=True)
        connection.execute(
            "INSERT OR IGNORE INTO names (name, fid, standing)"
            " SELECT normalize_name(name), fid, ? FROM places ORDER BY 1, 2",
            (int(NameType.MAIN),),
        )


def _create_damage_error(compressed_path: Path) -> InstallationError:
    return InstallationError(f"The world gazetteer {compressed_path} is missing or damaged. Install Placelens again.")
