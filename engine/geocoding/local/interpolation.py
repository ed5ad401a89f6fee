"""Locates a house number or a block on a street: at its address point, else in its range, else between points."""

from __future__ import annotations

from dataclasses import dataclass

from ...addresses.display_formats import format_address, format_block
from ...addresses.house_numbers import HouseNumber
from ...core.records import Precision
from ...geometry.geodesy import compute_planar_distance_m
from .match_ranking import MIN_STRONG_WEIGHT, PRUNING_RATIO, LocalMatch
from .street import BLOCK_SIZE, CENTER, AddressRange, Street
from .street_index import StreetCandidate, StreetIndex

_BLOCK_POINT_OFFSET = 25
"""A block's point is at this house. Real numbers thin out toward 99, and reports cluster at the first corner."""
_POINT_RADIUS_M = 40
_RANGE_RADIUS_M = 45
_RANGE_RADIUS_FRACTION = 0.4
_BLOCK_RADIUS_M = 110
_METERS_PER_NUMBER = 1.8
_MAX_POINT_SPACING_M = 400
_MAX_VENUE_OFFSET_M = 500
"""A venue farther than this from its interpolated address has a wrong address, or is deep inside a park."""
_MAX_NUMBER_GAP = 150
_MAX_SEQUENTIAL_NUMBER_GAP = 10
_MIN_GRID_NUMBER = 1000

_WRONG_PARITY_WEIGHT = 0.7
_BETWEEN_POINTS_WEIGHT = 0.7
_SAME_BLOCK_WEIGHT = 0.5
_ADJACENT_BLOCK_WEIGHT = 0.08
_ALTERNATIVE_HYPHEN_WEIGHT = 0.3


@dataclass(slots=True)
class _InterpolatedPoint:
    weight: float
    point: complex
    radius_m: float
    is_extrapolated: bool = False


def find_addresses(
    index: StreetIndex, number: HouseNumber, candidates: list[StreetCandidate], is_block: bool
) -> list[LocalMatch]:
    """Return the matches of `number` on `candidates`, which are in descending order of weight."""
    matches = []
    max_weight = 0.0
    place_type = "block" if is_block else "address"
    for street_weight, street, _ in candidates:
        if street_weight < max_weight * PRUNING_RATIO:
            break
        for value, value_weight in _list_number_values(number, street, is_block):
            if not (street.has_addresses or street.get_nearby_ranges(value)):
                continue
            if is_block:
                positions = _locate_block(index, street, value)
            else:
                positions = _locate_address(index, street, value, number.letter)
            if not positions:
                continue
            text = _format_number(value, number.letter, street)
            name = (format_block if is_block else format_address)(text, street.name, index.locale)
            key = f"{place_type}:{street.fid}:{text}"
            for position in positions:
                precision: Precision = "block" if is_block or position.is_extrapolated else "address"
                weight = street_weight * value_weight * position.weight
                match = LocalMatch(weight, position.point, position.radius_m, precision, key, name, place_type)
                match.town, match.street_fid = street.town, street.fid
                matches.append(match)
                max_weight = max(max_weight, weight)
    return matches


def _list_number_values(number: HouseNumber, street: Street, is_block: bool) -> list[tuple[int, float]]:
    if street.is_hyphenated:
        if is_block and not number.second:
            return [(number.joined, 1.0), (number.first * BLOCK_SIZE, _ALTERNATIVE_HYPHEN_WEIGHT)]
        return [(number.joined, 1.0)]
    if len(number.second) == 2 and not number.is_span:
        return [(number.first, 1.0), (number.joined, _ALTERNATIVE_HYPHEN_WEIGHT)]
    return [(number.first, 1.0)]


def _format_number(value: int, letter: str, street: Street) -> str:
    return f"{value // BLOCK_SIZE}-{value % BLOCK_SIZE:02}" if street.is_hyphenated else f"{value}{letter.upper()}"


def _locate_address(index: StreetIndex, street: Street, number: int, letter: str) -> list[_InterpolatedPoint]:
    houses = index.read_address_points(street, number, number)
    house = next((house for house in houses if house.letter == letter), houses[0]) if houses else None
    if house and not house.is_venue:
        return [_InterpolatedPoint(1.0, house.point, _POINT_RADIUS_M + house.spread_m)]
    positions = _interpolate_in_ranges(street, number)
    if house:
        offsets_m = [compute_planar_distance_m(house.point, position.point) for position in positions]
        if min(offsets_m, default=0) < _MAX_VENUE_OFFSET_M:
            return [_InterpolatedPoint(1.0, house.point, 2 * _POINT_RADIUS_M + house.spread_m)]
    return positions or _interpolate_between_points(index, street, number) or _extrapolate_from_ranges(street, number)


