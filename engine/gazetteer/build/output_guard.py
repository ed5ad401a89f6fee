"""Prevents a build from replacing a file that is not a gazetteer."""

from __future__ import annotations

import sqlite3
from contextlib import closing
from pathlib import Path

from ...core.errors import InputError
from ...core.output_paths import check_replaceable
from ...core.sqlite_files import connect_read_only

_GAZETTEER_LAYERS = ("places", "shapes", "streets", "layer_styles")


def check_gazetteer_output(path: Path) -> None:
    """Raise `InputError` unless `path` is writable and is absent, empty, or a gazetteer without added layers."""
    check_replaceable("OUTPUT", path)
    if not path.exists():
        return
    if path.suffix.lower() != ".gpkg":
        raise InputError(f"{path} is another kind of file, which the gazetteer would replace. Choose a .gpkg file.")
    try:
        user_tables = _list_user_tables(path)
    except sqlite3.Error as error:
        raise InputError(
            f"{path} exists and cannot be read ({error}), so it may hold other data. Delete it or choose another file."
        ) from error
    if user_tables:
        raise InputError(
            f"{path} holds other data ({', '.join(user_tables)}), which the gazetteer would replace."
            " Choose another file."
        )


def _list_user_tables(path: Path) -> list[str]:
    with closing(connect_read_only(path)) as connection:
        tables = [name for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        if "gpkg_contents" not in tables:
            return tables
        layers = [name for (name,) in connection.execute("SELECT table_name FROM gpkg_contents")]
    return [name for name in layers if name not in _GAZETTEER_LAYERS] if "placelens" in tables else layers
