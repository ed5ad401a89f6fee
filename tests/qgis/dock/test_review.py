"""Corrects a result in the dock."""

import json
import random

import pytest
from qgis.core import QgsCoordinateReferenceSystem, QgsProject, QgsRectangle
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QTextDocument
from qgis.PyQt.QtTest import QTest

from placelens.engine.core.output_schema import COLUMNS
from placelens.ui.explore.selection import Filter
from placelens.ui.review.queue import Scope
from placelens.ui.review.text_view import EXCERPT_LENGTH, Excerpt
from placelens.ui.run import sample

CONTROL = Qt.KeyboardModifier.ControlModifier
STORIES = [
    "🌊🌊 Floods!\r\n\r\nThe river rose in Portugal on Monday. Crews met by the old pump house.",
    "She moved to Springfield last year.",
    "Wine from Portugal is sold in Norway.",
]


@pytest.fixture
def stories(driver, create_table):
    # `status` and `place` clash with our own fields, each in other tables.
    layer = create_table(story=STORIES, status=["new", "old", "odd"], place=["first", "second", "third"])
    driver.map_layer(layer)
    return layer


@pytest.fixture
def read_tables(driver, read_rows):
    """Every table of a result, in a form that does not depend on the order of its rows."""

    def serialize_layer(layer):
        shapes = [feature.geometry().asWkt(5) for feature in layer.getFeatures()]
        return sorted(({**row, "fid": 0, "wkt": shape} for row, shape in zip(read_rows(layer), shapes)), key=repr)

    return lambda: {output: serialize_layer(driver.get_layer(output)) for output in COLUMNS}


def list_mentions(read_rows, layer):
    return sorted(row["mention"] for row in read_rows(layer))


def mark_text(driver, text):
    editor = driver.dock.review_panel.text_view.editor
    editor.setTextCursor(editor.document().find(text))
    driver.press_key("n")


def search_and_pick(driver, text):
    candidates = driver.dock.review_panel.candidates
    candidates.search_box.setText(text)
    driver.wait_until(lambda: candidates.places and candidates.places[0].name.startswith(text))
    driver.press_key("1")


def click_map(driver, lon, lat):
    canvas = driver.window.canvas
    driver.press_key("m")
    canvas.setDestinationCrs(QgsCoordinateReferenceSystem("EPSG:4326"))
    canvas.setExtent(QgsRectangle(lon - 0.01, lat - 0.01, lon + 0.01, lat + 0.01))
    QTest.mouseClick(canvas.viewport(), Qt.MouseButton.LeftButton)
    driver.wait_until_idle()


def test_number_key_assigns_a_runner_up(driver, stories, read_rows):
    driver.dock.results_panel.review_button.click()
    review = driver.dock.review_panel
    assert review.current_entry.text == "Springfield"
    row_count, second = review.queue.rowCount(), review.candidates.places[1]
    driver.press_key("2")
    (point,) = (row for row in read_rows(driver.get_layer("POINTS")) if row["mention"] == "Springfield")
    assert (point["place"], point["confidence"], point["geocoder"]) == (second.name, 1, "review")
    assert (point["status"], point["input_place"]) == ("old", "second")
    assert review.queue.rowCount() == row_count - 1


def test_marked_span_after_emoji_is_placed_by_a_click(driver, stories, read_rows):
    driver.select_mention("Portugal")
    mark_text(driver, " old pump house")
    assert driver.dock.review_panel.current_entry.text == "old pump house"
    click_map(driver, -8.61, 41.15)
    (point,) = (row for row in read_rows(driver.get_layer("POINTS")) if row["geocoder"] == "review")
    assert STORIES[0][point["char_start"] : point["char_end"]] == "old pump house"
    assert (point["lon"], point["lat"]) == pytest.approx((-8.61, 41.15), abs=0.001)
    assert (point["precision"], point["country"], point["input_place"]) == ("venue", "Portugal", "first")
    assert point["context"] == "Crews met by the old pump house."
    assert driver.window.canvas.mapTool() is None


