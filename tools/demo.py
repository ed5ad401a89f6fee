"""Maps the sample articles in QGIS, and writes a GeoPackage, a project and an image to the given directory."""

from __future__ import annotations

import os
import sys
from pathlib import Path

from qgis.core import (
    QgsApplication,
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsExpressionContext,
    QgsExpressionContextUtils,
    QgsFillSymbol,
    QgsLineSymbol,
    QgsMapRendererParallelJob,
    QgsMapSettings,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProject,
    QgsRectangle,
    QgsReferencedRectangle,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QSettings, QSize
from qgis.PyQt.QtGui import QColor

from placelens import classFactory
from placelens.bridge.layer_export import save_geopackage
from placelens.bridge.styles import apply_style
from placelens.engine.core.output_schema import COLUMNS
from placelens.ui.run.sample import STORIES_DIRECTORY, STREETS_EXTENT, create_build_parameters

MAP_EXTENT = QgsRectangle(*STREETS_EXTENT)
IMAGE_SIZE = QSize(1400, 920)
BACKGROUND_COLOR = QColor("#dfeaf2")


class ConsoleFeedback(QgsProcessingFeedback):
    def pushInfo(self, text: str) -> None:
        print(text, flush=True)

    setProgressText = reportError = pushInfo


def run_algorithm(algorithm: str, parameters: dict[str, object], context: QgsProcessingContext) -> dict[str, str]:
    instance = QgsApplication.processingRegistry().createAlgorithmById(f"placelens:{algorithm}")
    results, _ = instance.run(parameters, context, ConsoleFeedback(), catchExceptions=False)
    return results


def map_samples(geopackage: Path, gazetteer: Path) -> list[QgsVectorLayer]:
    context = QgsProcessingContext()
    run_algorithm("setup", {}, context)
    run_algorithm("buildgazetteer", create_build_parameters(gazetteer), context)
    outputs = dict.fromkeys(COLUMNS, "TEMPORARY_OUTPUT")
    results = run_algorithm(
        "mapfiles", {"FOLDER": str(STORIES_DIRECTORY), "GAZETTEER": str(gazetteer), **outputs}, context
    )
    layers = {}
    for output in ("POINTS", "LINES", "POLYGONS", "DOCUMENTS", "UNMATCHED"):
        layers[output.lower()] = context.takeResultLayer(results[output])
        apply_style(layers[output.lower()], output)
    sources = save_geopackage(layers, geopackage)
    return [QgsVectorLayer(source, table.capitalize(), "ogr") for table, source in sources.items()]


def load_basemap() -> QgsVectorLayer:
    world = Path(QgsApplication.pkgDataPath(), "resources", "data", "world_map.gpkg")
    layer = QgsVectorLayer(f"{world}|layername=states_provinces", "Base map", "ogr")
    layer.renderer().setSymbol(QgsFillSymbol.createSimple({"color": "#faf8f2", "outline_color": "#c8c4b8"}))
    return layer


def load_streets(gazetteer: Path) -> QgsVectorLayer:
    layer = QgsVectorLayer(f"{gazetteer}|layername=streets|geometrytype=LineString", "Streets (approximate)", "ogr")
    layer.renderer().setSymbol(QgsLineSymbol.createSimple({"color": "#c8c4b8", "width": "0.4"}))
    return layer


def render_map(project: QgsProject, extent: QgsRectangle, image_path: Path) -> None:
    settings = QgsMapSettings()
    settings.setLayers(project.layerTreeRoot().checkedLayers())
    settings.setDestinationCrs(project.crs())
    settings.setOutputSize(IMAGE_SIZE)
    settings.setExtent(extent)
    settings.setBackgroundColor(BACKGROUND_COLOR)
    # Given to the constructor in a list, the scope would be freed twice on QGIS 3.22.
    context = QgsExpressionContext()
    context.appendScope(QgsExpressionContextUtils.mapSettingsScope(settings))
    settings.setExpressionContext(context)
    job = QgsMapRendererParallelJob(settings)
    job.start()
    job.waitForFinished()
    job.renderedImage().save(str(image_path))


def create_demo(directory: Path) -> None:
    gazetteer = directory / "gazetteer.gpkg"
    points, lines, polygons, documents, unmatched = map_samples(directory / "placelens.gpkg", gazetteer)
    project = QgsProject.instance()
    project.setCrs(QgsCoordinateReferenceSystem("EPSG:3857"))
    project.setBackgroundColor(BACKGROUND_COLOR)
    for layer in (load_basemap(), load_streets(gazetteer), unmatched, documents, polygons, lines, points):
        project.addMapLayer(layer)
    project.layerTreeRoot().findLayer(documents).setItemVisibilityChecked(False)
    extent = QgsCoordinateTransform(points.crs(), project.crs(), project).transformBoundingBox(MAP_EXTENT)
    project.viewSettings().setDefaultViewExtent(QgsReferencedRectangle(extent, project.crs()))
    project.write(str(directory / "placelens.qgz"))
    render_map(project, extent, directory / "placelens.png")
    project.clear()
    print(f"Open {directory / 'placelens.qgz'} in QGIS, or look at {directory / 'placelens.png'}.")


if __name__ == "__main__":
    # Outside the desktop, Qt would keep its settings in the user's own configuration directory.
    QSettings.setPath(QSettings.Format.NativeFormat, QSettings.Scope.UserScope, os.environ["QGIS_CUSTOM_CONFIG_PATH"])
    application = QgsApplication([], False)
    application.initQgis()
    plugin = classFactory(None)
    plugin.initProcessing()
    create_demo(Path(sys.argv[1]).absolute())
    plugin.unload()
    application.exitQgis()
