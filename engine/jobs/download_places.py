"""Builds the gazetteer `output`. The other options are those of `plan_places`. The result has the counts."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from ..core.feedback import Feedback
from ..operations.places_download import download_places
from . import Json
from .plan_places import decode_request


def run(options: Json, inputs: Iterator[Json], feedback: Feedback) -> Iterator[Json]:
    yield download_places(decode_request(options), Path(options["output"]), feedback)._asdict()
