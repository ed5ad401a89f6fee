"""Runs algorithms from the dock, and saves their results."""

import json
import shutil

import pytest
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsExpression,
    QgsExpressionContext,
    QgsLocatorContext,
    QgsPointXY,
    QgsProject,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QMimeData, QPointF, Qt, QTimer, QUrl
from qgis.PyQt.QtGui import QDropEvent
from qgis.PyQt.QtWidgets import QApplication, QDockWidget, QPushButton

from placelens.algorithms.parameters.service import SERVICES
from placelens.tests.local_server import run_local_server
from placelens.ui.review.queue import Scope

STORY = "The ferry left Lisbon, Portugal, at noon. Its cargo will reach Madrid, Spain, by road."
LONG_RUN_ROWS = 5000


def get_countries(rows):
    return {row["country"] for row in rows}


def test_dock_is_created_on_first_open(driver):
    assert not driver.window.findChildren(QDockWidget)
    driver.integration.action.trigger()
    assert driver.window.findChild(QDockWidget).isVisible()


def test_setup_then_sample_creates_a_result(driver, monkeypatch, read_rows):
    with monkeypatch.context() as before_setup:
        before_setup.setattr("placelens.bridge.environment.is_ready", lambda: False)
        panel = driver.dock.run_panel
        assert panel.setup_panel.isVisible()
        assert not panel.sample_button.isVisible()
    driver.click(panel.setup_panel.setup_button)
    assert panel.sample_button.isVisible()
    driver.click(panel.sample_button)
    assert "United States" in get_countries(read_rows(driver.get_layer("POINTS")))
    precisions = {feature["precision"] for feature in driver.get_layer("POINTS").getFeatures()}
    assert precisions >= {"address", "block", "intersection", "segment", "venue"}
    assert driver.dock.results_panel.summary.total_label.text().endswith(
        f"in {driver.get_layer('DOCUMENTS').featureCount()} documents"
    )


def test_failed_setup_shows_error_and_can_be_retried(driver, monkeypatch, tmp_path):
    monkeypatch.setattr("placelens.bridge.environment.is_ready", lambda: False)
    monkeypatch.delenv("PLACELENS_PYTHON", raising=False)
    driver.dock.run_panel.setup_panel.form.set_value("WHEELS", str(tmp_path / "no wheels"))
    driver.click(driver.dock.run_panel.setup_panel.setup_button)
    assert "no wheels" in driver.message
    assert driver.dock.run_panel.setup_panel.setup_button.isEnabled()


def test_project_saved_while_storing_keeps_the_result(driver, read_rows):
    project = QgsProject.instance()
    driver.dock.run_panel.layers_added.connect(lambda: QTimer.singleShot(0, project.write))
    driver.map_text(STORY)
    file = project.fileName()
    project.clear()
    assert driver.dock.results_panel.isHidden()
    assert project.read(file)
    driver.wait_until_idle()
    assert get_countries(read_rows(driver.get_layer("POINTS"))) == {"Portugal", "Spain"}
    assert driver.get_layer("POINTS").crs().authid() == "EPSG:4326"
    assert driver.get_layer("POINTS").renderer().type() == "pointCluster"
    assert {layer.providerType() for layer in project.mapLayers().values()} == {"ogr"}


def test_dropped_files_are_mapped_and_unreadable_one_is_listed(driver, tmp_path, read_rows):
    (tmp_path / "ferry.txt").write_text(STORY)
    (tmp_path / "broken.pdf").write_text("%PDF-1.4")
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(str(tmp_path / name)) for name in ("ferry.txt", "broken.pdf")])
    buttons, modifiers = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    driver.dock.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, dropped, buttons, modifiers))
    driver.click(driver.dock.run_panel.run_button)
    assert get_countries(read_rows(driver.get_layer("POINTS"))) == {"Portugal", "Spain"}
    driver.dock.review_panel.show_scope(Scope.UNREAD)
    assert driver.dock.review_panel.current_entry.text == "broken.pdf"
    assert "PDF" in driver.dock.review_panel.current_entry.outcome
    driver.dock.review_panel.show_scope(Scope.ALL)
    assert driver.dock.review_panel.text_view.find_source_file() == tmp_path / "ferry.txt"


def test_layer_page_maps_selected_rows_of_the_prose_field(driver, create_table, read_rows):
    layer = create_table(outlet=["Herald", "Post"], story=["Snow fell in Oslo, Norway, all day.", STORY])
    layer.selectByIds([1])
    driver.dock.run_panel.layer_page.selected_only_box.setChecked(True)
    driver.map_layer(layer)
    assert {(row["country"], row["outlet"]) for row in read_rows(driver.get_layer("POINTS"))} == {("Norway", "Herald")}


