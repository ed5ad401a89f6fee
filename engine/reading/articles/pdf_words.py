"""Extracts the visible words of a PDF page as positioned runs."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import closing
from math import degrees
from statistics import mode

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from ..decoding import join_surrogates
from .pdf_layout import Page, Run

Box = tuple[float, float, float, float]
"""Left, bottom, right and top, in points from the bottom left of the unrotated page."""

_WORD = re.compile(r"[^\s\x02\ufffe]+[\x02\ufffe]?")
# PDFium marks a hyphen at the end of a line with \x02 or \ufffe, and omits the line break.
_CHARACTER_REPLACEMENTS = str.maketrans(
    {"\x02": "-", "\ufffe": "-", "\xad": "-", "ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"}
)
_ROTATION_SAMPLE_STEP = 7
_MAX_SPACE_WIDTH = 1.0
"""In line heights. A wider gap may be the gutter between columns."""
_MAX_RENDER_PIXELS = 2_000
_MIN_CONTRAST = 8
"""In gray levels of 255."""
_INSET_FRACTION = 0.25


def extract_page(page: pdfium.PdfPage) -> tuple[Page, int]:
    """Return the visible text of `page`, and the number of invisible words. `page` must be unrotated."""
    with closing(page.get_textpage()) as text_page:
        rotation = _detect_rotation(text_page)
        words = list(_iter_words(text_page))
    page_box = left, bottom, right, top = page.get_bbox()
    visible_words = _select_visible_words(page, words) if words else []
    runs = list(_join_words(_create_run(text, box, rotation, page_box) for text, box in visible_words))
    if rotation:
        # PDFium keeps the drawing order only for upright text.
        runs.sort(key=lambda run: (round(run.bottom), run.left))
    return Page(runs, right - left if rotation % 180 else top - bottom), len(words) - len(visible_words)


def _join_words(words: Iterable[Run]) -> Iterator[Run]:
    """Merge consecutive words that are adjacent on one line."""
    run = None
    for word in words:
        if run and run.is_on_same_line(word) and -run.height < word.left - run.right < _MAX_SPACE_WIDTH * run.height:
            run.text += " " + word.text
            run.right = word.right
            if word.height > run.height:
                run.top, run.bottom = word.top, word.bottom
            continue
        if run:
            yield run
        run = word
    if run:
        yield run


def _iter_words(text_page: pdfium.PdfTextPage) -> Iterator[tuple[str, Box]]:
    # The text that PDFium returns for a whole page does not align with its character indices.
    handle = text_page.raw
    text = "".join(chr(pdfium_c.FPDFText_GetUnicode(handle, index) or 0x20) for index in range(text_page.count_chars()))
    for match in _WORD.finditer(text):
        first, last = (text_page.get_charbox(index, loose=True) for index in (match.start(), match.end() - 1))
        word = match[0]
        if not (word.isascii() and word.isprintable()):
            word = join_surrogates(word.translate(_CHARACTER_REPLACEMENTS))
        yield word, (min(first[0], last[0]), min(first[1], last[1]), max(first[2], last[2]), max(first[3], last[3]))


def _select_visible_words(page: pdfium.PdfPage, words: list[tuple[str, Box]]) -> list[tuple[str, Box]]:
    """Keep the words whose area is not uniform on the rendered page.

    This excludes white, covered, cropped and hidden-layer text alike, and keeps the invisible OCR layer over a scan.
    """
    page_left, page_bottom, page_right, page_top = page.get_bbox()
    scale = min(1.0, _MAX_RENDER_PIXELS / max(page_right - page_left, page_top - page_bottom, 1))
    with closing(page.render(scale, grayscale=True)) as bitmap:
        pixels, stride, width, height = bytes(bitmap.buffer), bitmap.stride, bitmap.width, bitmap.height

    def is_visible(box: Box) -> bool:
        # A loose box overlaps the adjacent lines, and may protrude from a redaction.
        inset = _INSET_FRACTION * min(box[2] - box[0], box[3] - box[1])
        left = max(0, round((box[0] + inset - page_left) * scale))
        right = min(width, round((box[2] - inset - page_left) * scale))
        top = max(0, round((page_top - box[3] + inset) * scale))
        bottom = min(height, round((page_top - box[1] - inset) * scale))
        rows = (pixels[y * stride + left : y * stride + right] for y in range(top, bottom) if left < right)
        return any(max(row) - min(row) >= _MIN_CONTRAST for row in rows)

    # A narrow word or a punctuation mark may cover too few pixels to test, so it follows the words beside it.
    verdicts = [is_visible(box) for _, box in words]
    for index, (text, _) in enumerate(words):
        if not verdicts[index] and sum(map(str.isalnum, text)) < 2:
            verdicts[index] = any(verdicts[max(0, index - 1) : index + 2])
    return [word for word, is_kept in zip(words, verdicts, strict=True) if is_kept]


def _detect_rotation(text_page: pdfium.PdfTextPage) -> int:
    """Return the rotation, in degrees, that makes most of the page's text upright."""
    indices = range(0, text_page.count_chars(), _ROTATION_SAMPLE_STEP)
    angles = [pdfium_c.FPDFText_GetCharAngle(text_page.raw, index) for index in indices]
    return mode([-round(degrees(angle) / 90) * 90 % 360 for angle in angles] or [0])


def _create_run(word: str, box: Box, rotation: int, page_box: Box) -> Run:
    """Convert `box` to coordinates from the top left of the upright page."""
    page_left, page_bottom, page_right, page_top = page_box
    left, bottom, right, top = box
    if rotation == 90:
        return Run(word, bottom - page_bottom, left - page_left, top - page_bottom, right - page_left)
    if rotation == 180:
        return Run(word, page_right - right, bottom - page_bottom, page_right - left, top - page_bottom)
    if rotation == 270:
        return Run(word, page_top - top, page_right - right, page_top - bottom, page_right - left)
    return Run(word, left - page_left, page_top - top, right - page_left, page_top - bottom)
