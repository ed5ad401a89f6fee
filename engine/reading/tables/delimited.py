"""CSV and TSV."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from .. import limits
from ..decoding import UNDECODABLE_PROBLEM, detect_encoding, iter_lines, open_text
from ..inputs import InputFile, ReadOptions
from ..reader_results import Row, Table
from .grid import Grid
from .header_detection import Line

if TYPE_CHECKING:
    from _csv import Reader

_SEPARATORS = ",;\t|"
_SAMPLE_CHARACTERS = 200_000
_LARGE_RECORD_CHARACTERS = 1_000_000
_MIN_PROSE_SPACED_FRACTION = 0.8
_SEPARATOR_DECLARATION = re.compile(r'"?sep=(.)"?[^\S\r\n]*(?:\r\n?|\n)', re.IGNORECASE)
_OPENING_QUOTE = re.compile(r'[,;\t|]"\w')
_DIGITS = re.compile(r"\d+")
_UNCLOSED_QUOTE = "opens a quotation mark that is never closed, so the row may be incomplete. Check the file."


def read_file(file: InputFile, options: ReadOptions) -> Iterator[Table]:
    yield from _open_grid(file, options.text_fields, options.encoding).iter_tables()


def read_delimited_tables(path: Path, expected_columns: Sequence[str]) -> Iterator[Table]:
    """Read the tables of `path` for a caller that uses their rows directly. A header has one of `expected_columns`."""
    file = InputFile.from_path(path, path.name)
    for table in _open_grid(file, expected_columns, None).iter_tables():
        table.problems += file.problems
        table.rows = map(_report_undecodable_cells, table.rows)
        file.problems.clear()
        yield table


def _report_undecodable_cells(row: Row) -> Row:
    if row.problem or "\ufffd" not in "".join(filter(None, row.cells.values())):
        return row
    return row._replace(problem=f"Row {row.number}: {UNDECODABLE_PROBLEM}")


def _open_grid(file: InputFile, expected_names: Sequence[str], requested_encoding: str | None) -> Grid:
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_TEXT_CHARACTERS))
    encoding = detect_encoding(file, requested_encoding)
    with open_text(file, encoding, newline="") as stream:
        sample = stream.read(_SAMPLE_CHARACTERS)
    declaration = _SEPARATOR_DECLARATION.match(sample)
    separator = declaration[1] if declaration else _detect_separator(sample, prefers_tab=file.suffix != ".csv")

    def iter_file_lines() -> Iterator[Line]:
        with open_text(file, encoding, newline="") as stream:
            lines = _parse_lines(stream, separator, file.size)
            if declaration:
                next(lines)
            yield from lines

    is_prose = sample.count(f"{separator} ") >= _MIN_PROSE_SPACED_FRACTION * sample.count(separator)
    return Grid(iter_file_lines(), expected_names, separator, is_prose)


def _detect_separator(sample: str, prefers_tab: bool) -> str:
    """Return the separator that splits most rows equally. `csv.Sniffer` is misled by titles and prose."""

    def count_equal_lines(separator: str) -> tuple[int, bool, int]:
        records = _create_reader(io.StringIO(sample, newline=""), separator)
        # Lines are counted, not records: the wrong separator makes a record of each line in a multi-line cell.
        line_counts, previous_line_number = Counter[int](), 0
        for cells in records:
            line_count, previous_line_number = records.line_num - previous_line_number, records.line_num
            # The wrong separator splits quoted cells, and leaves their opening quotation marks in the text.
            if len(cells) > 1 and (line_count > 1 or not _OPENING_QUOTE.search("\0".join(cells))):
                line_counts[len(cells)] += line_count
        line_count, width = max(((count, width) for width, count in line_counts.items()), default=(0, 0))
        # In a tie, the character that a space follows is punctuation.
        return line_count, 2 * sample.count(f"{separator} ") < sample.count(separator), width

    return "\t" if prefers_tab and "\t" in sample else max(_SEPARATORS, key=count_equal_lines)


def _create_reader(lines: Iterable[str], separator: str, strict: bool = False) -> Reader:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _parse_lines(stream: TextIO, separator: str, file_size: int) -> Iterator[Line]:
    record_lines: list[str] = []

    def iter_recorded_lines() -> Iterator[str]:
        for line in iter_lines(stream):
            record_lines.append(line.replace("\0", " "))
            yield record_lines[-1]

    lines = iter_recorded_lines()
    records = _create_reader(lines, separator, strict=True)
    number, character_count, width = 1, 0, 0
    while True:
        progress = min(1.0, character_count / file_size) if file_size else 1.0
        try:
            cells: list[str] | None = next(records)
        except StopIteration:
            return
        except csv.Error:
            cells = None
        line_count, raw_text = len(record_lines), "".join(record_lines)
        character_count += len(raw_text)
        if cells is not None and (line_count == 1 or not _are_separate_rows(record_lines, separator, width)):
            width = len(cells) or width
            if len(raw_text) > _LARGE_RECORD_CHARACTERS:
                # The reader's buffer takes 4 bytes a character, and would stay allocated while the text is mapped.
                records = _create_reader(lines, separator, strict=True)
                record_lines.clear()
                raw_text = "" if '"' in raw_text else raw_text
            yield Line(number, cells, progress, "", raw_text)
        else:
            # An unmatched quotation mark must not merge the rows after it, so each line is a row.
            for offset, line in enumerate(record_lines):
                is_unclosed = cells is None and offset == 0 and line.count('"') % 2
                problem = _UNCLOSED_QUOTE if is_unclosed else ""
                yield Line(number + offset, _split_line(line, separator), progress, problem, line)
        number += line_count
        record_lines.clear()


def _are_separate_rows(lines: list[str], separator: str, width: int) -> bool:
    """Return whether the lines of a quoted multi-line record are really rows between two stray quotation marks."""
    rows = [line.split(separator) for line in lines if line.strip()]
    if width < 2 or len(rows) < 2 or any(len(cells) < width for cells in rows):
        return False
    # Prose has commas but no tabs. With commas, each line must also start with the same kind of identifier or date.
    patterns = {_DIGITS.sub("0", cells[0]) for cells in rows}
    return separator == "\t" or (len(patterns) == 1 and "0" in patterns.pop())


def _split_line(line: str, separator: str) -> list[str]:
    line = line.rstrip("\r\n")
    if line.count('"') % 2:
        return [cell.strip().removeprefix('"') for cell in line.split(separator)]
    return next(_create_reader([line], separator), [])
