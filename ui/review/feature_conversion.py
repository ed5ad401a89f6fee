"""Converts between a result's features and the engine's records."""

from __future__ import annotations

import json
from typing import NamedTuple

from qgis.core import QgsFeature, QgsFields, QgsGeometry

from ...algorithms.outputs.standard_layers import create_geometry
from ...bridge.compat import is_null
from ...engine.core.output_schema import COLUMNS, Row, parse_place_row
from ...engine.core.records import Document, Mention, Placement

KEY_FIELD = "fid"


class Edit(NamedTuple):
    """The change of one feature. An insertion has no `before`, and a deletion no `after`."""

    table: str
    before: QgsFeature | None
    after: QgsFeature | None

    def invert(self) -> Edit:
        return Edit(self.table, self.after, self.before)


def convert_to_row(feature: QgsFeature) -> Row:
    return {
        name: None if is_null(value) else value for name, value in zip(feature.fields().names(), feature.attributes())
    }


def convert_to_document(feature: QgsFeature) -> Document:
    row = convert_to_row(feature)
    return Document(row["doc_id"], row["source"] or "", row["text"] or "", language=row["language"] or "")


def convert_to_placement(table: str, feature: QgsFeature) -> Placement:
    row = convert_to_row(feature)
    span = row["char_start"] or 0, row["char_end"] or 0
    sentence_start = row["context_start"] or 0
    sentence = sentence_start, sentence_start + len(row["context"] or "")
    is_placed = table == "POINTS"
    return Placement(
        Mention(*span, row["mention"] or "", [], row["kind"], 1.0, *sentence),
        parse_place_row(row) if is_placed else None,
        row["caveat" if is_placed else "reason"] or "",
        [parse_place_row(candidate) for candidate in json.loads(row["runners_up"] or "[]")],
        is_primary=is_placed and bool(row["is_primary"]),
        is_dateline=bool(row["is_dateline"]),
        role=row["role"] or "other",
        review_state=row["review_state"] or "",
    )


def get_table_name(placement: Placement) -> str:
    return "POINTS" if placement.place else "UNMATCHED"


def update_feature(table: str, feature: QgsFeature, row: Row) -> QgsFeature:
    """Return a copy of `feature` with the values of `row`. `page` is kept, since only the file reader computes it."""
    copy = QgsFeature(feature)
    updated_names = COLUMNS[table].keys() - {"page"}
    values = zip(feature.fields().names(), feature.attributes())
    copy.setAttributes([row.get(name) if name in updated_names else value for name, value in values])
    copy.setGeometry(create_geometry(row) or QgsGeometry())
    return copy


def create_feature_from(table: str, fields: QgsFields, origin_table: str, origin: QgsFeature) -> QgsFeature:
    """Create a feature of `table` with the input attributes of `origin`, a feature of `origin_table`."""
    feature = QgsFeature(fields)
    # The attributes have the same order in each table, but a name that collides with a column has a prefix.
    for name, original in zip(
        _list_attribute_names(table, fields), _list_attribute_names(origin_table, origin.fields())
    ):
        if name.endswith(original) or original.endswith(name):
            feature[name] = origin[original]
    if "page" in COLUMNS[origin_table]:
        feature["page"] = origin["page"]
    return feature


def _list_attribute_names(table: str, fields: QgsFields) -> list[str]:
    return [name for name in fields.names() if name != KEY_FIELD and name not in COLUMNS[table]]
