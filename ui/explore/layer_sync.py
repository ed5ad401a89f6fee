"""Applies a selection to the project's layers, and stores its filter with them."""

from __future__ import annotations

import json

from ...bridge.gdal_datasets import keep_journal_mode
from ...bridge.shape_counts import set_shape_counts
from ..results.layer_filter import FILTER_PROPERTY, RowFilter, remove_filter_properties, set_visible_rows
from ..results.result import Result
from .selection import Filter


def read_filter(result: Result) -> Filter:
    stored = next(filter(None, (layer.customProperty(FILTER_PROPERTY) for layer in result.layers.values())), "{}")
    values = json.loads(stored)
    return Filter(
        values.get("words", ""),
        tuple(values.get("days", ())),
        tuple(values.get("region", ())),
        values.get("precision_class", ""),
        values.get("role", ""),
    )


def filter_layers(result: Result, criteria: Filter, row_filter: RowFilter | None) -> list[str]:
    """Return the names of the layers that could not be filtered."""
    failed_names = []
    for output, layer in result.layers.items():
        if row_filter:
            layer.setCustomProperty(FILTER_PROPERTY, json.dumps(criteria._asdict()))
            set_shape_counts(layer, row_filter.shape_counts.get(output))
            layer.triggerRepaint()
        elif layer.customProperty(FILTER_PROPERTY):
            remove_filter_properties(layer)
        with keep_journal_mode(result.path):
            if not set_visible_rows(layer, row_filter.fids[output] if row_filter else None):
                failed_names.append(layer.name())
    return failed_names
