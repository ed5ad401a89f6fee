"""Decides which line of a grid, if any, is a header."""

from __future__ import annotations

import re
from collections.abc import Sequence
from statistics import median_low
from typing import Any, NamedTuple

from ...core.column_names import ADDRESS_ROLES, TEXT_ROLES, classify_column_name
from ...core.column_roles import MIN_PROSE_WORD_COUNT, count_words
from ...core.input_table import format_cell
from ...text.null_values import is_null_value
from .table_schema import find_columns

HEADER_SEARCH_LINE_COUNT = 30
_CONTRAST_LINE_COUNT = 10
_MAX_LABEL_WORD_COUNT = 7
_VALUE = re.compile(r"\W{0,2}\d|.*\b\d{1,2},? \d{4}$")
"""A number, a date or a street address."""
_YEAR = re.compile(r"(?:19|20)\d\d")
_TOPONYM_ROLES = ("street", "district", "town", "region", "country")


class Line(NamedTuple):
    number: int
    cells: list[Any]
    progress: float
    problem: str = ""
    raw_text: str = ""
    """The line as written, in a delimited file."""
    hidden_line_count: int = 0
    """The number of hidden lines above this one."""


class Header(NamedTuple):
    line_index: int
    is_certain: bool


class _Evidence(NamedTuple):
    """The evidence that a line is a header."""

    known_roles: list[str]
    has_value: bool
    has_sentence: bool
    is_above_values: bool
    is_above_prose: bool
    is_lower_case: bool

    @property
    def has_contrast(self) -> bool:
        return self.is_above_values or self.is_above_prose

    @property
    def is_header(self) -> bool:
        if self.has_value or self.has_sentence:
            return not self.has_value and bool(self.known_roles) and self.is_above_values
        return bool(self.known_roles) or self.has_contrast or self.is_lower_case


def get_texts(line: Line) -> list[str]:
    """Return the non-blank cells of `line`."""
    return [text for cell in line.cells if (text := format_cell(cell).strip())]


def has_text_column_name(line: Line) -> bool:
    return any(role in TEXT_ROLES or role in ADDRESS_ROLES for role in _list_known_roles(get_texts(line)))


def find_header(lines: Sequence[Line], expected_names: Sequence[str]) -> Header | None:
    """Return the header of a table that consists of `lines`, or None if every line is data."""
    rows = [get_texts(line) for line in lines[: HEADER_SEARCH_LINE_COUNT + _CONTRAST_LINE_COUNT]]
    indices = range(min(len(rows), HEADER_SEARCH_LINE_COUNT))
    candidates = {index: _collect_evidence(lines[index], lines[index + 1 :]) for index in indices}
    if named := [index for index in indices if find_columns(rows[index], expected_names)]:
        labels = [index for index in named if not (candidates[index].has_value or candidates[index].has_sentence)]
        # An export detail such as "Description: all" may precede the header.
        return Header(max(labels or named, key=lambda index: len(rows[index])), is_certain=True)

    best: int | None = None
    is_below_data = False
    for index, evidence in candidates.items():
        body_width = median_low([len(row) for row in rows[index + 1 : index + 1 + _CONTRAST_LINE_COUNT]] or [0])
        line = lines[index]
        # pandas leaves its index column unnamed.
        has_index_column = len(line.cells) == body_width and not format_cell(line.cells[0]).strip()
        is_wide = len(rows[index]) + has_index_column >= body_width
        # The values of a single column may hold unquoted separators.
        is_single_name = len(line.cells) == 1 and bool(line.raw_text) and has_text_column_name(line)
        if not (is_wide or is_single_name):
            continue
        if evidence.is_header and best is None:
            follows_title = index == 1 or line.number > lines[index - 1].number + 1
            if not is_below_data or _is_strong(evidence, len(rows[index]), follows_title):
                best = index
        elif evidence.is_header and best is not None:
            is_wider = len(rows[index]) > len(rows[best]) and len(evidence.known_roles) > 1
            has_more_names = len(evidence.known_roles) > len(candidates[best].known_roles)
            if is_wider or (has_more_names and evidence.has_contrast):
                best = index
        elif best is not None and (len(rows[index]) > 1 or candidates[best].known_roles):
            break
        is_below_data = is_below_data or is_wide
    return None if best is None else Header(best, _is_certain(candidates[best], len(rows[best])))


