"""Finds a document's own date in its first lines or its file name."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from pathlib import PurePosixPath

from ..languages import list_languages
from .dates import DateMatch, find_dates, format_iso_date, is_day_first_language
from .inputs import InputFile
from .reader_results import Article

_HEAD_CHARACTERS = 1_000
_HEAD_LINE_COUNT = 6
_MAX_PREFIX_CHARACTERS = 80
_SEGMENT_SEPARATOR = r"[|•·—–()\t]| - "
_SEGMENT_START = re.compile(rf"{_SEGMENT_SEPARATOR}|,")
# A time may end in a zone or a unit: "09:30 GMT", "09:30 Uhr".
_SEGMENT_END = re.compile(
    rf"(?:Z|[+-]\d\d:?\d\d|(?<=[:h]\d\d) [\w+]{{1,5}}| [A-Z]{{2,4}})?[ .]*(?:$|{_SEGMENT_SEPARATOR}|- |:)"
)
_WORD = re.compile(r"[^\W_]+")


def find_article_date(article: Article, file: InputFile, language_code: str) -> str | None:
    """Return the declared date, else that of the first lines, else that of the file name, else the creation date."""
    if article.date:
        return article.date
    ambiguous_text = ""
    for text, match in _iter_candidates(article.text, file.name):
        day_first = (match.swapped_value and is_day_first_language(language_code, article.text)) or None
        if moment := match.resolve(day_first):
            return format_iso_date(moment)
        ambiguous_text = ambiguous_text or text[match.start : match.end]
    if ambiguous_text:
        file.problems.append(
            f"{ambiguous_text} may have the day or the month first, so the document has no date. "
            "Put its date in the file name as YYYY-MM-DD."
        )
        return None
    return article.creation_date


def _iter_candidates(text: str, file_name: str) -> Iterator[tuple[str, DateMatch]]:
    # A line that the slice cuts must not appear to end after a date.
    head = text[:_HEAD_CHARACTERS] + ("…" if len(text) > _HEAD_CHARACTERS else "")
    for line in [line for line in map(str.strip, head.splitlines()) if line][:_HEAD_LINE_COUNT]:
        yield from ((line, match) for match in find_dates(line) if _is_set_apart(line, match))
    stem = PurePosixPath(file_name).stem.replace("_", "-")
    yield from ((stem, match) for match in find_dates(stem))


def _is_set_apart(line: str, match: DateMatch) -> bool:
    """Return whether the date is a dateline or a byline. A date inside a sentence is that of an event."""
    label = _SEGMENT_START.split(line[: match.start])[-1]
    is_labeled = set(_WORD.findall(label.lower())) <= _get_label_words()
    return match.start <= _MAX_PREFIX_CHARACTERS and is_labeled and bool(_SEGMENT_END.match(line, match.end))


@cache
def _get_label_words() -> frozenset[str]:
    return frozenset(word for language in list_languages() for word in language.get_list("dates.label_words"))
