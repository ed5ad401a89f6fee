"""Restricts a result's layers to the rows that match the dock's filter, in addition to the user's own layer filter."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from qgis.core import QgsVectorLayer

from ...bridge.shape_counts import ShapeCounts, set_shape_counts

# Stored keys. They are saved with the project, as the subset strings are.
FILTER_PROPERTY = "placelens/filter"
_MARKER = "/* Placelens filter */"
_CLAUSE_PATTERN = re.compile(rf"(?:\((.*)\) AND )?{re.escape(_MARKER)} substr\(X'[01]*', fid, 1\) = X'01'", re.DOTALL)


@dataclass
class RowFilter:
    """The rows of a result that match the dock's filter."""

    fids: dict[str, list[int]]
    """By output."""
    shape_counts: dict[str, ShapeCounts]
    """For POLYGONS and LINES."""
    state_counts: Counter[int]
    """The number of rows in each review state."""


def set_visible_rows(layer: QgsVectorLayer, fids: Collection[int] | None) -> bool:
    """Show only `fids`, or every row if it is None. Return False if the layer is being edited, which prevents it."""
    current = layer.subsetString()
    subset = user_subset = match[1] or "" if (match := _CLAUSE_PATTERN.fullmatch(current)) else current
    if fids is not None:
        # QGIS takes time quadratic in the length of an IN list: 10 s for 37,000 ids. A blob is one token.
        mask = bytearray(max(fids, default=0))
        for fid in fids:
            mask[fid - 1] = 1
        clause = f"{_MARKER} substr(X'{mask.hex()}', fid, 1) = X'01'"
        subset = f"({user_subset}) AND {clause}" if user_subset else clause
    return subset == current or (not layer.isEditable() and layer.setSubsetString(subset))


def remove_filter_properties(layer: QgsVectorLayer) -> None:
    """They are part of the layer's style, which a saved GeoPackage must have without them."""
    layer.removeCustomProperty(FILTER_PROPERTY)
    set_shape_counts(layer, None)
