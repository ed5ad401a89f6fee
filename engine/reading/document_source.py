"""A run's input files as a stream of documents."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path

from ..core.errors import InputError
from ..core.input_table import format_cell
from ..core.records import Document
from ..core.run_statistics import COLUMNS_MESSAGE_PREFIX
from . import file_parser
from .decoding import check_encoding_name
from .file_discovery import find_files
from .file_parser import TableColumns
from .format_registry import find_format
from .inputs import ReadOptions
from .isolation.client import IsolatedParser
from .tables.table_schema import find_columns

_PROGRESS_STEP = 0.002
_MAX_DESCRIBED_TABLES = 50
_MAX_LABEL_COUNT = 3

FileFilter = Callable[[Path, str, Iterator[Document]], Iterator[Document]]
"""Selects among the documents of a file, given its path and source. They are read only as it iterates."""


class DocumentSource:
    """Finds the files and lists the columns of their tables on construction, and reads them on demand."""

    def __init__(
        self,
        paths: Iterable[str | Path],
        text_fields: Sequence[str] = (),
        hint_field: str = "",
        encoding: str | None = None,
        *,
        exclude: Iterable[str | Path] = (),
        date_field: str = "",
        language: str | None = None,
    ) -> None:
        """`exclude` lists the run's output files, which are skipped in input directories."""
        check_encoding_name(encoding)
        self._sources = find_files(paths, exclude)
        if not self._sources:
            raise InputError("The input directory holds no files. Choose another.")
        self._options = ReadOptions(list(text_fields), hint_field, date_field, encoding, language or "")
        self.tables = list(self._list_tables())
        self._attribute_names = _AttributeNames(name for table in self.tables for name in table.attribute_names)
        self.columns = list(dict.fromkeys(self._attribute_names.values()))
        """Every attribute name of the documents."""
        self._hint_columns = [name for name in self.columns if name.casefold() == hint_field.casefold()]
        if hint_field and not self._hint_columns:
            raise self._create_missing_column_error("HINT_FIELD", hint_field)
        if date_field and not find_columns((table.date_column or "" for table in self.tables), [date_field]):
            raise self._create_missing_column_error("DATE_FIELD", date_field)

    def describe_columns(self) -> list[str]:
        """Return a log message for each distinct table layout, naming the columns that are and are not read."""
        layouts: dict[str, list[str]] = defaultdict(list)
        for table in self.tables:
            unread = f" Not read: {', '.join(table.unread_columns)}." if table.unread_columns else ""
            label = f"{table.source}, sheet {table.sheet}" if table.sheet else table.source
            layouts[f"{', '.join(table.read_columns)}.{unread}"].append(label)
        messages = [f"{COLUMNS_MESSAGE_PREFIX}{_format_labels(labels)}: {layout}" for layout, labels in layouts.items()]
        if (omitted_count := len(messages) - _MAX_DESCRIBED_TABLES) > 0:
            messages[_MAX_DESCRIBED_TABLES:] = [
                f"{COLUMNS_MESSAGE_PREFIX}{omitted_count:,} more tables are not listed."
            ]
        return messages

    def iter_documents(
        self, on_progress: Callable[[float], None] = lambda _: None, filter_file: FileFilter | None = None
    ) -> Iterator[Document]:
        """Yield a document for each file, or each text field of each row. `on_progress` gets the fraction read."""
        sizes = [_get_size(path) for path in self._sources]
        completed_size, total_size = 0, sum(sizes)

        def read_file(path: Path, source: str, size: int) -> Iterator[Document]:
            file_format = find_format(source)
            parser = isolated_parser if file_format and file_format.is_isolated else file_parser
            reported_progress = 0.0
            on_progress(completed_size / total_size)
            for document, progress in parser.parse_file(path, source, self._options):
                attributes = {self._attribute_names[key]: value for key, value in document.attributes.items()}
                document.attributes = attributes
                if self._hint_columns:
                    document.hint = " ".join(format_cell(attributes.get(key)) for key in self._hint_columns).strip()
                yield document
                if progress >= reported_progress + _PROGRESS_STEP:
                    reported_progress = progress
                    on_progress((completed_size + progress * size) / total_size)

        with closing(IsolatedParser()) as isolated_parser:
            for (path, source), size in zip(self._sources.items(), sizes, strict=True):
                documents = read_file(path, source, size)
                yield from filter_file(path, source, documents) if filter_file else documents
                completed_size += size

    def _create_missing_column_error(self, parameter: str, name: str) -> InputError:
        columns = dict.fromkeys(name for table in self.tables for name in table.read_columns + table.unread_columns)
        return InputError(f'{parameter}: no table has a column "{name}". The columns are: {", ".join(columns)}.')

    def _list_tables(self) -> Iterator[TableColumns]:
        with closing(IsolatedParser()) as isolated_parser:
            for path, source in self._sources.items():
                if (file_format := find_format(source)) and file_format.package != "articles":
                    parser = isolated_parser if file_format.is_isolated else file_parser
                    yield from parser.list_tables(path, source, self._options)


class _AttributeNames(dict[str, str]):
    """Maps a name to its first spelling, because a layer cannot have `ID` from one file and `id` from another."""

    def __init__(self, names: Iterable[str]) -> None:
        self._first_spellings: dict[str, str] = {}
        for name in ("title", "date", *names):
            self.__missing__(name)

    def __missing__(self, name: str) -> str:
        self[name] = self._first_spellings.setdefault(name.casefold(), name)
        return self[name]


def _format_labels(labels: list[str]) -> str:
    labels = list(dict.fromkeys(labels))
    omitted_count = len(labels) - _MAX_LABEL_COUNT
    return "; ".join(labels[:_MAX_LABEL_COUNT]) + (f" and {omitted_count:,} more" if omitted_count > 0 else "")


def _get_size(path: Path) -> int:
    with suppress(OSError):
        return max(1, path.stat().st_size)
    return 1
