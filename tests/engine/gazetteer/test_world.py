import lzma
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from placelens.engine.core.errors import InstallationError
from placelens.engine.core.world_file import COMPRESSED_WORLD_PATH
from placelens.engine.gazetteer.entry import Entry, NameType
from placelens.engine.gazetteer.world import WORLD_COLUMNS, get_tile, open_world
from placelens.engine.gazetteer.writer import write_gazetteer
from placelens.engine.text.normalization import normalize_name


@pytest.fixture
def compressed_path(tmp_path, monkeypatch):
    monkeypatch.setenv("PLACELENS_HOME", str(tmp_path / "home"))
    with write_gazetteer(tmp_path / "small.gpkg") as writer:
        writer.add_entry(Entry("Hull", "area", "town", 53.7, -0.3, 5000))
        writer.connection.execute("DELETE FROM names")
        writer.connection.executescript(WORLD_COLUMNS)
    (tmp_path / "small.xz").write_bytes(lzma.compress((tmp_path / "small.gpkg").read_bytes()))
    return tmp_path / "small.xz"


def test_concurrent_decompression_yields_one_file(compressed_path):
    with ThreadPoolExecutor(4) as pool:
        worlds = list(pool.map(open_world, [compressed_path] * 4))
    assert all(world.find_by_name("hull") for world in worlds)
    assert list(worlds[0].path.parent.iterdir()) == [worlds[0].path]


def test_only_unused_copies_of_other_versions_are_deleted(compressed_path):
    world = open_world(compressed_path)
    world.close()
    unused_path, recent_path = world.path.with_stem("unused"), world.path.with_stem("recent")
    unused_path.touch()
    recent_path.touch()
    for path in (unused_path, world.path):
        os.utime(path, (0, 0))
    open_world(compressed_path).close()
    assert set(world.path.parent.iterdir()) == {world.path, recent_path}
    assert world.path.stat().st_mtime > 0


def test_damaged_copy_is_decompressed_again(compressed_path):
    world = open_world(compressed_path)
    world.close()
    world.path.write_bytes(world.path.read_bytes()[:5000])
    assert open_world(compressed_path).find_by_name("hull")


@pytest.mark.parametrize("byte_count", [0, -20])
def test_damaged_archive_raises_installation_error(compressed_path, byte_count):
    compressed_path.write_bytes(compressed_path.read_bytes()[:byte_count])
    with pytest.raises(InstallationError, match="Install Placelens again"):
        open_world(compressed_path)


def test_shipped_file_is_within_size_limit():
    assert COMPRESSED_WORLD_PATH.stat().st_size <= 16_700_000


def test_list_tile_entries_returns_entries_of_one_tile():
    world = open_world()
    entries = world.list_tile_entries(get_tile(53.8, -1.5))
    assert "Leeds" in {entry.name for entry in entries}
    assert {get_tile(entry.lat, entry.lon) for entry in entries} == {(53, -2)}
    assert world.list_tile_entries((-45, -120)) == []


def find_most_prominent(name):
    return max(open_world().find_by_name(normalize_name(name)), key=lambda match: match.entry.prominence)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Everest", "Mount Everest"),
        ("Tour Eiffel", "Eiffel Tower"),
        ("Bayern", "Bavaria"),
        ("Korea, Rep.", "South Korea"),
        ("Bahamas, The", "Bahamas"),
        ("LHR", "London Heathrow Airport"),
        ("Москва", "Moscow"),
        ("East Midlands", "East Midlands"),
    ],
)
def test_name_resolves_to_prominent_place(name, expected):
    assert find_most_prominent(name).entry.name == expected


def test_exonym_has_its_language():
    ((entry, name_type),) = [
        match for match in open_world().find_by_name("mailand") if match.entry.place_type == "town"
    ]
    assert (entry.name, name_type) == ("Milan", NameType.EXONYM)
    assert open_world().get_name_languages("mailand", entry.fid) == {"de"}


def test_common_word_is_no_alias_of_a_town():
    assert not [match for match in open_world().find_by_name("rim") if match.entry.name == "Rome"]


@pytest.mark.parametrize(
    ("postcode", "country", "town"),
    [
        ("10115", "Germany", "Berlin"),
        ("75001", "France", "Paris"),
        ("1012 AB", "Netherlands", "Amsterdam"),
        ("le15 6al", "United Kingdom", "Oakham"),
        ("L1 8JQ", "United Kingdom", "Liverpool"),
        ("1100-148", "Portugal", "Lisbon"),
        ("19104-6303", "United States", "Philadelphia"),
    ],
)
def test_postcode_names_its_town(postcode, country, town):
    assert [entry.town for entry in open_world().find_postcodes(postcode) if entry.country == country] == [town]


@pytest.mark.parametrize("text", ["", "1", "Paris", "ZZ99 9ZZ"])
def test_unknown_postcode_gives_no_entry(text):
    assert open_world().find_postcodes(text) == []
