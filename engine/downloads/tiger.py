"""Locates and reads the US Census Bureau's TIGER/Line address ranges (ADDRFEAT), one file per county."""

from __future__ import annotations

import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date
from io import BytesIO
from pathlib import Path

import shapefile
import shapely

from ..core.download_plan import PlannedFile
from ..core.errors import InputError
from ..core.feedback import Feedback
from ..core.input_table import InputTable, Record
from ..core.records import Extent
from ..gazetteer.entry import Entry
from ..gazetteer.world import WorldGazetteer
from .cache import fetch_file, is_cached, plan_file
from .transfer import MissingFileError
from .verification import verify_zip

_OLDEST_YEAR = 2020
_COUNTY_KEY_PREFIX = "fips:"
_FIELDS = ["FULLNAME", "LFROMHN", "LTOHN", "RFROMHN", "RTOHN", "ZIPL"]


def find_counties(world: WorldGazetteer, area: shapely.Geometry) -> list[Entry]:
    """Return the US counties whose simplified boundary intersects `area`."""
    query = "SELECT fid FROM places WHERE place_type = 'county' AND key LIKE ? ORDER BY key"
    fids = [fid for (fid,) in world.query_rows(query, (f"{_COUNTY_KEY_PREFIX}_____",))]
    counties = [entry for fid in fids if (entry := world.get_entry(fid))]
    boundaries = [
        shapely.from_wkb(wkb) if (wkb := world.get_shape(county.fid)) else shapely.Point(county.lon, county.lat)
        for county in counties
    ]
    return [county for county, is_hit in zip(counties, shapely.intersects(boundaries, area), strict=True) if is_hit]


def plan_county_files(root_url: str, counties: Sequence[Entry], feedback: Feedback) -> list[PlannedFile]:
    """Return the newest file of each county. A county that the server lacks is logged and omitted."""
    files = []
    newest_year = date.today().year
    for county in counties:
        title = f"TIGER/Line address ranges of {county.name}, {county.admin1}"
        years = _list_urls(root_url, county.key.removeprefix(_COUNTY_KEY_PREFIX), newest_year)
        for url in sorted(years, key=is_cached, reverse=True):
            with suppress(MissingFileError):
                files.append(plan_file(title, url))
                # The Census Bureau limits requests, and publishes all counties of a year together.
                newest_year = newest_year if is_cached(url) else years[url]
                break
        else:
            _log_missing_file(title, feedback)
    return files


def fetch_county_file(file: PlannedFile, feedback: Feedback) -> Path | None:
    """Return the file, or None if the server lacks it. If it rejected HEAD, the planned year is unverified."""
    _, year, county_code, _ = file.url.rpartition("/")[2].split("_")
    for url in _list_urls(file.url.rsplit("/", 3)[0], county_code, int(year)):
        with suppress(MissingFileError):
            return fetch_file(url, verify_zip, feedback)
    _log_missing_file(file.title, feedback)
    return None


def open_range_table(path: Path, title: str, extent: Extent) -> InputTable:
    """Return the lines that intersect `extent`. NAD83 is within about a meter of WGS 84, and is not transformed."""
    return InputTable(title, _FIELDS, _iter_records(path, extent))


def _iter_records(path: Path, extent: Extent) -> Iterator[Record]:
    with _open_shapefile(path) as reader:
        for item in reader.iterShapeRecords(fields=_FIELDS, bbox=tuple(extent)):
            if len(item.shape.points) > 1:
                yield [shapely.geometry.shape(item.shape).wkb_hex, *(item.record[name] for name in _FIELDS)]


@contextmanager
def _open_shapefile(path: Path) -> Iterator[shapefile.Reader]:
    try:
        with zipfile.ZipFile(path) as archive:
            names = {Path(name).suffix.lower().lstrip("."): name for name in archive.namelist()}
            parts = {suffix: BytesIO(archive.read(names[suffix])) for suffix in ("shp", "shx", "dbf")}
        with shapefile.Reader(shp=parts["shp"], shx=parts["shx"], dbf=parts["dbf"], encodingErrors="replace") as reader:
            yield reader
    except (zipfile.BadZipFile, KeyError, ValueError, shapefile.ShapefileException) as error:
        raise InputError(f"{path} is not a TIGER/Line ADDRFEAT file ({error}).") from error


def _list_urls(root_url: str, county_code: str, newest_year: int) -> dict[str, int]:
    """Return the year of each possible URL, newest first."""
    years = range(newest_year, _OLDEST_YEAR - 1, -1)
    return {f"{root_url}/TIGER{year}/ADDRFEAT/tl_{year}_{county_code}_addrfeat.zip": year for year in years}


def _log_missing_file(title: str, feedback: Feedback) -> None:
    feedback.info(f"The server has no {title} (HTTP 404), so they are omitted.")
