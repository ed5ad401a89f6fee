"""Alias tables: alternative names for streets and places, joined by an identifier or by the proper name."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from ...addresses.street_names import parse_street
from ...layers.field_patterns import normalize_field_name
from ...layers.layer import Layer, Row

_MIN_UNIQUE_FRACTION = 0.9
_IDENTIFIER_SUFFIXES = ("id", "key", "cnn")
_GENERATED_FIELDS = frozenset(["fid", "objectid", "oid", "gid", "ogcfid", "globalid", "shapeleng", "shapelength"])
"""GIS programs add these to every table, so equal values in two tables are unrelated."""


class AliasJoin(NamedTuple):
    key_field: str
    get_aliases: Callable[[Row], list[str]]


class AliasTable:
    def __init__(self, layer: Layer) -> None:
        layer.require_fields("alias")
        self.layer = layer
        self._rows = [row for row in layer.iter_rows() if row["alias"]]
        self._indexes_by_name = self._index_rows(lambda row: _get_name_key(row["name"]))
        self._matched_indexes: set[int] = set()

    def find_aliases(self, name: str) -> list[str]:
        """Return the aliases whose proper name is `name`."""
        return self._collect_aliases(self._indexes_by_name.get(_get_name_key(name), []))

    def join_layer(self, target: Layer) -> AliasJoin | None:
        """Join this table to `target` on a shared identifier field. Return None if they share none."""
        key_fields = self._find_key_fields(target)
        if key_fields is None:
            return None
        target_field, alias_field = key_fields
        indexes_by_key = self._index_rows(lambda row: row.get_field(alias_field))
        # An alias then applies to one row of `target`, not to all rows that have its proper name.
        self._indexes_by_name = {}
        return AliasJoin(
            target_field, lambda row: self._collect_aliases(indexes_by_key.get(row.get_field(target_field), []))
        )

    def format_summary(self) -> str:
        return f'{len(self._matched_indexes):,} of {len(self._rows):,} aliases in "{self.layer.name}" were matched.'

    def _index_rows(self, get_key: Callable[[Row], str]) -> dict[str, list[int]]:
        indexes = defaultdict(list)
        for index, row in enumerate(self._rows):
            indexes[get_key(row)].append(index)
        indexes.pop("", None)
        return indexes

    def _collect_aliases(self, indexes: list[int]) -> list[str]:
        self._matched_indexes.update(indexes)
        # Several alias fields are the parts of one street name; a single field may list several aliases.
        if len(self.layer.field_mapping["alias"]) > 1:
            return [self._rows[index]["alias"] for index in indexes]
        return [alias for index in indexes for alias in self._rows[index].get_aliases()]

    def _find_key_fields(self, target: Layer) -> tuple[str, str] | None:
        """Return the names, in `target` and in this table, of a shared field that identifies the rows of `target`."""
        mapping = self.layer.field_mapping
        name_fields = {*mapping.get("name", ()), *mapping["alias"]}
        candidates = [
            field
            for field in self.layer.fields
            if field not in name_fields and normalize_field_name(field) not in _GENERATED_FIELDS
        ]
        alias_fields = {normalize_field_name(field): field for field in mapping.get("key", candidates)}
        for field, values in target.sample.items():
            normalized_name = normalize_field_name(field)
            is_unique = len(set(values)) >= _MIN_UNIQUE_FRACTION * len(values)
            is_identifier = is_unique and normalized_name.endswith(_IDENTIFIER_SUFFIXES)
            if normalized_name in alias_fields and (is_identifier or "key" in mapping):
                return field, alias_fields[normalized_name]
        return None


def _get_name_key(name: str) -> str:
    return parse_street(name).identity if name else ""
