"""Computes extents in degrees around places, and zooms the canvas to them."""

from __future__ import annotations

import math
from collections.abc import Iterable

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsCsException,
    QgsFeatureRequest,
    QgsGeometry,
    QgsPointXY,
    QgsProject,
    QgsRectangle,
    QgsUnitTypes,
    QgsVectorLayer,
)
from qgis.gui import QgsMapCanvas

from ...engine.core.records import Extent, Place

_MIN_MARGIN_M = 600
_MARGIN_RADIUS_FACTOR = 2.5
_MARGIN_FRACTION = 0.15
_OVERVIEW_SAMPLE_SIZE = 1000
_OUTLIER_FRACTION = 0.08
_MAX_LOCAL_RADIUS_M = 100_000
_MAX_FLASH_COUNT = 500
_MAX_EXTENT = QgsRectangle(-180, -85, 180, 85)


def create_canvas_transform(canvas: QgsMapCanvas) -> QgsCoordinateTransform:
    """Return the transform from EPSG:4326 to the CRS of `canvas`."""
    wgs84 = QgsCoordinateReferenceSystem("EPSG:4326")
    return QgsCoordinateTransform(wgs84, canvas.mapSettings().destinationCrs(), QgsProject.instance())


def compute_place_extent(*places: Place) -> QgsRectangle:
    extent = QgsRectangle(places[0].lon, places[0].lat, places[0].lon, places[0].lat)
    for place in places:
        extent.combineExtentWith(place.lon, place.lat)
    return _add_margin(extent, min(place.radius_m for place in places))


def compute_overview_extent(points: QgsVectorLayer) -> QgsRectangle | None:
    """Return the extent of most of `points`. Outliers are excluded, since local news also names distant places."""
    request = QgsFeatureRequest().setLimit(_OVERVIEW_SAMPLE_SIZE)
    rows = [(feature["lon"], feature["lat"], feature["radius_m"]) for feature in points.getFeatures(request)]
    return compute_positions_extent(rows)


def compute_positions_extent(rows: list[tuple[float, float, float]]) -> QgsRectangle | None:
    """Each row has a longitude, a latitude and a radius in meters."""
    if not rows:
        return None
    lons, lats, _ = map(sorted, zip(*([row for row in rows if row[-1] < _MAX_LOCAL_RADIUS_M] or rows)))
    outlier_count = int(_OUTLIER_FRACTION * len(lons))
    extent = QgsRectangle(lons[outlier_count], lats[outlier_count], lons[-1 - outlier_count], lats[-1 - outlier_count])
    return _add_margin(extent, min(radius_m for *_, radius_m in rows))


def compute_bounding_box(place: Place, distance_m: float) -> Extent:
    """Return the box that extends `distance_m` from `place` in each direction, clipped to the globe."""
    lat_margin = convert_to_degrees(distance_m)
    lon_margin = lat_margin / max(math.cos(math.radians(place.lat)), 0.01)
    west, east = max(place.lon - lon_margin, -180), min(place.lon + lon_margin, 180)
    south, north = max(place.lat - lat_margin, -90), min(place.lat + lat_margin, 90)
    return Extent(*(round(side, 4) for side in (west, south, east, north)))


def zoom_to_extent(canvas: QgsMapCanvas, wgs84_extent: QgsRectangle) -> None:
    """The canvas does not move if its CRS cannot represent `wgs84_extent`."""
    try:
        extent = create_canvas_transform(canvas).transformBoundingBox(wgs84_extent.intersect(_MAX_EXTENT))
    except QgsCsException:
        return
    if extent.isFinite() and not extent.isEmpty():
        canvas.setExtent(extent)
        canvas.refresh()


def flash_positions(canvas: QgsMapCanvas, positions: Iterable[tuple[float, float]]) -> None:
    """Each position is a longitude and a latitude."""
    geometries = [QgsGeometry.fromPointXY(QgsPointXY(*position)) for position in set(positions)]
    canvas.flashGeometries(geometries[:_MAX_FLASH_COUNT], QgsCoordinateReferenceSystem("EPSG:4326"))


def _add_margin(extent: QgsRectangle, radius_m: float) -> QgsRectangle:
    min_margin = convert_to_degrees(max(_MARGIN_RADIUS_FACTOR * radius_m, _MIN_MARGIN_M))
    return extent.buffered(max(_MARGIN_FRACTION * max(extent.width(), extent.height()), min_margin))


def convert_to_degrees(meters: float) -> float:
    units = QgsUnitTypes.DistanceUnit
    return float(meters * QgsUnitTypes.fromUnitToUnitFactor(units.DistanceMeters, units.DistanceDegrees))
