"""Distinguishes soft line breaks, which only wrap a paragraph, from the hard breaks after headlines and list items.

Corrections are keyed by a hash of a document's unwrapped text, so the results of `unwrap_lines` and
`detect_wrapped_lines` must not change. `split_blocks` changes no text, and adds its own rules to theirs.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from itertools import groupby, pairwise
from statistics import median

from ..languages import get_language, list_languages

_MIN_WRAP_WIDTH, _MAX_WRAP_WIDTH = 18, 140
_MAX_BLOCK_WRAP_WIDTH = 200
_MIN_FILL_RATIO, _MAX_FILL_RATIO = 0.8, 1.35
"""Lines in a proportional font hold unequal numbers of characters."""
_MIN_REGULAR_FRACTION = 0.7
_MIN_CONTINUED_FRACTION = 0.25
_SENTENCE_END_WINDOW = 8
_MAX_ABBREVIATION_LENGTH = 5
_PARAGRAPH = re.compile(r"^.+(?:\n.+)+", re.MULTILINE)
_LINE_BREAK = re.compile(r"[\n\r\v\f\x85\u2028\u2029]\s*")
_SINGLE_NEWLINE = re.compile(r"(?:\r\n|[\n\r])[ \t\xa0]*")
_LIST_ITEM = re.compile(r"\s*(?:[-*•▪–>]|\d{1,2}[.)]|[A-Z][a-z]+:)\s")
_BLOCK_START = re.compile(r"\s*(?:[-*•·▪◦‣–>|#]+|\(?\d{1,2}[.)]|[A-Z][\w-]*:)\s")
_SENTENCE_END = re.compile(r"[.!?:][\"”’')\]]*\s*$")


def unwrap_lines(text: str) -> str:
    """Replace each soft line break with a space, which preserves every offset."""
    return _PARAGRAPH.sub(_unwrap_paragraph, text)


def split_blocks(text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each span between hard line breaks. No sentence crosses its boundary."""
    block_start = 0
    for line_spans in _split_paragraphs(text):
        soft_breaks = _detect_breaks_within_blocks([text[start:end].rstrip() for start, end in line_spans])
        for (start, end), is_soft, was_soft in zip(line_spans, soft_breaks, [False, *soft_breaks], strict=False):
            block_start = block_start if was_soft else start
            if not is_soft:
                yield block_start, end


def detect_wrapped_lines(lines: list[str]) -> list[bool]:
    """Return, for each line, whether the break after it is soft. Blank lines separate paragraphs."""
    soft_breaks: list[bool] = []
    for _, paragraph in groupby(lines, key=lambda line: not line.strip()):
        soft_breaks += _detect_margin_breaks([line.rstrip() for line in paragraph], _MAX_WRAP_WIDTH)
        soft_breaks.append(False)
    return soft_breaks


def ends_sentence(line: str) -> bool:
    """Return whether `line` ends in sentence punctuation or a colon."""
    return bool(_SENTENCE_END.search(line[-_SENTENCE_END_WINDOW:]))


def _unwrap_paragraph(paragraph: re.Match[str]) -> str:
    lines = paragraph[0].split("\n")
    pairs = zip(lines, detect_wrapped_lines(lines), strict=True)
    return "".join(line + (" " if is_soft else "\n") for line, is_soft in pairs)[:-1]


def _split_paragraphs(text: str) -> Iterator[list[tuple[int, int]]]:
    """Yield the line spans of each run of lines that single newlines separate."""
    line_spans, start = [], 0
    for line_break in _LINE_BREAK.finditer(text):
        line_spans.append((start, line_break.start()))
        start = line_break.end()
        if not _SINGLE_NEWLINE.fullmatch(line_break[0]):
            yield line_spans
            line_spans = []
    yield [*line_spans, (start, len(text))]


