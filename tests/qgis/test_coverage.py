"""coverage, on three neighbourhoods in a row: West, Middle and East, each about 2 km across."""

import processing
import pytest
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsGeometry,
    QgsProcessingException,
    QgsProject,
    QgsRenderContext,
    QgsVectorLayer,
)

WEST, MIDDLE, EAST, BORDER, FAR = 10.01, 10.03, 10.05, 10.02, 12.0


def set_geometries(layer, shapes):
    layer.dataProvider().changeGeometryValues({n: QgsGeometry.fromWkt(wkt) for n, wkt in enumerate(shapes, 1)})
    layer.updateExtents()
    return layer


@pytest.fixture
def areas_layer(create_table):
    layer = create_table("Polygon?crs=EPSG:4326", name=["West", "Middle", "<b>East"], people=["20,000", "5000", "n/a"])
    edges = [(10, 10.02), (10.02, 10.04), (10.04, 10.06)]
    return set_geometries(layer, [f"POLYGON(({w} 0, {e} 0, {e} 0.02, {w} 0.02, {w} 0))" for w, e in edges])


@pytest.fixture
def create_points(create_table):
    default_values = {"precision": "address", "radius_m": 30.0, "kind": "address", "place": "", "is_dateline": False}
    default_values |= {"role": "scene", "is_primary": True, "is_fallback": False, "confidence": 0.9}

    def create(*mentions):
        mention_rows = [
            {**default_values, "text_key": doc, "outlet": "Post", "doc_id": doc, **overrides}
            for doc, _, overrides in mentions
        ]
        layer = create_table(
            "Point?crs=EPSG:4326", **{name: [row[name] for row in mention_rows] for name in mention_rows[0]}
        )
        return set_geometries(layer, [f"POINT({lon} 0.01)" for _, lon, _ in mentions])

    return create


@pytest.fixture
def run_coverage(run_algorithm, read_rows, areas_layer):
    def compute(layer, **options):
        results = run_algorithm("coverage", **{"POINTS": layer, "AREAS": areas_layer, "OUTPUT": "memory:", **options})
        return results, read_rows(results["OUTPUT"])

    return compute


def get_column(table_rows, name):
    return [row[name] for row in table_rows]


def test_rates_count_distinct_documents_and_keep_uncovered_areas(run_coverage, create_points):
    _, areas = run_coverage(create_points(("a", WEST, {}), ("a", WEST, {}), ("b", WEST, {})), POPULATION_FIELD="people")
    assert get_column(areas, "mentions") == [3, 0, 0]
    assert get_column(areas, "documents") == [2, 0, 0]
    assert get_column(areas, "rate_10k") == [1, 0, None]
    assert get_column(areas, "uncovered") == [False, True, True]
    assert areas[0]["rate_km2"] == pytest.approx(2 / 2.224**2, rel=0.01)


def test_intersection_on_border_is_split_but_nearby_address_is_not(run_coverage, create_points):
    five_meters = 0.000045
    corner = ("a", BORDER + five_meters, {"precision": "intersection"})
    _, areas = run_coverage(create_points(corner, ("b", BORDER + 2 * five_meters, {})))
    assert get_column(areas, "mentions") == get_column(areas, "documents") == [0.5, 1.5, 0]


def test_totals_account_for_every_mention(run_coverage, create_points):
    layer = create_points(
        ("a", WEST, {}),
        ("b", MIDDLE, {"precision": "area", "kind": "area", "radius_m": 900.0}),
        ("c", MIDDLE, {"precision": "area", "kind": "area", "radius_m": 12000.0, "place": "The City"}),
        ("d", FAR, {}),
        ("e", WEST, {"text_key": "a"}),
        ("f", WEST, {"is_dateline": True}),
        ("g", WEST, {"kind": "inferred", "confidence": 0.3}),
    )
    results, areas = run_coverage(layer)
    assert [results[name] for name in ("COUNTED", "TOO_COARSE", "OUTSIDE", "LEFT_OUT")] == [2, 1, 1, 3]
    assert get_column(areas, "mentions") == [1, 1, 0]
    results, areas = run_coverage(layer, COUNT_DUPLICATES=True, COUNT_DATELINES=True, COUNT_INFERRED=True)
    assert (results["COUNTED"], results["LEFT_OUT"], areas[0]["documents"]) == (5, 0, 4)


