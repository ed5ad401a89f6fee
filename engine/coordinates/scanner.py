"""Finds coordinate literals in text. The full patterns run only near a match of a fast trigger pattern."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from ..core.records import Mention, Place, Placement
from ..languages import Language, get_language
from ..text.sentences import find_enclosing_sentence
from .british_grid import BRITISH_GRID_TRIGGER_AFTER_DIGIT, find_british_grid_references
from .coordinate_match import CoordinateMatch
from .geo_formats import find_geometries, find_iso_positions, find_map_links
from .lat_lon import find_lat_lon_pairs
from .lat_lon_grammar import get_lat_lon_grammar
from .plus_codes import PLUS_CODE_TRIGGER_AFTER_DIGIT, find_plus_codes
from .utm_mgrs import GRID_TRIGGER_AFTER_DIGIT, find_grid_references

_MAX_LITERAL_LENGTH = 220
_NUMERIC_CELL = re.compile(r"[-+−–\d\s.,;()\[\]]{9,}")
_CELL_PADDING = " \t\r\n\xa0()[]"
_NAME_DECIMAL_COUNT = 6


def find_coordinates(text: str, language: Language | None = None) -> list[Placement]:
    """Return each coordinate pair and grid reference in `text`, in order and without overlaps."""
    language = language or get_language()
    placements: list[Placement] = []
    for start, end in _find_search_spans(text, language):
        matches = _find_matches(text, start, end, language, is_cell=False)
        for match in sorted(matches, key=lambda match: (match.start, -match.end)):
            if not placements or match.start >= placements[-1].mention.end:
                sentence = find_enclosing_sentence(text, match.start, match.end, language)
                placements.append(_create_placement(text, match, sentence))
    return placements


def parse_coordinates(cell: str, language: Language | None = None) -> Placement | None:
    """Return the first literal in a cell. One that fills the cell needs fewer decimals than one among other words."""
    language = language or get_language()
    # Hemisphere and grid letters must be capitals, unless the cell has none.
    text = cell.upper() if cell.islower() and len(cell.upper()) == len(cell) else cell
    if not (_compile_trigger(language).search(text) or _NUMERIC_CELL.fullmatch(cell)):
        return None
    for match in _find_cell_matches(cell, text, language):
        return _create_placement(cell, match, (0, len(cell)))
    return None


def mask_literal(cell: str, literal: Placement, language: Language) -> str:
    """Return `cell` with spaces in place of `literal` and of the words that label coordinates."""
    text = cell[: literal.mention.start].ljust(literal.mention.end) + cell[literal.mention.end :]
    return get_lat_lon_grammar(language).label.sub(lambda match: " " * len(match[0]), text)


def _find_cell_matches(cell: str, text: str, language: Language) -> Iterator[CoordinateMatch]:
    if len(cell) <= _MAX_LITERAL_LENGTH:
        start, end = len(cell) - len(cell.lstrip(_CELL_PADDING)), len(cell.rstrip(_CELL_PADDING))
        if cell.startswith(")", end) and "(" in cell[start:end]:
            end += 1
        for variant in dict.fromkeys([cell, text]):
            for match in _find_matches(variant, start, end, language, is_cell=True):
                if not any(map(str.isalnum, cell[: match.start] + cell[match.end :])):
                    yield match
    yield from find_geometries(cell, 0, len(cell))
    yield from find_map_links(cell, 0, len(cell))
    if len(cell) <= _MAX_LITERAL_LENGTH:
        yield from sorted(_find_matches(cell, 0, len(cell), language, is_cell=False), key=lambda match: match.start)


@cache
def _compile_trigger(language: Language) -> re.Pattern[str]:
    # A pattern that starts with a digit skips all other characters quickly. Only a number's first digit is tried.
    triggers = (
        get_lat_lon_grammar(language).trigger_after_digit,
        GRID_TRIGGER_AFTER_DIGIT,
        BRITISH_GRID_TRIGGER_AFTER_DIGIT,
        PLUS_CODE_TRIGGER_AFTER_DIGIT,
    )
    return re.compile(f"[0-9](?<![0-9][0-9])(?:{'|'.join(triggers)})")


def _find_search_spans(text: str, language: Language) -> Iterator[tuple[int, int]]:
    """Yield the spans around the triggers, merged where they overlap, so that no character is searched twice."""
    start = end = 0
    for trigger in _compile_trigger(language).finditer(text):
        if trigger.start() - _MAX_LITERAL_LENGTH > end:
            if end:
                yield start, end
            start = trigger.start() - _MAX_LITERAL_LENGTH
        end = trigger.end() + _MAX_LITERAL_LENGTH
    if end:
        yield start, end


def _find_matches(text: str, start: int, end: int, language: Language, is_cell: bool) -> Iterator[CoordinateMatch]:
    yield from find_lat_lon_pairs(text, start, end, is_cell, get_lat_lon_grammar(language))
    yield from find_grid_references(text, start, end, is_cell)
    yield from find_british_grid_references(text, start, end, is_cell)
    yield from find_plus_codes(text, start, end)
    yield from find_geometries(text, start, end)
    yield from find_iso_positions(text, start, end)
    yield from find_map_links(text, start, end)


def _create_placement(text: str, match: CoordinateMatch, sentence: tuple[int, int]) -> Placement:
    start, end = match.start, match.end
    mention = Mention(start, end, text[start:end], [], "coordinates", match.confidence, *sentence)
    runners_up = []
    if match.alternative:
        lat, lon = match.alternative
        runners_up.append(_create_place(replace(match, lat=lat, lon=lon, confidence=round(1 - match.confidence, 2))))
    return Placement(mention, _create_place(match), runners_up=runners_up)


def move_place(place: Place, lat: float, lon: float, confidence: float) -> Place:
    """Return the place of a literal at another position."""
    return _create_place(CoordinateMatch(0, 0, lat, lon, place.radius_m, confidence))


def _create_place(match: CoordinateMatch) -> Place:
    lat, lon = round(match.lat, _NAME_DECIMAL_COUNT), round(match.lon, _NAME_DECIMAL_COUNT)
    return Place(
        place_id=f"coordinates:{lat},{lon}",
        name=f"{lat}, {lon}",
        place_type="coordinates",
        lat=match.lat,
        lon=match.lon,
        precision="coordinates",
        radius_m=match.radius_m,
        confidence=match.confidence,
        geocoder="coordinates",
    )
