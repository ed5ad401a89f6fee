"""Upgrades the tables of a result that version 0.1.0 wrote."""

from __future__ import annotations

from qgis.core import QgsFeatureRequest, QgsVectorLayer

from ...bridge.compat import make_field
from ...engine.core.output_schema import COLUMNS, deduplicate_field_names
from ..results.result import Layers

_V1_MENTION_COLUMNS = "doc_id source mention context char_start char_end kind is_dateline page context_start runners_up"
_V1_SHAPE_COLUMNS = "place place_id place_type mentions documents"
_V1_COLUMNS = {
    "POINTS": f"{_V1_MENTION_COLUMNS} is_primary place place_id place_type town admin1 country precision radius_m "
    "confidence geocoder lat lon caveat text_key",
    "UNMATCHED": f"{_V1_MENTION_COLUMNS} reason",
    "DOCUMENTS": "doc_id source status mentions placed unmatched primary_place primary_precision problem text",
    "POLYGONS": _V1_SHAPE_COLUMNS,
    "LINES": _V1_SHAPE_COLUMNS,
}
_V1_REVIEW_STATE_FILTERS = {
    "POINTS": {"placed": "\"geocoder\" = 'review'"},
    "UNMATCHED": {
        "unplaced": "\"reason\" = 'left unplaced in review'",
        "marked": "\"reason\" = 'marked in review, and not placed yet'",
    },
}
"""Version 1 stored the review state only as these values."""


def migrate_tables(layers: Layers) -> None:
    """Add the columns that are new since version 1. A table that cannot be written gets virtual ones."""
    if any(_lacks_review_state(table, layer) for table, layer in layers.items()):
        for table, layer in layers.items():
            _add_stored_columns(table, layer)
            add_virtual_columns(table, layer)


def add_virtual_columns(table: str, layer: QgsVectorLayer) -> None:
    """Make a version 1 table readable without modifying its file."""
    cases = [f"WHEN {test} THEN '{state}'" for state, test in _V1_REVIEW_STATE_FILTERS.get(table, {}).items()]
    for name in _list_new_columns(table):
        if layer.fields().indexOf(name) < 0:
            expression = f"CASE {' '.join(cases)} END" if name == "review_state" else "NULL"
            layer.addExpressionField(expression, make_field(name, COLUMNS[table][name]))


def _lacks_review_state(table: str, layer: QgsVectorLayer) -> bool:
    return table in _V1_REVIEW_STATE_FILTERS and bool(layer.fields().indexOf("review_state") < 0)


def _list_new_columns(table: str) -> list[str]:
    return [name for name in COLUMNS[table] if name not in _V1_COLUMNS[table].split()]


def _add_stored_columns(table: str, layer: QgsVectorLayer) -> None:
    new_columns, provider = _list_new_columns(table), layer.dataProvider()
    if not new_columns:
        return
    # An attribute carried from the input may have the name of a new column.
    attribute_names = [name for name in layer.fields().names()[1:] if name not in _V1_COLUMNS[table].split()]
    for old_name, new_name in zip(attribute_names, deduplicate_field_names(attribute_names, COLUMNS[table])):
        if old_name != new_name:
            provider.renameAttributes({layer.fields().indexOf(old_name): new_name})
    if not provider.addAttributes([make_field(name, COLUMNS[table][name]) for name in new_columns]):
        return
    layer.updateFields()
    index = layer.fields().indexOf("review_state")
    for state, test in _V1_REVIEW_STATE_FILTERS.get(table, {}).items():
        features = layer.getFeatures(QgsFeatureRequest().setFilterExpression(test))
        provider.changeAttributeValues({feature.id(): {index: state} for feature in features})
