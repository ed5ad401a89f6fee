"""The query and result types that all providers share."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from ..core.records import Extent, Place, Precision
from ..geometry.geodesy import compute_distance_m
from .http_client import PARSE_ERRORS, QueryError

RESULT_LANGUAGE = "en"
"""The language of returned names, which is that of the world gazetteer's display names."""
_MIN_RADIUS_M = {"address": 50.0, "intersection": 50.0, "venue": 100.0, "street": 1_000.0, "area": 1_000.0}
_DEFAULT_RADIUS_M = {
    "country": 1_000_000.0, "state": 300_000.0, "county": 40_000.0, "town": 8_000.0, "postcode": 4_000.0,
}  # fmt: skip
_RADIUS_FRACTION = 0.8
"""The radius as a fraction of the distance to the farthest corner of the bounding box."""


class Query(NamedTuple):
    text: str
    box: Extent | None
    is_bounded: bool
    """Whether `box` is a filter, and not only a bias."""
    include_geometry: bool = False


@dataclass
class ProviderResult:
    place: Place
    names: list[str]
    """The names of the place, without its administrative hierarchy."""
    house_number: str = ""
    street: str = ""


class Provider(Protocol):
    def search(self, query: Query) -> list[ProviderResult]:
        """Return the results, best first. A failure raises `ServiceError` and never returns an empty list."""


def filter_valid_records(records: Any, parse_record: Callable[[Any], ProviderResult]) -> list[Any]:
    """Return the records that `parse_record` accepts, so that a malformed one does not discard the others."""
    if not isinstance(records, list):
        raise TypeError(f"Expected a list of records, but got {type(records).__name__}.")
    valid_records = []
    for record in records:
        with suppress(*PARSE_ERRORS):
            parse_record(record)
            valid_records.append(record)
    if records and not valid_records:
        raise QueryError(f"the response has {len(records)} records, and all are malformed")
    return valid_records


def compute_radius_m(lat: float, lon: float, precision: Precision, place_type: str, box: Extent | None) -> float:
    if not (abs(lat) <= 90 and abs(lon) <= 180):
        raise ValueError(f"The position lat={lat}, lon={lon} is out of range.")
    radius_m = _DEFAULT_RADIUS_M.get(place_type, 0.0)
    # A box that crosses the antimeridian is returned as one that spans the globe.
    if box is not None and 0 <= box.east - box.west < 180:
        corners = [(box.south, box.west), (box.south, box.east), (box.north, box.west), (box.north, box.east)]
        radius_m = _RADIUS_FRACTION * max(compute_distance_m(lat, lon, *corner) for corner in corners)
    return float(round(max(radius_m, _MIN_RADIUS_M[precision])))
