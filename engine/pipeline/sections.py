"""Splits a very long text into sections, so that its mentions need not all be in memory at once."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from ..core.records import Document, Mention
from ..text.sentences import split_sentences

MAX_UNSPLIT_CHARACTERS = 2_000_000
SECTION_CHARACTERS = 200_000
"""Several sections are tagged ahead of the geocoder, and the whole text stays in memory beside them."""
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n")
_WHITESPACE = re.compile(r"\s")


class Section(NamedTuple):
    parent: Document
    start: int
    document: Document
    """The section as a document of its own, with offsets that start at 0."""

    @property
    def end(self) -> int:
        return self.start + len(self.document.text)

    @property
    def is_first(self) -> bool:
        return self.start == 0

    @property
    def is_last(self) -> bool:
        return self.end == len(self.parent.text)

    def shift_mention(self, mention: Mention) -> Mention:
        """Return `mention` with its offsets in the parent's text."""
        offset = self.start
        if not offset:
            return mention
        return replace(
            mention,
            start=mention.start + offset,
            end=mention.end + offset,
            sentence_start=mention.sentence_start + offset,
            sentence_end=mention.sentence_end + offset,
            parts=[replace(part, start=part.start + offset, end=part.end + offset) for part in mention.parts],
        )


def has_sections(document: Document) -> bool:
    return len(document.text) > MAX_UNSPLIT_CHARACTERS


def split_sections(document: Document) -> Iterator[Section]:
    text, start = document.text, 0
    while has_sections(document) and len(text) - start > 2 * SECTION_CHARACTERS:
        end = _find_boundary(text, start + SECTION_CHARACTERS)
        yield Section(document, start, replace(document, text=text[start:end]))
        start = end
    yield Section(document, start, replace(document, text=text[start:]) if start else document)


def _find_boundary(text: str, offset: int) -> int:
    """Return the first paragraph break shortly after `offset`, else the first sentence start, else any whitespace."""
    window = text[offset : offset + SECTION_CHARACTERS // 10]
    if paragraph_break := _PARAGRAPH_BREAK.search(window):
        return offset + paragraph_break.end()
    # The window can begin inside an abbreviation, so its first boundary is unreliable.
    for sentence_start, _ in islice(split_sentences(window), 2, 3):
        return offset + sentence_start
    whitespace = _WHITESPACE.search(window)
    return offset + whitespace.end() if whitespace else offset
