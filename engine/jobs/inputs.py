"""Decodes the paths, tables and documents that QGIS sends to a job."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from ..core.change_tracker import ChangeTracker
from ..core.feedback import Feedback
from ..core.input_table import InputTable, Record, TableSource
from ..core.records import Document
from ..core.row_documents import DATE_ATTRIBUTE, TextFields
from . import Json


def decode_path(value: str | None) -> Path | None:
    return Path(value) if value else None


def decode_tables(descriptions: list[Json], inputs: Iterator[Json]) -> list[TableSource]:
    """Return one source for each description, which has either `path` or `name`, `fields` and `row_count`.

    `inputs` holds the records of all described tables, each with its table's index. Records that arrive before their
    table is read are buffered.
    """
    buffers: list[deque[Record]] = [deque() for _ in descriptions]
    current_index = 0

    def iter_records(index: int) -> Iterator[Record]:
        nonlocal current_index
        while True:
            while buffers[index]:
                yield buffers[index].popleft()
            if current_index > index or (message := next(inputs, None)) is None:
                return
            current_index = message["table"]
            buffers[current_index].append(message["record"])

    return [
        Path(table["path"])
        if "path" in table
        else InputTable(table["name"], table["fields"], iter_records(index), table["row_count"])
        for index, table in enumerate(descriptions)
    ]


def decode_tracker(options: Json) -> ChangeTracker | None:
    """A job that is given `previous_state` maps only changed documents, and ends with a STATE result."""
    return None if options.get("previous_state") is None else ChangeTracker(options["previous_state"])


def encode_tracker(tracker: ChangeTracker | None) -> list[Json]:
    return [{"table": "STATE", "state": tracker.state, "warnings": tracker.warnings}] if tracker else []


def decode_documents(options: Json, inputs: Iterator[Json], feedback: Feedback) -> tuple[Json, Iterator[Document]]:
    """Return the job's first result, which names the documents' attributes, and the documents.

    They are the rows of the file `options["table"]` if there is one, else `inputs`.
    """
    language = options.get("settings", {}).get("language")
    if table := options.get("table"):
        from ..operations.table_documents import read_table_documents

        result = read_table_documents(Path(table["path"]), TextFields(**table["text_fields"]), feedback, language)
        return {
            "columns": list(result.attribute_columns),
            "has_dates": result.attribute_columns.get(DATE_ATTRIBUTE) is datetime,
        }, result.documents
    documents: Iterator[Document] = (Document(**fields) for fields in inputs)
    if date_field := options.get("date_field"):
        from ..operations.table_documents import parse_document_dates

        documents = parse_document_dates(documents, date_field, language, feedback)
    return {"columns": [DATE_ATTRIBUTE] if date_field else [], "has_dates": bool(date_field)}, documents
