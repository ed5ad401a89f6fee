import sqlite3
from contextlib import closing

import osmium
import pytest

from placelens.engine.core.errors import InputError, PlacelensError
from placelens.engine.core.file_transaction import FileTransaction
from placelens.engine.core.output_paths import check_output_paths
from placelens.engine.core.paths import replace_atomically
from placelens.engine.core.records import Document
from placelens.engine.core.settings import Settings
from placelens.engine.operations.gazetteer_building import GazetteerSources, build_gazetteer
from placelens.engine.operations.mapping import map_documents

OSM_XML = b"""<osm version="0.6">
<node id="1" version="1" lat="52.670" lon="-0.730"/><node id="2" version="1" lat="52.671" lon="-0.728"/>
<way id="1" version="1"><nd ref="1"/><nd ref="2"/>
<tag k="highway" v="residential"/><tag k="name" v="Quillon Street"/></way></osm>"""


@pytest.fixture
def write_osm(tmp_path_factory, monkeypatch):
    def write(path):
        # osmium itself opens only names in the ANSI code page.
        directory = tmp_path_factory.mktemp("osm")
        monkeypatch.chdir(directory)
        with osmium.SimpleWriter(path.name) as writer:
            for entity in osmium.FileProcessor(osmium.io.FileBuffer(OSM_XML, "osm")):
                writer.add(entity)
        path.write_bytes((directory / path.name).read_bytes())
        return GazetteerSources(osm=[path])

    return write


@pytest.mark.parametrize("file_name", ["town.osm", "town.osm.pbf"])
def test_gazetteer_is_built_rebuilt_and_used_in(unusual_directory, write_osm, file_name):
    sources, path = write_osm(unusual_directory / file_name), unusual_directory / "town.gpkg"
    assert [build_gazetteer(sources, path).streets for _ in range(2)] == [1, 1]
    [mapped] = map_documents([Document("1", "", "A pipe burst on Quillon Street.")], Settings(gazetteer=path))
    assert mapped.primary_place.lat == pytest.approx(52.67, abs=0.002)
    assert sorted(file.name for file in unusual_directory.iterdir()) == ["town.gpkg", file_name]


def test_gazetteer_does_not_destroy_other_layers_in(unusual_directory, write_osm):
    path = unusual_directory / "mine.gpkg"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(
            "CREATE TABLE gpkg_contents (table_name, data_type); CREATE TABLE wells (depth);"
            "INSERT INTO gpkg_contents VALUES ('wells', 'attributes'); INSERT INTO wells VALUES (12);"
        )
    content = path.read_bytes()
    with pytest.raises(InputError, match="wells"):
        build_gazetteer(write_osm(unusual_directory / "town.osm"), path)
    assert path.read_bytes() == content


def test_open_output_is_rejected_before_the_run(unusual_directory):
    path = unusual_directory / "points.csv"
    path.write_text("old")
    with path.open(), pytest.raises(InputError, match="is open in"):
        check_output_paths([("POINTS", path)], [])
    check_output_paths([("POINTS", path)], [])
    assert path.read_text() == "old"


def test_output_opened_during_the_run_leaves_every_output_unchanged(unusual_directory):
    paths, transaction = [unusual_directory / "points.csv", unusual_directory / "unmatched.csv"], FileTransaction()
    for path in paths:
        path.write_text("old")
        transaction.stage(path).write_text("new")
    with paths[1].open(), pytest.raises(PermissionError):
        transaction.commit()
    transaction.discard()
    assert [path.read_text() for path in sorted(unusual_directory.iterdir())] == ["old", "old"]


def test_unwritable_directory_fails_without_hanging(read_only_directory, write_osm, tmp_path):
    path = read_only_directory / "town.gpkg"
    with pytest.raises(InputError, match="cannot be created"):
        check_output_paths([("OUTPUT", path)], [])
    with pytest.raises(PermissionError), replace_atomically(path):
        pass
    with pytest.raises((PermissionError, PlacelensError)):
        build_gazetteer(write_osm(tmp_path / "town.osm"), path)


def test_output_that_differs_from_an_input_only_in_case_is_rejected(unusual_directory):
    (unusual_directory / "posts.csv").write_text("text")
    with pytest.raises(InputError, match="would replace"):
        check_output_paths([("POINTS", unusual_directory / "POSTS.CSV")], [("INPUT", unusual_directory / "posts.csv")])
