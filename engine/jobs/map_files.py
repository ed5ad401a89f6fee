"""Maps files. The first result names the documents' attributes; the rest are output rows."""

from __future__ import annotations

from collections.abc import Iterator

from ..core.feedback import Feedback
from ..core.settings import Settings
from ..operations.encoded_rows import generate_encoded_rows
from ..pipeline.pipeline import Pipeline
from ..reading.document_source import DocumentSource
from . import JobResult, Json
from .inputs import decode_tracker, encode_tracker


def run(options: Json, inputs: Iterator[Json], feedback: Feedback) -> Iterator[JobResult]:
    settings = Settings(**options["settings"])
    source = DocumentSource(
        options["paths"],
        options["text_fields"],
        options["hint_field"],
        options["encoding"],
        exclude=options["exclude"],
        date_field=options["date_field"],
        language=settings.language,
    )
    for message in source.describe_columns():
        feedback.info(message)
    yield {"columns": source.columns, "has_dates": True}
    tracker = decode_tracker(options)
    documents = source.iter_documents(feedback.report_progress, tracker.filter_file if tracker else None)
    yield from generate_encoded_rows(Pipeline.map_sections, documents, settings, feedback, options["tables"])
    yield from encode_tracker(tracker)