def test_ignoring_a_name_removes_its_mentions_and_polygon(driver, stories, read_rows):
    driver.select_mention("Portugal")
    driver.press_key("i")
    assert "Portugal" not in list_mentions(read_rows, driver.get_layer("POINTS"))
    assert "Portugal" not in [row["place"] for row in read_rows(driver.get_layer("POLYGONS"))]
    assert read_rows(driver.get_layer("DOCUMENTS"))[2]["primary_place"] == "Norway"
    assert "removed: 2" in driver.message


def apply_each_correction_type(driver):
    driver.select_mention("Springfield")
    yield driver.press_key("u")
    driver.select_mention("Springfield")
    yield driver.press_key("1")
    driver.select_mention("Norway")
    yield search_and_pick(driver, "Sweden")
    driver.select_mention("Portugal")
    yield mark_text(driver, "old pump house")
    driver.select_mention("Portugal")
    yield driver.press_key("a")
    driver.select_mention("old pump house")
    yield driver.press_key("r")
    driver.select_mention("Portugal")
    yield driver.press_key("i")


def test_undo_and_redo_restore_tables_and_file(driver, stories, read_tables, tmp_path):
    history = [read_tables()]
    history += [read_tables() for _ in apply_each_correction_type(driver)]
    assert all(before != after for before, after in zip(history, history[1:]))
    saved = json.loads((tmp_path / "corrections.json").read_text())
    for expected in reversed(history[:-1]):
        driver.press_key("z", CONTROL)
        assert read_tables() == expected
    emptied = json.loads((tmp_path / "corrections.json").read_text())
    assert emptied["corrections"] == emptied["ignored_names"] == emptied["name_rules"] == []
    for expected in history[1:]:
        driver.click(driver.dock.review_panel.action_bar.redo_button)
        assert read_tables() == expected
    assert json.loads((tmp_path / "corrections.json").read_text()) == saved


def test_later_run_reproduces_the_reviewed_result(driver, stories, read_tables, run_algorithm, read_rows, tmp_path):
    list(apply_each_correction_type(driver))
    reviewed, first = read_tables(), driver.dock.results_panel.get_result().path
    assert "Sweden" in [row["place"] for row in read_rows(driver.get_layer("POLYGONS"))]
    driver.map_layer(stories)
    assert driver.dock.results_panel.get_result().path != first
    for output, table_rows in read_tables().items():
        assert len(table_rows) == len(reviewed[output]), output
        for row, expected_row in zip(table_rows, reviewed[output]):
            assert row == expected_row
    corrections = str(tmp_path / "corrections.json")
    headless = run_algorithm("maplayer", INPUT=stories, FIELDS=["story"], CORRECTIONS=corrections, POINTS="memory:")
    assert list_mentions(read_rows, headless["POINTS"]) == list_mentions(read_rows, driver.get_layer("POINTS"))


def test_accepting_places_preserves_polygon_counts(driver, read_tables):
    driver.map_text(
        "A fire at 12 Oak Street in Kent County, Delaware, was seen from Maryland and all over Kent County."
    )
    before = read_tables()
    driver.dock.review_panel.show_scope(Scope.ALL)
    for _ in range(driver.dock.review_panel.queue.rowCount()):
        driver.press_key("a")
    after = read_tables()
    assert before["POLYGONS"]
    assert after["POLYGONS"] == before["POLYGONS"]
    assert all(point["review_state"] == "placed" for point in after["POINTS"])


def test_review_resumes_after_reopening_project_and_plugin(driver, stories, read_rows):
    driver.select_mention("Springfield")
    driver.press_key("1")
    project = QgsProject.instance()
    file = project.fileName()
    assert project.write()
    driver.integration.unload()
    project.clear()
    assert project.read(file)
    driver.load_plugin()
    driver.wait_until_idle()
    driver.dock.review_panel.show_scope(Scope.REVIEWED)
    assert driver.dock.review_panel.current_entry.text == "Springfield"
    driver.press_key("r")
    assert "Springfield" not in list_mentions(read_rows, driver.get_layer("POINTS"))


