"""Groups a stream of documents into batches, and tags them ahead of the stage that consumes the mentions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields, replace
from operator import attrgetter
from typing import TypeVar

from ..addresses.postcode_scanner import add_postcode_mentions
from ..core.errors import InputError
from ..core.records import UNSTORABLE_CHARACTER, Document, Mention
from ..core.settings import Settings
from ..core.threads import map_in_threads
from ..languages import list_language_codes, resolve_language
from ..reading.limits import check_length
from ..text.language_detection import detect_language, find_unsupported_passage
from .model_cache import load_tagger
from .sections import Section, split_sections

Item = TypeVar("Item")
TaggedBatch = list[tuple[Section, list[Mention]]]

BATCH_CHARACTERS = 120_000
BATCH_DOCUMENTS = 1000
MAX_PENDING_BATCHES = 3
_get_field_values = attrgetter(*(field.name for field in fields(Document)))


def batch_documents(documents: Iterable[Document]) -> Iterator[list[Document]]:
    """Yield sanitized copies of `documents` in batches of bounded size."""
    return group_documents(map(sanitize_document, documents))


def group_documents(documents: Iterable[Document]) -> Iterator[list[Document]]:
    return _group_items(documents, lambda document: document.text)


def tag_batches(documents: Iterable[Document], settings: Settings, is_threaded: bool) -> Iterator[TaggedBatch]:
    """Yield batches of sections, each with its mentions at the section's own offsets.

    The model releases the GIL, so it overlaps with another batch's tokenizing and with the caller's own work.
    """
    tagger = load_tagger(settings)

    def tag_sections(batch: list[Section]) -> TaggedBatch:
        texts = [section.document.text for section in batch]
        languages = [resolve_language(section.document.language) for section in batch]
        mentions = tagger.tag(texts, languages, is_threaded)
        return list(zip(batch, map(add_postcode_mentions, texts, mentions, languages), strict=True))

    batches = _group_items(_generate_sections(documents, settings), lambda section: section.document.text)
    if is_threaded and settings.threads != 1:
        yield from map_in_threads(tag_sections, batches, MAX_PENDING_BATCHES)
    else:
        yield from map(tag_sections, batches)


def _generate_sections(documents: Iterable[Document], settings: Settings) -> Iterator[Section]:
    for document in map(sanitize_document, documents):
        document.language = document.language or settings.language or ""
        if not document.language:
            document.language = detect_language(document.text)
            document.problems = [*document.problems, *_report_unsupported_language(document)]
        yield from split_sections(document)


def _report_unsupported_language(document: Document) -> Iterator[str]:
    consequence = f"so its places may be missed. Placelens reads {', '.join(list_language_codes())}."
    if document.language and document.language not in list_language_codes():
        yield f'The text is in the unsupported language "{document.language}", {consequence}'
    elif document.language and (passage := find_unsupported_passage(document.text, document.language)):
        offset, code = passage
        yield f'The passage at character {offset:,} is in the unsupported language "{code}", {consequence}'


def _group_items(items: Iterable[Item], get_text: Callable[[Item], str]) -> Iterator[list[Item]]:
    batch: list[Item] = []
    character_count = 0
    for item in items:
        batch.append(item)
        character_count += len(get_text(item))
        if character_count >= BATCH_CHARACTERS or len(batch) >= BATCH_DOCUMENTS:
            yield batch
            batch, character_count = [], 0
    if batch:
        yield batch


def sanitize_document(document: Document) -> Document:
    """Return a copy whose text every output can store, or is blank if it is too long."""
    # `replace` takes several times as long, which shows in a table of short cells.
    copy = Document(*_get_field_values(document))
    try:
        check_length(document.text)
    except InputError as error:
        return replace(copy, text="", problems=[*document.problems, str(error)])
    # One character replaces each, which preserves offsets.
    copy.text = UNSTORABLE_CHARACTER.sub("\ufffd", document.text)
    return copy
