"""The version 1 files in tests/released_formats, opened in QGIS."""

import json
import shutil
from pathlib import Path

import pytest
from qgis.core import QgsProject, QgsVectorLayer

from placelens.bridge.compat import make_field
from placelens.tests.qgis.dock.conftest import driver  # noqa: F401
from placelens.ui.common.preferences import write_setting
from placelens.ui.results.result import open_table
from placelens.ui.review.corrections_store import resolve_corrections_path
from placelens.ui.review.migration import add_virtual_columns
from placelens.ui.review.queue import Scope
from placelens.ui.review.store import ResultStore

# ruff: noqa: F811

V1_DIRECTORY = Path(__file__).parents[1] / "released_formats" / "v1"
EXPECTED_ROWS = json.loads((V1_DIRECTORY / "expected_rows.json").read_bytes())
ADDRESS = "355 Market Street in Millbrook, Kansas"
EXPECTED_QUEUES = {
    Scope.REVIEWED: [ADDRESS, "Denmark", "Lisbon", "Springfield", "old pump house"],
    Scope.UNMATCHED: ["9100 Zelkova Boulevard", "Heron Marsh Park", "Lisbon", "red barn"],
    Scope.DOUBTFUL: ["Springfield"],
}


@pytest.fixture
def v1_directory(tmp_path):
    """A copy, in the directory where the dock fixture looks for corrections.json."""
    return Path(shutil.copytree(V1_DIRECTORY, tmp_path, dirs_exist_ok=True))


@pytest.fixture
def project(driver, v1_directory):
    assert QgsProject.instance().read(str(v1_directory / "project.qgz"))
    driver.wait_until_idle()
    return QgsProject.instance()


def list_queues(driver):
    queues, review = {}, driver.dock.review_panel
    for scope in EXPECTED_QUEUES:
        review.show_scope(scope)
        queues[scope] = sorted(review.queue.index(row, 0).data() for row in range(review.queue.rowCount()))
    return queues


def test_project_restores_every_row(driver, project, read_rows):
    assert driver.dock.results_panel.get_result().title == "stories"
    for table_name, expected_rows in EXPECTED_ROWS.items():
        layer = driver.get_layer(table_name.upper())
        actual_rows = [
            {**row, "wkt": feature.geometry().asWkt(6).upper()}
            for row, feature in zip(read_rows(layer), layer.getFeatures())
        ]
        # A migration may add columns.
        assert [{column: row[column] for column in expected_rows[0]} for row in actual_rows] == expected_rows


def test_project_restores_review_states(driver, project):
    assert list_queues(driver) == EXPECTED_QUEUES


def test_geopackage_restores_review_states_without_its_project(driver, v1_directory):
    [path] = v1_directory.glob("placelens-results/*.gpkg")
    QgsProject.instance().addMapLayer(QgsVectorLayer(f"{path}|layername=points"))
    driver.wait_until_idle()
    assert list_queues(driver) == EXPECTED_QUEUES


def test_review_continues_and_preserves_stored_corrections(
    driver, project, run_algorithm, create_table, read_rows, v1_directory
):
    driver.select_mention("Orchard Avenue")
    driver.press_key("a")
    assert list_queues(driver)[Scope.REVIEWED] == sorted([*EXPECTED_QUEUES[Scope.REVIEWED], "Orchard Avenue"])
    stories = create_table(story=[row["text"] for row in EXPECTED_ROWS["documents"]])
    corrections = str(v1_directory / "corrections.json")
    points = read_rows(
        run_algorithm("maplayer", INPUT=stories, FIELDS=["story"], CORRECTIONS=corrections, POINTS="memory:")["POINTS"]
    )
    reviewed = [row for row in EXPECTED_ROWS["points"] if row["geocoder"] == "review" or row["kind"] == "street"]
    assert {row["mention"]: row["place_id"] for row in points if row["geocoder"] == "review"} == {
        row["mention"]: row["place_id"] for row in reviewed
    }
    assert not {"Norway", "Portugal"} & {row["mention"] for row in points}


def test_review_state_is_stored_as_a_code(driver, project, read_rows):
    unmatched = QgsVectorLayer(driver.get_layer("UNMATCHED").source().replace("/stories-", "/./stories-"))
    states = {row["mention"]: row["review_state"] for row in read_rows(unmatched) if row["review_state"]}
    assert states == {"Springfield": "unplaced", "red barn": "marked"}


def test_migration_renames_an_attribute_that_has_a_new_columns_name(qgis_app, v1_directory, read_rows):
    [path] = v1_directory.glob("placelens-results/*.gpkg")
    points = open_table(path, "POINTS")
    assert points.dataProvider().addAttributes([make_field("role", str)])
    assert points.dataProvider().changeAttributeValues({min(points.allFeatureIds()): {len(points.fields()): "editor"}})
    del points
    row = read_rows(ResultStore(path).get_layer("POINTS"))[0]
    assert (row["input_role"], row["role"]) == ("editor", None)


def test_read_only_table_gets_its_review_state_without_a_write(qgis_app, v1_directory, read_rows):
    [path] = v1_directory.glob("placelens-results/*.gpkg")
    unmatched = open_table(path, "UNMATCHED")
    add_virtual_columns("UNMATCHED", unmatched)
    assert {row["review_state"] for row in read_rows(unmatched)} == {None, "unplaced", "marked"}
    assert "review_state" not in unmatched.dataProvider().fields().names()


def test_only_projects_with_version_1_results_use_the_shared_corrections(driver, project, v1_directory, monkeypatch):
    monkeypatch.setenv("PLACELENS_HOME", str(v1_directory))
    write_setting("options/CORRECTIONS", "")
    assert resolve_corrections_path() == v1_directory / "corrections.json"
    project.clear()
    assert not resolve_corrections_path().exists()


def test_stored_layers_are_not_offered_as_input(driver, project, create_table):
    assert project.mapLayersByName("Local streets")[0].isValid()
    layer = project.addMapLayer(create_table(story=["Rain in Oslo."]))
    driver.dock.run_panel.select_page(driver.dock.run_panel.layer_page)
    driver.wait_until_idle()
    combo_box = driver.dock.run_panel.layer_page.layer_box
    assert [combo_box.layer(index) for index in range(combo_box.count())] == [layer]


def test_new_run_recognizes_stored_group_title(driver, project, create_table):
    layer = create_table(story=["Snow fell in Oslo, Norway, all day."])
    layer.setName("stories")
    driver.map_layer(layer)
    groups = project.layerTreeRoot().findGroups()
    assert {group.name(): group.isVisible() for group in groups} == {"stories (2)": True, "stories": False}


@pytest.mark.parametrize("method", range(6))
def test_poi_model_supports_every_ranking_method(run_algorithm, create_table, read_rows, v1_directory, method):
    posts = create_table(text=["Three times through the giant heart and now the planetarium"])
    model = str(v1_directory / "model.poi")
    outputs = run_algorithm(
        "rankpoi", INPUT=posts, FIELDS="text", POI_MODEL=model, METHOD=method, MIN_CONFIDENCE=0, POINTS="memory:"
    )
    assert [row["place_id"].split(":")[1] for row in read_rows(outputs["POINTS"])] == ["v04"]
