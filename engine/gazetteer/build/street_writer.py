"""Writes an assembled street with its name keys and its addresses."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator

import numpy as np
import shapely

from ...addresses.address_locale import AddressLocale
from ...addresses.house_numbers import HouseNumber, parse_house_number
from ...addresses.street_names import StreetName, parse_street
from ...addresses.street_variants import generate_street_keys
from ...geometry.centroids import compute_median_centroid
from ...text.display_names import format_display_name
from ..local_schema import SEGMENT_DTYPE
from ..schema import encode_geometry
from ..writer import GazetteerWriter
from .region_builder import RegionBuilder
from .staging_database import AddressPoint, StreetSegment
from .street_assembly import AssembledStreet, get_vertices

_MIN_TOWN_AGREEMENT = 0.9
_MIN_TOWN_TAG_FRACTION = 0.3
"""OpenStreetMap often tags the town on too few of a street's addresses to represent the street."""
_MAX_NUMBER_SPAN = 12
"""A point numbered 12-14 gives an address for each number in the span, up to this width."""
_ALIAS_WEIGHT = 0.9
_NO_SEGMENTS_WEIGHT = 0.7


class StreetWriter:
    def __init__(
        self,
        writer: GazetteerWriter,
        region: RegionBuilder,
        locale: AddressLocale,
        find_aliases: Callable[[str], list[str]],
    ) -> None:
        self._connection = writer.connection
        self._region = region
        self._locale = locale
        self._find_aliases = find_aliases

    def write_street(self, street: AssembledStreet) -> None:
        [(name, _)] = Counter(member.name for member in street.segments or street.addresses).most_common(1)
        name = format_display_name(name, self._locale.language)
        fid = self._insert_street(street, name)
        self._insert_keys(fid, street.name, _get_name_weight(street))
        for alias in self._find_aliases(name):
            self._insert_keys(fid, parse_street(alias, self._locale), _ALIAS_WEIGHT)

    def _insert_street(self, street: AssembledStreet, name: str) -> int:
        lines = [get_vertices(segment) for segment in street.segments]
        points = [point for line in lines for point in line]
        points = points or [complex(address.lon, address.lat) for address in street.addresses]
        coordinates = np.array(points).view(float).reshape(-1, 2)
        if lines:
            line_indexes = np.repeat(range(len(lines)), [len(line) for line in lines])
            shape = shapely.multilinestrings(shapely.linestrings(coordinates, indices=line_indexes))
        else:
            shape = shapely.multipoints(np.unique(coordinates, axis=0))
        packed_segments = b"".join(
            SEGMENT_DTYPE.pack(len(line), segment.left_from, segment.left_to, segment.right_from, segment.right_to)
            for line, segment in zip(lines, street.segments, strict=True)
        )
        numbered = [
            (number, address)
            for address in street.addresses
            if (number := parse_house_number(address.number, self._locale))
        ]
        is_hyphenated = _is_hyphenated(street.segments, [number for number, _ in numbered])
        members: list[StreetSegment | AddressPoint] = [*street.segments, *street.addresses]
        town = self._find_town(members, points)
        cursor = self._connection.execute(
            "INSERT INTO streets (geom, name, town, segments, has_addresses, is_hyphenated) VALUES (?, ?, ?, ?, ?, ?)",
            (encode_geometry(shape.wkb), name, town, packed_segments, bool(numbered), is_hyphenated),
        )
        fid = cursor.lastrowid or 0
        self._connection.executemany(
            "INSERT INTO addresses (street, number, letter, lat, lon, spread_m, is_venue) VALUES (?, ?, ?, ?, ?, ?, ?)",
            [(fid, *row) for row in _generate_address_rows(numbered, is_hyphenated)],
        )
        self._region.add_coverage(street.cells, points[len(points) // 2], town, len(members))
        return fid

    def _insert_keys(self, fid: int, name: StreetName, name_weight: float) -> None:
        self._connection.executemany(
            "INSERT OR IGNORE INTO street_names (key, street, type, prefix, suffix, weight) VALUES (?, ?, ?, ?, ?, ?)",
            [
                (key, fid, name.type, name.prefix, name.suffix, key_weight * name_weight)
                for key, key_weight in generate_street_keys(name, self._locale)
            ],
        )

    def _find_town(self, members: list[StreetSegment | AddressPoint], points: list[complex]) -> str:
        """Return the town that contains the whole street, or ""."""
        towns = Counter[str]()
        for town, count in Counter(member.town for member in members if member.town).items():
            towns[format_display_name(town.rstrip("."), self._locale.language)] += count
        if towns.total() < _MIN_TOWN_TAG_FRACTION * len(members):
            towns = Counter(map(self._region.find_town_name, {points[0], points[len(points) // 2], points[-1]}))
        [(town, count)] = towns.most_common(1)
        return town if count >= _MIN_TOWN_AGREEMENT * towns.total() else ""


def _get_name_weight(street: AssembledStreet) -> float:
    if not street.segments:
        return _NO_SEGMENTS_WEIGHT
    return _ALIAS_WEIGHT if all(segment.is_alias for segment in street.segments) else 1.0


def _is_hyphenated(segments: list[StreetSegment], numbers: list[HouseNumber]) -> bool:
    """Return whether a hyphen is part of the street's house numbers, as in Queens, instead of marking a span."""
    if any(segment.is_hyphenated for segment in segments):
        return True
    hyphenated = [number for number in numbers if number.second]
    return 2 * len(hyphenated) > len(numbers) and not all(number.is_span for number in hyphenated)


def _generate_address_rows(
    numbered_addresses: list[tuple[HouseNumber, AddressPoint]], is_hyphenated: bool
) -> Iterator[tuple[int, str, float, float, int, bool]]:
    """Yield one row for each house number, however many units or buildings share it."""
    addresses_by_number: dict[tuple[int, str], list[AddressPoint]] = defaultdict(list)
    for number, address in numbered_addresses:
        if is_hyphenated:
            values: Iterable[int] = [number.joined]
        elif number.is_span and number.last - number.first <= _MAX_NUMBER_SPAN:
            values = range(number.first, number.last + 1, 2)
        else:
            values = [number.first]
        for value in values:
            addresses_by_number[value, number.letter].append(address)
    for (value, letter), addresses in sorted(addresses_by_number.items()):
        # Address points take precedence over venues, and venues over interpolated positions.
        best_rank = min((address.error_m > 0, address.is_venue) for address in addresses)
        best = [address for address in addresses if (address.error_m > 0, address.is_venue) == best_rank]
        lat, lon, radius_m = compute_median_centroid([complex(address.lon, address.lat) for address in best])
        yield value, letter, lat, lon, max(round(radius_m), best[0].error_m), best[0].is_venue
