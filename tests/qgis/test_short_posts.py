import csv

import pytest
from qgis.core import QgsCoordinateReferenceSystem, QgsProcessingException, QgsVectorLayer

from placelens.engine.core.paths import RESOURCES_DIRECTORY

SAMPLE_PATHS = {
    name: str(RESOURCES_DIRECTORY / "samples" / "poi" / f"{name}.csv") for name in ("venues", "tips", "posts", "truth")
}
MEMORY = "TEMPORARY_OUTPUT"
WILDLIFE_POST = "Two herons and a bald eagle over the marsh"


def read_sample(name):
    with open(SAMPLE_PATHS[name], encoding="utf-8", newline="") as lines:  # noqa: PTH123
        return list(csv.DictReader(lines))


@pytest.fixture(scope="module")
def model_path(plugin):
    import processing

    results = processing.run("placelens:trainpoi", {"VENUES": SAMPLE_PATHS["venues"], "TIPS": SAMPLE_PATHS["tips"]})
    assert (results["VENUE_COUNT"], results["TIP_COUNT"]) == (18, 144)
    return results["OUTPUT"]


@pytest.fixture
def rank_text(run_algorithm, create_table, read_rows):
    def get_top_venue(model_path, text):
        [point] = read_rows(
            run_algorithm(
                "rankpoi", INPUT=create_table(text=[text]), FIELDS="text", POI_MODEL=model_path, POINTS=MEMORY
            )["POINTS"]
        )
        return point["place"], point["lat"], point["lon"]

    return get_top_venue


def test_sample_is_trained_ranked_and_evaluated(run_algorithm, read_rows, model_path, tmp_path):
    ranked = run_algorithm(
        "rankpoi",
        INPUT=SAMPLE_PATHS["posts"],
        FIELDS="text",
        POI_MODEL=model_path,
        TOP_N=2,
        POINTS=MEMORY,
        UNMATCHED=MEMORY,
    )
    points, unmatched = read_rows(ranked["POINTS"]), read_rows(ranked["UNMATCHED"])
    assert [point["rank"] for point in points] == [1, 2] * ranked["PLACED_COUNT"]
    assert len(points) // 2 + len(unmatched) == 24 and all(row["reason"] for row in unmatched)
    expected = {
        "id": "1",
        "kind": "inferred",
        "place": "Franklin Institute",
        "town": "Philadelphia",
        "char_start": None,
    }
    assert {name: points[0][name] for name in expected} == expected
    assert "planetarium" in points[0]["entities"] and "planetarium" in points[0]["text"]

    metrics = run_algorithm(
        "evaluate", POINTS=ranked["POINTS"], TRUTH=SAMPLE_PATHS["truth"], REPORT=str(tmp_path / "report.html")
    )
    assert metrics["TEXT_COUNT"] == 24 and metrics["PAPER_ACC_1KM"] > metrics["ACC_1KM"] >= 0.7
    assert "<svg" in (tmp_path / "report.html").read_text("utf-8")


def test_rankpoi_applies_method_and_theta(run_algorithm, model_path):
    parameters = {
        "INPUT": SAMPLE_PATHS["posts"],
        "FIELDS": "text",
        "POI_MODEL": model_path,
        "MIN_CONFIDENCE": 0,
        "METHOD": 1,
    }
    assert run_algorithm("rankpoi", **parameters)["PLACED_COUNT"] == 24
    assert 0 < run_algorithm("rankpoi", **parameters, THETA=0.35)["PLACED_COUNT"] < 20


