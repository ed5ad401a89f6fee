"""Finds mentions. The first result names the documents' attributes. A document's row precedes its mentions."""

from __future__ import annotations

from collections.abc import Iterator

from ..core.feedback import Feedback
from ..core.output_schema import build_extract_row
from ..core.settings import Settings
from ..operations.extraction import extract_mentions
from . import Json
from .inputs import decode_documents


def run(options: Json, inputs: Iterator[Json], feedback: Feedback) -> Iterator[Json]:
    settings = Settings(**options["settings"])
    header, documents = decode_documents(options, inputs, feedback)
    yield header
    for document, mentions, is_first, _ in extract_mentions(documents, settings):
        if is_first:
            problem = " ".join(document.problems)
            yield {
                "table": "DOCUMENTS",
                "doc_id": document.doc_id,
                "attributes": document.attributes,
                "skipped": document.is_blank,
                "problem": problem and f"{document.doc_id}: {problem}",
            }
        for mention in mentions:
            yield {"table": "OUTPUT", **build_extract_row(document, mention)}
