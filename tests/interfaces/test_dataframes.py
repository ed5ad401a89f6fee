import geopandas
import pandas
import pytest
import shapely
import spacy

from placelens import api
from placelens.api import spacy_component
from placelens.engine.core.paths import RESOURCES_DIRECTORY

POI_SAMPLES = RESOURCES_DIRECTORY / "samples" / "poi"
NOTES = ["Floods hit Nairobi, Kenya, on Monday.", None, float("nan"), " ", "She flew from Oslo to Lisbon."]


@pytest.fixture
def frame():
    return pandas.DataFrame({"note": NOTES, "place": range(5)}, index=pandas.Index(list("abcde"), name="key"))


def test_map_dataframe_keeps_index_and_other_columns(frame):
    points = api.map_dataframe(frame, "note")
    assert points.index.tolist() == ["a", "e", "e"]
    assert points.index.name == "key"
    assert points["town"].tolist() == ["Nairobi", "Oslo", "Lisbon"]
    assert points["input_place"].tolist() == [0, 4, 4]
    assert (points.crs, points.geometry.iloc[0].x) == ("EPSG:4326", points["lon"].iloc[0])
    assert "note" not in points


def test_map_dataframe_equals_map_texts(frame):
    places = [placement.place for mapped in api.map_texts(frame["note"]) for placement in mapped.placements]
    assert api.map_dataframe(frame, ["NOTE"])["place_id"].tolist() == [place.place_id for place in places]


def test_map_dataframe_without_mentions_has_the_columns(frame):
    points = api.map_dataframe(frame.iloc[1:4], "note")
    assert points.empty
    assert {"confidence", "input_place", "geometry"} <= set(points)


def test_geocode_dataframe_joins_fields_and_reports_unmatched_rows():
    frame = geopandas.GeoDataFrame(
        {"town": ["Dayton", "Qzxvbn"], "state": ["Ohio", None]}, geometry=[shapely.Point(0, 0)] * 2, index=[7, 7]
    )
    points = api.geocode_dataframe(frame, ["town", "state"])
    assert (points.index.tolist(), points["input_town"].tolist()) == ([7], ["Dayton"])
    assert points.geometry.iloc[0].x == pytest.approx(-84.2, abs=0.1)
    assert api.geocode_dataframe(frame, ["town", "state"], output="UNMATCHED")["town"].tolist() == ["Qzxvbn"]


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (lambda frame: api.map_texts(frame), "map_dataframe"),
        (lambda frame: api.geocode(frame), "geocode_dataframe"),
        (lambda frame: api.map_texts("Oslo"), r"\[text\]"),
        (lambda frame: api.map_dataframe(NOTES, "note"), "map_texts"),
        (lambda frame: api.map_dataframe(frame, "text"), "note, place"),
    ],
)
def test_wrong_argument_names_the_remedy(frame, call, expected):
    with pytest.raises(api.InputError, match=expected):
        call(frame)


def test_mapped_document_has_short_repr_and_escaped_html():
    (mapped,) = api.map_texts(["<b>Rain</b> fell in Lisbon, Portugal." + " More is due." * 100])
    assert len(repr(mapped)) < 100
    assert len(repr(mapped.placements)) < 150
    html = mapped._repr_html_()
    assert "&lt;b&gt;Rain" in html
    assert ">Lisbon, Portugal</mark>" in html


def test_spacy_component_sets_spans_with_places():
    nlp = spacy.blank("en")
    assert isinstance(nlp.add_pipe("placelens"), spacy_component.PlacelensComponent)
    first, second = nlp.pipe(["A tram stalled in Lisbon, Portugal.", "Nothing happened."])
    (span,) = first.spans["placelens"]
    assert (span.text, span.label_, span._.place["town"]) == ("Lisbon, Portugal", "area", "Lisbon")
    assert not second.spans["placelens"]
    assert first.to_bytes()


def test_coverage_takes_projected_geodataframes(frame):
    areas = geopandas.GeoDataFrame(
        {"name": ["Kenya", "Sea"], "people": [20_000, None]},
        geometry=[shapely.box(34, -5, 42, 5), shapely.box(-30, -5, -20, 5)],
        crs="EPSG:4326",
        index=["k", "s"],
    ).to_crs("EPSG:3857")
    coverage = api.compute_coverage(
        api.map_dataframe(frame, "note"), areas, population_field="people", group_field="town"
    )
    assert coverage.areas.loc["k", "rate_10k"] == 0.5
    assert coverage.areas["uncovered"].to_dict() == {"k": False, "s": True}
    assert (coverage.totals["counted"], coverage.totals["outside"], len(coverage.by_group)) == (1, 2, 6)


def test_gazetteer_built_from_geodataframe_places_a_corner(tmp_path):
    lines = [
        shapely.LineString([(-75.18, 39.95), (-75.16, 39.95)]),
        shapely.LineString([(-75.17, 39.94), (-75.17, 39.96)]),
    ]
    streets = geopandas.GeoDataFrame({"name": ["Quill Street", "Tern Avenue"]}, geometry=lines, crs="EPSG:4326")
    assert api.build_gazetteer(tmp_path / "town.gpkg", streets=streets.to_crs("EPSG:2272")).streets == 2
    (mapped,) = api.geocode(["Quill St and Tern Ave"], api.Settings(gazetteer=tmp_path / "town.gpkg"))
    assert (mapped.primary_place.lat, mapped.primary_place.lon) == pytest.approx((39.95, -75.17), abs=1e-4)


def test_poi_model_is_trained_applied_and_evaluated(tmp_path):
    model = tmp_path / "city.poi"
    assert api.train_poi_model(model, POI_SAMPLES / "venues.csv", pandas.read_csv(POI_SAMPLES / "tips.csv")).tips > 100
    posts = pandas.read_csv(POI_SAMPLES / "posts.csv")
    best = [rows[0] for rows in api.rank_poi(posts["text"], model, min_confidence=0)]
    points = pandas.DataFrame(best).assign(id=posts.iloc[:, 0])
    assert api.evaluate_points(points, POI_SAMPLES / "truth.csv", points_id="id").acc_1km > 0.7
