"""Selects the columns of a table that hold prose or locations, and joins the parts of an address."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from .column_names import ADDRESS_ROLES, TEXT_ROLES, classify_column_name, load_vocabulary
from .input_table import format_cell

MIN_PROSE_WORD_COUNT = 4
SENTENCE_WORD_COUNT = 6
"""A single cell with this many words is prose, whatever the rest of its column holds."""

_LONG_PROSE_MEAN_WORD_COUNT = 9
"""Above this mean, the values overrule a name such as `source`, `status` or `location`."""
_DOMINANT_RATIO = 2
_AREA_ROLES = ("district", "town", "region", "country")
_WORD = re.compile(r"[^\W\d_]{2}")
_LOCATION_VALUE = re.compile(r"\d{1,5}\w? [A-ZÀ-Ý]\w+ \w|[A-ZÀ-Ý][^,\d]+(?: \d{1,4}\w?)?, (?:\d{4,5} )?[A-ZÀ-Ý]")
_DATE_VALUE = re.compile(r"\d.*\d{4}|\d{4}\W\d|\d[/.-]\w+[/.-]\d\d")
_MAX_DATE_LENGTH = 80
_UNNAMED_COLUMN = re.compile(r"column_\d+")


class TextField(NamedTuple):
    """One column, or the columns of one address, whose cells form a document in each row."""

    components: tuple[tuple[str, ...], ...]
    """Column names. Cells are joined with spaces within a component, and components with commas."""
    is_prose: bool = True

    @property
    def columns(self) -> list[str]:
        return [column for component in self.components for column in component]

    @property
    def name(self) -> str:
        return "+".join(self.columns)

    def format_text(self, cells: Mapping[str, Any]) -> str:
        if len(self.components) == len(self.components[0]) == 1:
            return format_cell(cells.get(self.components[0][0]))
        text = ""
        for component in self.components:
            values = (format_cell(cells.get(column)).strip() for column in component)
            # An address column often repeats the town or postcode after its first comma.
            tail = f" {text.partition(',')[2].replace(',', ' ')} ".casefold()
            if part := " ".join(value for value in values if value and f" {value.casefold()} " not in tail):
                text = f"{text}, {part}" if text else part
        return text


def count_words(text: str) -> int:
    """Count the words of `text`, other than numbers and single letters."""
    return sum(1 for token in text.split() if _WORD.search(token))


def select_text_columns(column_names: Sequence[str], sample_rows: Sequence[Mapping[str, Any]]) -> list[TextField]:
    """Return a field for every column of prose or locations, the main text first. Empty if no column has words."""
    values = {
        name: [text for row in sample_rows if (text := format_cell(row.get(name)).strip())] for name in column_names
    }
    word_counts = {name: [count_words(text) for text in texts] for name, texts in values.items()}
    prose = [name for name in column_names if _is_prose(name, word_counts[name])]
    locations = [name for name in column_names if name not in prose and _is_location(name, values[name])]
    has_no_header = all(map(_UNNAMED_COLUMN.fullmatch, column_names))
    if has_no_header or not any(any(word_counts[name]) for name in prose + locations):
        others = [name for name in column_names if name not in prose + locations and any(word_counts[name])]
        unknown = [
            name for name in others if classify_column_name(name).role not in ("account", "author", "metadata", "date")
        ]
        locations += unknown or ([] if prose or locations else others)
    fields = [TextField(((name,),)) for name in _sort_main_text_first(prose, word_counts)]
    fields += _join_address_parts(locations, list(column_names), values)
    if not fields and len(column_names) == 1:
        return [TextField(((column_names[0],),))]
    # An empty column is selected for its name alone, and must not become the main text.
    return sorted(fields, key=lambda field: not any(values[name] for name in field.columns))


def select_date_column(column_names: Sequence[str], sample_rows: Sequence[Mapping[str, Any]]) -> str | None:
    """Return the column that has a date's name and values, the plainest name first."""
    names = [name for name in column_names if classify_column_name(name).role == "date"]
    names.sort(key=lambda name: (bool(classify_column_name(name).qualifier), name.lower() != "date"))
    for name in names:
        values = (format_cell(row.get(name)) for row in sample_rows)
        if any(len(value) <= _MAX_DATE_LENGTH and _DATE_VALUE.search(value) for value in values):
            return name
    return None


def _is_prose(name: str, word_counts: list[int]) -> bool:
    role = classify_column_name(name).role
    if role in TEXT_ROLES:
        return any(word_counts) or not word_counts
    mean = sum(word_counts) / max(1, len(word_counts))
    if role == "account":
        return False
    # A survey's question is a long name, whose last word does not indicate the column's role.
    if len(name.split()) >= SENTENCE_WORD_COUNT:
        return any(word_counts)
    if role:
        return mean >= _LONG_PROSE_MEAN_WORD_COUNT
    return mean >= MIN_PROSE_WORD_COUNT or max(word_counts, default=0) >= SENTENCE_WORD_COUNT


