"""Assigns roles to a layer's fields, from their names and a sample of their values."""

from __future__ import annotations

import re

from ..addresses.address_parser import parse_location
from ..core.errors import InputError
from .field_patterns import get_field_alternation, get_field_patterns, normalize_field_name
from .field_samples import HOUSE_NUMBER, MINORITY_FRACTION, Columns, FieldMapping, FieldSamples, has_letters
from .street_field_detection import (
    RANGE_ROLES,
    add_name_parts,
    build_street_name_pattern,
    detect_street_fields,
    detect_street_name,
    is_direction,
)

FIELD_ROLES = {
    "streets": ("name", "alias", *RANGE_ROLES, "town", "postcode", "kind"),
    "addresses": ("number", "street", "address", "town", "postcode", "lat", "lon"),
    "venues": ("name", "alias", "type", "number", "street", "address", "town", "postcode", "lat", "lon"),
    "areas": ("name", "alias", "type", "town", "population", "lat", "lon"),
    "places": ("name", "alias", "type", "town", "lat", "lon"),
    "aliases": ("alias", "name", "key"),
}
"""The field roles of each layer role."""

_ROAD_CLASS_FIELDS = "highway|mtfcc"
"""Those of OpenStreetMap and TIGER/Line."""
_POSTCODE = re.compile(
    r"[0-9]{4,5}|[A-Z]{1,2}[0-9][A-Z0-9]?(?: ?[0-9][A-Z]{0,2})?|[A-Z][0-9][A-Z](?: ?[0-9][A-Z][0-9])?"
)
_ADDRESS = re.compile(r"[0-9][\w/-]*,? +\S*[^\W\d].*")
_NUMBER_LAST_ADDRESS = re.compile(r"[^\W\d].*[ ,][0-9]{1,4}[\w/-]*(?:,.*)?")


def detect_fields(layer_role: str, columns: Columns) -> FieldMapping:
    samples = FieldSamples(columns)
    mapping = {role: samples.find_first(*get_field_patterns(role)) for role in ("lat", "lon", "population")}
    mapping["kind"] = samples.find_first(_ROAD_CLASS_FIELDS)
    left = f"{get_field_alternation('left')}?"
    for role in ("town", "postcode"):
        # A street layer has these for each side of the street.
        mapping[role] = samples.find_first(*(f"{left}(?:{pattern}){left}" for pattern in get_field_patterns(role)))
    if layer_role == "streets":
        mapping |= detect_street_fields(samples)
    elif layer_role == "addresses":
        mapping |= _detect_address_fields(samples, is_venue=False)
    elif layer_role == "areas":
        mapping |= _detect_area_fields(samples)
    elif layer_role == "aliases":
        mapping |= _detect_alias_fields(samples)
    else:
        mapping |= _detect_venue_fields(samples) | _detect_address_fields(samples, is_venue=True)
    if mapping["town"] == mapping.get("name"):
        mapping["town"] = []
    return {role: mapping[role] for role in FIELD_ROLES[layer_role] if mapping.get(role)}


def parse_field_mapping(layer_role: str, text: str) -> FieldMapping:
    """Parse "name=PRE_DIR+ST_NAME; alias=", the output of `format_field_mapping`. An empty value disables a role."""
    mapping = {}
    for assignment in filter(str.strip, re.split(r"[;\n]|,(?=[^=,;]*=)", text)):
        role, separator, names = assignment.partition("=")
        role = role.strip().lower()
        if not separator or role not in FIELD_ROLES[layer_role]:
            raise InputError(
                f'"{assignment.strip()}" is not a field mapping for {layer_role}. Write role=FIELD or role=FIELD+FIELD,'
                f" separated by semicolons. The roles are: {', '.join(FIELD_ROLES[layer_role])}."
            )
        mapping[role] = [name.strip() for name in names.split("+") if name.strip()]
    return mapping


def format_field_mapping(mapping: FieldMapping) -> str:
    return "; ".join(f"{role}={'+'.join(names)}" for role, names in mapping.items() if names)


def is_postcode(value: str) -> bool:
    return bool(_POSTCODE.fullmatch(value))


