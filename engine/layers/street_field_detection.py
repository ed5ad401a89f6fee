"""Detects the fields that hold a street's name and its address ranges."""

from __future__ import annotations

import re

from ..addresses.street_vocabulary import get_leading_types, get_street_vocabulary
from ..text.normalization import fold_text
from .field_patterns import get_field_alternation, get_field_patterns, normalize_field_name
from .field_samples import (
    HOUSE_NUMBER,
    MAJORITY_FRACTION,
    MINORITY_FRACTION,
    FieldMapping,
    FieldSamples,
    has_letters,
    has_street_type,
)

RANGE_ROLES = ("left_from", "left_to", "right_from", "right_to")
_MAX_STREET_NUMBER_DIGITS = 3
_BOOLEAN_VALUES = ("no",)


def detect_street_fields(samples: FieldSamples) -> FieldMapping:
    aliases = samples.find_all(*get_field_patterns("alias"), *get_field_patterns("route_number"), test=has_letters)
    mapping = {"name": detect_street_name(samples), "alias": aliases}
    filler = f"{get_field_alternation('range_word')}*"
    for role in RANGE_ROLES:
        side_word, bound_word = role.split("_")
        side, bound = get_field_alternation(side_word), get_field_alternation(bound_word)
        abbreviated = f"{filler}{side}{filler}{bound}{filler}|{filler}{bound}{filler}{side}{filler}"
        unabbreviated = f".*(?:{side_word}.*{bound_word}|{bound_word}{filler}{side_word}).*"
        # In L_HNUML or RT_TO, one letter can be a side or a bound, so each field is assigned only once.
        names = samples.find_all(abbreviated, unabbreviated, test=HOUSE_NUMBER.fullmatch)
        mapping[role] = [name for name in names if [name] not in mapping.values()][:1]
    if not all(mapping[role] for role in RANGE_ROLES):
        # One range for both sides.
        bounds = [
            samples.find_first(
                f"(?=.*(?:ad|num|hn|range)){filler}{get_field_alternation(bound)}{filler}", test=HOUSE_NUMBER.fullmatch
            )
            for bound in ("from", "to")
        ]
        mapping |= dict(zip(RANGE_ROLES, bounds * 2 if all(bounds) else [[]] * 4, strict=True))
    return mapping


def build_street_name_pattern() -> str:
    """Return the pattern of a field that is explicitly a street's name, such as ST_NAME."""
    return _build_street_word_pattern() + get_field_alternation("name_word")


def detect_street_name(samples: FieldSamples, is_required: bool = True) -> list[str]:
    """Return the fields that make up a street name, in order. Generic names qualify only if `is_required`."""
    street, name = _build_street_word_pattern(), get_field_alternation("name_word")
    patterns = [
        f"(?:{street}?full{street}?{name}?|{street}?{name}full|complete{street}{name}?)",
        f"{street}{name}(?:1|c|ord)?|{street}",
        *(get_field_patterns("weak_street_name") if is_required else ()),
    ]
    names = samples.drop_blank(samples.find_all(*patterns, test=_is_street_name))
    if not names and is_required:
        names = [
            name
            for name in samples.find_all(_exclude_other_streets(".*"))
            if samples.compute_fraction(name, _is_street_type) < MAJORITY_FRACTION
            and samples.compute_fraction(name, has_street_type) >= MINORITY_FRACTION
        ]
        names.sort(key=samples.count_distinct, reverse=True)
        names = names or samples.find_all(*get_field_patterns("any_name"), test=has_letters)
    if not names:
        return []
    full_names = (name for name in names if samples.compute_fraction(name, has_street_type) >= MAJORITY_FRACTION)
    return add_name_parts(samples, next(full_names, names[0]))


def add_name_parts(samples: FieldSamples, name_field: str) -> list[str]:
    """Return `name_field` between the direction and type fields whose values it does not already contain."""
    field_order = list(samples.columns)

    def get_offset(field: str) -> int:
        return field_order.index(field) - field_order.index(name_field)

    def is_prefix(field: str) -> bool:
        normalized_name = normalize_field_name(field)
        if re.search(get_field_alternation("suffix_direction"), normalized_name):
            return False
        pattern = _exclude_other_streets(f".*{get_field_alternation('prefix_direction')}")
        return bool(re.fullmatch(pattern, normalized_name)) or get_offset(field) < 0

    pattern = _exclude_other_streets(f"(?!.*{get_field_alternation('travel_direction')}).*")
    # A Y/N flag is mostly "N", but has no second direction among its values.
    directions = [
        field
        for field in samples.find_all(pattern, test=is_direction)
        if re.search(get_field_alternation("direction"), field, re.I) or samples.is_enumeration(field, is_direction)
    ]
    prefix_types = samples.find_first(_exclude_other_streets(f".*{get_field_alternation('prefix_type')}.*"))
    prefix_types = prefix_types or samples.drop_blank(
        samples.find_first(_exclude_other_streets(".*"), test=_is_leading_type)
    )
    types = samples.drop_blank(samples.find_all(_exclude_other_streets(".*"), test=_is_street_type))
    types = [field for field in types if field not in (name_field, *prefix_types)]
    # A table may hold two names in parts, and the parts of each are adjacent to it.
    for fields in (directions, types):
        fields.sort(key=lambda field: abs(get_offset(field)))
    prefixes = list(filter(is_prefix, directions))
    suffixes = [field for field in directions if field not in prefixes]
    parts = [*prefixes[:1], *prefix_types, name_field, *types[:1], *suffixes[:1]]
    return [part for part in parts if part == name_field or not samples.is_contained_in(part, name_field)]


def is_direction(value: str) -> bool:
    vocabulary, word = get_street_vocabulary(), value.lower()
    return word in vocabulary.traffic_directions or (word in vocabulary.directions and word not in _BOOLEAN_VALUES)


def _build_street_word_pattern() -> str:
    return f"{get_field_alternation('street_prefix')}?{get_field_alternation('street_word')}"


def _exclude_other_streets(pattern: str) -> str:
    return f"(?!{get_field_alternation('other_street')}){pattern}"


def _is_street_name(value: str) -> bool:
    """Some layers write a numbered street as bare digits, but with fewer digits than an identifier."""
    return has_letters(value) or (len(value) <= _MAX_STREET_NUMBER_DIGITS and value.isdigit())


def _is_leading_type(value: str) -> bool:
    return fold_text(value) in get_leading_types()


def _is_street_type(value: str) -> bool:
    return value.lower().rstrip(".") in get_street_vocabulary().unambiguous_types
