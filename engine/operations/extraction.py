"""Finds mentions without geocoding them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from ..core.feedback import NULL_FEEDBACK
from ..core.records import Document, Mention
from ..core.settings import Settings
from ..pipeline.parallel_executor import run_document_stage
from ..pipeline.pipeline import Pipeline


class ExtractedSection(NamedTuple):
    """The mentions of a document, or of one section of a very long one, at offsets in the whole text."""

    document: Document
    mentions: list[Mention]
    is_first: bool
    is_last: bool


def extract_mentions(documents: Iterable[Document], settings: Settings) -> Iterator[ExtractedSection]:
    tagger_settings = replace(settings, gazetteer=None, poi_model=None, corrections=None, service=None)
    is_first = True
    for section in run_document_stage(Pipeline.extract_sections, documents, tagger_settings, NULL_FEEDBACK):
        mentions = [placement.mention for placement in section.placements]
        yield ExtractedSection(section.document, mentions, is_first, not section.is_continued)
        is_first = not section.is_continued
