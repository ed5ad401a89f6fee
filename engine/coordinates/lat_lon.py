"""Parses latitude and longitude in decimal degrees, degrees and minutes, or degrees, minutes and seconds."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..geometry.geodesy import LatLon
from .coordinate_match import (
    EXPLICIT_CONFIDENCE,
    INFERRED_CONFIDENCE,
    CoordinateMatch,
    compute_degree_cell_radius_m,
    is_valid_position,
)
from .lat_lon_grammar import DECIMAL_COMMA_CELL, SEXAGESIMAL_CELLS, LatLonGrammar

_MAX_ANTARCTIC_LAT = -60
_SWAPPED_CONFIDENCE = 0.7
_AMBIGUOUS_CONFIDENCE = 0.6
_MIN_PRICE_RESOLUTION = 0.01
_CONTEXT_LENGTH = 50
_MIN_DECIMAL_COUNT = 4
_MAX_SMALL_DEGREES = 10
_MIN_DEGREE_DIFFERENCE = 0.2
_MAX_SPREAD = 0.1

_NUMBER = re.compile(r"(\d+)(?:[.,](\d+))?")
_WORD = re.compile(r"[^\W\dº⁰Â]+")
_PUNCTUATED_PARTS = re.compile(r"(\d{1,3})([.;-])(\d\d?)\2(\d{3,4}|\d\d?(?:[.,]\d+)?)")
_GRID_ADDRESS = re.compile(r"[1-9]\d{3,4}(?: [A-Za-z]+\.?,? [1-9]\d{3,4} |[NSEW] [1-9]\d{1,2}00)[A-Za-z]+")
_GRID_HOUSE_NUMBER = re.compile(r"[NSEW]\d{1,5} ?[NSEW]\d{1,5} (?:[A-Z]|\d+[a-zA-Z]{2} )")
_COUNTS_OR_TIMESTAMP = re.compile(r"\d+,\d{3},? +\d+,\d{3}|[0-3]?\d\.[01]\d\.\d\d,? +[0-2]?\d\.\d\d\.\d\d")
_DECIMAL_DEGREES = re.compile(r"[-+]?\d{1,3}\.(\d+)")
_PRECEDING_LIST_ITEM = re.compile(r"\d\.\d+°?[ \t]*[,/]?[ \t]*\Z")


class _Angle(NamedTuple):
    degrees: float
    resolution: float
    """The value of the last digit's unit, in degrees."""
    axis: str
    """`lat`, `lon`, or empty if the text does not specify it."""
    is_bare_integer: bool


def find_lat_lon_pairs(
    text: str, start: int, end: int, is_cell: bool, grammar: LatLonGrammar
) -> Iterator[CoordinateMatch]:
    for match in grammar.named_pair.finditer(text, start, end) if _WORD.search(text, start, end) else ():
        first, second = (_parse_angle(half, grammar) for half in match.groups() if half)
        if not (first and second) or grammar.unit_after.match(text, match.end()):
            continue
        if first.axis != second.axis and not _is_street_address(match, first, second):
            lat, lon = (first, second) if first.axis == "lat" else (second, first)
            yield from _create_valid_match(match, lat, lon, EXPLICIT_CONFIDENCE)
    bare_pairs = list(grammar.bare_pair.finditer(text, start, end))
    if is_cell:
        bare_pairs += filter(
            None, (pattern.fullmatch(text, start, end) for pattern in (DECIMAL_COMMA_CELL, *SEXAGESIMAL_CELLS))
        )
    for match in bare_pairs:
        first, second = _parse_angle(match[1], grammar), _parse_angle(match[3], grammar)
        if not (first and second):
            continue
        if grammar.longitude_first_cue.search(text, max(0, match.start() - _CONTEXT_LENGTH), match.start()):
            yield from _create_valid_match(match, second, first, EXPLICIT_CONFIDENCE)
        elif is_cell or _is_coordinate_pair(match, first, second, grammar):
            for inferred in _infer_axis_order(match, first, second):
                if is_cell and _is_ambiguous_cell(match, first, second):
                    inferred.confidence = min(inferred.confidence, _AMBIGUOUS_CONFIDENCE)
                yield inferred


def _is_ambiguous_cell(match: re.Match[str], first: _Angle, second: _Angle) -> bool:
    """Return whether a bare pair is as likely to be two prices, two counts, or a date and a time."""
    if _COUNTS_OR_TIMESTAMP.fullmatch(match[0]):
        return True
    is_coarse = min(first.resolution, second.resolution) >= _MIN_PRICE_RESOLUTION and match[1][-1].isdigit()
    return is_coarse and (match[2].isspace() or max(abs(first.degrees), abs(second.degrees)) < _MAX_SMALL_DEGREES)


def _is_street_address(match: re.Match[str], first: _Angle, second: _Angle) -> bool:
    """Addresses are written "50 N 100 W" or "2100 S 11200 W" in Utah, and "N88 W16521 Main St" in Wisconsin."""
    return (first.is_bare_integer and second.is_bare_integer) or bool(
        _GRID_ADDRESS.fullmatch(match[0]) or _GRID_HOUSE_NUMBER.match(match.string, match.start())
    )


