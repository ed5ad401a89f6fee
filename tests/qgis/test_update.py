"""Updates a result without the dock."""

import json

import pytest
from qgis.core import QgsProcessingException, QgsVectorLayer

from placelens.bridge.run_record import read_run_record
from placelens.engine.core.corrections import Correction, Corrections, get_document_key
from placelens.engine.core.corrections_file import save_corrections
from placelens.engine.core.output_schema import COLUMNS
from placelens.engine.core.paths import get_data_directory
from placelens.engine.core.records import Document, Mention

WINE = "Wine from Portugal is sold in Norway."
SNOW = "Snow fell in Denmark all day."


@pytest.fixture
def directory(tmp_path):
    path = tmp_path / "private-stories"
    path.mkdir()
    (path / "wine.txt").write_text(WINE)
    (path / "snow.txt").write_text(SNOW)
    return path


@pytest.fixture
def create_result(run_algorithm, tmp_path):
    def create(algorithm, name="result", **parameters):
        path = tmp_path / f"{name}.gpkg"
        run_algorithm(algorithm, **parameters, **{output: f"{path}|layername={output.lower()}" for output in COLUMNS})
        return path

    return create


@pytest.fixture
def read_table(read_rows):
    def read(path, table):
        layer = QgsVectorLayer(f"{path}|layername={table.lower()}")
        return sorted(({**row, "fid": 0} for row in read_rows(layer)), key=repr)

    return read


def get_counts(results):
    return results["NEW_COUNT"], results["CHANGED_COUNT"], results["REMOVED_COUNT"]


def test_updated_result_equals_a_new_run(run_algorithm, create_result, read_table, directory):
    (directory / "calls.csv").write_text(f"story\n{SNOW}\nRain fell in Spain all day.\n")
    path = create_result("mapfiles", FOLDER=str(directory))
    assert b"private-stories" not in path.read_bytes()
    assert get_counts(run_algorithm("update", RESULT=str(path))) == (0, 0, 0)

    (directory / "wine.txt").write_text(WINE.replace("Norway", "Sweden and in Denmark"))
    (directory / "it's new.txt").write_text("Fog closed the ports of Portugal.")
    (directory / "calls.csv").write_text(f"story,desk\n{SNOW},north\n")
    assert get_counts(run_algorithm("update", RESULT=str(path))) == (1, 2, 1)
    expected_path = create_result("mapfiles", "expected", FOLDER=str(directory))
    for table in COLUMNS:
        assert read_table(path, table) == read_table(expected_path, table)


def test_rows_of_a_deleted_or_unreadable_file_are_kept(run_algorithm, create_result, read_table, directory, log):
    path = create_result("mapfiles", FOLDER=str(directory))
    expected = read_table(path, "POINTS")
    (directory / "wine.txt").unlink()
    (directory / "snow.txt").write_bytes(bytes(range(3)) * 400)
    assert get_counts(run_algorithm("update", RESULT=str(path))) == (0, 0, 0)
    assert read_table(path, "POINTS") == expected and "snow.txt could not be read" in log.text


def test_verdict_follows_its_mention_into_an_edited_text(run_algorithm, create_result, read_table, directory, tmp_path):
    corrections_path, start = tmp_path / "corrections.json", WINE.index("Norway")
    rejection = Correction.from_mention(Mention(start, start + 6, "Norway", [], "area", 1, 0, len(WINE)), "rejected")
    save_corrections(Corrections({get_document_key(Document("wine.txt", "", WINE)): [rejection]}), corrections_path)
    path = create_result("mapfiles", FOLDER=str(directory), CORRECTIONS=str(corrections_path))
    (directory / "wine.txt").write_text(f"Prices rose in Spain on Monday. {WINE}")
    assert run_algorithm("update", RESULT=str(path))["CORRECTED_COUNT"] == 1
    assert {row["mention"] for row in read_table(path, "POINTS")} == {"Denmark", "Portugal", "Spain"}


def test_update_refuses_to_discard_a_review(run_algorithm, create_result, directory, tmp_path):
    corrections_path, start = tmp_path / "corrections.json", WINE.index("Norway")
    verdict = Correction.from_mention(Mention(start, start + 6, "Norway", [], "area", 1, 0, len(WINE)), "unplaced")
    save_corrections(Corrections({get_document_key(Document("wine.txt", "", WINE)): [verdict]}), corrections_path)
    path = create_result("mapfiles", FOLDER=str(directory), CORRECTIONS=str(corrections_path))
    (directory / "placelens-results").mkdir()
    corrections_path.rename(directory / "placelens-results" / "corrections.json")
    assert get_counts(run_algorithm("update", RESULT=str(path))) == (0, 0, 0)
    with pytest.raises(QgsProcessingException, match="discard the review of 1 doc"):
        run_algorithm("update", RESULT=str(path), REMAP=True)


def test_layer_update_detects_a_changed_attribute_and_refreshes_coverage(
    run_algorithm, create_result, read_table, tmp_path
):
    def write_features(name, geometry, *properties):
        features = [{"type": "Feature", "geometry": geometry, "properties": item} for item in properties]
        (tmp_path / name).write_text(json.dumps({"type": "FeatureCollection", "features": features}))
        return str(tmp_path / name)

    calls = [{"address": "Oslo, Norway", "state": "open"}, {"address": "Lyon, France", "state": "open"}]
    path = create_result("geocode", INPUT=write_features("calls.geojson", None, *calls), FIELDS=["address"])
    europe = {"type": "Polygon", "coordinates": [[[-20, 30], [30, 30], [30, 70], [-20, 70], [-20, 30]]]}
    areas = write_features("areas.geojson", europe, {"name": "Europe"})
    run_algorithm("coverage", POINTS=f"{path}|layername=points", AREAS=areas, OUTPUT=f"{path}|layername=coverage")

    write_features(
        "calls.geojson", None, calls[0], {**calls[1], "state": "closed"}, {**calls[0], "address": "Rome, Italy"}
    )
    assert get_counts(run_algorithm("update", RESULT=str(path))) == (1, 1, 0)
    states = {row["country"]: row["state"] for row in read_table(path, "POINTS")}
    assert states == {"Norway": "open", "France": "closed", "Italy": "open"}
    assert [row["documents"] for row in read_table(path, "coverage")] == [3]


def test_another_computer_needs_the_input_and_failure_changes_nothing(
    run_algorithm, create_result, read_table, directory
):
    path = create_result("mapfiles", FOLDER=str(directory))
    expected = read_table(path, "POINTS")
    (get_data_directory() / "runs" / f"{read_run_record(path).run_id}.json").unlink()
    with pytest.raises(QgsProcessingException, match="Give FOLDER or FILES"):
        run_algorithm("update", RESULT=str(path))
    with pytest.raises(QgsProcessingException, match="result is unchanged"):
        run_algorithm(
            "update", RESULT=str(path), FOLDER=str(directory), CORRECTIONS=str(directory / "wine.txt"), REMAP=True
        )
    assert read_table(path, "POINTS") == expected
    assert get_counts(run_algorithm("update", RESULT=str(path), FOLDER=str(directory), REMAP=True)) == (0, 2, 0)
    assert not list(path.parent.glob("*incomplete*"))
