"""Finds the town, and through it the county, admin-1 division and country, that contains a point."""

from __future__ import annotations

from functools import cache, cached_property, lru_cache
from itertools import chain, tee
from math import cos, radians
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..geometry.geodesy import compute_distance_m
from .entry import Entry
from .world import Tile, WorldGazetteer, get_tile, open_world

_CELLS_PER_DEGREE = 200
_CELL_CACHE_SIZE = 50_000
_STRIP_TILE_COUNT = 8
"""Towns are read in strips of this many tiles. Those of the whole world take 40 bytes a town."""
_TOWN_CACHE_SIZE = 4_096
_BOUNDARY_CACHE_SIZE = 8_192
_MAX_CANDIDATE_TOWNS = 12
_MAX_OFFSHORE_DISTANCE_M = 25_000
_MAX_TOWN_DISTANCE_RADII = 1.5
_SETTLEMENT_TYPES = ("town", "township")


class ReverseGeocoder:
    """Uses the world gazetteer's town centers and simplified boundaries, so it can be wrong near a border."""

    def __init__(self, world: WorldGazetteer) -> None:
        self.world = world
        self._get_cell_town = lru_cache(_CELL_CACHE_SIZE)(self._find_cell_town)
        self._get_strip = cache(self._read_strip)
        self._get_town = lru_cache(_TOWN_CACHE_SIZE)(world.get_entry)
        self._get_boundary = lru_cache(_BOUNDARY_CACHE_SIZE)(self._read_boundary)

    def find_town(self, lat: float, lon: float) -> Entry | None:
        """Return the most probable town by size and distance. It may be distant, but has the point's containers."""
        return self._get_cell_town(round(lat * _CELLS_PER_DEGREE), round(lon * _CELLS_PER_DEGREE))

    def find_town_name(self, lat: float, lon: float) -> str:
        """Return the name of the town that contains the point, or "" if it is outside every town."""
        town = self.find_town(lat, lon)
        return get_containing_town_name(town, lat, lon) if town else ""

    def _find_cell_town(self, row: int, column: int) -> Entry | None:
        lat, lon = row / _CELLS_PER_DEGREE, column / _CELLS_PER_DEGREE
        fids, lats, lons, radii = self._collect_nearby_towns(get_tile(lat, lon))
        if not len(fids):
            return None
        relative_distances = ((lats - lat) ** 2 + ((lons - lon) * cos(radians(lat))) ** 2) / radii**2
        nearest = self._get_town(int(fids[relative_distances.argmin()]))
        if nearest and self._is_in_same_division(nearest, lat, lon):
            return nearest
        candidate_fids = fids[np.argsort(relative_distances)[:_MAX_CANDIDATE_TOWNS]].astype(int).tolist()
        candidates, coastal_candidates = tee(filter(None, map(self._get_town, candidate_fids)))
        same_division = (town for town in candidates if self._is_in_same_division(town, lat, lon))
        coastal = (
            town
            for town in coastal_candidates
            if compute_distance_m(lat, lon, town.lat, town.lon) < _MAX_OFFSHORE_DISTANCE_M
        )
        return next(chain(same_division, coastal), None)

    def _is_in_same_division(self, town: Entry, lat: float, lon: float) -> bool:
        import shapely

        # Most counties outside the US and western Europe have no boundary.
        fid = self._shape_fids.get((town.county, town.admin1, town.country))
        fid = fid or self._shape_fids.get((town.admin1, "", town.country))
        return fid is not None and bool(shapely.contains_xy(self._get_boundary(fid), lon, lat))

    @cached_property
    def _shape_fids(self) -> dict[tuple[str, str, str], int]:
        return self.world.read_shape_fids()

    def _read_boundary(self, fid: int) -> Any:
        import shapely

        boundary = shapely.from_wkb(self.world.get_shape(fid))
        shapely.prepare(boundary)
        return boundary

    def _collect_nearby_towns(self, tile: Tile) -> NDArray[np.float64]:
        """Return rows of the fids, latitudes, longitudes and radii of the towns in the 3 by 3 tiles around `tile`."""
        row, column = tile
        strip_index, offset = divmod(column, _STRIP_TILE_COUNT)
        strips = [self._get_strip(strip_row, strip_index) for strip_row in (row - 1, row, row + 1)]
        return np.concatenate([towns[:, starts[offset] : starts[offset + 3]] for towns, starts in strips], axis=1)

    def _read_strip(self, row: int, strip_index: int) -> tuple[NDArray[np.float64], list[int]]:
        """Return the towns of a strip with a margin of one tile, and the index at which each tile starts."""
        first_column, tile_count = strip_index * _STRIP_TILE_COUNT - 1, _STRIP_TILE_COUNT + 2
        towns = self.world.read_circles((row, first_column), tile_count, _SETTLEMENT_TYPES)
        return towns, np.searchsorted(np.floor(towns[2]), first_column + np.arange(tile_count + 1)).tolist()


def get_containing_town_name(town: Entry, lat: float, lon: float) -> str:
    """Return the name of `town`, or of the city that it is a district of, or "" if the point is outside it."""
    is_inside = compute_distance_m(lat, lon, town.lat, town.lon) < _MAX_TOWN_DISTANCE_RADII * town.radius_m
    return town.town or town.name if is_inside else ""


@cache
def get_shared_reverse_geocoder() -> ReverseGeocoder:
    """Return the process-wide instance, whose caches persist between a worker's jobs."""
    return ReverseGeocoder(open_world())
