"""Derives the headline and the searchable text of a row of DOCUMENTS."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from itertools import filterfalse

from ...engine.core.column_names import classify_column_name
from ...engine.core.output_schema import COLUMNS

_MAX_HEADLINE_LENGTH = 160
_MAX_HEADER_LENGTH = 1000
_LINE_PATTERN = re.compile(r"\S[^\r\n]*")
_YEAR_PATTERN = re.compile(r"\b(?:19|20)\d\d\b")
_NUMBER_PATTERN = re.compile(r"\d+")
_COMBINING_MARK_PATTERN = re.compile("[\u0300-\u036f]")


def is_title_field(name: str) -> bool:
    return classify_column_name(name).role == "title"


def find_title_field(field_names: Sequence[str]) -> str | None:
    """Return the carried attribute that holds each document's title."""
    names = (name for name in field_names if name not in COLUMNS["DOCUMENTS"])
    return min(filter(is_title_field, names), key=lambda name: len(classify_column_name(name).qualifier), default=None)


def get_headline(*texts: object) -> str:
    """Return the first line of the first of `texts` that is not blank. A timestamp above it is skipped."""
    for text in texts:
        lines = _LINE_PATTERN.findall(text, 0, _MAX_HEADER_LENGTH) if isinstance(text, str) else []
        if lines:
            line = next(filterfalse(_is_timestamp, lines), lines[0]).rstrip()
            return line if len(line) <= _MAX_HEADLINE_LENGTH else f"{line[: _MAX_HEADLINE_LENGTH - 1]}…"
    return ""


def _is_timestamp(line: str) -> bool:
    """A year and another number, with at most two words for each number, in any language."""
    number_count = len(_NUMBER_PATTERN.findall(line))
    return number_count > 1 and len(line.split()) <= 3 * number_count and bool(_YEAR_PATTERN.search(line))


def normalize_search_text(text: str) -> str:
    """Remove the differences of case and accents."""
    if text.isascii():
        return text.lower()
    return _COMBINING_MARK_PATTERN.sub("", unicodedata.normalize("NFKD", text).casefold())
