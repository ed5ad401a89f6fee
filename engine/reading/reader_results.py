"""What a format's reader yields."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..core.records import Document
from .inputs import InputFile

MAX_EXCERPT_CHARACTERS = 1_000

DocumentProgress = tuple[Document, float]
"""A document, and the fraction of its file that has been read."""


@dataclass
class Article:
    """A file that is one document."""

    text: str
    title: str | None = None
    date: str | None = None
    """The date of publication that the file declares, in ISO 8601."""
    creation_date: str | None = None
    """When the file was created. It is used only if neither the text nor the file name has a date."""
    page_starts: list[int] = field(default_factory=list)


class Row(NamedTuple):
    number: int
    """Counts data rows from 1, hidden ones included, through all tables of a sheet. It is part of `doc_id`."""
    cells: dict[str, Any]
    progress: float
    """The fraction of the file that has been read."""
    problem: str = ""


@dataclass
class Table:
    """A file, a sheet or a part of either, with a record in each row."""

    columns: list[str]
    rows: Iterator[Row]
    sheet: str = ""
    """The sheet's name, if the workbook has several."""
    extra_sample: list[dict[str, Any]] = field(default_factory=list)
    """Rows with values of columns that the first rows may lack."""
    problems: list[str] = field(default_factory=list)
    text_column: str = ""
    """Set if the format defines which column is the text. It overrules FIELDS."""


class Member(NamedTuple):
    """A file inside another one."""

    file: InputFile
    progress_range: tuple[float, float] = (1.0, 1.0)
    """The fractions of the containing file that have been read before and after it."""
    is_compressed: bool = False


Item = Article | Table | Member


def format_excerpt(texts: list[str]) -> str:
    """Quote skipped text for a problem message."""
    text = " | ".join(dict.fromkeys(" ".join(text.split()) for text in texts))
    if len(text) > MAX_EXCERPT_CHARACTERS:
        return f'"{text[:MAX_EXCERPT_CHARACTERS]}" and {len(text) - MAX_EXCERPT_CHARACTERS:,} more characters'
    return f'"{text}"'
