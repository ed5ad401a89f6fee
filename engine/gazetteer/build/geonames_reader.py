"""Reads GeoNames' tab-separated files, and maps its feature codes to place types."""

from __future__ import annotations

import io
import math
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import IO

from ...core.errors import InputError
from ...core.feedback import Feedback
from ...geometry.geodesy import LatLon
from ...languages import build_synonym_map
from ..entry import Entry, Label, estimate_town_radius_m
from .place_types import get_default_radius_m, parse_population

FEATURE_COLUMN_COUNT = 19
POSTCODE_COLUMN_COUNT = 12
_PROGRESS_INTERVAL_ROWS = 10_000
_MAX_INVALID_ROW_FRACTION = 0.5
_FEATURE_CLASSES: dict[str, tuple[Label, str]] = {
    "A": ("area", "district"),
    "P": ("area", "town"),
    "L": ("area", "locality"),
    "S": ("venue", "venue"),
    "H": ("natural", "water"),
    "T": ("natural", "landform"),
    "V": ("natural", "forest"),
}
"""The label and default place type of each imported feature class."""
_PLACE_TYPES = build_synonym_map(
    """country PCLI PCL PCLD PCLF PCLS PCLIX, state ADM1, county ADM2, township ADM3, district ADM4,
    neighbourhood PPLX, region RGN, river STM, lake LK LKS, reservoir RSV, bay BAY, mountain MT MTS PK PKS VLC,
    hill HLL, island ISL, valley VAL, forest FRST, park PRK, school SCH, university UNIV, hospital HSP, church CH,
    airport AIRP, station RSTN, hotel HTL, cemetery CMTY, library LIBR, museum MUS, bridge BDG, mall MALL,
    stadium STDM"""
)
_HISTORICAL_CODES = frozenset(["PPLH", "PPLQ", "PPLW", "PPLCH", "ADM1H", "ADM2H", "ADM3H", "ADM4H", "ADMDH", "PCLH"])


class RowReader:
    """Reads a text file, or the text members of a zip file."""

    def __init__(self, path: Path, feedback: Feedback) -> None:
        self._path = path
        self._feedback = feedback

    def __iter__(self) -> Iterator[list[str]]:
        """Yield the cells of each non-blank line."""
        file_size = self._path.stat().st_size
        try:
            with self._path.open("rb") as file:
                for stream in self._iter_streams(file):
                    with io.TextIOWrapper(stream, encoding="utf-8-sig") as lines:
                        for index, line in enumerate(lines):
                            if index % _PROGRESS_INTERVAL_ROWS == 0:
                                self._feedback.report_progress(file.tell() / file_size)
                            if not line.isspace():
                                yield line.rstrip("\n").split("\t")
        except (UnicodeError, zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise self._create_format_error(str(error)) from error

    def read_rows(self, handlers: Mapping[int, Callable[[list[str]], None]]) -> None:
        """Pass each row to the handler for its column count. A row that raises ValueError is skipped and counted."""
        row_number = invalid_count = 0
        first_problem = ""
        for row_number, cells in enumerate(self, 1):
            try:
                if len(cells) not in handlers:
                    raise ValueError(f"{len(cells)} columns")
                handlers[len(cells)](cells)
            except ValueError as error:
                invalid_count += 1
                first_problem = first_problem or f"line {row_number:,} has {error}"
        if invalid_count:
            if invalid_count >= _MAX_INVALID_ROW_FRACTION * row_number:
                raise self._create_format_error(first_problem)
            self._feedback.info(f"  Invalid rows skipped: {invalid_count:,}; {first_problem}.")

    def _iter_streams(self, file: IO[bytes]) -> Iterator[IO[bytes]]:
        if self._path.suffix.lower() != ".zip":
            yield file
            return
        with zipfile.ZipFile(file) as archive:
            for name in archive.namelist():
                if name.lower().endswith(".txt") and not name.lower().endswith("readme.txt"):
                    yield archive.open(name)

    def _create_format_error(self, cause: str) -> InputError:
        return InputError(
            f"{self._path} cannot be read as a GeoNames dump ({cause}). Give a file such as GB.zip or cities500.txt"
            f" unchanged: UTF-8, with {FEATURE_COLUMN_COUNT} tab-separated columns, or {POSTCODE_COLUMN_COUNT} for"
            " postal codes."
        )


def parse_feature(
    cells: list[str], county: str = "", admin1: str = "", country: str = ""
) -> tuple[Entry, list[str]] | None:
    """Return the entry and the aliases of a feature row, or None for a road, an undersea or a historical feature."""
    geonames_id, name, ascii_name, alternate_names, lat_text, lon_text, feature_class, feature_code = cells[:8]
    if feature_class not in _FEATURE_CLASSES or feature_code in _HISTORICAL_CODES or name.endswith("(historical)"):
        return None
    if not name:
        raise ValueError("no name")
    label, place_type = _FEATURE_CLASSES[feature_class]
    place_type = _PLACE_TYPES.get(feature_code, place_type)
    if place_type == "park":
        label = "venue"
    lat, lon = parse_position(lat_text, lon_text)
    population = parse_population(cells[14])
    radius_m = estimate_town_radius_m(population) if place_type == "town" else get_default_radius_m(label, place_type)
    key = f"geonames:{geonames_id}"
    entry = Entry(name, label, place_type, lat, lon, radius_m, population, "", county, admin1, country, key)
    # Names in capitals are airport and station codes.
    aliases = {alias for alias in (ascii_name, *alternate_names.split(",")) if alias and not alias.isupper()}
    aliases.discard(name)
    return entry, sorted(aliases)


def parse_position(lat_text: str, lon_text: str) -> LatLon:
    try:
        lat, lon = float(lat_text), float(lon_text)
    except ValueError:
        lat = lon = math.nan
    if not (abs(lat) <= 90 and abs(lon) <= 180):
        raise ValueError(f"the invalid position {lat_text!r}, {lon_text!r}")
    return LatLon(lat, lon)