def _detect_breaks_within_blocks(lines: list[str]) -> list[bool]:
    """Return, for each line of a paragraph, whether the next line belongs to the same block."""
    if len(lines) < 2:
        return [False]
    # Only the first and the last line of a text can be blank.
    if not lines[0]:
        return [False, *_detect_breaks_within_blocks(lines[1:])]
    if not lines[-1]:
        return [*_detect_breaks_within_blocks(lines[:-1]), False]
    margin_breaks = _detect_margin_breaks(lines, _MAX_BLOCK_WRAP_WIDTH)
    if _is_headline(lines[0]) and not _is_headline(lines[1]) and lines[1].lstrip()[0].isupper():
        margin_breaks[0] = False
    soft_breaks = [
        (is_at_margin or _is_incomplete(line)) and "\t" not in line and not _BLOCK_START.match(next_line)
        for (line, next_line), is_at_margin in zip(pairwise(lines), margin_breaks, strict=True)
    ]
    return [*soft_breaks, False]


def _detect_margin_breaks(lines: list[str], max_wrap_width: int) -> list[bool]:
    """Return, for each line but the last, whether it was cut at a margin that the paragraph's lines share."""
    pairs = list(pairwise(lines))
    is_prose = ends_sentence(lines[-1])
    continued_pairs = [
        (line, next_line)
        for line, next_line in pairs
        if len(line) <= _MAX_FILL_RATIO * max_wrap_width and _is_continued(line, next_line, is_prose)
    ]
    if not continued_pairs:
        return [False] * len(pairs)
    width = median(len(line) for line, _ in continued_pairs)
    max_width = max(len(line) for line, _ in continued_pairs if len(line) <= _MAX_FILL_RATIO * width)
    # A sentence end can also be a paragraph end, so the break after one is soft only if the next word cannot fit.
    margin_breaks = [
        _is_full(line, next_line, width)
        and (_compute_extended_length(line, next_line) > max_width or not _ends_in_full_word(line))
        for line, next_line in pairs
    ]
    # Lists and lower-case posts also continue from line to line, but their lines have no common width.
    full_line_count = sum(_is_full(line, next_line, width) for line, next_line in continued_pairs)
    is_wrapped = (
        _MIN_WRAP_WIDTH <= width <= max_wrap_width
        and full_line_count >= _MIN_REGULAR_FRACTION * len(continued_pairs)
        and sum(len(line) <= _MAX_FILL_RATIO * width for line in lines) >= _MIN_REGULAR_FRACTION * len(lines)
        and len(continued_pairs) >= _MIN_CONTINUED_FRACTION * sum(margin_breaks)
    )
    return margin_breaks if is_wrapped else [False] * len(pairs)


def _is_continued(line: str, next_line: str, is_prose: bool) -> bool:
    if not line or ends_sentence(line):
        return False
    if next_line.lstrip()[0].islower() or line.rsplit(maxsplit=1)[-1].lower() in _load_unwrapping_words():
        return True
    return is_prose and not (_is_headline(line) and not next_line.isupper())


def _is_incomplete(line: str) -> bool:
    """Return whether `line` ends in a comma, an ampersand, or a lower-case article, preposition or conjunction."""
    return line.endswith((",", "&")) or line.rsplit(maxsplit=1)[-1] in _load_continuation_words()


def _is_headline(line: str) -> bool:
    return not any(word.islower() and word not in _load_unwrapping_words() for word in line.split())


def _ends_in_full_word(line: str) -> bool:
    """Return whether `line` ends a sentence with a word that cannot be an abbreviation such as "N." or "Blvd."."""
    if not ends_sentence(line):
        return False
    last_word = line.split()[-1]
    return len(last_word) > _MAX_ABBREVIATION_LENGTH or last_word.islower()


def _compute_extended_length(line: str, next_line: str) -> int:
    return len(line) + 1 + len(next_line.split(maxsplit=1)[0])


def _is_full(line: str, next_line: str, width: float) -> bool:
    """Return whether the first word of `next_line` would not have fitted on `line`."""
    overflows = _compute_extended_length(line, next_line) >= _MIN_FILL_RATIO * width
    return overflows and len(line) <= _MAX_FILL_RATIO * width and not _LIST_ITEM.match(next_line)


@cache
def _load_unwrapping_words() -> frozenset[str]:
    return get_language().get_words("sentences.unwrapping_words")


@cache
def _load_continuation_words() -> frozenset[str]:
    return frozenset().union(*(language.get_words("sentences.continuation_words") for language in list_languages()))