def _locate_block(index: StreetIndex, street: Street, number: int) -> list[_InterpolatedPoint]:
    target = number + _BLOCK_POINT_OFFSET if number % BLOCK_SIZE == 0 else number
    low = number - number % BLOCK_SIZE
    high = low + BLOCK_SIZE - 1
    if ranges := [item for item in street.get_nearby_ranges(number) if item.low <= high and item.high >= low]:
        # A tolerance of one number includes the 100 blocks of two towns, whichever side has their odd numbers.
        gaps = [item.compute_gap(target) for item in ranges]
        max_gap = min(gaps) + 1
        ranges_by_line = {item.start_index: item for item, gap in zip(ranges, gaps, strict=True) if gap <= max_gap}
        positions = [_interpolate_in_range(street, item, target, 1.0, CENTER) for item in ranges_by_line.values()]
    elif houses := index.read_address_points(street, low, high):
        house = min(houses, key=lambda house: abs(house.number - target))
        positions = [_InterpolatedPoint(1.0, house.point, _BLOCK_RADIUS_M)]
    else:
        positions = _extrapolate_from_ranges(street, target) or _interpolate_between_points(index, street, target)
    for position in positions:
        position.radius_m = max(position.radius_m, _BLOCK_RADIUS_M)
    return positions


def _interpolate_in_ranges(street: Street, number: int) -> list[_InterpolatedPoint]:
    ranges = [item for item in street.get_nearby_ranges(number) if item.low <= number <= item.high]
    return [
        _interpolate_in_range(street, item, number, 1.0, item.side_sign)
        for item in ranges
        if item.matches_parity(number)
    ] or [_interpolate_in_range(street, item, number, _WRONG_PARITY_WEIGHT, -item.side_sign) for item in ranges]


def _extrapolate_from_ranges(street: Street, number: int) -> list[_InterpolatedPoint]:
    """Return the end of the nearest range, for a number in a gap or just beyond the street's end."""
    nearest = min(street.get_nearby_ranges(number), key=lambda item: item.compute_gap(number), default=None)
    if nearest is None or (gap := nearest.compute_gap(number)) > _MAX_NUMBER_GAP:
        return []
    is_same_block = number // BLOCK_SIZE == nearest.clamp_number(number) // BLOCK_SIZE
    weight = _SAME_BLOCK_WEIGHT if is_same_block else _ADJACENT_BLOCK_WEIGHT
    position = _interpolate_in_range(street, nearest, number, weight, nearest.side_sign)
    return [_InterpolatedPoint(weight, position.point, position.radius_m + gap * _METERS_PER_NUMBER, True)]


def _interpolate_in_range(
    street: Street, address_range: AddressRange, number: int, weight: float, side_sign: int
) -> _InterpolatedPoint:
    # Each house is at the center of an equal lot.
    low, high = address_range.low, address_range.high
    fraction = (address_range.clamp_number(number) - low + 1) / (high - low + 2)
    point, length_m = street.interpolate_point(address_range, fraction, side_sign)
    return _InterpolatedPoint(weight, point, _RANGE_RADIUS_M + _RANGE_RADIUS_FRACTION * length_m)


def _interpolate_between_points(index: StreetIndex, street: Street, number: int) -> list[_InterpolatedPoint]:
    """Interpolate between the nearest lower and higher address points, preferring those of the same parity."""
    houses = index.read_address_points(street, number - _MAX_NUMBER_GAP, number + _MAX_NUMBER_GAP)
    if not (houses := [house for house in houses if not house.is_venue]):
        return []
    for sequence in ([house for house in houses if (house.number - number) % 2 == 0], houses):
        lower = next((house for house in reversed(sequence) if house.number <= number), None)
        higher = next((house for house in sequence if house.number > number), None)
        if lower and higher:
            spacing_m = compute_planar_distance_m(lower.point, higher.point)
            if spacing_m <= _MAX_POINT_SPACING_M:
                fraction = (number - lower.number) / (higher.number - lower.number)
                point = lower.point + (higher.point - lower.point) * fraction
                radius_m = _POINT_RADIUS_M + _RANGE_RADIUS_FRACTION * spacing_m
                return [_InterpolatedPoint(_BETWEEN_POINTS_WEIGHT, point, radius_m)]
    house = min(houses, key=lambda house: abs(house.number - number))
    # Outside street grids, numbers are sequential, so only a close number indicates the position.
    is_same_grid_block = house.number >= _MIN_GRID_NUMBER and house.number // BLOCK_SIZE == number // BLOCK_SIZE
    if is_same_grid_block or abs(house.number - number) <= _MAX_SEQUENTIAL_NUMBER_GAP:
        radius_m = _BLOCK_RADIUS_M + house.spread_m
        return [_InterpolatedPoint(MIN_STRONG_WEIGHT, house.point, radius_m, is_extrapolated=True)]
    return []
