"""Downloads streets from the dock, and updates its results."""

import pytest
from qgis.core import QgsProject
from qgis.PyQt.QtCore import Qt

from placelens.tests.download_server import serve_downloads
from placelens.ui.common.gazetteer_library import get_library_directory, list_enabled_paths, read_library
from placelens.ui.common.preferences import write_setting


@pytest.fixture
def server(driver):
    with serve_downloads() as local_server:
        local_server.add_kansas_extract()
        driver.dock.run_panel.library.server_form.set_value("INDEX_URL", local_server.index_url)
        driver.dock.run_panel.library.server_form.set_value("TIGER_URL", local_server.tiger_url)
        yield local_server


def test_suggested_streets_are_downloaded_drawn_and_removed(driver, server, read_rows, tmp_path):
    (tmp_path / "fire.txt").write_text("A fire broke out at 12 Mill Lane in Salina, Kansas, on Monday.")
    driver.map_files(tmp_path / "fire.txt")
    prompt, library = driver.dock.results_panel.street_prompt.download_prompt, driver.dock.run_panel.library
    assert (prompt.button.text(), server.requests) == ("Get streets for Salina…", [])
    prompt.button.click()
    driver.wait_until(lambda: not prompt.is_planning)
    assert "kB" in prompt.button.text() and "OpenStreetMap contributors" in prompt.label.text()
    assert not server.list_downloads(".pbf")

    driver.click(prompt.button)
    assert [row["precision"] for row in read_rows(driver.get_layer("POINTS"))] == ["address"], driver.message
    names = [node.name() for node in QgsProject.instance().layerTreeRoot().children()]
    assert names[:2] == ["fire.txt", "Streets of Salina"] and prompt.isHidden()
    [path] = read_library()
    assert path.parent == get_library_directory() and library.list.item(0).text().startswith("Salina")

    library.list.item(0).setCheckState(Qt.CheckState.Unchecked)
    driver.click(driver.dock.run_panel.run_button)
    remap_button = driver.dock.results_panel.street_prompt.remap_button
    assert prompt.isVisible() and not remap_button.isVisible()
    library.list.item(0).setCheckState(Qt.CheckState.Checked)
    assert remap_button.isVisible() and not prompt.isVisible()
    driver.click(remap_button)
    assert [row["precision"] for row in read_rows(driver.get_layer("POINTS"))] == ["address"]

    library.remove_gazetteer(path)
    assert not path.exists() and not QgsProject.instance().mapLayersByName("Streets of Salina")


def test_gazetteer_option_of_version_1_starts_the_library_and_is_never_deleted(driver, tmp_path):
    (tmp_path / "mine.gpkg").touch()
    write_setting("options/GAZETTEER", str(tmp_path / "mine.gpkg"))
    assert list_enabled_paths() == [str(tmp_path / "mine.gpkg")]
    driver.dock.run_panel.library.remove_gazetteer(tmp_path / "mine.gpkg")
    assert list_enabled_paths() == [] and (tmp_path / "mine.gpkg").exists()


def test_saved_result_updates_and_keeps_its_corrections(driver, read_rows, tmp_path):
    directory = tmp_path / "stories"
    directory.mkdir()
    (directory / "wine.txt").write_text("Wine from Portugal is sold in Norway.")
    driver.map_files(directory)
    driver.select_mention("Norway")
    driver.press_key("r")
    driver.dock.results_panel.save_button.save_as(tmp_path / "saved.gpkg")
    driver.wait_until_idle()
    (directory / "snow.txt").write_text("Snow fell in Denmark all day.")
    driver.click(driver.dock.results_panel.update_button)
    assert driver.message == "Documents: 1 new, 0 mapped again, 0 removed."
    assert [row["mention"] for row in read_rows(driver.get_layer("POINTS"))] == ["Portugal", "Denmark"]
    assert driver.dock.results_panel.summary.total_label.text() == "2 mentions in 2 documents"
