"""Writes a web map. `names` has the parameter of each of `tables`. The result has the number of mentions."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from ..core.feedback import Feedback
from ..operations.web_map import WebMapOptions, write_web_map
from . import Json
from .inputs import decode_tables


def run(options: Json, inputs: Iterator[Json], feedback: Feedback) -> Iterator[Json]:
    tables = dict(zip(options["names"], decode_tables(options["tables"], inputs), strict=True))
    gazetteers = list(map(Path, options["gazetteers"]))
    map_options = WebMapOptions(options["title"], gazetteers, options["tile_url"], options["attribution"])
    layers = tables["POINTS"], tables.get("POLYGONS"), tables.get("LINES")
    yield {"mentions": write_web_map(*layers, Path(options["output"]), map_options, feedback)}
