"""Corrections belong to a project, and name rules extend a verdict to equal names."""

import shutil

import pytest
from qgis.core import QgsProject
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtWidgets import QApplication

from placelens.bridge.project_corrections import get_project_corrections_path
from placelens.ui.common.preferences import write_setting

STORY = "Wine from Portugal is sold in Norway."
HOSPITAL = "Zelkova Memorial Hospital"


@pytest.fixture(autouse=True)
def use_default_corrections(driver):
    write_setting("options/CORRECTIONS", "")


def list_queue(driver):
    queue = driver.dock.review_panel.queue
    return [queue.index(row, 0).data() for row in range(queue.rowCount())]


def test_ignored_name_applies_to_its_project_only_and_is_counted(
    driver, run_algorithm, create_table, read_rows, tmp_path
):
    driver.map_text(STORY)
    driver.select_mention("Norway")
    driver.press_key("i")
    driver.map_text(STORY)
    assert "Mentions ignored by name: 1." in driver.dock.results_panel.notes_label.text()
    assert (
        run_algorithm("maplayer", INPUT=create_table(story=[STORY]), FIELDS=["story"], POINTS="memory:")[
            "IGNORED_COUNT"
        ]
        == 1
    )

    QgsProject.instance().clear()
    QgsProject.instance().setFileName(str(tmp_path / "other.qgz"))
    driver.map_text(STORY)
    assert "Norway" in [row["mention"] for row in read_rows(driver.get_layer("POINTS"))]


def test_corrections_path_survives_a_move_and_save_as(driver, tmp_path):
    project = QgsProject.instance()
    project.setFileName(str(tmp_path / "old" / "news.qgz"))
    driver.map_text(STORY)
    driver.select_mention("Norway")
    driver.press_key("i")
    assert project.write() and not project.isDirty()
    project.clear()
    shutil.copytree(tmp_path / "old", tmp_path / "moved")
    expected_path = tmp_path / "moved" / "placelens-results" / "news-corrections.json"
    assert project.read(str(tmp_path / "moved" / "news.qgz"))
    assert project.write(str(tmp_path / "copy.qgz"))
    assert project.read(str(tmp_path / "copy.qgz"))
    assert get_project_corrections_path(project) == expected_path and expected_path.exists()


def test_pasted_coordinates_place_a_name_in_its_area_now_and_in_later_runs(driver, create_table, read_rows):
    stories = [f"A {person} was taken to {HOSPITAL} on Monday." for person in ("man", "woman", "child")]
    stories += [f"Snow fell in Oslo, Norway. A man was taken to {HOSPITAL}.", "She moved to Springfield last year."]
    driver.map_layer(create_table(story=stories))
    driver.dock.results_panel.review_button.click()
    assert list_queue(driver)[0] == f"4 \u00d7 {HOSPITAL}"
    driver.select_mention(HOSPITAL)
    while "Oslo" in driver.dock.review_panel.text_view.document.text:
        driver.press_key(Qt.Key.Key_Right)
    QApplication.clipboard().setText("40.0051, -75.1506")
    driver.press_key("v", Qt.KeyboardModifier.ControlModifier)
    driver.wait_until(lambda: driver.dock.review_panel.candidates.list.currentRow() == 0)
    driver.press_key(Qt.Key.Key_Return)

    def list_states():
        return sorted(row["review_state"] for row in read_rows(driver.get_layer("POINTS")) if row["lat"] == 40.0051)

    assert list_states() == ["placed", "rule", "rule"]
    assert "placed too: 2" in driver.message and HOSPITAL in list_queue(driver)
    driver.map_text(f"A fire in Philadelphia, Pennsylvania, sent two people to {HOSPITAL}.")
    assert list_states() == ["rule"]
    assert "Corrections applied: 1." in driver.dock.results_panel.notes_label.text()


def test_verdict_applies_to_all_selected_rows_and_is_one_undo_step(driver, create_table):
    driver.map_layer(create_table(story=[f"He moved to {name} in May." for name in ("Springfield", "Salem", "Salem")]))
    driver.dock.results_panel.review_button.click()
    assert list_queue(driver) == ["2 \u00d7 Salem", "Springfield"]
    driver.dock.review_panel.queue_view.selectAll()
    driver.press_key("r")
    assert driver.get_layer("POINTS").featureCount() == 0
    driver.press_key("z", Qt.KeyboardModifier.ControlModifier)
    assert list_queue(driver) == ["2 \u00d7 Salem", "Springfield"]
    driver.dock.review_panel.action_bar.by_name_box.setChecked(False)
    assert sorted(list_queue(driver)) == ["Salem", "Salem", "Springfield"]