def _detect_address_fields(samples: FieldSamples, is_venue: bool) -> FieldMapping:
    numbers = samples.drop_blank(samples.find_first(*get_field_patterns("house_number"), test=HOUSE_NUMBER.fullmatch))
    if numbers and (street := detect_street_name(samples, is_required=not is_venue)):
        suffixes = samples.find_first(
            *get_field_patterns("house_number_suffix"), test=lambda value: len(value) == 1 and not is_direction(value)
        )
        return {"number": numbers + [name for name in suffixes if name not in street], "street": street}
    patterns = [*get_field_patterns("full_address"), *(() if is_venue else (".*",))]
    return {"address": samples.drop_blank(samples.find_first(*patterns, test=_is_address))}


def _is_address(value: str) -> bool:
    return bool(_ADDRESS.fullmatch(value) or (_NUMBER_LAST_ADDRESS.fullmatch(value) and parse_location(value)))


def _detect_venue_fields(samples: FieldSamples) -> FieldMapping:
    aliases = samples.find_all(*get_field_patterns("alias"), test=has_letters)
    any_name = f"(?!{build_street_name_pattern()}$){get_field_alternation('any_name')}"
    names = samples.find_text_fields(*get_field_patterns("venue_name"), any_name)
    names = names or samples.find_text_fields(*get_field_patterns("weak_venue_name"))[:1]
    if not names:
        text_fields = [name for name in samples.find_text_fields(".*") if name not in aliases]
        names = [name for name in text_fields if samples.compute_fraction(name, _ADDRESS.fullmatch) < MINORITY_FRACTION]
        del names[1:]
    # A field with few distinct values names a district or an operator, not the venue.
    other_names = list(filter(samples.is_distinct, names[1:]))
    return {
        "name": names[:1],
        "alias": [name for name in dict.fromkeys(other_names + aliases) if name not in names[:1]],
        "type": samples.find_first(*get_field_patterns("venue_type"), test=has_letters),
    }


def _detect_area_fields(samples: FieldSamples) -> FieldMapping:
    names = samples.find_text_fields(
        *get_field_patterns("area_name"),
        f"{get_field_alternation('area_name_part')}|{get_field_alternation('any_name')}",
        *get_field_patterns("weak_area_name"),
    )
    postcodes = samples.drop_blank(samples.find_first(*get_field_patterns("area_postcode"), test=is_postcode))
    numbers = samples.find_first(*get_field_patterns("area_number"), test=str.isdigit)
    # In a postcode layer, the name field holds the post town, which many postcodes share.
    if postcodes and names and samples.is_distinct(postcodes[0]) and not samples.is_distinct(names[0]):
        names = []
    name_variants = [
        other
        for other in names[1:]
        if samples.is_contained_in(names[0], other) or samples.is_contained_in(other, names[0])
    ]
    return {
        "name": names[:1] or postcodes or numbers,
        "alias": name_variants + samples.find_all(*get_field_patterns("alias"), test=has_letters),
        "type": samples.find_first(*get_field_patterns("area_type"), test=has_letters),
    }


def _detect_alias_fields(samples: FieldSamples) -> FieldMapping:
    """Detect the alias and the proper name. The key depends on the layer that the table is joined to."""
    aliases = samples.find_first(*get_field_patterns("alias_table_alias"), test=has_letters)
    if aliases:
        # ALIAS_NAME may be accompanied by ALIAS_DIR and ALIAS_TYPE, which are detected without their prefix.
        alias_name = normalize_field_name(aliases[0])
        prefix = re.sub("(?:st|street)?name$", "", alias_name)
        fields_by_part = {
            normalize_field_name(name).removeprefix(prefix) or "name": name
            for name in samples.columns
            if normalize_field_name(name).startswith(prefix)
        }
        part_samples = FieldSamples({part: samples.columns[name] for part, name in fields_by_part.items()})
        aliases = [
            fields_by_part[part] for part in add_name_parts(part_samples, alias_name.removeprefix(prefix) or "name")
        ]
    aliases = aliases or detect_street_name(samples)
    remainder = FieldSamples({name: values for name, values in samples.columns.items() if name not in aliases})
    return {"alias": aliases, "name": detect_street_name(remainder) or _detect_venue_fields(remainder)["name"]}
