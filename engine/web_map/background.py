"""The outlines, town names and streets that a web map draws in place of tiles."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import shapely

from ..gazetteer import schema
from ..gazetteer.reader import Gazetteer
from ..gazetteer.world import WorldGazetteer
from .features import Json, encode_geometry

_COARSE_TOLERANCE_DEGREES = 0.15
_OUTLINE_DECIMAL_COUNT = 3
_TOWN_MARGIN_DEGREES = 0.5
_MIN_TOWN_POPULATION = 10_000
_MAX_TOWN_COUNT = 1500
_MAX_PROVINCE_COUNT = 150
_STREET_MARGIN_DEGREES = 0.03
_STREET_TOLERANCE_DEGREES = 0.00004
_MAX_STREET_COUNT = 40_000


def encode_world(world: WorldGazetteer, points: Any) -> Json:
    """Return every country, and the provinces and largest towns around the array `points`."""
    tree = shapely.STRtree(points)
    countries, provinces = (_read_outlines(world, types) for types in (("country",) * 2, ("state", "province")))
    detailed = set(tree.query(countries, "intersects")[0])
    nearby = sorted(set(tree.query(provinces, "dwithin", _TOWN_MARGIN_DEGREES)[0]))
    query = "SELECT name, geom FROM places WHERE place_type = 'town' AND population >= ? ORDER BY population DESC"
    towns = [(name, *schema.decode_point(point)) for name, point in world.query_rows(query, (_MIN_TOWN_POPULATION,))]
    west, south, east, north = shapely.total_bounds(points)
    margin = max(_TOWN_MARGIN_DEGREES, (east - west) / 2, (north - south) / 2)
    towns = [
        (name, round(lat, 3), round(lon, 3))
        for name, lat, lon in towns
        if south - margin <= lat <= north + margin and west - margin <= lon <= east + margin
    ]
    return {
        "countries": [
            encode_geometry(
                shape if index in detailed else shape.simplify(_COARSE_TOLERANCE_DEGREES), _OUTLINE_DECIMAL_COUNT
            )
            for index, shape in enumerate(countries)
        ],
        # A map of many provinces is viewed at a scale at which countries suffice.
        "provinces": [
            encode_geometry(provinces[index], _OUTLINE_DECIMAL_COUNT)
            for index in nearby
            if len(nearby) <= _MAX_PROVINCE_COUNT
        ],
        "towns": towns[:_MAX_TOWN_COUNT],
    }


def encode_streets(gazetteers: Sequence[Path], points: Any) -> list[Json]:
    """Return the streets nearest to the array `points`, up to a limit. Each of `gazetteers` must have streets."""
    shapes = []
    for path in gazetteers:
        with closing(Gazetteer(path)) as gazetteer:
            rows = gazetteer.query_rows("SELECT geom FROM streets WHERE geom IS NOT NULL")
            shapes += [shapely.from_wkb(schema.decode_geometry(geometry)) for (geometry,) in rows]
    lines = [shape for shape in shapes if shape.length]
    if not lines:
        return []
    (indexes, _), distances = shapely.STRtree(points).query_nearest(
        shapely.centroid(lines), _STREET_MARGIN_DEGREES, return_distance=True, all_matches=False
    )
    nearest = [lines[index] for index in indexes[distances.argsort()[:_MAX_STREET_COUNT]]]
    merged = (
        shapely.multilinestrings(shapely.get_parts(shapely.simplify(nearest, _STREET_TOLERANCE_DEGREES)))
        if nearest
        else None
    )
    return [encode_geometry(merged)] if merged else []


def _read_outlines(world: WorldGazetteer, place_types: tuple[str, ...]) -> list[shapely.Geometry]:
    query = "SELECT shapes.geom FROM shapes JOIN places USING (fid) WHERE place_type IN (?, ?)"
    return [shapely.from_wkb(schema.decode_geometry(geometry)) for (geometry,) in world.query_rows(query, place_types)]
