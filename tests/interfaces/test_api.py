"""The Python API and the command line, with no QGIS."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from distributed import Client, LocalCluster
from hypothesis import given, settings
from hypothesis import strategies as st

from placelens import api, cli
from placelens.engine.core.output_schema import COLUMNS, deduplicate_field_names
from placelens.engine.core.paths import PACKAGE_DIRECTORY, RESOURCES_DIRECTORY, get_data_directory
from placelens.engine.output.rows import generate_result_rows

SAMPLES_DIRECTORY = RESOURCES_DIRECTORY / "samples" / "stories"
TEXT_FRAGMENTS = [
    "Oslo",
    " in ",
    "5505 Forbes Ave.",
    ", Pa.",
    "\r\n",
    "\n\n",
    "😀",
    "e\u0301",
    "İ",
    "40.44, -79.99",
    "\0",
    "\ud800",
]
TEXTS = st.lists(st.one_of(st.text(max_size=12), st.sampled_from(TEXT_FRAGMENTS)), max_size=12).map("".join)


def read_features(path):
    return json.loads(path.read_text(encoding="utf-8"))["features"]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(TEXTS, max_size=6))
def test_map_texts_returns_document_row_and_valid_offsets_for_any_text(texts):
    rows = list(generate_result_rows(api.map_texts(texts), lambda line: None))
    texts_by_id = {row["doc_id"]: row["text"] for row in rows if row["table"] == "DOCUMENTS"}
    assert list(map(len, texts_by_id.values())) == list(map(len, texts))
    for row in rows:
        if row.get("mention"):
            text = texts_by_id[row["doc_id"]]
            assert 0 <= row["char_start"] < row["char_end"] <= len(text)
            assert text[row["char_start"] : row["char_end"]] == row["mention"]
            assert text.startswith(row["context"], row["context_start"])
            assert row["mention"] in row["context"]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(TEXTS, max_size=6))
def test_geocode_returns_one_row_per_cell(cells):
    rows = generate_result_rows(api.geocode(cells), lambda line: None)
    document_ids = [row["doc_id"] for row in rows if row["table"] in ("POINTS", "UNMATCHED")]
    assert document_ids == [str(index + 1) for index in range(len(cells))]


@settings(derandomize=True)
@given(st.lists(st.sampled_from(["fid", "FID", "place", "Place", "input_place", "input_fid", "id"]), unique=True))
def test_deduplicated_field_names_are_unique(requested_names):
    names = [name.casefold() for name in deduplicate_field_names(requested_names, COLUMNS["POINTS"])]
    assert len({*names, *COLUMNS["POINTS"], "fid"}) == len(requested_names) + len(COLUMNS["POINTS"]) + 1
    assert ("id" in requested_names) == ("id" in names)


def test_coordinate_literal_is_primary_and_respects_keep_to_area():
    text = "The hiker, from Denver, was found at 39.5883° N, 105.6438° W on Sunday."
    (mapped,) = api.map_texts([text])
    assert (mapped.primary_place.precision, mapped.primary_place.admin1) == ("coordinates", "Colorado")
    (excluded,) = api.map_texts([text], api.Settings(area=(0, 0, 1, 1), keep_to_area=True))
    assert excluded.status == "unmatched"


@pytest.mark.parametrize(
    ("cell", "kind", "country"),
    [
        ("Federal Way, WA", "area", "United States"),
        ("Homa Bay County", "area", "Kenya"),
        ("Eiffel Tower, Paris", "venue", "France"),
        ("10 Downing Street, London SW1A 2AA", "address", "United Kingdom"),
        ("22 Quill Street, Leeds LS1 4DY", "address", "United Kingdom"),
    ],
)
def test_geocode_selects_most_probable_parse(cell, kind, country):
    (mapped,) = api.geocode([cell])
    assert (mapped.placements[0].mention.kind, mapped.primary_place.country) == (kind, country)


def test_landmark_named_as_address_is_placed_exactly():
    (mapped,) = api.geocode(["10 Downing Street, London"])
    assert (mapped.primary_place.precision, mapped.primary_place.is_fallback) == ("venue", False)


def test_context_of_long_sentence_is_truncated():
    rows = generate_result_rows(api.map_texts(["rain in Oslo and " * 400]), lambda line: None)
    lengths = [len(row["context"]) for row in rows if row["table"] == "POINTS"]
    assert lengths
    assert max(lengths) < 1000


@pytest.mark.parametrize("options", [{"area": (10, 0, 5, 1)}, {"area": (0, 0, 1, 91)}, {"keep_to_area": True}])
def test_settings_reject_invalid_area(options):
    with pytest.raises(api.InputError, match="area"):
        api.Settings(**options)


def test_dask_results_equal_single_process_results(monkeypatch):
    monkeypatch.setattr("placelens.engine.pipeline.batching.BATCH_DOCUMENTS", 1)
    with LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as cluster, Client(cluster) as client:
        on_cluster = list(api.map_files(SAMPLES_DIRECTORY, client=client))
    assert on_cluster == list(api.map_files(SAMPLES_DIRECTORY))
    assert all(mapped.status == "placed" for mapped in on_cluster)


def test_map_command_copies_table_columns_and_reports_unreadable_files(tmp_path, capsys):
    (tmp_path / "notes.csv").write_text("id,note,other\n7,Rain fell across Ohio.,x\n", encoding="utf-8")
    (tmp_path / "scan.pdf").write_bytes(b"%PDF")
    points, areas = tmp_path / "out" / "points.geojson", tmp_path / "out" / "areas.geojson"
    assert cli.main(["map", str(tmp_path), "--field", "note", "-o", str(points), "--polygons", str(areas)]) == 0
    (point,) = read_features(points)
    assert (point["properties"]["mention"], point["properties"]["id"]) == ("Ohio", "7")
    assert point["geometry"]["coordinates"] == pytest.approx([-82.8, 40.3], abs=0.5)
    assert "Polygon" in read_features(areas)[0]["geometry"]["type"]
    assert "scan.pdf" in capsys.readouterr().err


def test_failed_command_preserves_existing_output(tmp_path, capsys):
    output = tmp_path / "out.geojson"
    output.write_text("earlier")
    assert (
        cli.main(["map", str(SAMPLES_DIRECTORY), "--gazetteer", str(PACKAGE_DIRECTORY / "LICENSE"), "-o", str(output)])
        == 1
    )
    assert "LICENSE" in capsys.readouterr().err
    assert (list(tmp_path.iterdir()), output.read_text()) == ([output], "earlier")


def test_default_run_opens_no_connection_and_writes_no_telemetry(tmp_path):
    script = """
import sys
connections = []
sys.addaudithook(lambda event, details: event in ("socket.connect", "socket.getaddrinfo") and connections.append(event))
from placelens import api
assert [mapped.status for mapped in api.map_texts(["It rained. We flew to Oslo."])] == ["placed"] and not connections
"""
    variables = {
        "HOME": str(tmp_path),
        "PLACELENS_HOME": str(get_data_directory()),
        "PYTHONPATH": os.environ["PYTHONPATH"],
    }
    subprocess.run([sys.executable, "-c", script], env=variables, check=True)
    assert not list(tmp_path.iterdir())


def test_wheel_runs_outside_checkout(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=PACKAGE_DIRECTORY, check=True
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    Path(tmp_path, "note.txt").write_text("The ferry reached Tallinn at noon.")
    command = [sys.executable, "-m", "placelens", "map", "note.txt", "-o", "out.geojson"]
    subprocess.run(command, cwd=tmp_path, env={**os.environ, "PYTHONPATH": "site"}, check=True)
    assert read_features(tmp_path / "out.geojson")[0]["properties"]["country"] == "Estonia"
    assert (tmp_path / "site" / "placelens" / "py.typed").exists()
