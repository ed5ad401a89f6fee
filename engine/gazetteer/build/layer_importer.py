"""Imports a user's layers into a gazetteer, and logs what it used from each."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from functools import partial

import shapely

from ...addresses.address_parser import parse_location, parse_streets
from ...core.errors import InputError
from ...core.input_table import InputTable
from ...geometry.centroids import compute_centroid
from ...geometry.geodesy import LatLon
from ...layers.field_detection import FIELD_ROLES, format_field_mapping, is_postcode, parse_field_mapping
from ...layers.layer import InvalidRowError, Layer, Row
from ...layers.street_field_detection import RANGE_ROLES
from ...text.display_names import format_display_name
from .aliases import AliasJoin, AliasTable
from .builder import Builder
from .place_types import (
    create_entry,
    estimate_area_type,
    extract_name_suffixes,
    find_area_type,
    get_label,
    parse_population,
)

_MAX_CITY_LIMIT_ROWS = 5
_MAX_ADDRESSED_VENUE_RADIUS_M = 120
"""The centroid of a larger venue is too far from its address."""
_NON_ROAD_CLASS = re.compile(r"[A-RT-Z][0-9]{4}|proposed|construction|platform")
"""TIGER's edges include rivers, railways and borders; its road classes start with S."""
_MAX_INVALID_ROW_FRACTION = 0.5
"""If so many rows are invalid, the cause is the layer's, such as swapped columns."""

RowImporter = Callable[[Row], bool]
"""Imports one row, and returns whether it was used."""


