"""The counts by which POLYGONS and LINES are styled. While a filter is active, they override the stored ones."""

from __future__ import annotations

import json

from qgis.core import QgsVectorLayer

from .layer_variables import set_layer_variable

ShapeCounts = dict[str, list[int]]
"""The number of mentions and the number of documents, by `place_id`."""

_COUNTS_VARIABLE = "placelens_filtered_counts"
# QGIS 3.22 stores a layer variable as text. A prepared expression parses it only once.
_COUNTS_EXPRESSION = f'map_get(from_json(@{_COUNTS_VARIABLE}), "place_id")'
MENTION_COUNT_EXPRESSION = f'coalesce(array_get({_COUNTS_EXPRESSION}, 0), "mentions")'
DOCUMENT_COUNT_EXPRESSION = f'coalesce(array_get({_COUNTS_EXPRESSION}, 1), "documents")'


def set_shape_counts(layer: QgsVectorLayer, counts: ShapeCounts | None) -> None:
    set_layer_variable(layer, _COUNTS_VARIABLE, json.dumps(counts) if counts else None)
