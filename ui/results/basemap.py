"""An offline basemap: a world map for a project without other layers, and the streets of gazetteers."""

from __future__ import annotations

from pathlib import Path

from qgis.core import (
    QgsApplication,
    QgsCoordinateReferenceSystem,
    QgsFillSymbol,
    QgsLineSymbol,
    QgsProject,
    QgsSingleSymbolRenderer,
    QgsSymbol,
    QgsVectorLayer,
)

from ...bridge.layer_export import get_table_uri, open_unstyled
from ...bridge.translation import tr
from ...engine.core.gazetteer_info import GazetteerInfo
from ...engine.core.output_paths import is_same_file
from .result import is_result_group, list_result_layers, mark_as_basemap

_LAND_COLOR, _BORDER_COLOR, _STREET_COLOR = "#f3f0e8", "#c4bfb3", "#cfcabd"
_STREETS_MIN_SCALE = 400_000


def add_basemap() -> None:
    """Add QGIS's own world map."""
    world = Path(QgsApplication.pkgDataPath(), "resources", "data", "world_map.gpkg")
    land = QgsFillSymbol.createSimple({"color": _LAND_COLOR, "outline_color": _BORDER_COLOR, "outline_width": "0.15"})
    layer = _create_layer(get_table_uri(world, "states_provinces"), tr("World"), land)
    if layer.isValid():
        QgsProject.instance().layerTreeRoot().addLayer(QgsProject.instance().addMapLayer(layer, addToLegend=False))


def add_street_layers(gazetteers: list[GazetteerInfo]) -> None:
    """Insert the streets of each gazetteer directly below the results, unless the project already has them."""
    project = QgsProject.instance()
    for info in gazetteers:
        if _find_street_layers(info.path):
            continue
        symbol = QgsLineSymbol.createSimple({"color": _STREET_COLOR, "width": "0.2"})
        title = tr("Streets of {name}").format(name=info.name.partition(",")[0])
        layer = _create_layer(f"{get_table_uri(info.path, 'streets')}|geometrytype=LineString", title, symbol)
        layer.setScaleBasedVisibility(True)
        layer.setMinimumScale(_STREETS_MIN_SCALE)
        nodes = project.layerTreeRoot().children()
        index = max((index + 1 for index, node in enumerate(nodes) if is_result_group(node)), default=0)
        project.layerTreeRoot().insertLayer(index, project.addMapLayer(layer, addToLegend=False))


def remove_street_layers(gazetteer_path: Path) -> None:
    QgsProject.instance().removeMapLayers([layer.id() for layer in _find_street_layers(gazetteer_path)])


def _find_street_layers(gazetteer_path: Path) -> list[QgsVectorLayer]:
    layers = list_result_layers()
    return [layer for layer in layers if is_same_file(Path(layer.source().partition("|")[0]), gazetteer_path)]


def set_web_mercator() -> None:
    """Replace EPSG:4326, which distorts angles, as the project's CRS. Any other CRS is the user's choice."""
    if QgsProject.instance().crs().authid() == "EPSG:4326":
        QgsProject.instance().setCrs(QgsCoordinateReferenceSystem("EPSG:3857"))


def _create_layer(source: str, title: str, symbol: QgsSymbol) -> QgsVectorLayer:
    layer = open_unstyled(source, title)
    layer.setRenderer(QgsSingleSymbolRenderer(symbol))
    layer.setReadOnly(True)
    mark_as_basemap(layer)
    return layer