@pytest.mark.parametrize(
    ("options", "expected_mentions"),
    [
        ({}, [2, 0, 0]),
        ({"PRIMARY_ONLY": True}, [1, 0, 0]),
        ({"COUNT_INCIDENTAL": True}, [2, 2, 0]),
        ({"COUNT_DOUBTFUL": True}, [2, 0, 2]),
    ],
)
def test_only_confident_scenes_count_by_default(run_coverage, create_points, options, expected_mentions):
    layer = create_points(
        ("a", WEST, {}),
        ("a", WEST, {"role": "other", "is_primary": False}),
        ("a", MIDDLE, {"role": "destination", "is_primary": False}),
        ("a", MIDDLE, {"role": "residence", "is_primary": False}),
        ("b", EAST, {"confidence": 0.79}),
        ("c", EAST, {"is_fallback": True}),
    )
    results, areas = run_coverage(layer, **options)
    assert get_column(areas, "mentions") == expected_mentions
    assert (results["COUNTED"], results["LEFT_OUT"]) == (sum(expected_mentions), 6 - sum(expected_mentions))


def test_version_1_points_exclude_town_fallbacks_and_report_the_missing_role(run_coverage, create_points, log):
    layer = create_points(("a", WEST, {}), ("b", MIDDLE, {"precision": "area", "radius_m": 500.0}))
    layer.dataProvider().deleteAttributes([layer.fields().indexOf(name) for name in ("role", "is_fallback")])
    layer.updateFields()
    assert get_column(run_coverage(layer)[1], "mentions") == [1, 0, 0]
    assert "without a role" in log.text


def test_loaded_coverage_is_below_its_points_with_a_range_for_each_class(run_and_load, create_points, areas_layer):
    layer = QgsProject.instance().addMapLayer(
        create_points(("a", WEST, {}), *((doc_id, MIDDLE, {}) for doc_id in "bc"))
    )
    run_and_load("coverage", POINTS=layer.id(), AREAS=areas_layer, OUTPUT="TEMPORARY_OUTPUT")
    top, coverage = QgsProject.instance().layerTreeRoot().layerOrder()
    assert top is layer
    labels = [item.label() for item in coverage.renderer().legendSymbolItems()]
    assert labels == ["No documents", "1 document", "2 documents"]


def test_coarse_mention_counts_for_area_with_same_name(run_coverage, create_points):
    coarse = {"precision": "area", "kind": "area", "radius_m": 3000.0}
    _, areas = run_coverage(
        create_points(("a", WEST, {**coarse, "place": "West, Town"}), ("b", MIDDLE, {**coarse, "place": "Town"}))
    )
    assert get_column(areas, "mentions") == [1, 0, 0]


def test_duplicate_counts_once_per_group_and_dates_group_by_month(run_coverage, create_points, read_rows):
    layer = create_points(("a", WEST, {}), ("b", WEST, {"text_key": "a", "outlet": "Herald"}))
    results, areas = run_coverage(layer, GROUP_FIELD="outlet", BY_GROUP="memory:")
    west = [(row["group"], row["documents"]) for row in read_rows(results["BY_GROUP"]) if row["name"] == "West"]
    assert (areas[0]["documents"], west) == (1, [("Herald", 1), ("Post", 1)])

    layer = create_points(("a", WEST, {"outlet": "2024-03-01"}), ("b", WEST, {"outlet": "2024-03-30T10:00:00"}))
    results, _ = run_coverage(layer, GROUP_FIELD="outlet", BY_GROUP="memory:")
    assert [(row["group"], row["documents"]) for row in read_rows(results["BY_GROUP"]) if row["documents"]] == [
        ("2024-03", 2)
    ]


def test_projected_areas_keep_their_crs(run_coverage, create_points, areas_layer):
    options = {"INPUT": areas_layer, "TARGET_CRS": "EPSG:32632", "OUTPUT": "memory:"}
    results, areas = run_coverage(
        create_points(("a", MIDDLE, {})), AREAS=processing.run("native:reprojectlayer", options)["OUTPUT"]
    )
    assert (get_column(areas, "mentions"), results["OUTPUT"].crs().authid()) == ([0, 1, 0], "EPSG:32632")


