"""The sample stories, and the small gazetteer that places them at street level without a download."""

from __future__ import annotations

import hashlib
from pathlib import Path

from ...algorithms import Values
from ...bridge.translation import tr
from ...engine.core import paths
from ...engine.core.gazetteer_info import GazetteerInfo, read_gazetteer_info
from ...engine.core.records import Extent
from ..common.gazetteer_library import covers_position, list_street_gazetteers

_SAMPLES_DIRECTORY = paths.RESOURCES_DIRECTORY / "samples"
STORIES_DIRECTORY = _SAMPLES_DIRECTORY / "stories"
_STREETS_PATH = _SAMPLES_DIRECTORY / "gazetteer" / "streets.geojson"
_VENUE_PATHS = [_SAMPLES_DIRECTORY / directory / "venues.csv" for directory in ("gazetteer", "poi")]
STREETS_EXTENT = Extent(-75.2, 39.932, -75.1, 40.016)
_CENTER_LAT, _CENTER_LON = 39.9524, -75.1636


def needs_sample_gazetteer() -> bool:
    """Its positions are approximate, so it is not used if the user has the streets of that city."""
    return not any(covers_position(info, _CENTER_LAT, _CENTER_LON) for info in list_street_gazetteers())


def get_sample_gazetteer_path() -> Path:
    """The name changes with the sources, so a file that a project has open is never replaced."""
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in (_STREETS_PATH, *_VENUE_PATHS))).hexdigest()
    return paths.get_data_directory() / "samples" / f"gazetteer-{digest[:16]}.gpkg"


def create_build_parameters(output: Path) -> Values:
    """Return the parameters of `buildgazetteer`."""
    output.parent.mkdir(parents=True, exist_ok=True)
    return {"STREETS": [str(_STREETS_PATH)], "VENUES": list(map(str, _VENUE_PATHS)), "OUTPUT": str(output)}


def read_sample_gazetteer_info() -> GazetteerInfo:
    return read_gazetteer_info(get_sample_gazetteer_path())._replace(name=tr("the sample (approximate)"))
