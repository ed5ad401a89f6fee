"""Maps or geocodes documents for QGIS. Each process builds and encodes the output rows of its own batches."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from functools import partial

from ..core import protocol
from ..core.feedback import Feedback
from ..core.output_schema import Row
from ..core.records import Document, MappedDocument
from ..core.settings import Settings
from ..output.rows import RunTotals, generate_document_rows, generate_summary_rows
from ..pipeline.child_processes import Stage
from ..pipeline.parallel_executor import run_stage
from ..pipeline.pipeline import Pipeline


def generate_encoded_rows(
    stage: Stage[MappedDocument],
    documents: Iterable[Document],
    settings: Settings,
    feedback: Feedback,
    tables: Collection[str],
) -> Iterator[Row | protocol.EncodedItems]:
    """Yield the rows of `generate_result_rows`, most of them already encoded."""
    items = run_stage(partial(encode_stage_rows, stage, tables), documents, settings, feedback)
    return append_summary_rows(items, feedback, tables)


def append_summary_rows(
    items: Iterable[Row | protocol.EncodedItems | RunTotals], feedback: Feedback, tables: Collection[str]
) -> Iterator[Row | protocol.EncodedItems]:
    """Yield the rows among `items`, and then those of the sum of their totals."""
    totals = RunTotals()
    for item in items:
        if isinstance(item, RunTotals):
            totals.add_totals(item)
        else:
            yield item
    yield from generate_summary_rows(totals, feedback.info, tables)


def encode_stage_rows(
    stage: Stage[MappedDocument], tables: Collection[str], pipeline: Pipeline, documents: Iterable[Document]
) -> Iterator[Row | protocol.EncodedItems | RunTotals]:
    totals = RunTotals()
    for rows in protocol.chunk_items(generate_document_rows(stage(pipeline, documents), totals, tables)):
        yield from protocol.encode_items(rows)
    yield totals
