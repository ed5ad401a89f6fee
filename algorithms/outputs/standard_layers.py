"""The parameters and geometries of POINTS, POLYGONS, LINES, UNMATCHED and DOCUMENTS."""

from __future__ import annotations

from collections.abc import Sequence

from qgis.core import (
    QgsGeometry,
    QgsPointXY,
    QgsProcessing,
    QgsProcessingAlgorithm,
    QgsProcessingParameterFeatureSink,
    QgsWkbTypes,
)

from ...bridge.styles import get_layer_titles
from ...engine.core.output_schema import Row

_SOURCE_TYPE, _WKB_TYPE = QgsProcessing.SourceType, QgsWkbTypes.Type
GEOMETRY_TYPES = {
    "POINTS": _WKB_TYPE.Point,
    "POLYGONS": _WKB_TYPE.MultiPolygon,
    "LINES": _WKB_TYPE.MultiLineString,
    "UNMATCHED": _WKB_TYPE.NoGeometry,
    "DOCUMENTS": _WKB_TYPE.Point,
}
_SOURCE_TYPES = {
    _WKB_TYPE.Point: _SOURCE_TYPE.TypeVectorPoint,
    _WKB_TYPE.MultiPolygon: _SOURCE_TYPE.TypeVectorPolygon,
    _WKB_TYPE.MultiLineString: _SOURCE_TYPE.TypeVectorLine,
    _WKB_TYPE.NoGeometry: _SOURCE_TYPE.TypeVector,
}


def add_output_parameters(algorithm: QgsProcessingAlgorithm, names: Sequence[str]) -> None:
    for name in names:
        source_type = _SOURCE_TYPES[GEOMETRY_TYPES[name]]
        algorithm.addParameter(
            QgsProcessingParameterFeatureSink(name, get_layer_titles()[name], source_type, optional=True)
        )


def create_geometry(row: Row) -> QgsGeometry | None:
    """Return the row's `shape`, which is hexadecimal WKB, or else the point at its `lat` and `lon`."""
    if "shape" in row:
        geometry = QgsGeometry()
        geometry.fromWkb(bytes.fromhex(row["shape"]))
        geometry.convertToMultiType()
        return geometry
    if row.get("lat") is None:
        return None
    return QgsGeometry.fromPointXY(QgsPointXY(row["lon"], row["lat"]))
