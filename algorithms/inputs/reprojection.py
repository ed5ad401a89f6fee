"""Reads a layer of any CRS in EPSG:4326, with or without a network."""

from __future__ import annotations

import math

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsCoordinateTransformContext,
    QgsCsException,
    QgsDatumTransform,
    QgsFeatureRequest,
    QgsPointXY,
)


def create_wgs84_request(
    crs: QgsCoordinateReferenceSystem, sample: QgsPointXY, context: QgsCoordinateTransformContext
) -> QgsFeatureRequest:
    """Return a request for features in WGS 84. `sample` is a point of the layer, in `crs`.

    PROJ may choose a datum grid that it has to download, and offline every point then transforms to infinity. The best
    transformation without a grid is within metres of it.
    """
    wgs84 = QgsCoordinateReferenceSystem("EPSG:4326")
    if crs.isValid() and _transform_point(sample, crs, wgs84, context) is None:
        for operation in QgsDatumTransform.operations(crs, wgs84):
            gridless_context = QgsCoordinateTransformContext()
            gridless_context.addCoordinateOperation(crs, wgs84, operation.proj)
            point = None if operation.grids else _transform_point(sample, crs, wgs84, gridless_context)
            if point is not None and (operation.bounds.isEmpty() or operation.bounds.contains(point)):
                context = gridless_context
                break
    return QgsFeatureRequest().setDestinationCrs(wgs84, context)


def _transform_point(
    point: QgsPointXY,
    source: QgsCoordinateReferenceSystem,
    target: QgsCoordinateReferenceSystem,
    context: QgsCoordinateTransformContext,
) -> QgsPointXY | None:
    try:
        point = QgsCoordinateTransform(source, target, context).transform(point)
    except QgsCsException:
        return None
    return point if math.isfinite(point.x()) and math.isfinite(point.y()) else None
