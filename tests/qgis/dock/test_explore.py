"""Filters a result in the Explore tab, and exports what the filter shows."""

import csv
import random
import shutil
import zipfile
from datetime import date
from xml.etree import ElementTree

import processing
import pytest
from qgis.core import QgsExpression, QgsGeometry, QgsProject, QgsTemporalNavigationObject
from qgis.PyQt.QtCore import QPoint, Qt
from qgis.PyQt.QtTest import QTest

from placelens.bridge.layer_export import get_table_uri, open_unstyled
from placelens.bridge.shape_counts import MENTION_COUNT_EXPRESSION
from placelens.bridge.styles import get_layer_titles
from placelens.ui.common.map_extent import create_canvas_transform
from placelens.ui.explore.selection import parse_terms
from placelens.ui.results.result import add_layer_group, style_result_layers
from placelens.ui.results.time_steps import compute_time_steps
from placelens.ui.review.queue import Scope

STORIES = [
    ("Ferry strike", "2024-03-01", "The ferry stayed in Lisbon, Portugal, and crews struck across Ohio."),
    ("Café fire", "2024-03-10", "A café burned in Dayton, Ohio. Smoke drifted over Ohio all night."),
    ("=Storm <b>warning</b>", "2024-03-20", "Rain fell on Madrid, Spain, and <img src=x> later on Ohio."),
    ("Budget vote", None, "The council put off its vote on the budget."),
]


