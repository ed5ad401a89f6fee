"""Reads a gazetteer file on demand, without loading it into memory."""

from __future__ import annotations

import json
import sqlite3
import struct
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ..core.errors import InputError
from ..core.sqlite_files import connect_read_only
from . import schema
from .entry import Entry, Label, NameMatch, NameType
from .schema import Setting

_REMEDY = "Make one with the Build local gazetteer algorithm."
_MAX_CHARACTER = "\U0010ffff"
_NAME_TYPES = {name_type.value: name_type for name_type in NameType}


class Gazetteer:
    """A read-only view of one file. Its methods take normalized names."""

    # Queries interpolate only this constant. Names are bound as parameters.
    _entry_columns = ", ".join(f"places.{column}" for column in ("fid", "geom", *schema.PLACE_COLUMNS.values()))

    def __init__(self, path: Path) -> None:
        self.path = path
        if not path.is_file():
            raise InputError(f"The gazetteer {path} does not exist. {_REMEDY}")
        try:
            self.connection = connect_read_only(path)
        except sqlite3.Error as error:
            raise InputError(f"The gazetteer {path} cannot be opened: {error}. Check its permissions.") from error
        try:
            self._check_format()
        except InputError:
            self.close()
            raise

    def close(self) -> None:
        self.connection.close()

    def query_rows(self, query: str, parameters: Sequence[Any] = ()) -> Iterator[Any]:
        """Run `query`. Corruption that opening did not detect raises `InputError` here."""
        try:
            yield from self.connection.execute(query, parameters)
        except sqlite3.DatabaseError as error:
            raise InputError(f"{self.path} is damaged or is not a Placelens gazetteer ({error}). {_REMEDY}") from error

    def get_setting(self, setting: Setting) -> Any:
        """Return the stored value of `setting`, or None."""
        for (value,) in self.query_rows("SELECT value FROM placelens WHERE setting = ?", (setting,)):
            try:
                return json.loads(value)
            except ValueError as error:
                raise InputError(f"{self.path} is damaged: setting {setting} is not JSON. {_REMEDY}") from error
        return None

    def find_by_name(self, name: str) -> list[NameMatch]:
        query = f"SELECT standing, {self._entry_columns} FROM names JOIN places USING (fid) WHERE names.name = ?"  # nosec B608
        return self._query_matches(query, (name,))

    def find_largest_by_name(
        self, name: str, labels: Sequence[Label], countries: Sequence[str], limit: int
    ) -> list[NameMatch]:
        """Return the most populous matches that have one of `labels` and, if any is given, one of `countries`."""
        country_filter = f" AND country IN ({', '.join('?' * len(countries))})" if countries else ""
        query = (
            f"SELECT standing, {self._entry_columns} FROM names JOIN places USING (fid)"  # nosec B608
            f" WHERE names.name = ? AND label IN ({', '.join('?' * len(labels))}){country_filter}"
            " ORDER BY population DESC, standing LIMIT ?"
        )
        return self._query_matches(query, (name, *labels, *countries, limit))

    def find_by_prefix(self, prefix: str, limit: int) -> list[NameMatch]:
        """Return entries with a name that starts with `prefix`: user-defined ones first, then by population."""
        query = (
            f"SELECT min(standing), {self._entry_columns} FROM names JOIN places USING (fid)"  # nosec B608
            " WHERE names.name BETWEEN ? AND ?"
            " GROUP BY fid ORDER BY is_own DESC, population DESC, length(places.name), fid LIMIT ?"
        )
        return self._query_matches(query, (prefix, prefix + _MAX_CHARACTER, limit))

    def list_names_with_prefix(self, prefix: str, lengths: range, limit: int) -> list[str]:
        query = "SELECT DISTINCT name FROM names WHERE name BETWEEN ? AND ? AND length(name) BETWEEN ? AND ? LIMIT ?"
        parameters = (prefix, prefix + _MAX_CHARACTER, lengths[0], lengths[-1], limit)
        return [name for (name,) in self.query_rows(query, parameters)]

    def get_entry(self, fid: int) -> Entry | None:
        rows = self.query_rows(f"SELECT {self._entry_columns} FROM places WHERE fid = ?", (fid,))  # nosec B608
        return next(map(self._parse_entry, rows), None)

    def get_user_defined_names(self) -> frozenset[str]:
        """Return every normalized name of the user-defined entries."""
        query = "SELECT name FROM names WHERE fid IN (SELECT fid FROM places WHERE is_own)"
        return frozenset(name for (name,) in self.query_rows(query))

    def get_shape(self, fid: int) -> bytes | None:
        """Return the polygon of entry `fid` as WKB, or None."""
        for (geometry,) in self.query_rows("SELECT geom FROM shapes WHERE fid = ? AND geom IS NOT NULL", (fid,)):
            return schema.decode_geometry(geometry)
        return None

    def _check_format(self) -> None:
        # One transaction for all reads: acquiring the file lock costs more than a lookup.
        self.connection.execute("BEGIN")
        tables = {name for (name,) in self.query_rows("SELECT name FROM sqlite_master WHERE type = 'table'")}
        version = self.get_setting(Setting.FORMAT_VERSION) if "placelens" in tables else None
        if isinstance(version, int) and version > schema.FORMAT_VERSION:
            raise InputError(f"{self.path} was made by a newer Placelens. Upgrade the plugin, or build it again.")
        if version != schema.FORMAT_VERSION or not tables >= {"places", "shapes", "names"}:
            raise InputError(f"{self.path} is not a Placelens gazetteer. {_REMEDY}")
        # SQLite detects missing pages, but not a truncated last page.
        [(page_size,)] = self.query_rows("PRAGMA page_size")
        if self.path.stat().st_size % page_size:
            raise InputError(f"{self.path} is damaged: the file is truncated. Copy it again, or build it again.")

    def _query_matches(self, query: str, parameters: Sequence[Any]) -> list[NameMatch]:
        return [
            NameMatch(self._parse_entry(row[1:]), _NAME_TYPES[row[0]]) for row in self.query_rows(query, parameters)
        ]

    def _parse_entry(self, row: Sequence[Any]) -> Entry:
        try:
            fid, geometry, name, label, place_type, radius_m, population, town, county, admin1, country, key, flag = (
                row[:13]
            )
            lat, lon = schema.decode_point(geometry)
            size = float(radius_m), int(population)
        except (TypeError, ValueError, struct.error) as error:
            raise InputError(f"{self.path} is damaged: places row fid={row[0]} is invalid. {_REMEDY}") from error
        return Entry(
            name, label, place_type, lat, lon, *size, town, county, admin1, country, key, bool(flag), fid, *row[13:]
        )
