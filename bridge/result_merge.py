"""Merges the rows of an update into a result's GeoPackage, in one transaction."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any, get_args

from osgeo import ogr

from ..engine.core.corrections import Verdict
from ..engine.core.errors import InputError
from ..engine.core.output_schema import SHAPE_TABLES
from ..engine.core.records import Document
from .gdal_datasets import open_dataset, query_column, require_success, run_transaction
from .geopackage_values import format_literal
from .translation import tr


def read_documents(path: Path, table: str, doc_ids: Collection[str] | None = None) -> list[Document]:
    with open_dataset(path, update=False) as dataset:
        layer = _get_layer(dataset, table)
        features = layer if doc_ids is None else _select_features(layer, "doc_id", doc_ids)
        return [Document(feature["doc_id"], feature["source"] or "", feature["text"] or "") for feature in features]


def list_reviewed_ids(path: Path, tables: Mapping[str, str], doc_ids: Collection[str]) -> set[str]:
    """Return those of `doc_ids` that have a mention with a verdict."""
    with open_dataset(path, update=False) as dataset:
        return {
            feature["doc_id"]
            for output in tables.keys() & {"POINTS", "UNMATCHED"}
            for feature in _select_features(_get_layer(dataset, tables[output]), "review_state", get_args(Verdict))
        }.intersection(doc_ids)


def merge_result(target: Path, staged_path: Path, tables: Mapping[str, str], removed_ids: Collection[str]) -> None:
    """Replace the rows of the staged documents, and delete those of `removed_ids`. `tables` is by output."""
    with open_dataset(staged_path) as staged, open_dataset(target) as dataset:
        layers = {output: (_get_layer(staged, table), _get_layer(dataset, table)) for output, table in tables.items()}
        doc_ids = {*removed_ids, *(feature["doc_id"] for feature in layers["DOCUMENTS"][0])}
        staged_points, points = layers["POINTS"]
        place_ids = {feature["place_id"] for feature in (*staged_points, *_select_features(points, "doc_id", doc_ids))}
        # Otherwise the text of the deleted rows would remain in the file's free pages.
        query_column(dataset, "PRAGMA secure_delete = ON")
        with run_transaction(dataset):
            for output, (source, layer) in layers.items():
                if output not in SHAPE_TABLES:
                    _delete_features(layer, list(_select_features(layer, "doc_id", doc_ids)))
                    _append_features(source, layer, source)
            mention_doc_ids = _group_doc_ids_by_place(points, place_ids)
            for output in layers.keys() & SHAPE_TABLES:
                _merge_shapes(*layers[output], mention_doc_ids)


def _get_layer(dataset: Any, table: str) -> Any:
    if (layer := dataset.GetLayerByName(table)) is None:
        raise InputError(tr('The table "{table}" of the result is missing. Map the input again.').format(table=table))
    return layer


def _select_features(layer: Any, column: str, values: Collection[str]) -> Iterator[Any]:
    literals = ", ".join(format_literal(value) for value in values if value)
    require_success(layer.SetAttributeFilter(f'"{column}" IN ({literals})') == ogr.OGRERR_NONE)
    yield from layer
    layer.SetAttributeFilter(None)


def _delete_features(layer: Any, features: list[Any]) -> None:
    for feature in features:
        require_success(layer.DeleteFeature(feature.GetFID()) == ogr.OGRERR_NONE)


def _append_features(source: Any, layer: Any, features: Any) -> None:
    """Copy `features` of the layer `source`. A column that only the new input has is added."""
    for field in source.schema:
        if layer.FindFieldIndex(field.GetName(), True) < 0:
            require_success(layer.CreateField(field) == ogr.OGRERR_NONE)
    field_indexes = [layer.FindFieldIndex(field.GetName(), True) for field in source.schema]
    for source_feature in features:
        feature = ogr.Feature(layer.GetLayerDefn())
        feature.SetFromWithMap(source_feature, True, field_indexes)
        require_success(layer.CreateFeature(feature) == ogr.OGRERR_NONE)


def _group_doc_ids_by_place(points: Any, place_ids: set[str]) -> dict[str, list[str]]:
    """Return the `doc_id` of each mention of each of `place_ids`."""
    doc_ids: dict[str, list[str]] = {place_id: [] for place_id in place_ids}
    points.SetIgnoredFields(
        [field.GetName() for field in points.schema if field.GetName() not in ("doc_id", "place_id")]
    )
    for feature in _select_features(points, "place_id", place_ids):
        doc_ids[feature["place_id"]].append(feature["doc_id"])
    points.SetIgnoredFields([])
    return doc_ids


def _merge_shapes(source: Any, layer: Any, mention_doc_ids: dict[str, list[str]]) -> None:
    existing_ids = {feature["place_id"] for feature in _select_features(layer, "place_id", mention_doc_ids)}
    _append_features(source, layer, [feature for feature in source if feature["place_id"] not in existing_ids])
    for feature in list(_select_features(layer, "place_id", mention_doc_ids)):
        if doc_ids := mention_doc_ids[feature["place_id"]]:
            feature["mentions"], feature["documents"] = len(doc_ids), len(set(doc_ids))
            require_success(layer.SetFeature(feature) == ogr.OGRERR_NONE)
        else:
            _delete_features(layer, [feature])
