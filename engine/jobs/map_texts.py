"""Maps the documents of a table. The first result names their attributes; the rest are output rows."""

from __future__ import annotations

from collections.abc import Iterator

from ..core.feedback import Feedback
from ..core.records import MappedDocument
from ..core.settings import Settings
from ..operations.encoded_rows import generate_encoded_rows
from ..pipeline.child_processes import Stage
from ..pipeline.pipeline import Pipeline
from . import JobResult, Json
from .inputs import decode_documents, decode_tracker, encode_tracker


def run(options: Json, inputs: Iterator[Json], feedback: Feedback) -> Iterator[JobResult]:
    return run_table_job(Pipeline.map_sections, options, inputs, feedback)


def run_table_job(
    stage: Stage[MappedDocument], options: Json, inputs: Iterator[Json], feedback: Feedback
) -> Iterator[JobResult]:
    settings = Settings(**options["settings"])
    header, documents = decode_documents(options, inputs, feedback)
    if tracker := decode_tracker(options):
        documents = filter(tracker.is_changed, documents)
    yield header
    yield from generate_encoded_rows(stage, documents, settings, feedback, options["tables"])
    yield from encode_tracker(tracker)
