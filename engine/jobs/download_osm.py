"""Builds a local gazetteer from an Overpass download. The result has the counts."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from ..core.feedback import Feedback
from ..core.records import Extent
from ..operations.gazetteer_building import download_osm
from . import Json


def run(options: Json, inputs: Iterator[Json], feedback: Feedback) -> Iterator[Json]:
    yield download_osm(options["url"], Extent(*options["extent"]), Path(options["output"]), feedback)._asdict()