def test_trainpoi_accepts_projected_polygon_venues(run_algorithm, rank_text):
    import processing

    points = QgsVectorLayer(
        f"file://{SAMPLE_PATHS['venues']}?xField=lon&yField=lat&crs=EPSG:4326", "venues", "delimitedtext"
    )
    mercator = QgsCoordinateReferenceSystem("EPSG:3857")
    projected = processing.run("native:reprojectlayer", {"INPUT": points, "TARGET_CRS": mercator, "OUTPUT": MEMORY})[
        "OUTPUT"
    ]
    polygons = processing.run("native:buffer", {"INPUT": projected, "DISTANCE": 40, "OUTPUT": MEMORY})["OUTPUT"]
    polygons.dataProvider().deleteAttributes([2, 3])
    polygons.updateFields()
    model_path = run_algorithm("trainpoi", VENUES=polygons, TIPS=SAMPLE_PATHS["tips"])["OUTPUT"]
    assert rank_text(model_path, WILDLIFE_POST) == ("Heinz Wildlife Refuge", 39.892, -75.2572)


@pytest.mark.parametrize("pass_as_tips", [True, False])
def test_trainpoi_accepts_single_layer_of_geotagged_posts(run_algorithm, create_table, rank_text, pass_as_tips):
    venues = {venue["venue_id"]: venue for venue in read_sample("venues")}
    tip_venues = [venues[tip["venue_id"]] for tip in read_sample("tips")]
    posts = create_table(
        name=[f"account {index}" for index in range(len(tip_venues))],
        Venue=[venue["name"] for venue in tip_venues],
        message=[tip["text"] for tip in read_sample("tips")],
        Latitude=[float(venue["lat"]) for venue in tip_venues],
        Longitude=[float(venue["lon"]) for venue in tip_venues],
    )
    results = run_algorithm("trainpoi", VENUES=posts, TIPS=posts if pass_as_tips else None)
    assert results["VENUE_COUNT"] == 18
    assert rank_text(results["OUTPUT"], WILDLIFE_POST) == ("Heinz Wildlife Refuge", 39.892, -75.2572)


def test_trainpoi_reads_spreadsheet_csv_variants(run_algorithm, rank_text, tmp_path):
    venues = [
        f"{venue['venue_id']};Café {venue['name']};{venue['lat']};{venue['lon']}".replace(".", ",")
        for venue in read_sample("venues")
    ]
    (tmp_path / "venues.csv").write_text("\n".join(["My venues", "", "ID;Name;LAT;LON", *venues, ";;;"]), "cp1252")
    (tmp_path / "phrases.txt").write_text("bald eagle\r\n", "utf-16")
    files = {
        "VENUES": str(tmp_path / "venues.csv"),
        "TIPS": SAMPLE_PATHS["tips"],
        "LEXICON": str(tmp_path / "phrases.txt"),
    }
    assert rank_text(run_algorithm("trainpoi", **files)["OUTPUT"], WILDLIFE_POST) == (
        "Café Heinz Wildlife Refuge",
        39.892,
        -75.2572,
    )


def test_failed_training_reports_cause_and_preserves_existing_model(run_algorithm, create_table, tmp_path):
    output = tmp_path / "old.poi"
    output.write_text("old")
    with pytest.raises(QgsProcessingException, match="TIP_VENUE holds the values of VENUE_ID"):
        run_algorithm(
            "trainpoi",
            VENUES=SAMPLE_PATHS["venues"],
            TIPS=create_table(venue_id=[7], text=["good"]),
            OUTPUT=str(output),
        )
    with pytest.raises(QgsProcessingException, match="Choose a field in TIP_TEXT"):
        run_algorithm(
            "trainpoi",
            VENUES=SAMPLE_PATHS["venues"],
            TIPS=create_table(venue_id=["v01"], words=["good"]),
            OUTPUT=str(output),
        )
    assert output.read_text() == "old"


def test_maplayer_infers_venue_for_post_without_mentions(run_algorithm, create_table, read_rows, model_path):
    posts = create_table(text=[WILDLIFE_POST, "The senate voted to delay the budget"])
    [point] = read_rows(
        run_algorithm("maplayer", INPUT=posts, FIELDS="text", POI_MODEL=model_path, POINTS=MEMORY)["POINTS"]
    )
    assert (point["kind"], point["place"]) == ("inferred", "Heinz Wildlife Refuge")
