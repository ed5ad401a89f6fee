"""The world gazetteer's postcode table. A row holds all codes with one prefix, which keeps the file small."""

from __future__ import annotations

import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache

from ..languages import get_country, list_countries
from .entry import Entry
from .reader import Gazetteer

_SUFFIX_LENGTH = 2
_POSITION_SCALE = 500
_RADIUS_UNIT_M = 500


def write_postcodes(connection: sqlite3.Connection, postcodes: Iterable[tuple[str, Entry]]) -> None:
    """`postcodes` are pairs of an ISO country code and an entry whose name is the code, without separators."""
    groups = defaultdict(list)
    for country_code, entry in sorted(postcodes):
        groups[entry.name[:-_SUFFIX_LENGTH], country_code].append(entry)
    connection.execute("CREATE TABLE postcodes (prefix TEXT, country_code TEXT, codes TEXT)")
    rows = sorted(((*key, _encode_group(entries)) for key, entries in groups.items()), key=lambda row: row[1])
    connection.executemany("INSERT INTO postcodes VALUES (?, ?, ?)", rows)
    connection.execute("CREATE INDEX postcodes_prefix ON postcodes (prefix)")


def _encode_group(entries: list[Entry]) -> str:
    """Return one line for each code. Positions are differences from the line before, which compress better."""
    lines, previous_y, previous_x = [], 0, 0
    for entry in entries:
        y, x = round(entry.lat * _POSITION_SCALE), round(entry.lon * _POSITION_SCALE)
        radius = round(entry.radius_m / _RADIUS_UNIT_M)
        lines.append(f"{entry.name[-_SUFFIX_LENGTH:]}\t{y - previous_y}\t{x - previous_x}\t{radius}\t{entry.town}")
        previous_y, previous_x = y, x
    return "\n".join(lines)


def find_postcodes(world: Gazetteer, text: str, country_names: Mapping[str, str]) -> Iterator[Entry]:
    """Yield the areas in any country that have the postcode `text`. `country_names` is by ISO code."""
    text = text.strip().upper()
    for code, name, country_code in _generate_stored_codes(text):
        query = "SELECT country_code, codes FROM postcodes WHERE prefix = ?"
        for row_country_code, lines in world.query_rows(query, (code[:-_SUFFIX_LENGTH],)):
            if country_code:
                is_applicable = row_country_code == country_code
            else:
                is_applicable = get_country(row_country_code).get_value("world_gazetteer.is_stored_postcode_written")
            if is_applicable and (entry := _decode_entry(code, lines)):
                key = f"postcode:{row_country_code}-{code}"
                yield entry._replace(name=name, country=country_names[row_country_code], key=key)


def _generate_stored_codes(text: str) -> Iterator[tuple[str, str, str]]:
    """Yield each code under which `text` may be stored, its display name, and its country if only one stores it so."""
    yield re.sub(r"\W", "", text), text, ""
    for country_code, pattern, suffix in _compile_truncated_formats():
        if match := pattern.fullmatch(text):
            code = re.sub(r"\W", "", match[1]) + suffix
            yield code, text if suffix else code, country_code


@cache
def _compile_truncated_formats() -> list[tuple[str, re.Pattern[str], str]]:
    return [
        (country.code, re.compile(pattern), country.get_value("world_gazetteer.truncated_postcode_suffix"))
        for country in list_countries()
        if (pattern := country.get_value("world_gazetteer.truncated_postcode_pattern"))
    ]


def _decode_entry(code: str, lines: str) -> Entry | None:
    y = x = 0
    for line in lines.split("\n"):
        suffix, delta_y, delta_x, radius, town = line.split("\t")
        y, x = y + int(delta_y), x + int(delta_x)
        if suffix == code[-_SUFFIX_LENGTH:]:
            lat, lon = y / _POSITION_SCALE, x / _POSITION_SCALE
            return Entry(code, "postcode", "postcode", lat, lon, int(radius) * _RADIUS_UNIT_M, town=town)
    return None
