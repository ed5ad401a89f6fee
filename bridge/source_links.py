"""Links a feature to the file that its relative `source` names, through properties of the layer in the project."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path

from qgis.core import QgsVectorLayer

from ..engine.core.source_paths import SourcePaths
from .layer_variables import set_layer_variable

_INPUT_PATHS_PROPERTY = "placelens/input_paths"
_DIRECTORIES_VARIABLE = "placelens_source_directories"

SOURCE_FILE_EXPRESSION = (
    "array_first(array_filter("
    f"array_append(array_foreach(from_json(coalesce(@{_DIRECTORIES_VARIABLE}, '[]')), "
    'if(left("source", length(@element[0])) = @element[0], '
    "@element[1] || '/' || substr(\"source\", length(@element[0]) + 1), '')), "
    # Version 0.1.0 wrote absolute paths.
    "if(regexp_match(\"source\", '^([/\\\\\\\\]|[A-Za-z]:)'), \"source\", '')), "
    "if(length(@element) > 0, is_file(@element), false)))"
)
"""Evaluates to the path of the feature's source file, or to NULL if there is none."""


def set_input_paths(layer: QgsVectorLayer, input_paths: Sequence[str]) -> None:
    """These properties are part of the layer's style, so set them only after the style is saved to a shared file."""
    directories = [[prefix, path.as_posix()] for path, prefix in SourcePaths(input_paths).prefixes.items()]
    layer.setCustomProperty(_INPUT_PATHS_PROPERTY, json.dumps(list(input_paths)))
    set_layer_variable(layer, _DIRECTORIES_VARIABLE, json.dumps(directories))


def get_input_paths(layer: QgsVectorLayer) -> list[Path]:
    return [Path(path) for path in json.loads(layer.customProperty(_INPUT_PATHS_PROPERTY) or "[]")]


def remove_input_paths(layer: QgsVectorLayer) -> None:
    layer.removeCustomProperty(_INPUT_PATHS_PROPERTY)
    set_layer_variable(layer, _DIRECTORIES_VARIABLE, None)
