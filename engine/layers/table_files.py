"""Opens a table that a user gave as a file path."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from ..core.errors import InputError
from ..core.feedback import Feedback
from ..core.input_table import InputTable, Record, TableSource
from ..reading.format_registry import read_items
from ..reading.inputs import InputFile, ReadOptions
from ..reading.reader_results import Table
from ..reading.tables.delimited import read_delimited_tables

# The document readers find a header below a title, and detect separators and encodings, which GDAL does not.
_DOCUMENT_TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".xlsx", ".xlsm", ".xls", ".ods", ".jsonl", ".ndjson")

ProblemHandler = Callable[[str], None]


def open_table(
    source: TableSource,
    header_names: Sequence[str],
    feedback: Feedback,
    on_problem: ProblemHandler | None = None,
    default_layer: str = "",
) -> InputTable:
    """Return `source` as a table whose records report progress to `feedback` as they are read.

    `header_names` locate a file's header below any title. `on_problem` is called before a malformed row is yielded;
    by default the problem is logged. `default_layer` is read from a file of several layers if `source` names none.
    """
    if isinstance(source, Path) and source.suffix.lower() not in _DOCUMENT_TABLE_SUFFIXES:
        from .vector_files import read_vector_table

        source = read_vector_table(source, default_layer)
    if isinstance(source, InputTable):
        return source._replace(records=_track_progress(source, feedback)) if source.row_count else source
    tables = _read_tables(source, header_names)
    first = next(tables, None)
    if first is None:
        raise InputError(f"{source} is empty. Save the table again.")
    records = _read_records(source, first, tables, feedback, on_problem or feedback.info)
    return InputTable(source.stem, first.columns, records)


def _track_progress(table: InputTable, feedback: Feedback) -> Iterator[Record]:
    for row_number, record in enumerate(table.records, 1):
        feedback.report_progress(min(1, row_number / table.row_count))
        yield record


def _read_tables(path: Path, header_names: Sequence[str]) -> Iterator[Table]:
    try:
        if path.suffix.lower() in (".csv", ".tsv", ".txt"):
            yield from read_delimited_tables(path, header_names)
        else:
            items = read_items(InputFile.from_path(path, path.name), ReadOptions(header_names))
            yield from (item for item in items if isinstance(item, Table))
    except (InputError, UnicodeError) as error:
        raise _create_read_error(path, error) from error


def _read_records(
    path: Path, first: Table, others: Iterable[Table], feedback: Feedback, on_problem: ProblemHandler
) -> Iterator[Record]:
    for table in chain([first], others):
        unknown_columns = [column for column in table.columns if column not in first.columns]
        for problem in table.problems:
            feedback.info(f"{path.name}: {problem}")
        try:
            for row in table.rows:
                feedback.report_progress(row.progress)
                if row.problem:
                    on_problem(f"{path.name}: {row.problem}")
                if unread := [str(row.cells[column]) for column in unknown_columns if row.cells.get(column)]:
                    on_problem(f"{path.name}: cells outside the columns of the first table: {'; '.join(unread)}")
                yield ["", *map(row.cells.get, first.columns)]
        except (InputError, UnicodeError) as error:
            raise _create_read_error(path, error) from error


def _create_read_error(path: Path, cause: Exception) -> InputError:
    return InputError(f"{path} cannot be read as a table. {cause} Save it again as CSV in UTF-8.")
