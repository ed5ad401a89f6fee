"""The towns, postal areas and grid cells that a local gazetteer covers."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from ...core.errors import InputError
from ...gazetteer.local_schema import CELL_DEGREES, Cell, get_grid_cell, get_postal_area
from ...gazetteer.reader import Gazetteer
from ...gazetteer.schema import Setting
from ...geometry.geodesy import LatLon

_HALF_CELL = complex(CELL_DEGREES, CELL_DEGREES) / 2


class RegionTown(NamedTuple):
    name: str
    admin1: str
    country: str
    lat: float
    lon: float
    fraction: float
    """The fraction of the gazetteer's streets, addresses and venues that are in this town."""


class Region:
    def __init__(self, gazetteer: Gazetteer) -> None:
        self._gazetteer = gazetteer
        towns = gazetteer.get_setting(Setting.TOWNS)
        self._has_coverage = towns is not None
        try:
            self.towns = [RegionTown(*town) for town in towns or ()]
            """In descending order of `fraction`."""
            self._postal_areas = frozenset(gazetteer.get_setting(Setting.POSTAL_AREAS) or ())
        except TypeError as error:
            raise InputError(f"{gazetteer.path} is damaged: its towns cannot be read. Build it again.") from error
        self._is_covered = lru_cache(maxsize=1 << 14)(self._read_coverage)

    @property
    def center(self) -> LatLon | None:
        """The latitude and longitude of the main town."""
        return LatLon(self.towns[0].lat, self.towns[0].lon) if self.towns else None

    def covers(self, lat: float, lon: float) -> bool:
        """Return whether the gazetteer has a street, an address or a venue within about 500 m."""
        return self._has_coverage and self._is_covered(get_grid_cell(complex(lon, lat) - _HALF_CELL))

    def lacks_postcode(self, postcode: str) -> bool:
        """Return whether the gazetteer has postcodes, but none in the postal area of `postcode`."""
        return bool(self._postal_areas) and get_postal_area(postcode) not in self._postal_areas

    def _read_coverage(self, southwest_cell: Cell) -> bool:
        x, y = southwest_cell
        query = "SELECT 1 FROM coverage WHERE x IN (?, ?) AND y IN (?, ?)"
        return bool(list(self._gazetteer.query_rows(query, (x, x + 1, y, y + 1))))
