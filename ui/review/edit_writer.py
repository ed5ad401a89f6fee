"""Writes feature edits to a result's GeoPackage, in one transaction and with few SQL statements.

It uses GDAL directly. A QGIS layer would switch the file to WAL mode, in which the project's open handles read no rows.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from qgis.core import QgsFeature

from ...bridge.compat import is_null
from ...bridge.gdal_datasets import execute_sql, open_dataset, query_column, require_success, run_transaction
from ...bridge.geopackage_values import convert_attribute, encode_geometry, format_literal, quote_identifier
from .feature_conversion import KEY_FIELD, Edit

_WGS84_SRS_ID = 4326
_INSERT_BATCH_SIZE = 500


def write_feature_edits(path: Path, edits: list[Edit]) -> None:
    """Apply all of `edits` or none. An inserted feature without a key is assigned one."""
    if not edits:
        return
    with open_dataset(path) as dataset, run_transaction(dataset):
        for table in {edit.table for edit in edits}:
            pairs = [(before, after) for edit_table, before, after in edits if edit_table == table]
            writer = _TableWriter(dataset, table.lower())
            writer.insert_features([after for before, after in pairs if before is None])
            writer.update_features((before, after) for before, after in pairs if not (before is None or after is None))
            writer.delete_features([before.id() for before, after in pairs if before is not None and after is None])
            writer.update_extent()


class _TableWriter:
    def __init__(self, dataset: Any, table: str) -> None:
        self._dataset, self._table = dataset, table
        layer = dataset.GetLayerByName(table)
        require_success(layer is not None)
        self._geometry_column: str = layer.GetGeometryColumn()

    def insert_features(self, features: list[QgsFeature]) -> None:
        if not features:
            return
        # The sequence never repeats the key of a deleted row, which an undo may insert again.
        query = f"SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = '{self._table}'"  # nosec B608
        last_fid = int(query_column(self._dataset, query)[0])
        rows = []
        for feature in features:
            if is_null(feature[KEY_FIELD]):
                feature[KEY_FIELD] = last_fid = last_fid + 1
            feature.setId(feature[KEY_FIELD])
            geometry = [encode_geometry(feature.geometry(), _WGS84_SRS_ID)] if self._geometry_column else []
            rows.append(f"({', '.join(map(format_literal, [*feature.attributes(), *geometry]))})")
        columns = ", ".join(map(quote_identifier, filter(None, [*features[0].fields().names(), self._geometry_column])))
        for start in range(0, len(rows), _INSERT_BATCH_SIZE):
            values = ", ".join(rows[start : start + _INSERT_BATCH_SIZE])
            execute_sql(self._dataset, f"INSERT INTO {self._table} ({columns}) VALUES {values}")  # nosec B608

    def update_features(self, pairs: Iterable[tuple[QgsFeature, QgsFeature]]) -> None:
        fids_by_assignments: defaultdict[str, list[int]] = defaultdict(list)
        for before, after in pairs:
            values = zip(after.fields().names(), before.attributes(), after.attributes())
            changes = {name: new for name, old, new in values if convert_attribute(old) != convert_attribute(new)}
            if before.geometry().asWkb() != after.geometry().asWkb():
                changes[self._geometry_column] = encode_geometry(after.geometry(), _WGS84_SRS_ID)
            if changes:
                assignments = (f"{quote_identifier(name)} = {format_literal(value)}" for name, value in changes.items())
                fids_by_assignments[", ".join(assignments)].append(before.id())
        for clause, fids in fids_by_assignments.items():
            execute_sql(self._dataset, f"UPDATE {self._table} SET {clause} WHERE {_match_keys(fids)}")  # nosec B608

    def delete_features(self, fids: list[int]) -> None:
        if fids:
            execute_sql(self._dataset, f"DELETE FROM {self._table} WHERE {_match_keys(fids)}")  # nosec B608

    def update_extent(self) -> None:
        if self._geometry_column:
            execute_sql(self._dataset, f"RECOMPUTE EXTENT ON {self._table}")


def _match_keys(fids: list[int]) -> str:
    return f"{KEY_FIELD} IN ({', '.join(map(str, fids))})"