class LayerImporter:
    def __init__(self, builder: Builder, field_overrides: Mapping[str, str], log: Callable[[str], None]) -> None:
        self._builder = builder
        self._staging = builder.staging
        self._log = log
        self._overrides = {role: parse_field_mapping(role, field_overrides.get(role) or "") for role in FIELD_ROLES}
        self._unused_overrides = {role: dict(mapping) for role, mapping in self._overrides.items()}
        self._alias_joins: list[AliasJoin] = []

    def import_layer(self, role: str, table: InputTable) -> None:
        """Import one layer. Alias tables must be imported before the layers that they are joined to."""
        layer = Layer(role, table, self._overrides[role])
        for field_role in layer.applied_overrides:
            self._unused_overrides[role].pop(field_role, None)
        if layer.is_empty:
            self._log(f'"{layer.name}" has no rows.')
            return
        self._log(f'Fields of "{layer.name}" ({role}): {format_field_mapping(layer.field_mapping) or "none"}')
        if role == "aliases":
            self._builder.alias_tables.append(AliasTable(layer))
            return
        if role == "streets" and not layer.has_lines:
            raise InputError(f'"{layer.name}" has no lines. Give a layer of street centre lines as STREETS.')
        if not layer.has_shapes:
            layer.require_fields("lat", "lon")
        self._join_alias_tables(layer)
        if role == "areas" and not layer.has_field("name"):
            self._import_city_limits(layer)
        else:
            self._import_rows(layer, self._create_row_importer(layer))

    def check_overrides_used(self) -> None:
        for role, mapping in self._unused_overrides.items():
            if mapping:
                raise InputError(
                    f"No layer of {role} has the fields in {format_field_mapping(mapping)}. Check their spelling."
                )

    def _join_alias_tables(self, layer: Layer) -> None:
        self._alias_joins = []
        for table in self._builder.alias_tables if layer.role != "addresses" else ():
            if join := table.join_layer(layer):
                self._alias_joins.append(join)
                self._log(f'  Aliases from "{table.layer.name}" are joined on {join.key_field}.')

    def _create_row_importer(self, layer: Layer) -> RowImporter:
        if layer.role == "addresses":
            if not layer.has_field("address"):
                layer.require_fields("number", "street")
            return self._import_address
        layer.require_fields("name")
        name_fields = layer.field_mapping["name"]
        if layer.role == "streets":
            if not all(map(layer.has_field, RANGE_ROLES)):
                self._log("  It has no address ranges, so house numbers need address points.")
            core_field = max(name_fields, key=lambda field: sum(map(len, set(layer.sample[field]))))
            return partial(self._import_street, core_field, layer.has_field("kind"))
        if layer.role == "areas":
            are_postcodes = all(is_postcode(value) for value in layer.sample[name_fields[0]] if value)
            return partial(self._import_area, are_postcodes, [name_fields[0], layer.name])
        return partial(self._import_venue, layer.name) if layer.role == "venues" else self._import_user_place

    def _import_rows(self, layer: Layer, import_row: RowImporter) -> None:
        used_count = invalid_count = row_count = 0
        first_error = None
        for row in layer.iter_rows():
            row_count += 1
            try:
                used_count += import_row(row)
            except InvalidRowError as error:
                # The user wrote each of their own places, and can correct it.
                if layer.role == "places":
                    raise
                first_error = first_error or error
                invalid_count += 1
        if first_error and invalid_count >= _MAX_INVALID_ROW_FRACTION * row_count:
            raise first_error
        remainder = "" if used_count == row_count else "; the rest have no name, no valid geometry or another class"
        self._log(f"  {used_count:,} of {row_count:,} rows used{remainder}.")
        if first_error:
            self._log(f"  Rows skipped for an invalid position: {invalid_count:,}. {first_error}")

    def _get_aliases(self, row: Row) -> list[str]:
        return row.get_aliases() + [alias for join in self._alias_joins for alias in join.get_aliases(row)]

    def _import_street(self, core_field: str, has_road_class: bool, row: Row) -> bool:
        """`core_field` is the name field that is not a direction or a type. Those alone are not a name."""
        names = [row["name"]] if row.get_field(core_field) else []
        names += self._get_aliases(row)
        is_road = not has_road_class or (row["kind"] and not _NON_ROAD_CLASS.fullmatch(row["kind"]))
        shape = row.get_shape() if names and is_road else None
        if shape is None:
            return False
        self._staging.add_street(names, shape, row["town"], [row[role] for role in RANGE_ROLES])
        if postcode := row["postcode"]:
            centroid = shape.centroid
            self._staging.add_postcode(postcode, LatLon(centroid.y, centroid.x))
        return True

    def _import_address(self, row: Row) -> bool:
        position = row.get_position()
        if position is None:
            return False
        self._staging.add_postcode(row["postcode"], position)
        return self._staging.add_address(*_get_number_and_street(row), position, row["town"])

    def _import_venue(self, layer_name: str, row: Row) -> bool:
        shape = row.get_shape() if row["name"] else None
        if shape is None:
            return False
        entry = create_entry(format_display_name(row["name"]), "venue", "venue", shape)
        entry = entry._replace(town=format_display_name(row["town"]))
        self._builder.add_venue(entry, self._get_aliases(row), shape, row["type"], layer_name)
        position = LatLon(entry.lat, entry.lon)
        self._staging.add_postcode(row["postcode"], position)
        if entry.radius_m <= _MAX_ADDRESSED_VENUE_RADIUS_M:
            self._staging.add_address(*_get_number_and_street(row), position, entry.town, is_venue=True)
        return True

    def _import_area(self, are_postcodes: bool, layer_descriptions: list[str], row: Row) -> bool:
        shape = row.get_shape() if row["name"] else None
        if shape is None:
            return False
        name, aliases, centroid = row["name"], self._get_aliases(row), compute_centroid(shape)
        place_type = "postcode"
        if not are_postcodes:
            place_type = find_area_type([*extract_name_suffixes(name, aliases), row["type"], *layer_descriptions])
            place_type = place_type or estimate_area_type(name, centroid.radius_m, bool(row["town"]))
            name = f"{place_type.title()} {name}" if name.isdigit() else format_display_name(name.replace("_", " "))
        entry = create_entry(name, get_label(place_type), place_type, centroid)
        entry = entry._replace(town=format_display_name(row["town"]), population=parse_population(row["population"]))
        self._builder.add_place(entry, aliases, shape)
        return True

    def _import_user_place(self, row: Row) -> bool:
        shape = row.get_shape() if row["name"] else None
        if shape is None:
            return False
        place_type = row["type"].lower() or ("area" if shape.area else "venue")
        label = get_label(place_type, default="area" if shape.area else "venue")
        entry = create_entry(row["name"], label, place_type, shape)._replace(town=row["town"], is_user_defined=True)
        self._builder.add_place(entry, self._get_aliases(row), shape, is_in_region=False)
        return True

    def _import_city_limits(self, layer: Layer) -> None:
        """Import unnamed polygons as the boundary of the largest town inside. Cities often publish limits so."""
        shapes = [shape for row in layer.iter_rows() if (shape := row.get_shape())]
        boundary = shapely.union_all(shapely.make_valid(shapes)) if 0 < len(shapes) <= _MAX_CITY_LIMIT_ROWS else None
        town = self._builder.region.find_largest_town(boundary) if boundary else None
        if town is None:
            layer.require_fields("name")
            return
        self._log(f"  It has no name field, and is used as the boundary of {town.name}.")
        self._builder.add_place(town, (), boundary)


def _get_number_and_street(row: Row) -> tuple[str, str]:
    if number := row["number"]:
        street = row["street"]
        # Some sources have the whole address in both fields: "32-34 WILLOW AVE" and "32-34 Willow Avenue".
        leading_number, _, remainder = number.partition(" ")
        first_word, _, street_remainder = street.partition(" ")
        if len(remainder) > 1 and first_word.casefold() == leading_number.casefold():
            return leading_number, street_remainder
        return number, street
    mention = parse_streets(row["address"])
    if not (mention and mention.kind == "address"):
        # The gazetteer's language is not known yet, and this parser selects one by the street type.
        mention = parse_location(row["address"])
    parts = {part.label: part.text for part in reversed(mention.parts)} if mention and mention.kind == "address" else {}
    return parts.get("number", ""), parts.get("street", "")
