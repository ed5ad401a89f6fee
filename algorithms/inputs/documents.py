"""Runs a job on the documents in INPUT and FIELDS, and pairs its results with each row's attributes."""

from __future__ import annotations

import hashlib
from collections import deque
from collections.abc import Iterator
from dataclasses import asdict
from datetime import datetime
from typing import Any

from qgis.core import (
    QgsFeatureRequest,
    QgsField,
    QgsProcessing,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeatureSource,
    QgsProcessingFeedback,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterField,
)
from qgis.PyQt.QtCore import QDateTime, Qt

from ...bridge.compat import get_field_names, make_field
from ...bridge.translation import tr
from ...bridge.worker_client import run_job
from ...engine.core.row_documents import DATE_ATTRIBUTE, DATE_SAMPLE_ROW_COUNT, RowDocumentBuilder, TextFields
from .tables import SKIP_VALIDITY_CHECKS, Json, encode_value, get_csv_path, get_required_source


def add_row_parameters(algorithm: QgsProcessingAlgorithm, fields_description: str) -> None:
    """Add INPUT and FIELDS."""
    algorithm.addParameter(
        QgsProcessingParameterFeatureSource("INPUT", tr("Layer or table"), [QgsProcessing.SourceType.TypeVector])
    )
    algorithm.addParameter(
        QgsProcessingParameterField("FIELDS", fields_description, parentLayerParameterName="INPUT", allowMultiple=True)
    )


class DocumentJob:
    """A job whose documents the worker reads from files. It returns their attributes with the results."""

    def __init__(
        self, name: str, options: Json, feedback: QgsProcessingFeedback, documents: Iterator[Json] | tuple[()] = ()
    ) -> None:
        self.results = run_job(name, options, documents, feedback)
        header = next(self.results)
        self._columns: list[str] = header["columns"]
        self._date_column = DATE_ATTRIBUTE if header["has_dates"] else None
        self.attribute_fields: list[QgsField] = [
            make_field(column, datetime if column == self._date_column else str) for column in self._columns
        ]

    def take_attributes(self, result: Json) -> list[Any]:
        """Return the values of `attribute_fields`. Call it once for each document, with its first result."""
        return [self._convert_value(column, result["attributes"].get(column)) for column in self._columns]

    def _convert_value(self, column: str, value: Any) -> Any:
        if value is None:
            return None
        return _create_utc_datetime(value) if column == self._date_column else str(value)


class LayerDocumentJob(DocumentJob):
    """Sends only a layer's texts. Its attributes stay in a queue, since the worker answers in order."""

    def __init__(
        self,
        name: str,
        options: Json,
        feedback: QgsProcessingFeedback,
        source: QgsProcessingFeatureSource,
        text_fields: TextFields,
    ) -> None:
        fields = source.fields()
        sample_rows = _sample_rows(source) if text_fields.date == "" else []
        self._builder = RowDocumentBuilder(fields.names(), text_fields, sample_rows)
        self._source, self._feedback = source, feedback
        self._pending: deque[tuple[str, list[Any]]] = deque()
        self._is_tracked = options.get("previous_state") is not None
        self._answered_count = 0
        self._expected_count = source.featureCount() * self._builder.documents_per_row
        super().__init__(
            name, {**options, "date_field": self._builder.date_field}, feedback, self._generate_documents()
        )
        input_fields = [QgsField(fields.at(index)) for index in self._builder.attribute_names]
        for field, field_name in zip(input_fields, self._builder.attribute_names.values()):
            field.setName(field_name)
        self.attribute_fields = input_fields + self.attribute_fields

    def take_attributes(self, result: Json) -> list[Any]:
        # An update skips the unchanged documents.
        doc_id = None
        while doc_id != result["doc_id"]:
            doc_id, attributes = self._pending.popleft()
            self._answered_count += 1
        if self._expected_count > 0:
            self._feedback.setProgress(100 * self._answered_count / self._expected_count)
        return attributes + super().take_attributes(result)

    def _generate_documents(self) -> Iterator[Json]:
        undecodable_count = 0
        used_indexes = self._builder.used_indexes
        request = QgsFeatureRequest().setFlags(QgsFeatureRequest.Flag.NoGeometry)
        for feature in self._source.getFeatures(request, SKIP_VALIDITY_CHECKS):
            values = feature.attributes()
            attributes = [values[index] for index in self._builder.attribute_names]
            for index in used_indexes:
                values[index] = encode_value(values[index])
            for document in self._builder.build_documents(feature.id(), values):
                undecodable_count += "\N{REPLACEMENT CHARACTER}" in document.text
                self._pending.append((document.doc_id, attributes))
                if self._is_tracked:
                    document.attributes["values_digest"] = _compute_digest(attributes)
                yield {
                    "doc_id": document.doc_id,
                    "source": document.source,
                    "text": document.text,
                    "hint": document.hint,
                    "attributes": document.attributes,
                }
        if undecodable_count:
            message = tr(
                "{count:,} texts have letters that were lost in decoding, so places with accents may be missed. If "
                "the attribute table shows them too, set the encoding under Layer Properties > Source."
            )
            self._feedback.pushWarning(message.format(count=undecodable_count))


def start_row_job(
    name: str,
    options: Json,
    algorithm: QgsProcessingAlgorithm,
    parameters: Json,
    context: QgsProcessingContext,
    feedback: QgsProcessingFeedback,
    separator: str | None = None,
) -> DocumentJob:
    """`separator` is that of `TextFields`."""
    has_hint = algorithm.parameterDefinition("HINT_FIELD") is not None
    hint = algorithm.parameterAsString(parameters, "HINT_FIELD", context) if has_hint else ""
    has_date = algorithm.parameterDefinition("DATE_FIELD") is not None
    date = algorithm.parameterAsString(parameters, "DATE_FIELD", context) if has_date else None
    text_fields = TextFields(get_field_names(algorithm, parameters, "FIELDS", context), hint, separator, date)
    if path := get_csv_path(parameters.get("INPUT"), context):
        return DocumentJob(
            name, {**options, "table": {"path": str(path), "text_fields": asdict(text_fields)}}, feedback
        )
    source = get_required_source(algorithm, parameters, "INPUT", context)
    return LayerDocumentJob(name, options, feedback, source, text_fields)


def _compute_digest(values: list[Any]) -> str:
    """The worker detects a changed row by this, without receiving its attributes."""
    return hashlib.blake2b(repr(list(map(encode_value, values))).encode(), digest_size=8).hexdigest()


def _sample_rows(source: QgsProcessingFeatureSource) -> list[list[Any]]:
    request = QgsFeatureRequest().setFlags(QgsFeatureRequest.Flag.NoGeometry).setLimit(DATE_SAMPLE_ROW_COUNT)
    return [
        list(map(encode_value, feature.attributes())) for feature in source.getFeatures(request, SKIP_VALIDITY_CHECKS)
    ]


def _create_utc_datetime(iso_date: str) -> QDateTime:
    """Return the date and time as written, labeled as UTC.

    The Temporal Controller's frames have no zone. QGIS filters a GeoPackage by comparing text with UTC timestamps, so
    a midnight that is stored without a zone falls in the frame before its own.
    """
    wall_clock_time = datetime.fromisoformat(iso_date).replace(tzinfo=None)
    return QDateTime.fromString(f"{wall_clock_time.isoformat()}Z", Qt.DateFormat.ISODate)
