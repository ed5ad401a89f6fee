"""The plugin's directories, and the atomic replacement of one file."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .file_transaction import FileTransaction

PACKAGE_DIRECTORY = Path(__file__).resolve().parents[2]
RESOURCES_DIRECTORY = PACKAGE_DIRECTORY / "resources"
RESULTS_DIRECTORY_NAME = "placelens-results"
"""The dock keeps results and corrections in this directory beside a project. It is never read as input."""
MAX_UNUSED_SECONDS = 30 * 24 * 60 * 60
"""The data directory keeps another plugin version's environment and world gazetteer this long after their last use."""


def get_data_directory() -> Path:
    """Return the per-user directory for environments and caches. It is outside the plugin, so it survives upgrades."""
    if configured_directory := os.environ.get("PLACELENS_HOME"):
        return Path(configured_directory)
    if sys.platform == "win32":
        return Path(os.environ["LOCALAPPDATA"], "placelens")
    if sys.platform == "darwin":
        return Path.home() / "Library/Application Support/placelens"
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share", "placelens")


@contextmanager
def replace_atomically(target: Path) -> Iterator[Path]:
    """Yield a temporary path, which replaces `target` only if the block succeeds."""
    transaction = FileTransaction()
    try:
        yield transaction.stage(target)
        transaction.commit()
    finally:
        transaction.discard()