def test_report_is_self_contained_and_escapes_names(run_coverage, create_points, tmp_path):
    report = tmp_path / "report.html"
    run_coverage(create_points(("a", WEST, {})), REPORT=str(report))
    page = report.read_text(encoding="utf-8")
    assert page.count("<svg") == 2
    assert "2 of 3 areas" in page
    assert "&lt;b&gt;East" in page
    assert not any(markup in page for markup in ("<b>", "<script", "http"))


def test_loaded_choropleth_renders_every_area(run_and_load, create_points, areas_layer):
    layer = create_points(("a", WEST, {}), ("b", MIDDLE, {}))
    parameters = {"POINTS": layer, "AREAS": areas_layer, "POPULATION_FIELD": "people", "OUTPUT": "TEMPORARY_OUTPUT"}
    (result,) = run_and_load("coverage", **parameters)
    renderer, context, colors = result.renderer(), QgsRenderContext(), []
    context.expressionContext().setFields(result.fields())
    renderer.startRender(context, result.fields())
    for feature in result.getFeatures():
        context.expressionContext().setFeature(feature)
        colors += [symbol.color().name() for symbol in renderer.symbolsForFeature(feature, context)]
    renderer.stopRender(context)
    assert len(set(colors)) == len(colors) == 3


def test_equal_long_texts_are_duplicates_but_equal_short_texts_are_not(run_algorithm, read_rows, create_table):
    article = "She moved to Dayton, Ohio, last year." + " The new bakery has done well since it opened." * 3
    texts = [article, article.replace(" ", "  ") + "\n", "It rained in Ohio.", "It rained in Ohio."]
    mapped = run_algorithm(
        "maplayer", INPUT=create_table(text=texts), FIELDS=["text"], POINTS="memory:", POLYGONS="memory:"
    )
    layers = {"POINTS": mapped["POINTS"], "POLYGONS": mapped["POLYGONS"], "AREAS": mapped["POLYGONS"]}
    results = run_algorithm("coverage", **layers, OUTPUT="memory:")
    assert (results["COUNTED"], results["LEFT_OUT"], get_column(read_rows(results["OUTPUT"]), "documents")) == (
        3,
        1,
        [3],
    )


def test_missing_fields_and_invalid_population_raise_errors(run_coverage, create_points, create_table):
    with pytest.raises(QgsProcessingException, match="lacks the fields doc_id, precision, radius_m"):
        run_coverage(create_table("Point?crs=EPSG:4326", name=["x"]))
    areas = set_geometries(
        create_table("Polygon?crs=EPSG:4326", name=["A"], n=["about 12k"]), ["POLYGON((0 0, 1 0, 1 1, 0 0))"]
    )
    with pytest.raises(QgsProcessingException, match='population of A is "about 12k"'):
        run_coverage(create_points(("a", WEST, {})), AREAS=areas, POPULATION_FIELD="n")


def test_points_saved_as_csv_count_by_their_lat_and_lon(run_algorithm, create_table, tmp_path):
    path = str(tmp_path / "points.csv")
    mapped = run_algorithm(
        "maplayer", INPUT=create_table(text=["It rained in Ohio."]), FIELDS=["text"], POINTS=path, POLYGONS="memory:"
    )
    results = run_algorithm("coverage", POINTS=path, AREAS=mapped["POLYGONS"], OUTPUT="memory:")
    assert (results["COUNTED"], results["UNCOVERED_COUNT"]) == (1, 0)


def test_areas_in_meters_without_crs_are_refused(run_algorithm, create_points):
    areas = QgsVectorLayer("Polygon", "areas", "memory")
    areas.setCrs(QgsCoordinateReferenceSystem())
    feature = QgsFeature()
    feature.setGeometry(
        QgsGeometry.fromWkt("POLYGON((480000 4420000, 490000 4420000, 490000 4430000, 480000 4420000))")
    )
    areas.dataProvider().addFeatures([feature])
    with pytest.raises(QgsProcessingException, match=r"AREAS has the coordinates .* Set its CRS"):
        run_algorithm("coverage", POINTS=create_points(("a", WEST, {})), AREAS=areas, OUTPUT="memory:")
