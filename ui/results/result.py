"""A run's layers in the project, and the GeoPackage that stores them."""

from __future__ import annotations

import re
import time
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from qgis.core import (
    QgsDataProvider,
    QgsLayerTreeGroup,
    QgsLayerTreeNode,
    QgsProject,
    QgsProviderRegistry,
    QgsVectorLayer,
)

from ...bridge.layer_export import get_private_table_uri, get_table_uri
from ...bridge.source_links import get_input_paths
from ...bridge.styles import apply_style, get_layer_titles
from ...engine.core import paths

Layers = dict[str, QgsVectorLayer]
"""By output name: POINTS and so on."""

_VERSION = 2
# Stored keys. They are saved with the project and with each table's style, so a result is recognized in either.
_OUTPUT_PROPERTY = "placelens/output"
_VERSION_PROPERTY = "placelens/version"
_TITLE_PROPERTY = "placelens/title"
_BASEMAP_PROPERTY = "placelens/backdrop"
_MAX_STEM_LENGTH = 40


@dataclass
class Result:
    path: Path
    title: str
    version: int
    """The version of the tables' format; 0 if unknown."""
    input_paths: list[Path]
    """The files and directories that were mapped. Only the project stores them."""
    layers: Layers = field(default_factory=dict)
    """The tables that are loaded in the project."""

    @property
    def is_readable(self) -> bool:
        return 1 <= self.version <= _VERSION


def mark_as_basemap(layer: QgsVectorLayer) -> None:
    layer.setCustomProperty(_BASEMAP_PROPERTY, "yes")


def list_result_layers() -> list[QgsVectorLayer]:
    """Return the project's result and basemap layers, which are not offered as input."""
    layers = QgsProject.instance().mapLayers().values()
    return [layer for layer in layers if any(map(layer.customProperty, (_OUTPUT_PROPERTY, _BASEMAP_PROPERTY)))]


def list_project_results() -> list[Result]:
    """Return the project's results, from the top of the layer tree."""
    results: dict[Path, Result] = {}
    for node in QgsProject.instance().layerTreeRoot().findLayers():
        layer = node.layer()
        output = layer and layer.customProperty(_OUTPUT_PROPERTY)
        if not output or not layer.isValid() or layer.providerType() != "ogr":
            continue
        source = QgsProviderRegistry.instance().decodeUri("ogr", layer.source())
        if source.get("layerName") == output.lower():
            path = Path(source["path"])
            if path not in results:
                version = str(layer.customProperty(_VERSION_PROPERTY))
                title = node.parent().name() or path.stem
                results[path] = Result(path, title, int(version) if version.isdecimal() else 0, get_input_paths(layer))
            results[path].layers.setdefault(output, layer)
    return list(results.values())


def open_table(path: Path, output: str, *, styled: bool = False) -> QgsVectorLayer:
    """Return a layer that any thread may open and use, independently of the project's layers of the same file."""
    source = get_private_table_uri(path, output.lower())
    return QgsVectorLayer(
        source, get_layer_titles()[output], "ogr", QgsVectorLayer.LayerOptions(loadDefaultStyle=styled)
    )


def open_tables(path: Path, *, styled: bool = False) -> Layers:
    """Return a layer for each output table that the file has."""
    layers = {output: open_table(path, output, styled=styled) for output in get_layer_titles()}
    return {output: layer for output, layer in layers.items() if layer.isValid()}


def style_result_layers(layers: Layers) -> None:
    """Name and style a run's outputs, and mark them as a result."""
    for output, layer in layers.items():
        layer.setName(get_layer_titles()[output])
        apply_style(layer, output)
        layer.setCustomProperty(_OUTPUT_PROPERTY, output)
        layer.setCustomProperty(_VERSION_PROPERTY, str(_VERSION))


def is_result_group(node: QgsLayerTreeNode) -> bool:
    return bool(node.customProperty(_TITLE_PROPERTY))


def add_layer_group(title: str, layers: Layers) -> None:
    project = QgsProject.instance()
    root = project.layerTreeRoot()
    previous_groups = list(filter(is_result_group, root.findGroups(recursive=True)))
    reruns = [group for group in previous_groups if group.customProperty(_TITLE_PROPERTY) == title]
    for group in previous_groups:
        group.setExpanded(False)
    # A previous run on the same input would be visible wherever this one differs.
    for group in reruns:
        group.setItemVisibilityChecked(False)
    project.addMapLayers(list(layers.values()), addToLegend=False)
    group = QgsLayerTreeGroup(f"{title} ({len(reruns) + 1})" if reruns else title)
    group.setCustomProperty(_TITLE_PROPERTY, title)
    for output in filter(layers.__contains__, get_layer_titles()):
        node = group.addLayer(layers[output])
        node.setExpanded(output == "POINTS")
        node.setItemVisibilityChecked(output != "DOCUMENTS")
    root.insertChildNode(0, group)


def set_data_sources(layers: Mapping[str, QgsVectorLayer], path: Path) -> None:
    """Make layers read from the GeoPackage that they were saved to. They keep their styles."""
    for output, layer in layers.items():
        layer.setDataSource(get_table_uri(path, output.lower()), layer.name(), "ogr", QgsDataProvider.ProviderOptions())


def get_results_directory() -> Path:
    """Return a directory beside the project file, so that both can be moved together, or else the user's own."""
    project_directory = QgsProject.instance().absolutePath()
    if project_directory:
        return Path(project_directory, paths.RESULTS_DIRECTORY_NAME)
    return paths.get_data_directory() / "results"


def create_unique_path(directory: Path, title: str, suffix: str) -> Path:
    return directory / f"{build_file_stem(title)}-{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:4]}.{suffix}"


def build_file_stem(title: str) -> str:
    return "-".join(re.findall(r"\w+", title.lower()))[:_MAX_STEM_LENGTH] or "result"
