"""Read-only access to SQLite files, which include GeoPackages."""

from __future__ import annotations

import os
import sqlite3
from pathlib import Path
from urllib.parse import quote


def connect_read_only(path: Path) -> sqlite3.Connection:
    """Open `path` without creating or changing it. The connection may be used from any thread."""
    # Path.as_uri() turns the server of a UNC path into a URI authority, which SQLite rejects.
    encoded_path = quote(os.fsencode(path.absolute()), safe="")
    connection = sqlite3.connect(f"file:{encoded_path}?mode=ro", uri=True, check_same_thread=False)
    # The views and triggers of an untrusted file must not call functions with side effects.
    connection.execute("PRAGMA trusted_schema = OFF")
    return connection
