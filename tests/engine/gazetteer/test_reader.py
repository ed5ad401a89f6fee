import sqlite3
from contextlib import closing

import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from placelens.engine.core.errors import InputError
from placelens.engine.gazetteer.entry import Entry, NameType
from placelens.engine.gazetteer.reader import Gazetteer
from placelens.engine.gazetteer.writer import write_gazetteer
from placelens.engine.text.normalization import normalize_name

TOWN = Entry("St. Ives", "area", "town", 50.21, -5.48, 2000, 11_000, admin1="England", key="x:1")
BOUNDARY = shapely.box(-5.5, 50.2, -5.4, 50.3).wkb


@pytest.fixture
def path(tmp_path):
    # Characters that mean something in a URI.
    path = tmp_path / "mé #1 50%.gpkg"
    with write_gazetteer(path) as writer:
        writer.add_entry(TOWN, ["Porth Ia"], BOUNDARY, ["SI"])
        writer.add_entry(TOWN._replace(name="Saint Austell", population=20_000))
    return path


def execute_statement(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(statement)


@pytest.mark.parametrize(
    ("name", "name_type"), [("Saint Ives", NameType.MAIN), ("PORTH IA", NameType.ALIAS), ("S.I.", NameType.CODE)]
)
def test_find_by_name_returns_entry_for_each_name_type(path, name, name_type):
    gazetteer = Gazetteer(path)
    assert gazetteer.find_by_name(normalize_name(name)) == [(TOWN._replace(fid=1), name_type)]
    assert (gazetteer.get_shape(1), gazetteer.get_shape(2)) == (BOUNDARY, None)


def test_find_by_prefix_sorts_by_population(path):
    assert [match.entry.name for match in Gazetteer(path).find_by_prefix("sain", 5)] == ["Saint Austell", "St. Ives"]


def test_failed_write_preserves_existing_file(path):
    before = path.read_bytes()
    with pytest.raises(RuntimeError), write_gazetteer(path):
        raise RuntimeError
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("byte_count", [0, 50, 4096, -4096, -1])
def test_truncated_file_is_rejected(path, byte_count):
    path.write_bytes(path.read_bytes()[:byte_count])
    with pytest.raises(InputError, match=r"damaged|not a Placelens"):
        Gazetteer(path)


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("UPDATE placelens SET value = '2'", "newer"),
        ("UPDATE placelens SET value = '{'", "damaged"),
        ("DROP TABLE placelens", "not a Placelens"),
        ("DROP TABLE names", "not a Placelens"),
    ],
)
def test_newer_or_foreign_format_is_rejected(path, statement, message):
    execute_statement(path, statement)
    with pytest.raises(InputError, match=message):
        Gazetteer(path)


@pytest.mark.parametrize("statement", ["UPDATE places SET geom = NULL", "UPDATE places SET geom = x'00'"])
def test_invalid_geometry_raises_input_error(path, statement):
    execute_statement(path, statement)
    with pytest.raises(InputError, match="damaged"):
        Gazetteer(path).find_by_name("saint ives")


def test_missing_or_non_sqlite_file_is_rejected(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        Gazetteer(tmp_path / "missing.gpkg")
    (tmp_path / "text.gpkg").write_text("name,lat,lon\n" * 500)
    with pytest.raises(InputError, match="not a Placelens"):
        Gazetteer(tmp_path / "text.gpkg")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Vilanova i la Geltrú", "VILANOVA I LA GELTRU"),
        ("The Hague", "hague"),
        ("Mt. Airy", "Mount Airy"),
        ("N. Y.", "NY"),
        ("Łódź", "Lodz"),
        ("Coeur d’Alene", "Coeur d'Alene"),
        ("Winston-Salem", "Winston\u00a0Salem"),
        ("Trinidad & Tobago", "Trinidad and Tobago"),
    ],
)
def test_spelling_variants_have_one_key(one, other):
    assert normalize_name(one) == normalize_name(other)


@settings(derandomize=True, database=None, max_examples=200)
@given(st.text(max_size=30))
def test_normalized_name_is_single_spaced_words(text):
    name = normalize_name(text)
    assert name == " ".join(name.split())
    assert all(character.isalnum() or character == " " for character in name)