def _is_location(name: str, values: list[str]) -> bool:
    role = classify_column_name(name).role
    if role in ("postcode", "house_number"):
        return True
    if role == "region":
        # A `state` may be "open" or "closed".
        return any(value[0].isupper() for value in values)
    if role in ADDRESS_ROLES:
        return not values or any(_WORD.search(value) or "," in value for value in values)
    return not role and 2 * sum(bool(_LOCATION_VALUE.match(value)) for value in values) > len(values)


def _sort_main_text_first(names: list[str], word_counts: dict[str, list[int]]) -> list[str]:
    """The main text's `doc_id` has no column suffix, so stored corrections depend on this order."""
    totals = sorted((sum(word_counts[name]) for name in names), reverse=True)

    def get_sort_key(name: str) -> tuple[bool, bool, bool, int]:
        total = sum(word_counts[name])
        is_dominant = len(totals) > 1 and total == totals[0] >= _DOMINANT_RATIO * totals[1]
        return name.casefold() == "text", is_dominant, classify_column_name(name).role == "text", total

    return sorted(names, key=get_sort_key, reverse=True)


def _join_address_parts(names: list[str], all_names: list[str], values: dict[str, list[str]]) -> list[TextField]:
    groups: dict[str, list[str]] = defaultdict(list)
    unjoined = []
    for name in names:
        column = classify_column_name(name)
        is_coordinates = column.role == "location" and values[name] and not any(map(_WORD.search, values[name]))
        if column.role in ADDRESS_ROLES and not is_coordinates:
            groups[column.qualifier].append(name)
        else:
            unjoined.append(name)
    # incident_address, city and zip are one address; home_city and city are two.
    if len(groups) == 2 and "" in groups and _are_one_address(merged := [n for g in groups.values() for n in g]):
        groups = {"": sorted(merged, key=all_names.index)}
    _share_area_columns(groups)
    fields = []
    for group in groups.values():
        if not _are_one_address(group):
            unjoined += group
        elif components := _arrange_components(group, all_names, values):
            fields.append(TextField(components, is_prose=False))
    unjoined = [name for name in unjoined if classify_column_name(name).role != "house_number"]
    return fields + [TextField(((name,),), is_prose=False) for name in unjoined]


def _share_area_columns(groups: dict[str, list[str]]) -> None:
    """Add the unqualified town and region to each qualified street that has no town, as in from_street, to_street."""

    def list_roles(names: list[str]) -> list[str]:
        return [classify_column_name(name).role for name in names]

    unqualified = groups.get("", [])
    areas = [name for name in unqualified if classify_column_name(name).role in _AREA_ROLES]
    for qualifier, group in list(groups.items()):
        if qualifier and "street" in list_roles(group) and "town" not in list_roles(group) and _are_one_address(areas):
            groups[qualifier] = group + [name for name in areas if list_roles([name])[0] not in list_roles(group)]
            if areas == unqualified:
                groups.pop("", None)


def _are_one_address(names: list[str]) -> bool:
    """Return whether no two of `names` compete for one part. An address may have several lines and regions."""
    columns = [classify_column_name(name) for name in names]
    roles = [column.role for column in columns if column.role not in ("street", "district", "region")]
    street_qualifiers = {column.qualifier for column in columns if column.role == "street"}
    return len(set(roles)) == len(roles) and len(street_qualifiers) <= 1


def _arrange_components(
    names: list[str], all_names: list[str], values: dict[str, list[str]]
) -> tuple[tuple[str, ...], ...]:
    parts = {role: [name for name in names if classify_column_name(name).role == role] for role in ADDRESS_ROLES}
    main_name = (parts["street"] or parts["town"] or names)[0]
    order = load_vocabulary()[classify_column_name(main_name).language]
    components = [parts["location"]]
    if parts["street"]:
        street, *other_lines = parts["street"]
        number = parts["house_number"] or _find_house_number_column(street, all_names, values)
        components.append([street, *number] if order["number_follows_street"] else [*number, street])
        components += ([name] for name in other_lines)
    components += ([name] for name in parts["district"])
    regions = [[name] for name in sorted(parts["region"], key=lambda name: "county" not in name.casefold())]
    if order["postcode_precedes_town"]:
        components += [parts["postcode"] + parts["town"], *regions]
    else:
        components += [parts["town"], *regions]
        components[-1] = components[-1] + parts["postcode"]
    return tuple(tuple(component) for component in (*components, parts["country"]) if component)


def _find_house_number_column(street: str, all_names: list[str], values: dict[str, list[str]]) -> list[str]:
    """Return a column named "number" next to `street`, unless it counts the rows or `street` has its own numbers."""
    if 2 * sum(any(token.isdigit() for token in value.split()) for value in values[street]) > len(values[street]):
        return []
    index = all_names.index(street)
    for name in all_names[max(0, index - 1) : index + 2]:
        row_numbers = [str(number) for number in range(1, len(values[name]) + 1)]
        if classify_column_name(name)[::2] == ("number", "") and values[name] != row_numbers:
            return [name]
    return []
