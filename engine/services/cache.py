"""The SQLite file that all jobs on this machine share: cached responses, and each host's next request slot."""

from __future__ import annotations

import hashlib
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..core.errors import InputError

_APPLICATION_ID = 0x504C5343
_FORMAT_VERSION = 1
# These table and column names are the stored format. `request` is the SHA-256 of the URL without the API key, and
# `stored` and `next` are Unix times.
_SCHEMA = (
    "CREATE TABLE answers (request BLOB PRIMARY KEY, stored REAL, body BLOB)",
    "CREATE INDEX by_age ON answers (stored)",
    "CREATE TABLE turns (host TEXT PRIMARY KEY, next REAL)",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {_FORMAT_VERSION}",
)
_TIME_TO_LIVE_SECONDS = 90 * 24 * 3600
_LOCK_TIMEOUT_SECONDS = 30
_MAX_DELAY_SECONDS = 120


class ServiceCache:
    """Each response is committed as it arrives, so a canceled or blocked run loses none."""

    def __init__(self, path: Path) -> None:
        self._path = path
        path.parent.mkdir(parents=True, exist_ok=True)
        # The responses reveal the locations in the user's texts.
        path.touch(mode=0o600)
        self._database = sqlite3.connect(path, timeout=_LOCK_TIMEOUT_SECONDS, isolation_level=None)
        try:
            self._initialize()
        except InputError:
            self.close()
            raise

    def get_response(self, url: str) -> bytes | None:
        with self._begin_transaction() as database:
            row = database.execute("SELECT body FROM answers WHERE request = ?", [_hash_url(url)]).fetchone()
        return row[0] if row else None

    def put_response(self, url: str, body: bytes) -> None:
        with self._begin_transaction() as database:
            database.execute(
                "INSERT OR REPLACE INTO answers (request, stored, body) VALUES (?, ?, ?)",
                [_hash_url(url), time.time(), body],
            )

    def reserve_request_slot(self, host: str, interval_seconds: float) -> float:
        """Reserve the next request to `host`, and return the delay until it in seconds."""
        with self._begin_transaction() as database:
            now = time.time()
            row = database.execute("SELECT next FROM turns WHERE host = ?", [host]).fetchone()
            # A slot far in the future means that the system clock was set back.
            delay = min(max(0.0, row[0] - now), _MAX_DELAY_SECONDS) if row else 0.0
            database.execute(
                "INSERT OR REPLACE INTO turns (host, next) VALUES (?, ?)", [host, now + delay + interval_seconds]
            )
        return delay

    def close(self) -> None:
        self._database.close()

    def _initialize(self) -> None:
        with self._begin_transaction() as database:
            if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
                for statement in _SCHEMA:
                    database.execute(statement)
            stored_format = database.execute("SELECT * FROM pragma_application_id, pragma_user_version").fetchone()
            if stored_format != (_APPLICATION_ID, _FORMAT_VERSION):
                raise InputError(
                    f"The service cache {self._path} is from a newer Placelens or another program. Move or delete it."
                )
            database.execute("DELETE FROM answers WHERE stored < ?", [time.time() - _TIME_TO_LIVE_SECONDS])

    @contextmanager
    def _begin_transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._database:
                self._database.execute("BEGIN IMMEDIATE")
                yield self._database
        except sqlite3.Error as error:
            raise InputError(
                f"The service cache {self._path} cannot be used ({error}). Check free space, or delete the file."
            ) from error


def _hash_url(url: str) -> bytes:
    return hashlib.sha256(url.encode()).digest()
