"""Writes millions of entries to a gazetteer."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import Any

from ..entry import Entry
from ..writer import INSERT_PLACE, GazetteerWriter, encode_entry, list_name_rows

_BATCH_SIZE = 10_000
_SORT_CACHE_KIB = 100_000


class BulkWriter:
    """Names are staged and then inserted in sorted order: random inserts into a large index are bound by the disk."""

    def __init__(self, writer: GazetteerWriter) -> None:
        self.connection = writer.connection
        self.connection.executescript(
            f"PRAGMA cache_size = -{_SORT_CACHE_KIB}; PRAGMA temp.journal_mode = OFF;"
            " CREATE TEMP TABLE staged_names (name, fid, standing);"
        )
        self.counts: Counter[str] = Counter()
        """By label."""
        self._fid = 0
        self._place_rows: list[tuple[Any, ...]] = []
        self._name_rows: list[tuple[str, int, int]] = []

    def add_entry(self, entry: Entry, aliases: Iterable[str]) -> None:
        """The table starts empty, so the entries get consecutive `fid`s from 1."""
        self._fid += 1
        self.counts[entry.label] += 1
        self._place_rows.append(encode_entry(entry))
        self._name_rows += list_name_rows(self._fid, entry.name, aliases)
        if len(self._place_rows) == _BATCH_SIZE:
            self._flush_rows()

    def finish(self) -> None:
        self._flush_rows()
        self.connection.execute(
            "INSERT INTO names (name, fid, standing) SELECT * FROM temp.staged_names ORDER BY name, fid"
        )

    def _flush_rows(self) -> None:
        self.connection.executemany(INSERT_PLACE, self._place_rows)
        self.connection.executemany("INSERT INTO temp.staged_names VALUES (?, ?, ?)", self._name_rows)
        self._place_rows, self._name_rows = [], []