def test_address_columns_are_geocoded_in_address_order(driver, create_table, read_rows):
    driver.map_layer(create_table(state=["Ohio"], city=["Dayton"], status=["open"], address=["410 Elm Street"]))
    assert driver.dock.run_panel.layer_page.mode_box.currentData() == "geocode"
    assert [row["text"] for row in read_rows(driver.get_layer("DOCUMENTS"))] == ["410 Elm Street, Dayton, Ohio"]
    assert [row["town"] for row in read_rows(driver.get_layer("POINTS"))] == ["Dayton"]


def test_unread_address_columns_are_named_and_offered_for_geocoding(driver, create_table, read_rows):
    driver.map_layer(create_table(story=[STORY], address=["410 Elm Street"], city=["Dayton"]))
    assert driver.dock.results_panel.notes_label.text() == "Fields read: story. Not read: address, city."
    prompt = driver.dock.run_panel.layer_page.address_prompt
    assert prompt.isVisible() and "address, city" in prompt.label.text()
    prompt.button.click()
    driver.click(driver.dock.run_panel.run_button)
    assert [row["text"] for row in read_rows(driver.get_layer("DOCUMENTS"))] == ["410 Elm Street, Dayton"]


def test_columns_read_from_a_file_are_named(driver, tmp_path):
    (tmp_path / "calls.csv").write_text(f'id,story\n1,"{STORY}"\n')
    driver.map_files(tmp_path / "calls.csv")
    assert driver.dock.results_panel.notes_label.text().startswith("Columns read in calls.csv: story.")


@pytest.mark.parametrize(("page", "remedy"), [("text", "Paste"), ("files", "Add files"), ("layer", "Add a layer")])
def test_empty_input_shows_a_warning(driver, page, remedy):
    driver.dock.run_panel.select_page(getattr(driver.dock.run_panel, f"{page}_page"))
    driver.click(driver.dock.run_panel.run_button)
    assert driver.message.startswith(remedy)


def test_invalid_option_is_reported_and_adds_no_layers(driver, tmp_path):
    (tmp_path / "venues.poi").write_text("not a model")
    driver.dock.run_panel.options.general_form.set_value("POI_MODEL", str(tmp_path / "venues.poi"))
    driver.map_text(STORY)
    assert "venues.poi" in driver.message
    assert QgsProject.instance().count() == 0


def start_long_run(driver, create_table):
    layer = create_table(story=[f"Report {number}. {STORY}" for number in range(LONG_RUN_ROWS)])
    QgsProject.instance().addMapLayer(layer)
    driver.dock.run_panel.select_page(driver.dock.run_panel.layer_page)
    driver.dock.run_panel.run_button.click()
    driver.wait_until(lambda: driver.dock.run_panel.progress.bar.value() > 0)


def test_canceled_run_keeps_an_incomplete_result(driver, create_table, tmp_path):
    start_long_run(driver, create_table)
    driver.click(driver.dock.run_panel.progress.cancel_button)
    result = driver.dock.results_panel.get_result()
    assert result.title.endswith("(incomplete)")
    assert result.path.stem.endswith("incomplete")
    assert 0 < driver.get_layer("DOCUMENTS").featureCount() < LONG_RUN_ROWS
    assert not any(path.is_dir() for path in result.path.parent.iterdir())
    driver.select_mention(driver.get_layer("POINTS").getFeature(1)["mention"])
    driver.press_key("r")
    assert driver.message.startswith("An incomplete result")


def test_unload_during_run_cleans_up_and_reload_works(driver, create_table, read_rows):
    start_long_run(driver, create_table)
    driver.integration.unload()
    assert not driver.window.findChildren(QDockWidget)
    assert not driver.window.toolbar.actions()
    assert not driver.window.locator.filters()
    driver.load_plugin()
    driver.map_text(STORY)
    assert get_countries(read_rows(driver.get_layer("POINTS"))) == {"Portugal", "Spain"}


def test_options_persist(driver):
    options = {"AREA": "-76.000000000,-75.000000000,39.000000000,40.000000000 [EPSG:4326]", "KEEP_TO_AREA": True}
    for name, value in {**options, "SERVICE": 2}.items():
        driver.dock.run_panel.options.general_form.set_value(name, value)
    driver.integration.unload()
    driver.load_plugin()
    assert driver.dock.run_panel.options.get_values("maplayer").items() >= {**options, "SERVICE": 2}.items()


def test_declined_consent_starts_no_run(driver):
    driver.dock.run_panel.options.general_form.set_value("SERVICE", 1)
    driver.dock.run_panel.options.general_form.set_value("SERVICE_URL", "https://geocoder.invalid")
    shown = []

    def decline():
        shown.append(QApplication.activeModalWidget().text())
        QApplication.activeModalWidget().reject()

    QTimer.singleShot(0, decline)
    driver.map_text(STORY)
    assert "OpenStreetMap" in shown[0]
    assert (QgsProject.instance().count(), driver.message) == (0, "")


