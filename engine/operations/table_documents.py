"""Reads the text fields of an input table as documents."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from ..core.feedback import NULL_FEEDBACK, Feedback
from ..core.input_table import TableSource
from ..core.output_schema import Columns
from ..core.records import Document
from ..core.row_documents import DATE_ATTRIBUTE, DATE_SAMPLE_ROW_COUNT, RowDocumentBuilder, TextFields
from ..layers.table_files import open_table
from ..reading.tables.date_column import DateColumn
from ..reading.tables.lookahead import peek_items


class TableDocuments(NamedTuple):
    attribute_columns: Columns
    """An attribute of type `datetime` holds ISO 8601 strings."""
    documents: Iterator[Document]


def read_table_documents(
    source: TableSource, text_fields: TextFields, feedback: Feedback = NULL_FEEDBACK, language: str | None = None
) -> TableDocuments:
    """Each document holds its row's other fields in `attributes`, and a malformed row's cause in `problems`."""
    problems: list[str] = []
    table = open_table(source, text_fields.names, feedback, problems.append)

    def generate_rows() -> Iterator[tuple[list[object], list[str]]]:
        for _, *values in table.records:
            yield values, problems.copy()
            problems.clear()

    sample, rows = peek_items(generate_rows(), DATE_SAMPLE_ROW_COUNT)
    builder = RowDocumentBuilder(table.fields, text_fields, [values for values, _ in sample])

    def generate_documents() -> Iterator[Document]:
        for row_number, (values, row_problems) in enumerate(rows, 1):
            attributes = {name: values[index] for index, name in builder.attribute_names.items()}
            for document in builder.build_documents(row_number, values):
                document.attributes, document.problems = attributes | document.attributes, row_problems
                row_problems = []
                yield document

    types = table.field_types or [str] * len(table.fields)
    columns = {name: types[index] for index, name in builder.attribute_names.items()}
    if builder.date_field is None:
        return TableDocuments(columns, generate_documents())
    documents = parse_document_dates(generate_documents(), builder.date_field, language, feedback)
    return TableDocuments({**columns, DATE_ATTRIBUTE: datetime}, documents)


def parse_document_dates(
    documents: Iterator[Document], date_field: str, language: str | None, feedback: Feedback = NULL_FEEDBACK
) -> Iterator[Document]:
    """Replace each document's attribute `date`, a cell of `date_field`, with its ISO 8601 date or None."""
    column = DateColumn(date_field, language or "")
    for document in column.detect_order(
        documents, lambda document: document.attributes[DATE_ATTRIBUTE], lambda document: document.text
    ):
        document.attributes[DATE_ATTRIBUTE], problem = column.parse_value(document.attributes[DATE_ATTRIBUTE])
        if problem:
            feedback.info(problem)
        yield document
