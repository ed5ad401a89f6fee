"""The web map, in Chromium."""

import random
import shutil

import geopandas
import pandas
import pytest
import shapely
from playwright.sync_api import expect, sync_playwright

from placelens import api, cli

HOSTILE_TEXT = "</script><img src=x onerror=\"document.title='changed'\">"
STORIES = {
    "title": ["Storm closes schools", HOSTILE_TEXT, "Ferry returns"],
    "date": ["2024-01-05", "2024-02-10", "2024-03-15"],
    "text": [
        "Snow fell across Ohio on Friday. The password of the archive is swordfish.",
        "A <b>crane</b> 🏗 toppled in Nairobi, Kenya, at dawn.",
        "The ferry left Lisbon, Portugal, at noon.",
    ],
}


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        arguments = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=arguments)


@pytest.fixture(scope="module")
def map_path(tmp_path_factory):
    directory = tmp_path_factory.mktemp("private_directory")
    pandas.DataFrame(STORIES).to_csv(directory / "private_name.csv", index=False)
    result, path = str(directory / "result.gpkg"), directory / "map.html"
    assert cli.main(["map", str(directory / "private_name.csv"), "--field", "text", "-o", result]) == 0
    assert cli.main(["web-map", "--points", result, "--polygons", result, "--lines", result, "-o", str(path)]) == 0
    return path


@pytest.fixture
def open_page(browser):
    page, errors, requests = browser.new_page(), [], []
    page.on("pageerror", errors.append)
    page.on("request", lambda request: requests.append(request.url))

    def open_file(path):
        page.goto(path.as_uri())
        return page

    yield open_file
    page.close()
    assert not errors
    assert len(requests) == 1


def test_file_holds_sentences_but_no_other_text_or_path(map_path):
    content = map_path.read_text("utf-8")
    assert "Snow fell across Ohio" in content
    assert "swordfish" not in content
    assert "private_" not in content


def test_popup_shows_headline_and_sentence_as_text(open_page, map_path):
    page = open_page(map_path)
    page.get_by_title("Nairobi").click()
    expect(page.locator(".stories h3")).to_have_text(HOSTILE_TEXT)
    expect(page.locator(".stories p")).to_have_text(STORIES["text"][1])
    expect(page.locator(".stories mark")).to_have_text("Nairobi, Kenya")


def test_search_and_dates_filter_points_and_areas(open_page, map_path):
    page = open_page(map_path)
    expect(page.locator("#summary")).to_have_text("3 mentions in 3 documents")
    expect(page.locator(".legend")).to_contain_text("Documents: up to 1")
    page.locator("#first-day").fill("1")
    expect(page.locator("#date-range")).to_have_text("2024-02-10 to 2024-03-15")
    expect(page.locator(".legend")).not_to_contain_text("Documents")
    page.locator("#search").fill("FÉRRY")
    expect(page.locator("#summary")).to_have_text("1 mention in 1 document")
    expect(page.locator(".leaflet-marker-pane .marker")).to_have_count(1)


def test_many_points_are_clustered(open_page, tmp_path):
    generator = random.Random(1)
    rows = [
        {"doc_id": index, "place": f"P{index}", "lat": generator.uniform(45, 50), "lon": generator.uniform(5, 15)}
        for index in range(5000)
    ]
    assert api.write_web_map(tmp_path / "map.html", pandas.DataFrame(rows)) == 5000
    page = open_page(tmp_path / "map.html")
    counts = [int(text or 1) for text in page.locator(".leaflet-marker-pane .marker").all_text_contents()]
    assert sum(counts) == 5000
    assert len(counts) < 500


def test_empty_result_gives_a_world_map(open_page, tmp_path):
    api.write_web_map(tmp_path / "map.html", pandas.DataFrame(columns=["doc_id", "place"]))
    expect(open_page(tmp_path / "map.html").locator("#summary")).to_have_text("0 mentions in 0 documents")


def test_tile_url_must_be_a_template(tmp_path):
    with pytest.raises(api.InputError, match="TILE_URL"):
        api.write_web_map(tmp_path / "map.html", pandas.DataFrame(columns=["doc_id", "place"]), tile_url="javascript:1")


@pytest.mark.parametrize(
    ("fields", "expected_total"),
    [
        ({"confidence": 0.95}, "counted"),
        ({"confidence": None}, "counted"),
        ({"confidence": 0.5}, "doubtful"),
        ({"confidence": 0.0}, "doubtful"),
        ({"confidence": 0.95, "is_fallback": True}, "fallback"),
        # Version 0.1.0 wrote no `is_fallback`.
        ({"confidence": 0.95, "kind": "address", "precision": "area"}, "fallback"),
    ],
)
def test_marker_is_doubtful_where_coverage_excludes_the_point(open_page, tmp_path, fields, expected_total):
    row = {"doc_id": 1, "place": "P", "lat": 45, "lon": 5, "kind": "venue", "precision": "venue", "radius_m": 50}
    points = pandas.DataFrame([row | fields])
    areas = geopandas.GeoDataFrame({"name": ["A"]}, geometry=[shapely.box(4, 44, 6, 46)], crs=4326)
    assert api.compute_coverage(points, areas).totals[expected_total] == 1
    api.write_web_map(tmp_path / "map.html", points)
    marker_pane = open_page(tmp_path / "map.html").locator(".leaflet-marker-pane")
    expect(marker_pane.locator(".marker")).to_have_count(1)
    expect(marker_pane.locator(".doubtful")).to_have_count(int(expected_total != "counted"))
