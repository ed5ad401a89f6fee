"""The command's GeoJSON files: their content, and what a failure leaves."""

import json
import signal
import subprocess
import sys
import time

import pytest
from shapely.geometry import shape

from placelens import cli
from placelens.engine.core.output_schema import COLUMNS
from placelens.engine.output.file_outputs import FileOutputs

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and resource limits")
COMMAND = [sys.executable, "-m", "placelens", "map"]


def read_features(path):
    return json.loads(path.read_text(encoding="utf-8"))["features"]


@pytest.fixture
def inbox(tmp_path):
    directory = tmp_path / "inbox"
    directory.mkdir()
    (directory / "posts.json").write_text(json.dumps([{"text": "Rain fell across South Africa and Italy."}]))
    return directory


def test_command_refuses_to_replace_file_of_input_directory(inbox, capsys):
    content = (inbox / "posts.json").read_text()
    assert cli.main(["map", str(inbox), "-o", str(inbox / "posts.json")]) == 1
    assert "--output would replace" in capsys.readouterr().err
    assert [path.read_text() for path in inbox.iterdir()] == [content]


def test_command_refuses_to_replace_corrections(inbox, tmp_path, capsys):
    corrections = tmp_path / "corrections.json"
    corrections.write_text("{}")
    assert cli.main(["map", str(inbox), "--corrections", str(corrections), "-o", str(corrections)]) == 1
    assert "reads as --corrections" in capsys.readouterr().err


def test_second_run_does_not_read_outputs_in_input_directory(inbox):
    outputs = {flag: inbox / f"{flag[2:]}.json" for flag in ("--output", "--documents", "--lines")}
    for _ in range(2):
        assert cli.main(["map", str(inbox), *(f"{flag}={path}" for flag, path in outputs.items())]) == 0
        assert [len(read_features(path)) for path in outputs.values()] == [2, 1, 0]


def test_rings_follow_right_hand_rule(inbox, tmp_path):
    areas = tmp_path / "areas.geojson"
    assert cli.main(["map", str(inbox), "-o", str(tmp_path / "points.geojson"), "--polygons", str(areas)]) == 0
    geometries = [shape(feature["geometry"]) for feature in read_features(areas)]
    polygons = [polygon for geometry in geometries for polygon in getattr(geometry, "geoms", [geometry])]
    assert {polygon.exterior.is_ccw for polygon in polygons} == {True}
    assert {ring.is_ccw for polygon in polygons for ring in polygon.interiors} == {False}


@posix_only
@pytest.mark.parametrize("oversized_table", ["POINTS", "DOCUMENTS"])
def test_write_failure_at_close_replaces_no_file(tmp_path, oversized_table):
    import resource

    paths = {table: tmp_path / f"{table}.geojson" for table in ("POINTS", "DOCUMENTS")}
    for path in paths.values():
        path.write_text("old")
    outputs, limits = FileOutputs(paths), resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(OSError, match="too large"):
        try:
            with outputs:
                outputs.open_layers(COLUMNS, {})
                for table in paths:
                    outputs.add_row({"table": table, "doc_id": "x" * (3000 if table == oversized_table else 1)})
                resource.setrlimit(resource.RLIMIT_FSIZE, (2000, limits[1]))
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [path.read_text() for path in paths.values()] == ["old", "old"]
    assert [len(read_features(path)) for path in outputs.partial_paths] == [1]
    assert set(tmp_path.iterdir()) == {*paths.values(), *outputs.partial_paths}


def test_partial_result_does_not_replace_existing_file(tmp_path):
    existing = tmp_path / "out.incomplete.geojson"
    existing.write_text("old")
    with pytest.raises(KeyboardInterrupt), FileOutputs({"POINTS": tmp_path / "out.geojson"}) as outputs:
        outputs.open_layers(COLUMNS, {})
        outputs.add_row({"table": "POINTS"})
        raise KeyboardInterrupt
    assert existing.read_text() == "old"
    assert [len(read_features(path)) for path in outputs.partial_paths] == [1]


@posix_only
def test_sigterm_leaves_only_the_reported_partial_file(tmp_path):
    posts, directory = tmp_path / "posts.csv", tmp_path / "out"
    posts.write_text("text\n" + "".join(f"Train {number} left Oslo on time.\n" for number in range(200_000)))
    with subprocess.Popen([*COMMAND, posts, "-o", directory / "points.geojson"], stderr=subprocess.PIPE) as process:
        while process.poll() is None and not any(path.stat().st_size for path in directory.glob("*/*.geojson")):
            time.sleep(0.05)
        process.terminate()
        stderr = process.stderr.read().decode()
    assert process.returncode == 128 + signal.SIGTERM
    (partial,) = directory.iterdir()
    assert partial.name == "points.incomplete.geojson"
    assert str(partial) in stderr
    assert read_features(partial)