def test_text_and_map_selection_are_synchronized(driver, stories):
    points, review = driver.get_layer("POINTS"), driver.dock.review_panel
    points.selectByExpression("\"mention\" = 'Norway'")
    assert review.text_view.editor.toPlainText() == STORIES[2]
    assert review.markers.current_place.name == "Norway"
    editor = review.text_view.editor
    position = editor.cursorRect(editor.document().find("Port")).center()
    QTest.mouseClick(editor.viewport(), Qt.MouseButton.LeftButton, pos=position)
    assert review.markers.current_place.name == "Portugal"
    assert driver.window.canvas.center().y() == pytest.approx(39.6, abs=2)


def test_layer_filter_does_not_limit_review(driver, stories, read_rows):
    driver.get_layer("POINTS").setSubsetString("\"mention\" = 'Norway'")
    driver.select_mention("Portugal")
    driver.press_key("i")
    driver.get_layer("POINTS").setSubsetString("")
    assert "Portugal" not in list_mentions(read_rows, driver.get_layer("POINTS"))


def test_corrupt_corrections_file_is_not_overwritten(driver, stories, read_tables, tmp_path):
    before = read_tables()
    (tmp_path / "corrections.json").write_text('{"format": "placelens-corr')
    driver.select_mention("Norway")
    driver.press_key("r")
    assert "truncated" in driver.message
    assert (tmp_path / "corrections.json").read_text() == '{"format": "placelens-corr'
    assert read_tables() == before


def test_training_export_has_every_mention(driver, stories, tmp_path):
    driver.select_mention("Portugal")
    mark_text(driver, "old pump house")
    driver.dock.controller.export_training_data(tmp_path / "training.jsonl")
    driver.wait_until_idle()
    (example,) = map(json.loads, (tmp_path / "training.jsonl").read_text().splitlines())
    assert example["text"] == STORIES[0]
    assert [STORIES[0][span["start"] : span["end"]] for span in example["spans"]] == ["Portugal", "old pump house"]


def test_excerpt_offsets_match_qt_positions(qgis_app):
    rng = random.Random(3)
    pieces = [
        "a",
        " ",
        "\r\n",
        "\r",
        "\n",
        "🌊",
        "👩‍👩‍👧",
        "é",
        "\u2028",
        "\u2029",
        "\x0c",
        "\t",
        "\ufeff",
        "<b>",
        "\u00a0",
    ]
    for length in [*range(60), EXCERPT_LENGTH]:
        before, after = ("".join(rng.choices(pieces, k=length)) for _ in range(2))
        excerpt, qt_document = Excerpt(f"{before}Oslo{after}", len(before)), QTextDocument()
        qt_document.setPlainText(excerpt.text)
        start = qt_document.find("Oslo").selectionStart()
        assert (excerpt.get_qt_position(len(before)), excerpt.get_offset(start)) == (start, len(before))


def test_storing_filtering_and_editing_keep_the_journal_mode(driver):
    """In WAL mode, the handles that QGIS opened without locks would read no rows."""
    driver.map_files(sample.STORIES_DIRECTORY)
    result = driver.dock.controller.get_result()
    mention_count = len(list(result.layers["POINTS"].getFeatures()))
    driver.dock.explore_panel.filter_bar.apply_filter(Filter(words="the"))
    driver.dock.explore_panel.filter_bar.clear_filter()
    driver.dock.results_panel.review_button.click()
    driver.press_key("a")
    assert driver.dock.controller.session.undo_stack
    assert not result.path.with_name(f"{result.path.name}-wal").exists()
    assert len(list(result.layers["POINTS"].getFeatures())) >= mention_count
