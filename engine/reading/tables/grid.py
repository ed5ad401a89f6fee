"""Splits a grid of cells into tables. Every non-blank line becomes a header or a row, or is reported."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

from ...core.column_roles import MIN_PROSE_WORD_COUNT, count_words
from ...core.input_table import format_cell
from ..reader_results import Row, Table, format_excerpt
from .header_detection import Line, find_header, get_texts, has_text_column_name, starts_new_table
from .table_schema import deduplicate_names, find_columns

_SAMPLE_LINE_COUNT = 1_000
_MAX_SKIPPED_ROW_COUNT = 10_000
"""Listing columns does not read a table's rows. It looks this far for another table, to stay quick on large files."""
_MAX_PREAMBLE_LINE_COUNT = 10


class Grid:
    """The lines of one sheet or delimited file."""

    def __init__(
        self, lines: Iterator[Line], expected_names: Sequence[str], separator: str = "", is_prose: bool = False
    ) -> None:
        """`is_prose` means that `separator` is used as punctuation, so a table without a header has one column."""
        self._lines = _mark_table_starts(lines)
        self._expected_names, self._separator, self._is_prose = expected_names, separator, is_prose
        self._next_header: Line | None = None
        self._row_count = 0

    def iter_tables(self) -> Iterator[Table]:
        preamble: list[Line] = []
        while sample := list(islice(lines := self._iter_table_lines(), _SAMPLE_LINE_COUNT)):
            if self._next_header and self._is_preamble(sample):
                preamble += sample
                continue
            table = self._build_table(preamble, sample, lines)
            preamble, rows = [], table.rows
            yield table
            if next(islice(rows, _MAX_SKIPPED_ROW_COUNT, None), None):
                return

    def _iter_table_lines(self) -> Iterator[Line]:
        if self._next_header:
            header, self._next_header = self._next_header, None
            yield header
        for line, is_table_start in self._lines:
            if is_table_start:
                self._next_header = line
                return
            yield line

    def _is_preamble(self, lines: list[Line]) -> bool:
        """Return whether `lines`, which precede a header, are a title or export details and not a table."""
        texts = [text for line in lines for text in get_texts(line)]
        if len(lines) > _MAX_PREAMBLE_LINE_COUNT or self._row_count:
            return False
        if len(lines) == 1 or all(len(get_texts(line)) == 1 for line in lines):
            return True
        header = find_header(lines, self._expected_names)
        if header and header.line_index < len(lines) - 1:
            line = lines[header.line_index]
            if find_columns(get_texts(line), self._expected_names) or has_text_column_name(line):
                return False
        is_narrow = all(len(get_texts(line)) <= 2 for line in lines)
        return is_narrow and (bool(self._expected_names) or max(map(count_words, texts)) < MIN_PROSE_WORD_COUNT)

    def _build_table(self, preamble: list[Line], sample: list[Line], other_lines: Iterator[Line]) -> Table:
        problems = []
        names: list[str] = []
        if header := find_header(sample, self._expected_names):
            header_line = sample[header.line_index]
            names = [format_cell(cell).strip() for cell in header_line.cells]
            preamble, sample = preamble + sample[: header.line_index], sample[header.line_index + 1 :]
            if not header.is_certain or (preamble and not sample):
                excerpt = format_excerpt(get_texts(header_line))
                problems.append(f"Line {header_line.number} was taken for the header, and not mapped: {excerpt}.")
        if preamble:
            excerpt = format_excerpt([", ".join(get_texts(line)) for line in preamble])
            problems.append(f"The text above the header was not mapped: {excerpt}.")
        is_single_column = bool(self._separator) and (len(names) == 1 or (not names and self._is_prose))
        has_unnamed_columns = not (self._separator and names) or all(len(line.cells) > len(names) for line in sample)
        if has_unnamed_columns and not is_single_column:
            names += [""] * (max((len(line.cells) for line in sample), default=0) - len(names))
        # A table often has empty columns on either side.
        used = [index for index, name in enumerate(names) if name or any(_has_value(row, index) for row in sample)]
        start, stop = (used[0], used[-1] + 1) if used else (0, 1)
        columns = deduplicate_names((names or [""])[start:stop])
        return Table(columns, self._iter_rows(chain(sample, other_lines), columns, start), problems=problems)

    def _iter_rows(self, lines: Iterator[Line], columns: list[str], start: int) -> Iterator[Row]:
        for line in lines:
            cells, problem = line.cells, line.problem
            if start:
                # A value left of the sampled columns joins the last column.
                outside = [cell for cell in cells[:start] if not _is_blank(cell)]
                cells = cells[start:] + ([None] * (len(columns) + start - len(cells)) + outside if outside else [])
            if len(cells) > len(columns):
                cells, problem = self._join_extra_cells(line, cells, columns)
            self._row_count += 1
            yield Row(
                self._row_count + line.hidden_line_count,
                dict(zip(columns, cells, strict=False)),
                line.progress,
                problem and f"Line {line.number} {problem}",
            )

    def _join_extra_cells(self, line: Line, cells: list[Any], columns: list[str]) -> tuple[list[Any], str]:
        while len(cells) > len(columns) and _is_blank(cells[-1]):
            cells = cells[:-1]
        extra_count = len(cells) - len(columns)
        if extra_count and len(columns) == 1 and line.raw_text and not line.raw_text.startswith('"'):
            return [line.raw_text.strip()], line.problem
        if not extra_count:
            return cells, line.problem
        index = last_index = len(columns) - 1
        if self._separator:
            # The cell with an unquoted separator is most likely the longest.
            index = max(range(len(columns)), key=lambda index: len(format_cell(cells[index])))
        pieces = [format_cell(cell) for cell in cells[index : index + extra_count + 1] if not _is_blank(cell)]
        joined = f"{self._separator.strip()} ".join(pieces)
        problem = f"has more cells than the header, so some were joined in the column {columns[index]}. Check it."
        cells = [*cells[:index], joined, *cells[index + extra_count + 1 :]]
        return cells, line.problem or ("" if index == last_index else problem)


def _mark_table_starts(lines: Iterator[Line]) -> Iterator[tuple[Line, bool]]:
    """Yield each non-blank line, and whether it is the header of a table that follows other lines."""
    previous: Line | None = None
    current: Line | None = None
    follows_gap = is_gap_open = False
    for next_line in chain(lines, [None]):
        if next_line and all(map(_is_blank, next_line.cells)):
            is_gap_open = True
            continue
        if current:
            is_start = False
            # Testing every line would dominate the time for a large table.
            if previous and (follows_gap or _has_other_shape(current, previous)):
                is_start = starts_new_table(current, next_line, follows_gap, len(get_texts(previous)))
            yield current, is_start
        previous, current, follows_gap, is_gap_open = current, next_line, is_gap_open, False


def _has_other_shape(line: Line, previous: Line) -> bool:
    """Return whether the number of cells changes, or the first column changes from numbers to words."""
    return len(line.cells) != len(previous.cells) or (
        not str(line.cells[0])[:1].isdigit() and str(previous.cells[0])[:1].isdigit()
    )


def _is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def _has_value(line: Line, index: int) -> bool:
    return index < len(line.cells) and not _is_blank(line.cells[index])
