import sqlite3
from contextlib import closing

import pytest

from placelens.engine.core.errors import InputError


def create_database(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


@pytest.mark.parametrize(
    "script",
    [
        "CREATE TABLE gpkg_contents (table_name); INSERT INTO gpkg_contents VALUES ('streets'), ('shapes')",
        "CREATE TABLE notes (text)",
    ],
)
def test_database_with_other_tables_is_not_replaced(build, street_layer, tmp_path, script):
    create_database(tmp_path / "work.gpkg", script)
    with pytest.raises(InputError, match="holds other data"):
        build(street_layer, path=tmp_path / "work.gpkg")


def test_gazetteer_is_replaced_unless_a_layer_was_added(build, street_layer):
    path = None
    for _ in range(2):
        built = build(street_layer, path=path)
        built.gazetteer.close()
        path = built.path
    create_database(path, "INSERT INTO gpkg_contents (table_name, data_type) VALUES ('notes', 'attributes')")
    with pytest.raises(InputError, match=r"other data \(notes\)"):
        build(street_layer, path=path)


@pytest.mark.parametrize(("name", "cause"), [("places.csv", "another kind of file"), ("work.gpkg", "cannot be read")])
def test_unreadable_file_is_not_replaced(build, street_layer, tmp_path, name, cause):
    (tmp_path / name).write_text("name,lat,lon\n" * 50)
    with pytest.raises(InputError, match=cause):
        build(street_layer, path=tmp_path / name)
    assert (tmp_path / name).read_text() == "name,lat,lon\n" * 50
