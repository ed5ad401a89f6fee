"""Converts a table's rows to documents."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from ...core.column_names import classify_column_name
from ...core.column_roles import SENTENCE_WORD_COUNT, count_words
from ...core.records import Document
from ..decoding import UNDECODABLE_PROBLEM, sanitize_text
from ..reader_results import DocumentProgress, Table
from .date_column import DateColumn
from .table_schema import TableSchema

_SENTENCE_END = re.compile(r"[a-zß-ÿ]{2}[.!?]")
_ELLIPSES = ("…", "...")


def iter_row_documents(
    table_id: str, source: str, table: Table, schema: TableSchema, language_code: str
) -> Iterator[DocumentProgress]:
    """Yield at least one document for each row."""
    fields = {field.name: field for field in schema.text_fields}
    has_several_fields = len(fields) > 1
    # Stored corrections refer to a table's only or main text without a column suffix.
    main_name = schema.text_fields[0].name if schema.is_detected or not has_several_fields else None
    roles = {name: classify_column_name(name).role for name in schema.unread_columns}
    other_roles = {name: role for name, role in roles.items() if role != "account"}
    title_column, date_column = schema.title_column, schema.date_column
    carried_columns = list(schema.carried_columns.items())
    dates, rows = DateColumn(date_column or "", language_code), table.rows
    if date_column:
        get_text = schema.text_fields[0].format_text
        rows = dates.detect_order(rows, lambda row: row.cells.get(date_column), lambda row: get_text(row.cells))
    for number, cells, progress, problem in rows:
        problems = [problem] if problem else []
        date, date_problem = dates.parse_value(cells.get(date_column)) if date_column else (None, "")
        if date_problem:
            problems.append(date_problem)
        attributes = {"title": _clean_value(cells.get(title_column)) if title_column else None, "date": date}
        for column, name in carried_columns:
            attributes[name] = _clean_value(cells.get(column))
        if table.sheet:
            attributes["sheet"] = table.sheet
        texts = {name: field.format_text(cells) for name, field in fields.items()}
        if schema.is_detected:
            texts = _complete_texts(texts, cells, other_roles)
        for name, text in texts.items():
            if "\ufffd" in text:
                problems.append(UNDECODABLE_PROBLEM)
            doc_id = f"{table_id}:{number}" if name == main_name else f"{table_id}:{number}:{name}"
            own_attributes = attributes | {"text_field": name} if has_several_fields else attributes
            yield Document(doc_id, source, sanitize_text(text), own_attributes, problems=problems), progress
            problems = []


def _complete_texts(texts: dict[str, str], cells: dict[str, Any], other_roles: dict[str, str]) -> dict[str, str]:
    """Add the text that column detection did not predict for this row, and remove blank and repeated texts."""
    for column, role in other_roles.items():
        cell: Any = cells.get(column)
        # A category or a date may be a long phrase, but is not a sentence.
        may_be_prose = (
            isinstance(cell, str)
            and len(cell) > 2 * SENTENCE_WORD_COUNT
            and (role in ("", "text") or _SENTENCE_END.search(cell))
        )
        if may_be_prose and count_words(cell) >= SENTENCE_WORD_COUNT:
            texts[column] = cell
    if len(texts) == 1 and any(map(str.strip, texts.values())):
        return texts
    distinct_texts: dict[str, str] = {}
    for name, text in texts.items():
        if text.strip() and text not in distinct_texts.values() and not _is_excerpt(text, texts):
            distinct_texts[name] = text
    if distinct_texts:
        return distinct_texts
    # A caption or a footnote is a row's only cell, and may be in any column.
    values = [cell for cell in cells.values() if _clean_value(cell) is not None]
    is_caption = len(values) == 1 and isinstance(values[0], str) and count_words(values[0]) > 0
    return {next(iter(texts)): values[0] if is_caption else ""}


def _is_excerpt(text: str, texts: dict[str, str]) -> bool:
    """Return whether `text` is a summary or a truncated copy that another of the row's texts contains."""
    excerpt = text.rstrip(".… ")
    if not any(excerpt in other and len(other) > len(text) for other in texts.values()):
        return False
    return text.endswith(_ELLIPSES) or count_words(text) >= SENTENCE_WORD_COUNT


def _clean_value(cell: Any) -> Any:
    return (sanitize_text(cell).strip() or None) if isinstance(cell, str) else cell
