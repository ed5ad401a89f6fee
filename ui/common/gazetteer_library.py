"""The user's gazetteers, which the QGIS profile lists. Every enabled one takes part in runs and searches."""

from __future__ import annotations

import json
from contextlib import suppress
from pathlib import Path

from ...engine.core import paths
from ...engine.core.errors import InputError
from ...engine.core.gazetteer_info import GazetteerInfo, read_gazetteer_info
from .preferences import read_setting, write_setting

_LIBRARY_SETTING = "gazetteers"
"""A JSON object that maps each path to whether it is enabled."""
_V1_SETTING = "options/GAZETTEER"
_MARGIN_DEGREES = 0.01
"""The point of a village may lie just outside its mapped streets."""


def get_library_directory() -> Path:
    """Return the directory of the gazetteers that the dock creates, and deletes on removal."""
    return paths.get_data_directory() / "gazetteers"


def read_library() -> dict[Path, bool]:
    if stored := read_setting(_LIBRARY_SETTING):
        return {Path(path): is_enabled for path, is_enabled in json.loads(stored).items()}
    return {Path(path): True} if (path := read_setting(_V1_SETTING)) else {}


def write_library(library: dict[Path, bool]) -> None:
    write_setting(_LIBRARY_SETTING, json.dumps({str(path): is_enabled for path, is_enabled in library.items()}))


def list_enabled_paths() -> list[str]:
    return [str(path) for path, is_enabled in read_library().items() if is_enabled]


def list_street_gazetteers() -> list[GazetteerInfo]:
    gazetteers = []
    for path in list_enabled_paths():
        # A run reports an unreadable file.
        with suppress(InputError):
            gazetteers.append(read_gazetteer_info(Path(path)))
    return [info for info in gazetteers if info.has_streets]


def covers_position(info: GazetteerInfo, lat: float, lon: float) -> bool:
    if info.extent is None:
        return False
    west, south, east, north = info.extent
    return (
        south - _MARGIN_DEGREES <= lat <= north + _MARGIN_DEGREES
        and west - _MARGIN_DEGREES <= lon <= east + _MARGIN_DEGREES
    )
