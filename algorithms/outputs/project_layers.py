"""Finds and reloads the project's layers of a file that an algorithm changed in place. Call on the main thread."""

from __future__ import annotations

from pathlib import Path

from qgis.core import QgsProcessingContext, QgsVectorLayer

from ...engine.core.output_paths import is_same_file
from .data_locations import parse_location


def reload_project_layers(context: QgsProcessingContext, path: Path, table: str = "") -> list[QgsVectorLayer]:
    """Reload and return the layers of `table`, or of every table if it is empty."""
    layers = []
    for layer in context.project().mapLayers().values() if context.project() else ():
        location = parse_location(layer.source()) if layer.providerType() == "ogr" else None
        if location and location.path and is_same_file(location.path, path):
            if table and location.table not in ("", table):
                continue
            layer.reload()
            layer.updateFields()
            layer.updateExtents()
            layer.triggerRepaint()
            layers.append(layer)
    return layers
