"""Exports a result to a file that the user chose."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from qgis.core import QgsFeatureRequest, QgsProject, QgsProviderRegistry, QgsVectorFileWriter, QgsVectorLayer
from qgis.PyQt.QtXml import QDomDocument

from ...bridge.layer_export import save_geopackage, write_layer
from ...bridge.run_record import read_run_record, write_run_record
from ...bridge.source_links import remove_input_paths
from ...bridge.translation import tr
from ...engine.core import paths
from ...engine.core.errors import InputError
from ...engine.core.output_paths import is_same_file
from .coverage_tables import list_coverage_layers, open_coverage_tables
from .layer_filter import RowFilter, remove_filter_properties
from .result import Layers, Result, open_tables


def prepare_geopackage_export(result: Result, target: Path) -> Callable[[], object]:
    """Capture the layers' current styles, and return a function that saves them with the tables on any thread."""
    for layer in QgsProject.instance().mapLayers().values():
        source = QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source()).get("path")
        if source and is_same_file(Path(source), target):
            message = tr('The layer "{layer}" is read from {file}, so it cannot be replaced. Choose another name.')
            raise InputError(message.format(layer=layer.name(), file=target.name))
    styles = {}
    for output, layer in {**result.layers, **list_coverage_layers(result.path)}.items():
        if layer.isEditable():
            raise InputError(tr('Stop editing the layer "{layer}" first.').format(layer=layer.name()))
        styles[output] = QDomDocument()
        layer.exportNamedStyle(styles[output])

    def export() -> object:
        tables = {**open_tables(result.path, styled=True), **open_coverage_tables(result.path)}
        for output, style in styles.items():
            tables[output].importNamedStyle(style)
            remove_input_paths(tables[output])
            remove_filter_properties(tables[output])
        sources = save_geopackage({output.lower(): table for output, table in tables.items()}, target)
        if record := read_run_record(result.path):
            write_run_record(target, record)
        return sources

    return export


def filter_tables(tables: Layers, row_filter: RowFilter | None) -> Layers:
    """Return copies in memory of the rows that match, with the counts of those rows, or else `tables` itself."""
    if row_filter is None:
        return tables
    copies = {}
    for output, table in tables.items():
        copies[output] = layer = table.materialize(QgsFeatureRequest().setFilterFids(row_filter.fids[output]))
        if counts := row_filter.shape_counts.get(output):
            indexes = [layer.fields().indexOf(name) for name in ("mentions", "documents")]
            values = {feature.id(): dict(zip(indexes, counts[feature["place_id"]])) for feature in layer.getFeatures()}
            layer.dataProvider().changeAttributeValues(values)
    return copies


def export_geojson(layer: QgsVectorLayer, target: Path) -> None:
    options = QgsVectorFileWriter.SaveVectorOptions()
    options.driverName = "GeoJSON"
    options.layerOptions = ["RFC7946=YES"]
    with paths.replace_atomically(target) as staged_path:
        write_layer(layer, staged_path, options)