def _parse_angle(text: str, grammar: LatLonGrammar) -> _Angle | None:
    if decimal := _DECIMAL_DEGREES.fullmatch(text):
        return _Angle(float(text), 1 / 10 ** len(decimal[1]), "", False)
    words = [word.lower() for word in _WORD.findall(text)]
    hemisphere = next((grammar.hemispheres[word] for word in words if word in grammar.hemispheres), "")
    axes = {grammar.axes[word] for word in words if word in grammar.axes}
    if hemisphere:
        axes.add("lat" if hemisphere in "NS" else "lon")
    if len(axes) > 1:
        return None
    axis = axes.pop() if axes else ""
    has_label = any(word in grammar.axes for word in words)
    if punctuated := _PUNCTUATED_PARTS.search(text):
        whole_degrees, _, minutes, rest = punctuated.groups()
        is_fraction = rest.isdigit() and len(rest) > 2
        text = text.replace(punctuated[0], f"{whole_degrees}° {minutes}{'.' if is_fraction else ' '}{rest}")
    numbers = _NUMBER.findall(text)
    integers, decimals = [integer for integer, _ in numbers], numbers[-1][1]
    if len(integers[0]) > 3:
        integers, decimals = _split_packed_digits(integers[0], decimals, axis)
    if not integers or any(int(integer) >= 60 for integer in integers[1:]):
        return None
    if any(fraction for _, fraction in numbers[:-1]):
        return None
    unit = 60.0 ** (1 - len(integers))
    degrees = sum(int(integer) / 60**index for index, integer in enumerate(integers)) + float(f"0.{decimals}0") * unit
    is_negative = hemisphere in ("S", "W") or text[: text.index(numbers[0][0])].endswith(("-", "−", "–"))
    is_bare_integer = len(integers) == 1 and not (decimals or has_label) and not grammar.degree_mark.search(text)
    return _Angle(-degrees if is_negative else degrees, unit / 10 ** len(decimals), axis, is_bare_integer)


def _split_packed_digits(digits: str, decimals: str, axis: str) -> tuple[list[str], str]:
    """Split aviation notation, as in 402646N 0795856W, into its integers and the decimals of the last.

    Degrees have two digits, or three in a longitude of odd length. Digits after the seconds are their decimals.
    """
    has_fraction = not decimals and len(digits) > (7 if axis == "lon" else 6)
    width = 3 if axis == "lon" and (has_fraction or len(digits) % 2) else 2
    if has_fraction:
        digits, decimals = digits[: width + 4], digits[width + 4 :]
    if len(digits) - width not in (2, 4):
        return [], ""
    return [digits[:width], *(digits[index : index + 2] for index in range(width, len(digits), 2))], decimals


def _is_coordinate_pair(match: re.Match[str], first: _Angle, second: _Angle, grammar: LatLonGrammar) -> bool:
    """Two bare numbers are usually not coordinates, so they need many decimals or a preceding cue word."""
    before = match.string[max(0, match.start() - _CONTEXT_LENGTH) : match.start()]
    after = match.string[match.end() : match.end() + _CONTEXT_LENGTH]
    # In a list of coordinates, unlike one of measurements, semicolons separate the pairs and commas their halves.
    is_list_item = ";" in match[2] and (after.startswith(";") or before.rstrip().endswith(";"))
    if is_list_item or _PRECEDING_LIST_ITEM.search(before):
        return False
    is_measurement = grammar.measurement_after.match(after) is not None
    numbers_by_half = [_NUMBER.findall(half) for half in (match[1], match[3])]
    is_unsigned = min(first.degrees, second.degrees) >= 0
    is_like_prices = is_unsigned and all(len(numbers[-1][1]) <= 2 for numbers in numbers_by_half)
    if grammar.cue.search(before) or (grammar.weak_cue.search(before) and not is_like_prices):
        return not is_measurement
    # Exchange rates are quoted as bid/ask.
    is_quote = is_unsigned and "/" in match[2] and abs(first.degrees - second.degrees) < _MAX_SPREAD * first.degrees
    if is_measurement or is_quote or grammar.measurement_before.search(before):
        return False
    if all(len(numbers) > 1 for numbers in numbers_by_half):
        return True
    max_degrees = max(abs(first.degrees), abs(second.degrees))
    if max_degrees < 1 or abs(first.degrees - second.degrees) < _MIN_DEGREE_DIFFERENCE:
        return False
    is_weak = max_degrees < _MAX_SMALL_DEGREES or (not match[2].strip() and is_unsigned)
    return min(len(numbers[-1][1]) for numbers in numbers_by_half) >= _MIN_DECIMAL_COUNT + is_weak


def _infer_axis_order(match: re.Match[str], first: _Angle, second: _Angle) -> Iterator[CoordinateMatch]:
    """Latitude is first, unless it is out of range, or is in Antarctica while the swapped order is not."""
    if abs(first.degrees) > 90:
        yield from _create_valid_match(match, second, first, INFERRED_CONFIDENCE)
    elif first.degrees < _MAX_ANTARCTIC_LAT < second.degrees <= 90:
        for swapped in _create_valid_match(match, second, first, _SWAPPED_CONFIDENCE):
            swapped.alternative = LatLon(first.degrees, second.degrees)
            yield swapped
    else:
        yield from _create_valid_match(match, first, second, INFERRED_CONFIDENCE)


def _create_valid_match(match: re.Match[str], lat: _Angle, lon: _Angle, confidence: float) -> Iterator[CoordinateMatch]:
    """Yield the match if both angles are in range."""
    if is_valid_position(lat.degrees, lon.degrees):
        radius_m = compute_degree_cell_radius_m(lat.degrees, lat.resolution, lon.resolution)
        yield CoordinateMatch(match.start(), match.end(), lat.degrees, lon.degrees, radius_m, confidence)
