"""Writes a gazetteer of GeoNames features and postcodes, which extends the world gazetteer.

It has only the tables of `schema`, and is written in batches so that 13 million rows need little time and memory.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import groupby
from math import cos, inf, radians
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from ...core.download_plan import GEONAMES_CREDIT
from ...core.errors import InputError
from ...core.feedback import NULL_FEEDBACK, Feedback, ScaledFeedback
from ...core.records import Extent
from ...geometry.centroids import compute_median_centroid
from ...geometry.geodesy import METERS_PER_DEGREE
from ..entry import Entry
from ..schema import Setting
from ..world import WorldGazetteer, open_world
from ..writer import write_gazetteer
from .bulk_writer import BulkWriter
from .geonames_reader import FEATURE_COLUMN_COUNT, POSTCODE_COLUMN_COUNT, RowReader, parse_feature, parse_position

_COUNTRY_COLUMN, _ADMIN1_COLUMN, _ADMIN2_COLUMN = 8, 10, 11
_DIVISION_TYPES = ("state", "county")
_MIN_ALIAS_LENGTH = 6
"""For a place of the world gazetteer, which omits harmful short exonyms such as "Rim" for Rome on purpose."""
_MIN_POSTCODE_RADIUS_M = 2000
_MIN_DIVISION_RADIUS_M = 3000
_FEATURES_WRITTEN, _POSTCODES_WRITTEN = 0.75, 0.85

_DivisionCode = tuple[str, str, str]
"""The country, admin-1 and admin-2 codes."""


class GeoNamesFiles(NamedTuple):
    features: list[Path]
    postcodes: list[Path]
    divisions: list[Path]
    """admin1CodesASCII.txt and admin2Codes.txt."""


def write_geonames_gazetteer(files: GeoNamesFiles, name: str, output: Path, feedback: Feedback) -> Counter[str]:
    """Return the number of entries of each label."""
    with closing(open_world()) as world, write_gazetteer(output) as writer:
        bulk_writer = BulkWriter(writer)
        importer = _FeatureImporter(bulk_writer, world, files.divisions)
        for path, file_feedback in _split_progress(files.features, ScaledFeedback(feedback, 0, _FEATURES_WRITTEN)):
            RowReader(path, file_feedback).read_rows({FEATURE_COLUMN_COUNT: importer.import_row})
        importer.write_divisions()
        if not bulk_writer.counts:
            raise InputError(f"{', '.join(map(str, files.features))} holds no GeoNames features, so nothing was built.")
        postcode_feedback = ScaledFeedback(feedback, _FEATURES_WRITTEN, _POSTCODES_WRITTEN)
        _write_postcodes(bulk_writer, files.postcodes, importer, postcode_feedback)
        feedback.info("Writing the index of names.")
        bulk_writer.finish()
        writer.set_setting(Setting.ADMIN1_NAMES, importer.list_admin1_names())
        writer.set_info(name, "places", importer.compute_extent(), GEONAMES_CREDIT)
    return bulk_writer.counts


class _FeatureImporter:
    def __init__(self, writer: BulkWriter, world: WorldGazetteer, division_paths: Sequence[Path]) -> None:
        self._writer = writer
        self.country_names = {code: name for name, code in world.country_codes.items()}
        self.division_names = {
            cells[0]: cells[1] for path in division_paths for cells in RowReader(path, NULL_FEEDBACK) if len(cells) > 1
        }
        """By codes joined with dots, such as "US.PA.101"."""
        self._world_admin1s = dict(world.query_rows("SELECT key, admin1 FROM places WHERE key LIKE 'geonames:%'"))
        self._admin1_votes: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        self._containers: dict[_DivisionCode, tuple[str, str, str]] = {}
        self._bounds: dict[_DivisionCode, list[float]] = defaultdict(lambda: [inf, inf, -inf, -inf])
        self._divisions: list[tuple[_DivisionCode, Entry, list[str]]] = []

    def import_row(self, cells: list[str]) -> None:
        code = cells[_COUNTRY_COLUMN], cells[_ADMIN1_COLUMN], cells[_ADMIN2_COLUMN]
        containers = self._containers.get(code) or self._containers.setdefault(code, self._name_containers(code))
        feature = parse_feature(cells, *containers)
        if feature is None or feature[0].place_type == "country":
            return
        entry, aliases = feature
        bounds = self._bounds[code]
        if not (bounds[0] <= entry.lon <= bounds[2] and bounds[1] <= entry.lat <= bounds[3]):
            bounds[:] = _merge_bounds([bounds, [entry.lon, entry.lat, entry.lon, entry.lat]])
        if (world_admin1 := self._world_admin1s.get(entry.key)) is not None:
            aliases = [alias for alias in aliases if len(alias) >= _MIN_ALIAS_LENGTH or not alias.isascii()]
            if world_admin1 and entry.admin1:
                self._admin1_votes[entry.country, entry.admin1][world_admin1] += 1
        if entry.place_type in _DIVISION_TYPES:
            self._divisions.append((code, entry, aliases))
        else:
            self._writer.add_entry(entry, aliases)

    def write_divisions(self) -> None:
        """Write each division under the name by which its features refer to it, with a radius that spans them."""
        bounds_by_admin1 = defaultdict(list)
        for code, bounds in self._bounds.items():
            bounds_by_admin1[code[:2]].append(bounds)
        for code, entry, aliases in self._divisions:
            aliases.append(entry.name)
            if entry.place_type == "state":
                bounds = _merge_bounds(bounds_by_admin1[code[:2]])
                entry = entry._replace(name=entry.admin1 or entry.name, place_type="province", county="", admin1="")
            else:
                bounds = self._bounds[code]
                entry = entry._replace(name=entry.county or entry.name, county="")
            west, south, east, north = bounds
            size_m = max(north - south, min(east - west, 180) * cos(radians(entry.lat))) * METERS_PER_DEGREE
            self._writer.add_entry(entry._replace(radius_m=max(_MIN_DIVISION_RADIUS_M, round(size_m / 2))), aliases)

    def list_admin1_names(self) -> list[tuple[str, str, str]]:
        """Return (country, GeoNames' name, the world gazetteer's name) for each division whose names differ."""
        names = [(*division, votes.most_common(1)[0][0]) for division, votes in self._admin1_votes.items()]
        return [row for row in names if row[1] != row[2]]

    def compute_extent(self) -> Extent:
        return Extent(*_merge_bounds(list(self._bounds.values())))

    def _name_containers(self, code: _DivisionCode) -> tuple[str, str, str]:
        county, admin1 = (self.division_names.get(".".join(code[:length]), "") for length in (3, 2))
        return county, admin1, self.country_names.get(code[0], "")


def _write_postcodes(writer: BulkWriter, paths: Sequence[Path], importer: _FeatureImporter, feedback: Feedback) -> None:
    """Write one entry for each postcode. A file has one row for each place that the postcode serves."""
    connection = writer.connection
    connection.execute("CREATE TEMP TABLE postcodes (country, code, town, lat, lon)")

    def stage_row(cells: list[str]) -> None:
        lat, lon = parse_position(cells[9], cells[10])
        connection.execute("INSERT INTO temp.postcodes VALUES (?, ?, ?, ?, ?)", (*cells[:3], lat, lon))

    for path, file_feedback in _split_progress(paths, feedback):
        RowReader(path, file_feedback).read_rows({POSTCODE_COLUMN_COUNT: stage_row})
    rows = connection.execute("SELECT * FROM temp.postcodes ORDER BY country, code")
    for (country_code, code), group in groupby(rows, itemgetter(0, 1)):
        places = list(group)
        lat, lon, radius_m = compute_median_centroid([complex(lon, lat) for *_, lat, lon in places])
        town = places[0][2] if len({place[2] for place in places}) == 1 else ""
        radius_m = max(_MIN_POSTCODE_RADIUS_M, round(radius_m))
        country = importer.country_names.get(country_code, "")
        key = f"postcode:{country_code}:{code}"
        entry = Entry(code, "postcode", "postcode", lat, lon, radius_m, town=town, country=country, key=key)
        writer.add_entry(entry, [code.replace(" ", "").replace("-", "")])


def _merge_bounds(boxes: Sequence[Sequence[float]]) -> list[float]:
    wests, souths, easts, norths = zip(*boxes, strict=True)
    return [min(wests), min(souths), max(easts), max(norths)]


def _split_progress(paths: Sequence[Path], feedback: Feedback) -> Iterator[tuple[Path, Feedback]]:
    for index, path in enumerate(paths):
        yield path, ScaledFeedback(feedback, index / len(paths), (index + 1) / len(paths))
