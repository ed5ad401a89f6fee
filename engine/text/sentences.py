"""Splits text into sentences, and sentences that exceed the tagger's input length into overlapping windows."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from ..languages import Language, get_language
from .line_wrapping import split_blocks

MAX_WINDOW_LENGTH = 500
"""In characters, like the other lengths."""
_WINDOW_MARGIN = 120
_SENTENCE_SEARCH_MARGIN = 300
_MAX_ABBREVIATION_LENGTH = 12
_ELLIPSIS = "..."
_TERMINATOR = re.compile(r"[.!?](?P<closing>[\"'”’“»«)\]]{0,3})\s+(?=[\"'“‘„«»¿¡(\[]?(?P<next_word>\w{1,12})|\S)")
_LAST_WORD = re.compile(r"[\w.]*.$")
_INITIALS = re.compile(r"(?:[^\W\d_]{1,2}\.){2,}|[^\W\d_]\.")
_WHITESPACE = re.compile(r"\s+")


class Window(NamedTuple):
    """One input of the tagger. It reports only the mentions that start between `own_start` and `own_end`."""

    start: int
    end: int
    own_start: int
    own_end: int


class _BoundaryDetector:
    def __init__(self, language: Language) -> None:
        self._abbreviations = language.get_words("sentences.abbreviations")
        self._abbreviation_suffixes = (*language.get_list("sentences.abbreviation_suffixes"), _ELLIPSIS)
        self._first_words = language.get_words("sentences.first_words")
        self._ordinal = re.compile(f"{language.get_pattern('sentences.ordinal_pattern')}$")

    def is_boundary(self, text: str, sentence_start: int, terminator: re.Match[str]) -> bool:
        next_word = terminator["next_word"] or ""
        if next_word in self._first_words:
            return True
        index = terminator.start()
        word_start = max(sentence_start, index - _MAX_ABBREVIATION_LENGTH)
        if text[index] == "." and (
            next_word[:1].islower() or next_word[:1].isdigit() or self._ordinal.search(text, word_start, index)
        ):
            return False
        last_word = _LAST_WORD.search(text, word_start, index + 1)
        return last_word is None or not self._is_abbreviation(last_word[0].lower())

    def _is_abbreviation(self, word: str) -> bool:
        return (
            word in self._abbreviations or word.endswith(self._abbreviation_suffixes) or bool(_INITIALS.fullmatch(word))
        )


_load_boundary_detector = cache(_BoundaryDetector)


def split_sentences(text: str, language: Language | None = None) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each sentence, without surrounding whitespace."""
    detector = _load_boundary_detector(language or get_language())
    for start, block_end in split_blocks(text):
        for terminator in _TERMINATOR.finditer(text, start, block_end):
            if detector.is_boundary(text, start, terminator):
                yield from _strip_span(text, start, terminator.end("closing"))
                start = terminator.end()
        yield from _strip_span(text, start, block_end)


def find_enclosing_sentence(text: str, start: int, end: int, language: Language | None = None) -> tuple[int, int]:
    """Return the span of the sentences that overlap `start:end`, extending it by at most 300 characters each way."""
    offset = max(0, start - _SENTENCE_SEARCH_MARGIN)
    for sentence_start, sentence_end in split_sentences(text[offset : end + _SENTENCE_SEARCH_MARGIN], language):
        if offset + sentence_start < end and offset + sentence_end > start:
            start, end = min(start, offset + sentence_start), max(end, offset + sentence_end)
    return start, end


def split_windows(text: str, language: Language | None = None) -> Iterator[Window]:
    """Yield one window per sentence, or several that overlap by a margin of context if the sentence is long."""
    for start, end in split_sentences(text, language):
        own_start = start
        while end - start > MAX_WINDOW_LENGTH:
            own_end = start + MAX_WINDOW_LENGTH - _WINDOW_MARGIN
            yield Window(start, start + MAX_WINDOW_LENGTH, own_start, own_end)
            whitespace = _WHITESPACE.search(text, own_end - _WINDOW_MARGIN, own_end)
            start, own_start = whitespace.end() if whitespace else own_end - _WINDOW_MARGIN, own_end
        yield Window(start, end, own_start, end)


def _strip_span(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Yield the span without surrounding whitespace, unless it is empty."""
    while start < end and text[start].isspace():
        start += 1
    while start < end and text[end - 1].isspace():
        end -= 1
    if start < end:
        yield start, end
