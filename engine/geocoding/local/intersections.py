"""Finds the intersections of two streets, and the segment of a street between two intersections."""

from __future__ import annotations

from cmath import phase
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import combinations
from math import radians
from typing import NamedTuple

import shapely
from shapely.ops import substring

from ...addresses.address_locale import AddressLocale
from ...addresses.display_formats import format_segment
from ...geometry.geodesy import compute_planar_distance_m
from .match_ranking import MIN_STRONG_WEIGHT, PRUNING_RATIO, LocalMatch, get_max_weight
from .street import Street, find_closest_points, find_nearby_pairs, list_lines
from .street_index import StreetCandidate

_KEY_PREFIX = "crossing:"
_RADIUS_M = 50
_JUNCTION_SIZE_M = 130
"""Divided roads and staggered junctions intersect more than once within this distance."""
_SNAP_DISTANCE_M = 50
"""Bridges, roundabouts and imprecise lines leave a gap where people perceive an intersection."""
_ADDRESS_POINT_SNAP_DISTANCE_M = 80
_MAX_UNDERSHOOT_M = 350
_MAX_INTERRUPTION_M = 900
_MAX_HEADING_DIFFERENCE = radians(15)
_MAX_INTERRUPTION_CANDIDATES = 8
_INTERRUPTION_CACHE_SIZE = 1024
_SEGMENT_LENGTH_SCALE_M = 2000

_SNAPPED_WEIGHT = 0.6
_UNDERSHOOT_WEIGHT = 0.1
_INTERRUPTION_WEIGHT = 0.4
_SINGLE_END_WEIGHT = 0.3


class _Intersection(NamedTuple):
    match: LocalMatch
    street: Street
    cross_street: Street


def find_intersections(candidates: list[StreetCandidate], cross_candidates: list[StreetCandidate]) -> list[LocalMatch]:
    matches = [intersection.match for intersection in _intersect_candidates(candidates, cross_candidates)]
    candidate_count = max(len(candidates), len(cross_candidates))
    if get_max_weight(matches) < MIN_STRONG_WEIGHT and candidate_count <= _MAX_INTERRUPTION_CANDIDATES:
        matches += _intersect_across_interruptions(candidates, cross_candidates)
        matches += _intersect_across_interruptions(cross_candidates, candidates)
    return matches


def find_segments(
    candidates: list[StreetCandidate],
    start_candidates: list[StreetCandidate],
    end_candidates: list[StreetCandidate],
    locale: AddressLocale,
) -> list[LocalMatch]:
    """Return the segments of a street between two cross streets, or the one intersection that exists."""
    starts = _intersect_candidates(candidates, start_candidates)
    ends = _intersect_candidates(candidates, end_candidates)
    pairs = find_nearby_pairs([start.street for start in starts], [end.street for end in ends], _MAX_UNDERSHOOT_M)
    segments = [
        _create_segment_match(start, end, locale)
        for start, end in ((starts[start_index], ends[end_index]) for start_index, end_index in pairs)
        if start.match.point != end.match.point and start.street.compute_box_distance_m(end.street) < _MAX_UNDERSHOOT_M
    ]
    if segments:
        return segments
    matches = [intersection.match for intersection in starts + ends]
    for match in matches:
        match.weight *= _SINGLE_END_WEIGHT
        match.radius_m += _MAX_UNDERSHOOT_M
    return matches


def _intersect_candidates(firsts: list[StreetCandidate], seconds: list[StreetCandidate]) -> list[_Intersection]:
    index_pairs = find_nearby_pairs(
        [candidate.street for candidate in firsts], [candidate.street for candidate in seconds], _MAX_UNDERSHOOT_M
    )
    pairs = [
        (
            firsts[first_index].weight * seconds[second_index].weight,
            firsts[first_index].street,
            seconds[second_index].street,
        )
        for first_index, second_index in index_pairs
        if firsts[first_index].street is not seconds[second_index].street
    ]
    intersections = []
    disjoint_pairs = []
    max_weight = 0.0
    for weight, first, second in sorted(pairs, key=lambda pair: -pair[0]):
        if weight < max_weight * PRUNING_RATIO:
            break
        if shared_vertices := first.vertices & second.vertices:
            max_weight = max(max_weight, weight)
            intersections += [
                _Intersection(_create_match(weight, point, _RADIUS_M + spread_m, first, second), first, second)
                for point, spread_m in _cluster_vertices(shared_vertices)
            ]
        else:
            disjoint_pairs.append((weight, first, second))
    for weight, first, second in disjoint_pairs:
        is_competitive = weight * _SNAPPED_WEIGHT * MIN_STRONG_WEIGHT > max_weight
        if is_competitive and (match := _match_closest_approach(weight, first, second)):
            intersections.append(_Intersection(match, first, second))
    return intersections


def _cluster_vertices(vertices: Iterable[complex]) -> Iterator[tuple[complex, float]]:
    """Yield the center and the spread in meters of each junction."""
    clusters: list[list[complex]] = []
    for point in sorted(vertices, key=lambda point: (point.real, point.imag)):
        for cluster in clusters:
            if compute_planar_distance_m(cluster[0], point) <= _JUNCTION_SIZE_M:
                cluster.append(point)
                break
        else:
            clusters.append([point])
    for cluster in clusters:
        yield sum(cluster) / len(cluster), compute_planar_distance_m(cluster[0], cluster[-1]) / 2


