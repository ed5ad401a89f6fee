"""Geocodes the documents of a table. The first result names their attributes; the rest are output rows."""

from __future__ import annotations

from collections.abc import Iterator

from ..core.feedback import Feedback
from ..pipeline.pipeline import Pipeline
from . import JobResult, Json
from .map_texts import run_table_job


def run(options: Json, inputs: Iterator[Json], feedback: Feedback) -> Iterator[JobResult]:
    return run_table_job(Pipeline.geocode_documents, options, inputs, feedback)
