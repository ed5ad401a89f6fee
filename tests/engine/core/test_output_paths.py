"""Outputs that would replace an input, or that cannot be written, are refused."""

import sys
from pathlib import Path

import pytest

from placelens.engine.core.errors import InputError
from placelens.engine.core.output_paths import check_output_paths, has_output_columns
from placelens.engine.core.output_schema import COLUMNS, EXTRACT_COLUMNS

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX links")


@pytest.fixture
def posts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "posts.csv").write_text("text\nOslo\n")
    return tmp_path / "data" / "posts.csv"


@pytest.mark.parametrize("spelling", ["data/posts.csv", "data/../data/posts.csv", "data/missing/../posts.csv"])
def test_other_spelling_of_input_is_refused(posts, spelling):
    with pytest.raises(InputError, match=r"POINTS would replace .* reads as INPUT"):
        check_output_paths([("POINTS", Path(spelling))], [("INPUT", posts)])


@posix_only
@pytest.mark.parametrize("create_link", [Path.symlink_to, Path.hardlink_to])
def test_link_to_input_is_refused_in_both_directions(posts, tmp_path, create_link):
    link = tmp_path / "link.csv"
    create_link(link, posts)
    for output_path, input_path in ((link, posts), (posts, link), (link, posts.parent)):
        with pytest.raises(InputError, match="would replace"):
            check_output_paths([("POINTS", output_path)], [("INPUT", input_path)])


@posix_only
def test_file_linked_from_input_directory_is_refused(posts, tmp_path):
    (tmp_path / "inbox").mkdir()
    (tmp_path / "inbox" / "cycle").symlink_to(tmp_path / "inbox")
    (tmp_path / "inbox" / "archive").symlink_to(posts.parent)
    (tmp_path / "unrelated.csv").touch()
    check_output_paths([("POINTS", tmp_path / "unrelated.csv")], [("FOLDER", tmp_path / "inbox")])
    with pytest.raises(InputError, match="reads as FOLDER"):
        check_output_paths([("POINTS", posts)], [("FOLDER", tmp_path / "inbox")])


def test_input_directory_accepts_new_file_and_previous_output(posts):
    check_output_paths([("POINTS", posts.with_name("new.csv"))], [("FOLDER", posts.parent)])
    check_output_paths([("POINTS", posts)], [("FOLDER", posts.parent)], is_previous_output=lambda _: True)
    assert list(posts.parent.iterdir()) == [posts]


def test_sidecar_of_input_shapefile_is_refused(tmp_path):
    with pytest.raises(InputError, match="would replace"):
        check_output_paths([("UNMATCHED", tmp_path / "roads.dbf")], [("INPUT", tmp_path / "roads.shp")])


def test_new_outputs_that_differ_only_in_case_are_refused(tmp_path):
    with pytest.raises(InputError, match="POINTS and LINES both go to"):
        check_output_paths([("POINTS", tmp_path / "out.csv"), ("LINES", tmp_path / "OUT.csv")], [])


def test_unwritable_output_is_refused_with_its_cause(posts):
    with pytest.raises(InputError, match="files cannot be created in"):
        check_output_paths([("POINTS", posts / "nested" / "out.csv")], [])
    with pytest.raises(InputError, match="is a directory"):
        check_output_paths([("POINTS", posts.parent)], [])


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows refuses to rename an open file")
def test_open_output_is_refused(posts):
    with posts.open(), pytest.raises(InputError, match="is open"):
        check_output_paths([("POINTS", posts)], [])


def test_every_output_is_recognized_by_its_columns():
    assert all(map(has_output_columns, [*COLUMNS.values(), EXTRACT_COLUMNS]))
    assert not has_output_columns(["doc_id", "source", "text", "place"])
