"""Turns one file, with any files inside it, into documents."""

from __future__ import annotations

import hashlib
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ..core.errors import InputError
from ..core.records import Document
from . import limits
from .article_dates import find_article_date
from .decoding import UNDECODABLE_PROBLEM, sanitize_text
from .format_registry import read_items
from .inputs import InputFile, ReadOptions
from .reader_results import Article, DocumentProgress, Member, Table
from .tables.row_documents import iter_row_documents
from .tables.table_schema import detect_schema

_DIGEST_LENGTH = 10
"""`corrections.get_portable_id` removes a digest of this length."""


class TableColumns(NamedTuple):
    source: str
    sheet: str
    attribute_names: list[str]
    read_columns: list[str]
    """The name of each text field. The columns of one address are joined with +."""
    unread_columns: list[str]
    date_column: str | None


def list_tables(path: Path, source: str, options: ReadOptions) -> Iterator[TableColumns]:
    """Yield the columns of each table in `path`. Errors are ignored, since `parse_file` reports them."""
    with suppress(Exception):
        yield from _list_tables(InputFile.from_path(path, source), replace(options, tables_only=True), _Budget(), 0)


def parse_file(
    path: Path, source: str, options: ReadOptions, keep_alive: Callable[[], None] = lambda: None
) -> Iterator[DocumentProgress]:
    """Yield at least one document, whatever is wrong with the file."""
    try:
        file = InputFile.from_path(path, source)
    except (OSError, InputError) as error:
        yield create_problem_document(source, _describe_error(error, source)), 1.0
    else:
        file.keep_alive = keep_alive
        yield from _parse_input(file, options, _Budget(), 0)


def create_problem_document(source: str, problem: str) -> Document:
    return Document(_build_file_id(source), sanitize_text(source), "", problems=[sanitize_text(problem)])


class _Budget:
    """Counts the compressed members of one top-level file against the limits, through all levels of nesting."""

    def __init__(self) -> None:
        self._size = self._member_count = 0

    def add_member(self, member: Member, depth: int) -> None:
        if depth > limits.MAX_NESTING_DEPTH:
            raise InputError(f"Files are nested deeper than the limit of {limits.MAX_NESTING_DEPTH}. Unpack them.")
        if not member.is_compressed:
            return
        self._size += member.file.size
        self._member_count += 1
        limits.check_size(self._size, limits.MAX_UNPACKED_BYTES, "The file unpacks to at least")
        limits.check_member_count(self._member_count)


def _list_tables(file: InputFile, options: ReadOptions, budget: _Budget, depth: int) -> Iterator[TableColumns]:
    for item in read_items(file, options):
        if isinstance(item, Member):
            budget.add_member(item, depth + 1)
            with suppress(Exception):
                yield from _list_tables(item.file, options, budget, depth + 1)
        elif isinstance(item, Table):
            with suppress(InputError):
                schema = detect_schema(item, options)
                read_columns = [field.name for field in schema.text_fields]
                yield TableColumns(
                    file.source,
                    item.sheet,
                    schema.attribute_names,
                    read_columns,
                    schema.unread_columns,
                    schema.date_column,
                )


def _parse_input(file: InputFile, options: ReadOptions, budget: _Budget, depth: int) -> Iterator[DocumentProgress]:
    # One document is held back, to carry the problems that the reader reports after its last item.
    pending: DocumentProgress | None = None
    reported_problems: set[str] = set()

    def attach_problems(document: Document) -> None:
        new_problems = [problem for problem in dict.fromkeys(file.problems) if problem not in reported_problems]
        reported_problems.update(new_problems)
        document.problems = [*document.problems, *map(sanitize_text, new_problems)]
        file.problems.clear()

    try:
        for current in _iter_documents(file, options, budget, depth):
            if pending:
                yield pending
            pending = current
            if file.problems:
                attach_problems(current[0])
    except Exception as error:
        if pending:
            yield pending
        pending = create_problem_document(file.source, _describe_error(error, file.source)), 1.0
    if pending is None:
        pending = create_problem_document(file.source, "The file has no rows or text."), 1.0
    attach_problems(pending[0])
    yield pending


def _iter_documents(file: InputFile, options: ReadOptions, budget: _Budget, depth: int) -> Iterator[DocumentProgress]:
    file_id, source = _build_file_id(file.source), sanitize_text(file.source)
    for index, item in enumerate(read_items(file, options)):
        if isinstance(item, Article):
            yield _create_article_document(file_id, source, file, item, options), 1.0
        elif isinstance(item, Member):
            budget.add_member(item, depth + 1)
            item.file.keep_alive = file.keep_alive
            start, end = item.progress_range
            for document, progress in _parse_input(item.file, options, budget, depth + 1):
                yield document, start + (end - start) * progress
        else:
            table_id = f"{file_id}:{item.sheet}" if item.sheet else file_id
            prefix = f"Sheet {item.sheet}: " if item.sheet else ""
            file.problems += (prefix + problem for problem in item.problems)
            try:
                schema = detect_schema(item, options)
            except InputError as error:
                table_id += f":table{index + 1}" if index else ""
                yield Document(table_id, source, "", problems=[sanitize_text(f"{prefix}{error}")]), 0.0
                # The next table of the sheet starts after these rows.
                deque(item.rows, maxlen=0)
            else:
                yield from iter_row_documents(table_id, source, item, schema, options.language)


def _create_article_document(
    file_id: str, source: str, file: InputFile, article: Article, options: ReadOptions
) -> Document:
    limits.check_length(article.text)
    if "\ufffd" in article.text and file.suffix != ".pdf":
        file.problems.append(UNDECODABLE_PROBLEM)
    if not file.problems and not article.text.strip():
        file.problems.append("The file holds no text.")
    title = sanitize_text(" ".join(article.title.split())) if article.title else None
    attributes = {"title": title, "date": find_article_date(article, file, options.language)}
    return Document(file_id, source, sanitize_text(article.text), attributes, article.page_starts)


def _build_file_id(source: str) -> str:
    """Return the file's name, with a digest of `source` to distinguish it from other files of that name."""
    digest = hashlib.sha256(source.encode(errors="surrogatepass")).hexdigest()[:_DIGEST_LENGTH]
    return f"{sanitize_text(PurePosixPath(source).name)}#{digest}"


def _describe_error(error: Exception, source: str) -> str:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, UnicodeError | LookupError) and not isinstance(error, KeyError | IndexError):
        return f"The text cannot be decoded ({error}). Name its encoding in ENCODING, or save the file as UTF-8."
    if isinstance(error, OSError) and error.errno:
        return f"The file cannot be read: {error.strerror}. Check that it exists and that you may read it."
    if isinstance(error, ImportError):
        return f"The library for this format does not load ({error}). Set Placelens up again."
    suffix = PurePosixPath(source).suffix.lower()
    return (
        f"The file is damaged, truncated or not a real {suffix} file ({str(error) or type(error).__name__}). "
        "Copy or save it again."
    )