@pytest.fixture(scope="module")
def result_path(plugin, tmp_path_factory):
    directory = tmp_path_factory.mktemp("explore")
    with (directory / "stories.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("headline", "date", "story"), *STORIES])
    outputs = {output: get_table_uri(directory / "result.gpkg", output.lower()) for output in get_layer_titles()}
    processing.run("placelens:maplayer", {"INPUT": str(directory / "stories.csv"), "FIELDS": ["story"], **outputs})
    return directory / "result.gpkg"


@pytest.fixture
def panel(driver, result_path, tmp_path):
    path = shutil.copy(result_path, tmp_path / "result.gpkg")
    outputs = get_layer_titles()
    layers = {output: open_unstyled(get_table_uri(path, output.lower())) for output in outputs}
    style_result_layers(layers)
    add_layer_group("Stories", layers)
    driver.dock.results_panel.refresh_results()
    driver.wait_until_idle()
    driver.dock.tabs.setCurrentWidget(driver.dock.explore_panel)
    return driver.dock.explore_panel


def list_headlines(panel):
    model = panel.document_model
    return [model.index(row, 0).data() for row in range(model.rowCount())]


def list_place_names(driver):
    return sorted(feature["place"].partition(",")[0] for feature in driver.get_layer("POINTS").getFeatures())


def get_shaded_count(driver, name):
    layer = driver.get_layer("POLYGONS")
    context = layer.createExpressionContext()
    context.setFeature(next(feature for feature in layer.getFeatures() if feature["place"].startswith(name)))
    return QgsExpression(MENTION_COUNT_EXPRESSION).evaluate(context)


def search_words(panel, words):
    panel.filter_bar.words_box.setText(words)
    QTest.keyClick(panel.filter_bar.words_box, Qt.Key.Key_Return)


def test_words_filter_the_layers_the_counts_and_both_lists(driver, panel):
    assert list_headlines(panel) == ["=Storm <b>warning</b>", "Café fire", "Ferry strike", "Budget vote"]
    assert get_shaded_count(driver, "Ohio") == 3
    search_words(panel, "CAFE smok")
    assert list_headlines(panel) == ["Café fire"]
    assert panel.text_view.editor.toPlainText() == STORIES[1][2]
    assert list_place_names(driver) == ["Dayton", "Ohio"]
    assert get_shaded_count(driver, "Ohio") == 1
    assert driver.dock.results_panel.summary.total_label.text() == "Filtered: 2 mentions in 1 document"
    driver.dock.review_panel.show_scope(Scope.ALL)
    assert driver.dock.review_panel.queue.rowCount() == 2
    panel.filter_bar.clear_button.click()
    assert (len(list_headlines(panel)), get_shaded_count(driver, "Ohio")) == (4, 3)
    assert driver.get_layer("POINTS").subsetString() == ""


@pytest.mark.parametrize(
    ("words", "expected"),
    [("ain", []), ('"its vote"', ["Budget vote"]), ('"vote its"', []), ("(warn*", ["=Storm <b>warning</b>"])],
)
def test_words_match_from_their_start_and_phrases_in_order(panel, words, expected):
    search_words(panel, words)
    assert list_headlines(panel) == expected


def test_histogram_drag_and_region_combine(driver, panel):
    histogram, region_box = panel.filter_bar.histogram, panel.filter_bar.region_box
    QTest.qWait(1)
    QTest.mousePress(histogram, Qt.MouseButton.LeftButton, pos=QPoint(1, 5))
    QTest.mouseRelease(histogram, Qt.MouseButton.LeftButton, pos=QPoint(histogram.width() * 3 // 4, 5))
    assert list_headlines(panel) == ["Café fire", "Ferry strike"]
    region_box.setCurrentIndex(region_box.findText("Portugal"))
    region_box.activated.emit(region_box.currentIndex())
    assert (list_place_names(driver), sum(histogram.bin_counts)) == (["Lisbon"], 1)


def test_filter_keeps_the_users_subset_and_survives_a_reopened_project(driver, panel):
    driver.get_layer("POINTS").setSubsetString("country <> 'Spain'")
    search_words(panel, "rain")
    assert list_place_names(driver) == ["Ohio"]
    project = QgsProject.instance()
    path = project.fileName()
    project.write()
    project.clear()
    project.read(path)
    driver.wait_until_idle()
    assert (panel.filter_bar.words_box.text(), get_shaded_count(driver, "Ohio")) == ("rain", 1)
    panel.filter_bar.clear_filter()
    assert driver.get_layer("POINTS").subsetString() == "country <> 'Spain'"


def test_correction_under_a_filter_updates_the_layers(driver, panel):
    search_words(panel, "ferry")
    driver.select_mention("Ohio")
    driver.press_key("r")
    assert list_place_names(driver) == ["Lisbon"]
    driver.press_key("z", Qt.KeyboardModifier.ControlModifier)
    assert list_place_names(driver) == ["Lisbon", "Ohio"]


def test_selected_polygon_lists_its_documents_but_not_those_of_a_larger_place(driver, panel, create_table):
    ohio = next(driver.get_layer("POINTS").getFeatures("mention = 'Ohio'")).geometry()
    shapes = {1: QgsGeometry.fromWkt("POLYGON((-85 39, -84 39, -84 40, -85 40, -85 39))"), 2: ohio.buffer(0.05, 4)}
    wards = create_table("Polygon?crs=EPSG:4326", name=["South-west", "Center"])
    wards.dataProvider().changeGeometryValues(shapes)
    QgsProject.instance().addMapLayer(wards)
    driver.dock.tabs.setCurrentWidget(driver.dock.review_panel)
    wards.selectByIds([1])
    assert (panel.isVisible(), list_headlines(panel)) == (True, ["Café fire"])
    assert panel.count_label.text() == "South-west: 1 mention in 1 document"
    wards.selectByIds([2])
    assert list_headlines(panel) == []
    driver.get_layer("POLYGONS").selectByExpression("place LIKE 'Ohio%'")
    assert len(list_headlines(panel)) == 3
    panel.deselect_button.click()
    assert len(list_headlines(panel)) == 4


def test_exports_hold_only_the_filtered_rows_as_text(driver, panel, tmp_path):
    search_words(panel, "rain")
    button = driver.dock.results_panel.save_button
    for export, name in (
        (button.export_workbook, "a.xlsx"),
        (button.export_kml, "a.kml"),
        (button.export_web_map, "a.html"),
    ):
        export(tmp_path / name)
        driver.wait_until_idle()
        assert driver.message.startswith("Saved what matches the filter")

    with zipfile.ZipFile(tmp_path / "a.xlsx") as workbook:
        cells = [
            item.text for item in ElementTree.fromstring(workbook.read("xl/sharedStrings.xml")).iterfind(".//{*}t")
        ]
        assert b"<f>" not in workbook.read("xl/worksheets/sheet1.xml")
    assert STORIES[2][0] in cells
    assert STORIES[0][0] not in cells

    kml = ElementTree.parse(tmp_path / "a.kml")
    assert {item.text for item in kml.iterfind(".//{*}description")} == {
        "Rain fell on Madrid, Spain, and &lt;img src=x&gt; later on Ohio."
    }
    lon, lat = map(float, kml.find(".//{*}Point/{*}coordinates").text.split(","))
    assert (lon, lat) == pytest.approx((-3.7, 40.4), abs=0.2)
    assert {item.text for item in kml.iterfind(".//{*}SimpleData[@name='mentions']")} == {"1"}
    assert "Lisbon, Portugal, and crews" not in (tmp_path / "a.html").read_text(encoding="utf-8")


def test_saved_geopackage_is_whole_and_the_project_stays_filtered(driver, panel, tmp_path, read_rows):
    search_words(panel, "madrid")
    driver.dock.results_panel.save_button.save_as(tmp_path / "saved.gpkg")
    driver.wait_until_idle()
    assert list_place_names(driver) == ["Madrid", "Ohio"]
    assert len(read_rows(f"{tmp_path / 'saved.gpkg'}|layername=points")) == 6
    assert b"placelens/filter" not in (tmp_path / "saved.gpkg").read_bytes()


def test_coverage_menu_offers_the_gazetteers_areas(driver, panel, read_rows):
    menu = driver.dock.results_panel.coverage_button.menu()
    menu.aboutToShow.emit()
    next(action for action in menu.actions() if action.text().startswith("Counties of Ohio")).trigger()
    driver.wait_until_idle()
    layers = QgsProject.instance().layerTreeRoot().checkedLayers()
    assert [layer.name() for layer in layers[:3]] == ["Points", "Streets", "Coverage: Counties of Ohio"]
    assert [row["name"] for row in read_rows(layers[2]) if row["documents"]] == ["Montgomery County"]
    assert driver.message.startswith("Areas without a document: 87 of 88.")
    coverage_extent = create_canvas_transform(driver.window.canvas).transformBoundingBox(layers[2].extent())
    assert driver.window.canvas.extent().buffered(coverage_extent.width() / 100).contains(coverage_extent)
    assert driver.window.canvas.extent().height() < 3 * coverage_extent.height()


def test_mapped_title_field_is_the_headline_of_its_row(driver, create_table):
    driver.map_layer(create_table(headline=["Crews strike over pay and hours"], story=[STORIES[0][2]]))
    headlines = list_headlines(driver.dock.explore_panel)
    assert sorted(headlines) == ["Crews strike over pay and hours", "Crews strike over pay and hours (headline)"]


def test_temporal_controller_spans_the_dates_by_day(driver, create_table):
    controller = QgsTemporalNavigationObject()
    driver.window.canvas.setTemporalController(controller)
    driver.map_layer(create_table(date=["2024-03-01", "2024-03-03"], story=[STORIES[0][2], STORIES[1][2]]))
    frames = [controller.dateTimeRangeForFrameNumber(number) for number in range(3)]
    assert [frame.begin().toString("MM-dd hh") for frame in frames] == ["03-01 00", "03-02 00", "03-03 00"]
    assert frames[-1].end() == controller.temporalExtents().end()
    assert not driver.window.canvas.mapSettings().isTemporal()


def test_messages_and_progress_move_no_button(driver, panel):
    dock = driver.dock
    for page_index, button in ((0, dock.results_panel.review_button), (2, dock.review_panel.menu_button)):
        dock.tabs.setCurrentIndex(page_index)
        positions = []
        for is_visible in (False, True):
            dock.message_bar.setVisible(is_visible)
            dock.run_panel.progress.setVisible(is_visible)
            QTest.qWait(10)
            positions.append(button.mapTo(dock, QPoint()))
        assert dock.message_bar.isVisible()
        assert positions[0] == positions[1]


def test_time_steps_cover_any_range_in_few_steps():
    generator = random.Random(0)
    for _ in range(300):
        first_day = generator.randint(date(100, 1, 1).toordinal(), date(2100, 1, 1).toordinal())
        last_day = first_day + int(10 ** generator.uniform(-1, 6))
        edges = compute_time_steps(first_day, last_day).edges
        assert edges[0] <= first_day < edges[1] and edges[-2] <= last_day < edges[-1]
        assert edges == sorted(set(edges)) and len(edges) <= 73


def test_any_query_parses_to_terms_with_words():
    generator = random.Random(0)
    for _ in range(500):
        query = "".join(generator.choices('ab é\u0301"«»(*\\🔥', k=generator.randint(0, 12)))
        assert all(words and all(words) for words in parse_terms(query))
