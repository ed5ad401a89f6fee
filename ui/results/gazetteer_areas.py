"""The sets of polygons that gazetteers have, for a coverage run without the user's own."""

from __future__ import annotations

import hashlib
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from osgeo import gdal

from ...bridge.gdal_datasets import require_success, translate_errors
from ...bridge.translation import tr
from ...engine.core import paths
from ...engine.core.gazetteer_info import GazetteerInfo
from ...engine.core.sqlite_files import connect_read_only
from ...engine.core.world_file import get_world_path

# CROSS JOIN makes SQLite scan `shapes`, which is much smaller than `places`.
_SOURCE_TABLES = "shapes CROSS JOIN places ON places.fid = shapes.fid"
_MIN_AREA_COUNT = 2


class AreaSet(NamedTuple):
    title: str
    gazetteer_path: Path
    condition: str
    """An SQL condition on the table `places`."""
    area_count: int


def list_area_sets(gazetteers: Sequence[GazetteerInfo], country: str, admin1: str) -> list[AreaSet]:
    """Return the sets of `gazetteers`, then those of the world around `admin1` of `country`, finest first."""
    local_titles = {
        "neighbourhood": tr("Neighbourhoods of {name}"),
        "postcode": tr("Postcodes of {name}"),
        "district": tr("Districts of {name}"),
        "town": tr("Towns of {name}"),
    }
    candidates = [
        (title.format(name=info.name.partition(",")[0]), info.path, f"place_type = '{place_type}'")
        for info in gazetteers
        for place_type, title in local_titles.items()
    ]
    in_country, world_path = f"country = {_quote_text(country)}", get_world_path()
    in_admin1 = f"{in_country} AND admin1 = {_quote_text(admin1)}"
    for title, condition in (
        (tr("Counties of {name}").format(name=admin1 or country), f"place_type = 'county' AND {in_admin1}"),
        (
            tr("States or provinces of {name}").format(name=country),
            f"place_type IN ('state', 'province') AND {in_country}",
        ),
        (tr("Countries of the world"), "place_type = 'country'"),
    ):
        candidates.append((title, world_path, condition))
    area_sets = [
        AreaSet(title, path, condition, _count_areas(path, condition)) for title, path, condition in candidates
    ]
    return [area_set for area_set in area_sets if area_set.area_count >= _MIN_AREA_COUNT]


def export_area_set(area_set: AreaSet) -> Path:
    """Return a GeoPackage of the polygons. It is kept, since updating a result repeats its coverage runs."""
    source = area_set.gazetteer_path
    key = hashlib.sha256(f"{source}|{source.stat().st_mtime_ns}|{area_set.condition}".encode()).hexdigest()[:16]
    path = paths.get_data_directory() / "areas" / f"{key}.gpkg"
    if not path.exists():
        query = _build_query("shapes.geom, name, nullif(population, 0) AS population", area_set.condition)
        options = ["-f", "GPKG", "-sql", query, "-nln", "areas", "-nlt", "MULTIPOLYGON", "-a_srs", "EPSG:4326"]
        with paths.replace_atomically(path) as staged_path, translate_errors(path):
            # The file is closed when the returned dataset is released.
            require_success(gdal.VectorTranslate(str(staged_path), str(source), options=options) is not None)
    return path


def _count_areas(path: Path, condition: str) -> int:
    try:
        with closing(connect_read_only(path)) as connection:
            return int(connection.execute(_build_query("count(*)", condition)).fetchone()[0])
    except sqlite3.Error:
        # The engine decompresses the world gazetteer on its first run.
        return 0


def _build_query(columns: str, condition: str) -> str:
    """GDAL binds no parameters, so every name in `condition` has passed through `_quote_text`."""
    return f"SELECT {columns} FROM {_SOURCE_TABLES} WHERE {condition}"  # nosec B608


def _quote_text(text: str) -> str:
    return "'{}'".format(text.replace("'", "''"))
