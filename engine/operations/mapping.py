"""Maps free text, and geocodes location strings."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import starmap, zip_longest
from typing import TYPE_CHECKING

from ..core.errors import InputError
from ..core.feedback import NULL_FEEDBACK, Feedback
from ..core.records import Document, MappedDocument
from ..core.settings import Settings
from ..pipeline.dask_executor import map_on_cluster
from ..pipeline.parallel_executor import run_document_stage
from ..pipeline.pipeline import Pipeline, SpanDocument

if TYPE_CHECKING:
    from distributed import Client


def map_sections(
    documents: Iterable[Document], settings: Settings, feedback: Feedback = NULL_FEEDBACK, client: Client | None = None
) -> Iterator[MappedDocument]:
    """Map free text, in order. A very long text gives one result for each section, which bounds memory."""
    if client is not None:
        yield from map_on_cluster(documents, settings, client)
        return
    yield from run_document_stage(Pipeline.map_sections, documents, settings, feedback)


def map_documents(
    documents: Iterable[Document], settings: Settings, feedback: Feedback = NULL_FEEDBACK, client: Client | None = None
) -> Iterator[MappedDocument]:
    """Map free text. Each document gives one result, in order."""
    sections: list[MappedDocument] = []
    for section in map_sections(documents, settings, feedback, client):
        sections.append(section)
        if not section.is_continued:
            yield replace(
                section,
                placements=[placement for item in sections for placement in item.placements],
                corrected_count=sum(item.corrected_count for item in sections),
                ignored_count=sum(item.ignored_count for item in sections),
            )
            sections = []


def geocode_documents(
    documents: Iterable[Document], settings: Settings, feedback: Feedback = NULL_FEEDBACK
) -> Iterator[MappedDocument]:
    """Geocode texts that are each one location. Each result has one placement, or else a problem."""
    return run_document_stage(Pipeline.geocode_documents, documents, settings, feedback)


def resolve_spans(
    documents: Iterable[Document],
    spans: Iterable[Iterable[Sequence[int]]],
    settings: Settings,
    feedback: Feedback = NULL_FEEDBACK,
) -> Iterator[MappedDocument]:
    """Geocode the given (start, end) spans of each document in its context, without the tagger."""
    span_documents = starmap(_attach_spans, zip_longest(documents, spans))
    return run_document_stage(Pipeline.resolve_spans, span_documents, replace(settings, embedded_names=False), feedback)


def _attach_spans(document: Document | None, spans: Iterable[Sequence[int]] | None) -> SpanDocument:
    if document is None or spans is None:
        raise InputError("texts and spans differ in length; expected one list of spans for each text.")
    return SpanDocument(**vars(document), spans=[_check_span(span, document) for span in spans])


def _check_span(span: Sequence[int], document: Document) -> tuple[int, int]:
    try:
        start, end = map(operator.index, span)
    except (TypeError, ValueError) as error:
        raise InputError(f"Text {document.doc_id}: span={span!r} is not a pair of integers (start, end).") from error
    if not 0 <= start < end <= len(document.text):
        raise InputError(f"Text {document.doc_id}: span={span!r} must have 0 <= start < end <= {len(document.text)}.")
    return start, end
