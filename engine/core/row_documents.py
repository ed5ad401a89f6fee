"""Converts the rows of an input table to documents."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .column_roles import select_date_column
from .errors import InputError
from .input_table import format_cell, get_field_index
from .records import Document

DATE_ATTRIBUTE = "date"
DATE_SAMPLE_ROW_COUNT = 100
LOCATION_SEPARATOR, POST_SEPARATOR = ", ", "\n"


@dataclass(frozen=True)
class TextFields:
    """Selects the text of each row."""

    names: Sequence[str]
    hint: str = ""
    separator: str | None = None
    """Joins a row's fields into one document, and keeps them as attributes. With None, each field is a document."""
    date: str | None = None
    """The field that dates each row. If it is empty, such a field is detected; if it is None, rows are not dated."""


class RowDocumentBuilder:
    def __init__(
        self, fields: Sequence[str], text_fields: TextFields, sample_rows: Sequence[Sequence[Any]] = ()
    ) -> None:
        """`sample_rows` serve to detect the date field."""
        if not text_fields.names:
            raise InputError("Choose at least one field in FIELDS.")
        indexes = [get_field_index(fields, name) for name in text_fields.names]
        self._text_indexes = {fields[index]: index for index in indexes}
        self._hint_index = get_field_index(fields, text_fields.hint) if text_fields.hint else None
        self._separator = text_fields.separator
        self.date_field = text_fields.date
        if self.date_field == "":
            self.date_field = select_date_column(fields, [dict(zip(fields, values)) for values in sample_rows])
        self._date_index = None if self.date_field is None else get_field_index(fields, self.date_field)
        self.attribute_names = {
            index: f"{DATE_ATTRIBUTE}_text" if self.date_field and name.lower() == DATE_ATTRIBUTE else name
            for index, name in enumerate(fields)
            if self._separator or index not in indexes
        }
        """The output name of each field that is copied to the output rows, by index."""
        self.documents_per_row = 1 if self._separator else len(self._text_indexes)

    @property
    def used_indexes(self) -> list[int]:
        """The fields that `build_documents` reads."""
        indexes = (*self._text_indexes.values(), self._hint_index, self._date_index)
        return [index for index in indexes if index is not None]

    def build_documents(self, row_id: object, values: Sequence[Any]) -> list[Document]:
        """The attribute `date` of each document is the unparsed cell of `date_field`, if there is one."""
        attributes = {} if self._date_index is None else {DATE_ATTRIBUTE: values[self._date_index]}
        hint = "" if self._hint_index is None else format_cell(values[self._hint_index])
        texts = {name: format_cell(values[index]) for name, index in self._text_indexes.items()}
        if self._separator:
            text = self._separator.join(filter(None, map(str.strip, texts.values())))
            return [Document(str(row_id), ", ".join(texts), text, attributes, hint=hint)]
        return [Document(f"{row_id}:{name}", name, text, dict(attributes), hint=hint) for name, text in texts.items()]
