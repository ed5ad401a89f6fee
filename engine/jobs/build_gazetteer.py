"""Builds a local gazetteer. `roles` has the role of each of `tables`. The result has the counts."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from ..core.feedback import Feedback
from ..operations.gazetteer_building import GazetteerSources, build_gazetteer
from . import Json
from .inputs import decode_tables


def run(options: Json, inputs: Iterator[Json], feedback: Feedback) -> Iterator[Json]:
    sources = GazetteerSources(
        layers=list(zip(options["roles"], decode_tables(options["tables"], inputs), strict=True)),
        field_overrides=options["fields"],
        osm=list(map(Path, options["osm"])),
        geonames=list(map(Path, options["geonames"])),
        language=options.get("language"),
    )
    yield build_gazetteer(sources, Path(options["output"]), feedback)._asdict()