def test_service_receives_only_the_mention_and_review_keeps_its_attribution(driver, read_rows):
    house = {"osm_type": "W", "osm_id": 1, "osm_key": "building", "osm_value": "yes", "city": "Dayton"}
    house |= {"housenumber": "410", "street": "Elm Street"}

    def accept():
        buttons = QApplication.activeModalWidget().findChildren(QPushButton)
        next(button for button in buttons if button.text() == "Accept and send").click()

    with run_local_server() as server:
        server.replies = [{"features": [{"geometry": {"coordinates": [-84.2, 39.75]}, "properties": house}]}]
        driver.dock.run_panel.options.general_form.set_value("SERVICE", SERVICES.index("photon"))
        driver.dock.run_panel.options.general_form.set_value("SERVICE_URL", server.url)
        QTimer.singleShot(0, accept)
        driver.map_text("A pipe burst at 410 Elm Street, Dayton, Ohio, on Monday.")
    assert [(row["geocoder"], row["precision"]) for row in read_rows(driver.get_layer("POINTS"))] == [
        ("photon", "address")
    ]
    assert "pipe" not in str([request.query for request in server.requests])
    assert "OpenStreetMap contributors" in driver.dock.results_panel.notes_label.text()
    driver.select_mention(read_rows(driver.get_layer("POINTS"))[0]["mention"])
    driver.press_key("a")
    assert [(row["geocoder"], row["review_state"]) for row in read_rows(driver.get_layer("POINTS"))] == [
        ("photon", "placed")
    ]


def test_saved_geopackage_keeps_styles_and_opens_in_another_project(driver, tmp_path):
    driver.map_text(STORY)
    first, saved = driver.dock.results_panel.get_result().path, tmp_path / "my results.gpkg"
    driver.get_layer("POINTS").setOpacity(0.5)
    driver.dock.results_panel.save_button.save_as(saved)
    driver.wait_until_idle()
    assert driver.dock.results_panel.get_result().path == saved
    driver.dock.results_panel.save_button.save_as(saved)
    assert "cannot be replaced" in driver.message

    QgsProject.instance().clear()
    shutil.rmtree(first.parent)
    points = QgsProject.instance().addMapLayer(QgsVectorLayer(f"{saved}|layername=points"))
    driver.wait_until_idle()
    assert points.opacity() == 0.5
    driver.dock.review_panel.show_scope(Scope.ALL)
    assert driver.dock.review_panel.text_view.editor.toPlainText() == STORY

    points.setCustomProperty("placelens/version", "99")
    driver.dock.results_panel.refresh_results()
    assert "newer Placelens" in driver.message
    assert driver.dock.controller.session is None


def test_points_export_as_geojson(driver, tmp_path):
    driver.map_text(STORY)
    driver.dock.results_panel.save_button.export_geojson("POINTS", tmp_path / "points.geojson")
    driver.wait_until_idle()
    first = json.loads((tmp_path / "points.geojson").read_text())["features"][0]
    assert first["properties"]["country"] == "Portugal"
    assert first["geometry"]["coordinates"] == pytest.approx([-9.1, 38.7], abs=0.2)


def test_map_tip_highlights_its_mention_and_escapes_text(driver):
    driver.map_text("🌊🌊 <b>Trains</b> from Madrid, Spain, went back to Madrid, Spain, after [% 1+1 %] hours & more.")
    points = driver.get_layer("POINTS")
    context = QgsExpressionContext()
    context.setFeature(max(points.getFeatures("\"mention\" LIKE 'Madrid%'"), key=lambda point: point["char_start"]))
    before, after = QgsExpression.replaceExpressionText(points.mapTipTemplate(), context).split("<span")
    assert before.endswith("&lt;b&gt;Trains&lt;/b&gt; from Madrid, Spain, went back to ")
    assert "[% 1+1 %] hours &amp; more" in after


def test_locator_finds_a_town_and_zooms_to_it(driver):
    found = []
    driver.window.canvas.setDestinationCrs(QgsCoordinateReferenceSystem("EPSG:4326"))
    driver.window.locator.foundResult.connect(lambda result: found.append(type(result)(result)))
    driver.window.locator.fetchResults("place lisbon, port", QgsLocatorContext())
    driver.wait_until(lambda: found and not driver.window.locator.isRunning())
    assert found[0].displayString.endswith("Portugal")
    found[0].filter.triggerResult(found[0])
    assert driver.window.canvas.extent().contains(QgsPointXY(-9.14, 38.72))
    assert driver.window.canvas.extent().width() < 5