def starts_new_table(line: Line, next_line: Line | None, follows_gap: bool, column_count: int) -> bool:
    """Return whether `line`, which is below a table's first row, is the header of another table."""
    texts = get_texts(line)
    if next_line is None or len(texts) < 2 or any(_VALUE.match(text) for text in texts):
        return False
    evidence = _collect_evidence(line, [next_line])
    name_count = len(evidence.known_roles)
    if not evidence.is_header or evidence.has_sentence:
        return False
    if not follows_gap:
        return evidence.has_contrast and name_count > 1 and 2 * name_count > len(texts) and has_text_column_name(line)
    return (name_count > 1 and has_text_column_name(line)) or (
        evidence.is_above_values and (name_count > 0 or len(texts) > column_count)
    )


def _is_strong(evidence: _Evidence, width: int, follows_title: bool) -> bool:
    """Return whether `evidence` suffices for a header below lines that are as wide as the table."""
    if width == 1:
        return bool(evidence.known_roles) and evidence.is_above_prose and follows_title
    return bool(evidence.known_roles) and evidence.has_contrast


def _is_certain(evidence: _Evidence, width: int) -> bool:
    if evidence.has_sentence:
        return False
    if evidence.is_lower_case or len(evidence.known_roles) > 1 or (evidence.has_contrast and width > 1):
        return True
    # Post and Story are also towns.
    return bool(evidence.known_roles) and (evidence.known_roles != ["text"] or evidence.is_above_prose)


def _collect_evidence(line: Line, lines_below: Sequence[Line]) -> _Evidence:
    texts = get_texts(line)
    rows_below = [below.cells for below in lines_below[:_CONTRAST_LINE_COUNT]]
    is_above_values = is_above_prose = False
    for index, cell in enumerate(line.cells):
        name = format_cell(cell).strip()
        column = [text for cells in rows_below if index < len(cells) and (text := format_cell(cells[index]).strip())]
        if name and column and not _VALUE.match(name) and not is_null_value(name):
            is_above_values |= 3 * sum(bool(_VALUE.match(text)) for text in column) > 2 * len(column)
            mean_word_count = sum(map(count_words, column)) / len(column)
            is_above_prose |= mean_word_count >= max(MIN_PROSE_WORD_COUNT, 2 * count_words(name))
    is_lower_case = all(text.islower() for text in texts) and (len(texts) > 1 or " " not in "".join(texts))
    are_lower_case = ["".join(map(format_cell, cells)).islower() for cells in rows_below]
    known_roles = _list_known_roles(texts)
    # In a column of kinds, "comment" stands above "post".
    if known_roles == ["text"] and len(texts) > 1 and lines_below and _list_known_roles(get_texts(lines_below[0])):
        known_roles = []
    return _Evidence(
        known_roles=known_roles,
        has_value=any(_VALUE.match(text) and not _YEAR.fullmatch(text) for text in texts),
        has_sentence=any(map(_is_sentence, texts)),
        is_above_values=is_above_values,
        is_above_prose=is_above_prose,
        is_lower_case=is_lower_case and not (all(are_lower_case) if len(texts) > 1 else any(are_lower_case)),
    )


def _list_known_roles(texts: list[str]) -> list[str]:
    roles = []
    for text in texts:
        if len(words := text.split()) <= 3 and (column := classify_column_name(text)).role:
            # "Market Street" and "Fire in town" are values, although they end in a column name.
            is_value = column.qualifier and len(words) > 1 and (column.role in _TOPONYM_ROLES or len(words) > 2)
            roles += [] if is_value else [column.role]
    return roles


def _is_sentence(text: str) -> bool:
    """A survey's question is a column name, however long it is."""
    word_count = len(text.split())
    return "?" not in text and (word_count > _MAX_LABEL_WORD_COUNT or (word_count > 2 and text.endswith((".", "!"))))
