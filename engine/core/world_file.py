"""The locations of the bundled world gazetteer."""

from __future__ import annotations

import hashlib
import os
from pathlib import Path

from .paths import RESOURCES_DIRECTORY, get_data_directory

COMPRESSED_WORLD_PATH = RESOURCES_DIRECTORY / "world" / "world.gpkg.xz"
# An xz file ends with the checksum and the sizes of its content, so these bytes identify it.
_TRAILER_BYTES = 256


def get_world_path(compressed_path: Path = COMPRESSED_WORLD_PATH) -> Path:
    """Return the path of the decompressed copy, which exists once the engine has opened it."""
    with compressed_path.open("rb") as file:
        file.seek(-_TRAILER_BYTES, os.SEEK_END)
        return get_data_directory() / "world" / f"{hashlib.sha256(file.read()).hexdigest()[:16]}.gpkg"
