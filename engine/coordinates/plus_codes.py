"""Parses full Plus Codes (Open Location Codes)."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .coordinate_match import CoordinateMatch, compute_degree_cell_radius_m

_ALPHABET = "23456789CFGHJMPQRVWX"
_PAIR_DIGIT_COUNT = 10
_GRID_ROWS, _GRID_COLUMNS = 5, 4
_CODE = re.compile(rf"(?<![\w+])[2-9C][2-9CFGHJMPQRV][{_ALPHABET}]{{6}}\+[{_ALPHABET}]{{2,5}}(?![\w+])")

PLUS_CODE_TRIGGER_AFTER_DIGIT = r"[2-9C-X]{0,7}+\+[2-9C-X]{2}"


def find_plus_codes(text: str, start: int, end: int) -> Iterator[CoordinateMatch]:
    for match in _CODE.finditer(text, start, end):
        # A code of digits alone is more probably a sum.
        if not any(map(str.isalpha, match[0])):
            continue
        digits = [_ALPHABET.index(character) for character in match[0].replace("+", "")]
        south, west, height, width = -90.0, -180.0, 400.0, 400.0
        for index in range(0, _PAIR_DIGIT_COUNT, 2):
            height = width = height / len(_ALPHABET)
            south, west = south + digits[index] * height, west + digits[index + 1] * width
        for digit in digits[_PAIR_DIGIT_COUNT:]:
            height, width = height / _GRID_ROWS, width / _GRID_COLUMNS
            south, west = south + digit // _GRID_COLUMNS * height, west + digit % _GRID_COLUMNS * width
        lat, lon = south + height / 2, west + width / 2
        yield CoordinateMatch(*match.span(), lat, lon, compute_degree_cell_radius_m(lat, height, width))
