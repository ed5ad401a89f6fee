"""Trains a PoI model. `tables` are VENUES and, optionally, TIPS. The result has the counts."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from ..core.feedback import Feedback
from ..operations.poi_training import PoiFields, train_poi_model
from . import Json
from .inputs import decode_path, decode_tables


def run(options: Json, inputs: Iterator[Json], feedback: Feedback) -> Iterator[Json]:
    venues, *tips = decode_tables(options["tables"], inputs)
    fields, lexicon = PoiFields(**options["fields"]), decode_path(options["lexicon"])
    yield train_poi_model(
        venues, tips[0] if tips else None, Path(options["output"]), fields, lexicon, feedback, options.get("language")
    )._asdict()
