"""Evaluates points. `tables` are TRUTH and POINTS. The result has the metrics by output name."""

from __future__ import annotations

from collections.abc import Iterator

from ..core.feedback import Feedback
from ..operations.evaluation import evaluate_points
from . import Json
from .inputs import decode_path, decode_tables


def run(options: Json, inputs: Iterator[Json], feedback: Feedback) -> Iterator[Json]:
    truth, points = decode_tables(options["tables"], inputs)
    report = decode_path(options["report"])
    yield evaluate_points(points, truth, options["points_id"], options["truth_id"], report, feedback).to_outputs()
