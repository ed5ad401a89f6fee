"""Fixtures that build and query local gazetteers, and the gazetteer of Millbrook, a fictional grid town in Kansas."""

from pathlib import Path

import pytest
import shapely

from placelens.engine.addresses.address_parser import parse_location, parse_names
from placelens.engine.core.input_table import InputTable
from placelens.engine.gazetteer.reader import Gazetteer
from placelens.engine.geocoding.local.matcher import LocalMatcher
from placelens.engine.geometry.geodesy import compute_distance_m
from placelens.engine.operations.gazetteer_building import GazetteerSources, build_gazetteer
from placelens.engine.text.normalization import normalize_name
from placelens.tests.download_server import serve_downloads


def encode_rows(rows):
    return [[shape.wkb_hex if shape else "", *map(str, values)] for shape, *values in rows]


class Grid:
    """Positions in blocks east and north of the town's origin. A block is about 175 m by 165 m."""

    @staticmethod
    def get_lon_lat(x, y):
        return -98.9 + 0.002 * x, 38.7 + 0.0015 * y

    def create_point(self, x, y):
        return shapely.Point(self.get_lon_lat(x, y))

    def create_line(self, *corners):
        return shapely.LineString([self.get_lon_lat(*corner) for corner in corners])

    def create_box(self, west, south, east, north):
        return shapely.box(*self.get_lon_lat(west, south), *self.get_lon_lat(east, north))

    def compute_error_m(self, place, x, y):
        return compute_distance_m(place.lat, place.lon, *reversed(self.get_lon_lat(x, y)))


class BuiltGazetteer:
    def __init__(self, path, layers, options):
        self.path = path
        self.log = []
        tables = [
            (role, name if rows is None else InputTable(name, fields.split(), iter(encode_rows(rows))))
            for role, name, fields, rows in layers
        ]
        files = {name: list(map(Path, options.get(name, ()))) for name in ("osm", "geonames")}
        self.counts = build_gazetteer(
            GazetteerSources(tables, options.get("fields", {}), **files), path, self
        )._asdict()
        self.gazetteer = Gazetteer(path)
        self.matcher = LocalMatcher(self.gazetteer)

    def info(self, message):
        self.log.append(message)

    def report_progress(self, fraction):
        assert 0 <= fraction <= 1

    def find_entries(self, name):
        return [match.entry for match in self.gazetteer.find_by_name(normalize_name(name))]

    def match_cell(self, text, near=None):
        locale = self.matcher.locale
        return self.matcher.match(parse_location(text, locale) or parse_names(text, locale)[0], near)

    def find_best_place(self, text, near=None):
        """Return the best place for a cell, if its confidence reaches the geocoder's threshold."""
        return next((place for place in self.match_cell(text, near)[:1] if place.confidence >= 0.3), None)


@pytest.fixture(scope="session")
def grid():
    return Grid()


@pytest.fixture(scope="session")
def build(tmp_path_factory):
    """`build((role, layer, "FIELD FIELD", rows), ..., **options)`. With None for rows, `layer` is a CSV file."""
    return lambda *layers, **options: BuiltGazetteer(
        options.pop("path", None) or tmp_path_factory.mktemp("local") / "town.gpkg", layers, options
    )


def generate_blocks(grid, name, corners, first):
    """Yield one row per block, with 100 numbers per block and even numbers on the left."""
    for step, (start, end) in enumerate(zip(corners, corners[1:])):
        low = first + 100 * step
        yield grid.create_line(start, end), name, low, low + 98, low + 1, low + 99


@pytest.fixture(scope="session")
def street_layer(grid):
    rows = []
    for y, name in [
        (0, "MARKET ST"),
        (1, "ORCHARD AVE"),
        (2, "MARTIN LUTHER KING JR BLVD"),
        (-1, "SAINT ANNE ST"),
        (-2, "MC ADAM RD"),
    ]:
        rows += generate_blocks(grid, name, [(x, y) for x in range(1, 7)], 100)
    for x, name in enumerate(["1ST ST", "2ND ST", "3RD ST", "04TH ST", "21ST ST", "BROAD ST"], 1):
        rows += generate_blocks(grid, f"N {name}", [(x, y) for y in range(7)], 0)
        rows += generate_blocks(grid, f"S {name}", [(x, -y) for y in range(7)], 0)
    rows += generate_blocks(grid, "ORCHARD LN", [(20, 20), (21, 20)], 900)
    rows += generate_blocks(grid, "SOUTH ST", [(1, -6), (2, -6)], 100)
    rows.append((grid.create_line((0, 4.5), (9, 4.5)), "I- 70", 0, 0, 0, 0))
    rows += generate_blocks(grid, "SALT AND PEPPER DR", [(12, 3), (13, 3)], 100)
    rows.append((grid.create_line((8, 1), (9, 1)), "BACKWARD WAY", 198, 100, 199, 101))
    return "streets", "centrelines", "FULLNAME LFROMADD LTOADD RFROMADD RTOADD", rows


@pytest.fixture(scope="session")
def town(build, grid, street_layer):
    venues = [
        (grid.create_point(2.5, 1.3), "ORCHARD HILL ELEMENTARY SCHOOL", "school", "250 Orchard Ave"),
        (grid.create_point(5.5, -4), "St. Anne's Medical Center - Main Campus", "hospital", ""),
        (grid.create_point(3.2, 5.5), "Millbrook University Hospital", "hospital", ""),
        (grid.create_point(1.2, -2.1), "Fen Meadow Recreation Center", "recreation", ""),
        (grid.create_point(2, 4), "Children's Hospital of Millbrook", "hospital", ""),
        (grid.create_point(2, 5), "2nd Street Station", "station", ""),
        (grid.create_point(1.1, 6), "Kwikmart", "store", ""),
        (grid.create_point(6.1, -6), "Kwikmart", "store", ""),
        (grid.create_point(4, -5), "Kiln End", "rail station", ""),
        (grid.create_box(8, -12, 20, -2), "Heron Marsh Park", "park", ""),
    ]
    return build(
        street_layer,
        ("addresses", "points", "NUMBER STREET", [(grid.create_point(3.9, -0.3), "355", "Market Street")]),
        ("venues", "venues", "NAME TYPE ADDRESS", venues),
        ("areas", "city limits", "NAME", [(grid.create_box(0, -13, 22, 22), "Millbrook")]),
    )


class RecordingFeedback:
    def __init__(self):
        self.text = ""
        self.fractions = []

    def info(self, message):
        self.text += f"{message}\n"

    def report_progress(self, fraction):
        self.fractions.append(round(fraction, 6))


@pytest.fixture
def feedback():
    return RecordingFeedback()


@pytest.fixture
def download_server(tmp_path_factory, monkeypatch):
    """A server without files, and an empty download cache."""
    cache_directory = tmp_path_factory.mktemp("downloads")
    monkeypatch.setattr("placelens.engine.downloads.cache._get_cache_directory", lambda: cache_directory)
    with serve_downloads() as server:
        yield server