def _match_closest_approach(weight: float, first: Street, second: Street) -> LocalMatch | None:
    """Return the closest approach of two streets that share no vertex, if it is within `_MAX_UNDERSHOOT_M`."""
    if first.compute_box_distance_m(second) > _MAX_UNDERSHOOT_M:
        return None
    first_point, second_point = find_closest_points(first.shape, second.shape)
    gap_m = compute_planar_distance_m(first_point, second_point)
    midpoint = (first_point + second_point) / 2
    if gap_m <= (_SNAP_DISTANCE_M if first.has_lines and second.has_lines else _ADDRESS_POINT_SNAP_DISTANCE_M):
        return _create_match(weight * _SNAPPED_WEIGHT, midpoint, _RADIUS_M + gap_m, first, second)
    if gap_m > _MAX_UNDERSHOOT_M:
        return None
    # The extension of the street that undershoots would meet the other at the closest point that is not a vertex.
    pairs = ((first_point, first), (second_point, second))
    point = next((point for point, street in pairs if point not in street.vertices), midpoint)
    weight = weight * _UNDERSHOOT_WEIGHT * _SNAP_DISTANCE_M * 2 / max(gap_m, _SNAP_DISTANCE_M * 2)
    match = _create_match(weight, point, _RADIUS_M + gap_m, first, second)
    match.precision = "block"
    return match


def _intersect_across_interruptions(
    candidates: list[StreetCandidate], cross_candidates: list[StreetCandidate]
) -> Iterator[LocalMatch]:
    """Yield the intersections in a section where a street has another name, and people still use its usual name."""
    for street_weight, street, connector in _find_interruptions(tuple(candidates)):
        for cross in cross_candidates:
            if connector.crosses(cross.street.shape):
                point = connector.intersection(cross.street.shape).centroid
                weight = street_weight * cross.weight * _INTERRUPTION_WEIGHT
                yield _create_match(weight, complex(point.x, point.y), 2 * _RADIUS_M, street, cross.street)


@lru_cache(_INTERRUPTION_CACHE_SIZE)
def _find_interruptions(candidates: tuple[StreetCandidate, ...]) -> list[tuple[float, Street, shapely.LineString]]:
    """Return the weight, the street and the connecting line of each pair of nearby endpoints that face each other."""
    interruptions = []
    endpoints = [(candidate, *endpoint) for candidate in candidates for endpoint in candidate.street.endpoints]
    for (first, start, start_heading), (second, end, end_heading) in combinations(endpoints, 2):
        if start == end or compute_planar_distance_m(start, end) > _MAX_INTERRUPTION_M:
            continue
        heading_difference = max(abs(phase((end - start) / start_heading)), abs(phase((start - end) / end_heading)))
        if heading_difference <= _MAX_HEADING_DIFFERENCE:
            connector = shapely.LineString([(start.real, start.imag), (end.real, end.imag)])
            shapely.prepare(connector)
            interruptions.append((min(first.weight, second.weight), first.street, connector))
    return interruptions


def _create_match(weight: float, point: complex, radius_m: float, first: Street, second: Street) -> LocalMatch:
    key = f"{_KEY_PREFIX}{min(first.fid, second.fid)}:{max(first.fid, second.fid)}:{point.imag:.4f}:{point.real:.4f}"
    name = f"{first.name} & {second.name}"
    return LocalMatch(weight, point, radius_m, "intersection", key, name, "intersection", first.town or second.town)


def _create_segment_match(start: _Intersection, end: _Intersection, locale: AddressLocale) -> LocalMatch:
    start_point, end_point = start.match.point, end.match.point
    line = _extract_line(start_point, end_point, dict.fromkeys([start.street, end.street]))
    midpoint = line.interpolate(0.5, normalized=True)
    point = complex(midpoint.x, midpoint.y)
    length_m = compute_planar_distance_m(start_point, point) + compute_planar_distance_m(point, end_point)
    return LocalMatch(
        # Both weights include that of the main street. A shorter segment is more likely.
        (start.match.weight * end.match.weight) ** 0.5 / (1 + length_m / _SEGMENT_LENGTH_SCALE_M),
        point,
        _RADIUS_M + length_m / 2,
        "segment",
        "segment:" + "-".join(sorted(item.match.key.removeprefix(_KEY_PREFIX) for item in (start, end))),
        format_segment(start.street.name, start.cross_street.name, end.cross_street.name, locale),
        "segment",
        start.match.town,
        line.wkb,
    )


def _extract_line(start: complex, end: complex, streets: Iterable[Street]) -> shapely.LineString:
    """Return the street's geometry between `start` and `end`, or a straight line if the data has a gap."""
    endpoints = shapely.points([(start.real, start.imag), (end.real, end.imag)])
    for line in shapely.get_parts(shapely.line_merge(shapely.MultiLineString(list_lines(streets)))):
        if all(compute_planar_distance_m(*find_closest_points(line, point)) <= _SNAP_DISTANCE_M for point in endpoints):
            section = substring(line, *shapely.line_locate_point(line, endpoints))
            if section.length:
                return section
    return shapely.LineString(endpoints)
