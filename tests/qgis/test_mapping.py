"""maplayer, mapfiles, geocode and extract, through Processing, the worker and the shipped model."""

import json

import processing
import pytest
from qgis.core import (
    QgsApplication,
    QgsGeometry,
    QgsProcessingException,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingModelAlgorithm,
    QgsProcessingModelChildAlgorithm,
    QgsProcessingModelChildParameterSource,
    QgsProcessingModelOutput,
    QgsProject,
)
from qgis.PyQt.QtCore import QDate

from placelens.engine.core.output_schema import COLUMNS
from placelens.engine.core.paths import RESOURCES_DIRECTORY

ALL_OUTPUTS = dict.fromkeys(COLUMNS, "TEMPORARY_OUTPUT")
ADDRESS_TEXT = "The choir sings on Sunday at Temple Sinai, 5505 Forbes Ave., Pittsburgh."


def test_address_is_one_mention_and_falls_back_to_town(run_algorithm, create_table, read_rows, log):
    results = run_algorithm(
        "maplayer", INPUT=create_table(text=[ADDRESS_TEXT], outlet=["Gazette"]), FIELDS=["text"], **ALL_OUTPUTS
    )
    (point,) = read_rows(results["POINTS"])
    assert point["mention"] == "Temple Sinai, 5505 Forbes Ave., Pittsburgh"
    assert ADDRESS_TEXT[point["char_start"] : point["char_end"]] == point["mention"]
    assert (point["precision"], point["town"], point["admin1"]) == ("area", "Pittsburgh", "Pennsylvania")
    assert (point["doc_id"], point["source"], point["outlet"], point["is_primary"]) == ("1:text", "text", "Gazette", 1)
    assert "text" not in point
    position = next(results["POINTS"].getFeatures()).geometry().asPoint()
    assert (position.x(), position.y()) == pytest.approx((-80.0, 40.44), abs=0.05)
    assert results["TOWN_ONLY_COUNT"] == 1
    assert "placelens:buildgazetteer" in log.text


def test_embedded_names_adds_points_with_role_and_hierarchy(run_algorithm, create_table, read_rows):
    layer = create_table(
        text=["A barn burned on Elm Street in Peoria, Illinois, the Cook County Sheriff's Office said."]
    )
    results = run_algorithm("maplayer", INPUT=layer, FIELDS=["text"], EMBEDDED_NAMES=True, **ALL_OUTPUTS)
    fields = ("kind", "role", "is_fallback", "admin2", "country_code")
    assert [tuple(point[field] for field in fields) for point in read_rows(results["POINTS"])] == [
        ("street", "scene", True, "Peoria County", "US"),
        ("embedded", "other", False, "Cook County", "US"),
    ]
    assert results["FALLBACK_COUNT"] == 1


def test_areas_are_counted_by_mention_and_by_document(run_algorithm, create_table, read_rows):
    texts = ["Rain fell across Ohio. Roads in Ohio flooded.", "She moved to Ohio last year."]
    results = run_algorithm("maplayer", INPUT=create_table(text=texts), FIELDS=["text"], **ALL_OUTPUTS)
    (ohio,) = read_rows(results["POLYGONS"])
    assert (ohio["place_type"], ohio["mentions"], ohio["documents"]) == ("state", 3, 2)
    assert next(results["POLYGONS"].getFeatures()).geometry().contains(QgsGeometry.fromWkt("POINT(-83 40)"))


def test_null_and_blank_cells_are_skipped_and_counted(run_algorithm, create_table, read_rows):
    results = run_algorithm(
        "maplayer", INPUT=create_table(text=[None, "", " ", "Cardiff", "All is well."]), FIELDS=["text"], **ALL_OUTPUTS
    )
    assert [row["status"] for row in read_rows(results["DOCUMENTS"])] == ["skipped"] * 3 + ["placed", "no mentions"]
    assert [row["mention"] for row in read_rows(results["POINTS"])] == ["Cardiff"]
    assert (results["DOCUMENT_COUNT"], results["SKIPPED_COUNT"], results["UNMATCHED_COUNT"]) == (5, 3, 0)


def test_language_is_detected_overridden_or_reported(run_algorithm, create_table, read_rows):
    german = "Das Hochwasser ist in der Nacht bis an die Häuser der Altstadt gestiegen und wird nicht sinken."
    texts = [german, "Most pozostanie zamknięty do czasu, aż inżynierowie sprawdzą jego stan."]
    results = run_algorithm("maplayer", INPUT=create_table(text=texts), FIELDS=["text"], **ALL_OUTPUTS)
    assert [row["language"] for row in read_rows(results["DOCUMENTS"])] == ["de", "pl"]
    assert sum("unsupported language" in row["reason"] for row in read_rows(results["UNMATCHED"])) == 1
    results = run_algorithm("maplayer", INPUT=create_table(text=texts), FIELDS=["text"], LANGUAGE="nl", **ALL_OUTPUTS)
    assert [row["language"] for row in read_rows(results["DOCUMENTS"])] == ["nl", "nl"]


@pytest.mark.parametrize("count", [0, 1, 2])
def test_tables_with_few_rows_are_fully_mapped(run_algorithm, create_table, count):
    results = run_algorithm(
        "maplayer", INPUT=create_table(text=["They flew to Nairobi."] * count), FIELDS=["text"], **ALL_OUTPUTS
    )
    assert results["POINTS"].featureCount() == results["DOCUMENTS"].featureCount() == count


def test_each_field_becomes_document_regardless_of_type(run_algorithm, create_table, read_rows):
    layer = create_table(title=["Flood in Jakarta"], year=[2021], body=["Aid came from Singapore."])
    results = run_algorithm("maplayer", INPUT=layer, FIELDS=["title", "year", "body"], **ALL_OUTPUTS)
    assert [(row["source"], row["text"]) for row in read_rows(results["DOCUMENTS"])] == [
        ("title", "Flood in Jakarta"),
        ("year", "2021"),
        ("body", "Aid came from Singapore."),
    ]


def test_rows_are_independent_of_batching(run_algorithm, create_table, read_rows):
    texts = [
        path.read_text(encoding="utf-8") for path in sorted((RESOURCES_DIRECTORY / "samples" / "stories").iterdir())
    ]

    def map_points(batch):
        found = read_rows(
            run_algorithm("maplayer", INPUT=create_table(text=batch), FIELDS=["text"], POINTS="memory:")["POINTS"]
        )
        return [{**row, "doc_id": None} for row in found]

    assert map_points(texts) == [row for text in texts for row in map_points([text])] != []


def test_selected_features_are_read_despite_invalid_geometry(run_algorithm, create_table, read_rows, qgis_new_project):
    layer = create_table("Polygon?crs=EPSG:2272", text=["She lives in Oslo.", "He lives in Lima."])
    invalid_polygon = QgsGeometry.fromWkt("POLYGON((0 0, 1 1, 1 0, 0 1, 0 0))")
    layer.dataProvider().changeGeometryValues({2: invalid_polygon})
    QgsProject.instance().addMapLayer(layer)
    layer.selectByIds([2])
    source = QgsProcessingFeatureSourceDefinition(layer.id(), selectedFeaturesOnly=True)
    points = run_algorithm("maplayer", INPUT=source, FIELDS=["text"], POINTS="memory:")["POINTS"]
    assert [(row["doc_id"], row["country"]) for row in read_rows(points)] == [("2:text", "Peru")]
    assert points.crs().authid() == "EPSG:4326"


def test_area_and_hint_disambiguate_toponym(run_algorithm, create_table, read_rows):
    def map_countries(**options):
        layer = create_table(text=["Meet me in Vienna."], outlet=["Fairfax, Virginia"])
        return [
            row["country"]
            for row in read_rows(
                run_algorithm("maplayer", INPUT=layer, FIELDS="text", **ALL_OUTPUTS, **options)["POINTS"]
            )
        ]

    assert map_countries() == ["Austria"]
    assert map_countries(AREA="-8650000,-8550000,4650000,4750000 [EPSG:3857]") == ["United States"]
    assert map_countries(HINT_FIELD="outlet") == ["United States"]
    assert map_countries(AREA="100,110,0,10 [EPSG:4326]", KEEP_TO_AREA=True) == []


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        ('text\n"São Paulo, Brazil"\nOslo\n', "utf-8"),
        ("id;Text\r\n1;São Paulo, Brazil\r\n;\r\n2;Oslo\r\n", "cp1252"),
        ("Calls in May\n\nid\ttext\n1\tSão Paulo, Brazil\n2\tOslo\n", "utf-16"),
    ],
)
def test_csv_variants_give_same_points(run_algorithm, read_rows, tmp_path, content, encoding):
    (tmp_path / "in.csv").write_bytes(content.encode(encoding))
    points = read_rows(
        run_algorithm("geocode", INPUT=str(tmp_path / "in.csv"), FIELDS=["text"], POINTS="memory:")["POINTS"]
    )
    assert [(row["doc_id"], row["mention"]) for row in points] == [("1", "São Paulo, Brazil"), ("2", "Oslo")]


def test_empty_csv_error_names_file(run_algorithm, tmp_path):
    (tmp_path / "in.csv").touch()
    with pytest.raises(QgsProcessingException, match=r"in\.csv.*is empty"):
        run_algorithm("geocode", INPUT=str(tmp_path / "in.csv"), FIELDS=["text"])


def test_missing_field_error_lists_available_fields(run_algorithm, create_table):
    with pytest.raises(QgsProcessingException, match=r'no field "txt".*text, year'):
        run_algorithm("maplayer", INPUT=create_table(text=["Oslo"], year=[1]), FIELDS=["txt"])


def test_geocode_gives_exactly_one_row_for_each_input_row(run_algorithm, create_table, read_rows):
    layer = create_table(
        key=[1, 2, 3, 4, 5],
        where=["Athens", "qwxz vbnm", None, "39.9526, -75.1652", "crash on a bend outside Inverness"],
        state=["Ga.", None, " ", None, None],
    )
    results = run_algorithm("geocode", INPUT=layer, FIELDS=["where", "state"], **ALL_OUTPUTS)
    points, unmatched = read_rows(results["POINTS"]), read_rows(results["UNMATCHED"])
    assert [(row["key"], row["admin1"]) for row in points] == [(1, "Georgia"), (4, "Pennsylvania"), (5, "Scotland")]
    assert [(row["key"], row["where"], bool(row["reason"])) for row in unmatched] == [
        (2, "qwxz vbnm", True),
        (3, None, True),
    ]


def test_extract_lists_parts_without_placing(run_algorithm, create_table, read_rows):
    results = run_algorithm(
        "extract", INPUT=create_table(text=[None, ADDRESS_TEXT], key=[7, 8]), FIELDS=["text"], OUTPUT="memory:"
    )
    (mention,) = read_rows(results["OUTPUT"])
    assert [(part["label"], part["text"]) for part in json.loads(mention["parts"])] == [
        ("venue", "Temple Sinai"),
        ("number", "5505"),
        ("street", "Forbes Ave."),
        ("area", "Pittsburgh"),
    ]
    assert (mention["key"], results["SKIPPED_COUNT"], results["MENTION_COUNT"]) == (8, 1, 1)


def test_mapfiles_reads_files_and_tables_and_skips_corrupt_file(run_algorithm, read_rows, tmp_path):
    directory = tmp_path / "notícias de hoje"
    directory.mkdir()
    (directory / "a.pdf").write_bytes(b"%PDF-1.7 cut sh")
    (directory / "b.TXT").write_bytes("Floods closed schools in São Paulo today.\r\n".encode("cp1252"))
    table_file = tmp_path / "c.csv"
    table_file.write_text("text;date;place\nSnow fell on Oslo.;2024-01-31;north\n", encoding="utf-8")
    results = run_algorithm("mapfiles", FILES=[str(table_file)], FOLDER=str(directory), FIELDS="text", **ALL_OUTPUTS)
    points = {row["mention"]: row for row in read_rows(results["POINTS"])}
    assert points["São Paulo"]["source"] == "notícias de hoje/b.TXT"
    assert (points["Oslo"]["date"].date(), points["Oslo"]["input_place"]) == (QDate(2024, 1, 31), "north")
    assert [row["source"] for row in read_rows(results["UNMATCHED"])] == ["notícias de hoje/a.pdf"]
    assert sorted(row["status"] for row in read_rows(results["DOCUMENTS"])) == ["placed", "placed", "skipped"]


@pytest.mark.parametrize(("inputs", "message"), [({}, "Choose FILES"), ({"FILES": ["/no/such.txt"]}, "does not exist")])
def test_mapfiles_requires_existing_input(run_algorithm, inputs, message):
    with pytest.raises(QgsProcessingException, match=message):
        run_algorithm("mapfiles", **inputs)


def test_loaded_results_are_styled(run_and_load, create_table, tmp_path):
    outputs = {"POINTS": str(tmp_path / "points.gpkg"), "POLYGONS": "TEMPORARY_OUTPUT"}
    layers = run_and_load("maplayer", INPUT=create_table(text=["Rain fell across Ohio."]), FIELDS=["text"], **outputs)
    assert {layer.renderer().type() for layer in layers} == {"pointCluster", "RuleRenderer"}
    assert all(layer.mapTipTemplate() and layer.featureCount() == 1 for layer in layers)


def test_points_output_feeds_next_model_step(plugin, create_table):
    model, source = QgsProcessingModelAlgorithm(), QgsProcessingModelChildParameterSource
    mapping = QgsProcessingModelChildAlgorithm("placelens:maplayer")
    mapping.setChildId("mapping")
    layer = create_table(text=["She lives in Oslo."])
    mapping.addParameterSources("INPUT", [source.fromStaticValue(layer)])
    mapping.addParameterSources("FIELDS", [source.fromStaticValue(["text"])])
    buffer = QgsProcessingModelChildAlgorithm("native:buffer")
    buffer.setChildId("buffer")
    buffer.addParameterSources("INPUT", [source.fromChildOutput("mapping", "POINTS")])
    output = QgsProcessingModelOutput("zones")
    output.setChildId("buffer")
    output.setChildOutputName("OUTPUT")
    buffer.setModelOutputs({"zones": output})
    model.addChildAlgorithm(mapping)
    model.addChildAlgorithm(buffer)
    model.updateDestinationParameters()
    (zones,) = (parameter.name() for parameter in model.destinationParameterDefinitions())
    assert processing.run(model, {zones: "memory:"})[zones].featureCount() == 1


def test_every_algorithm_has_help_and_every_output_is_optional(plugin):
    algorithms = {
        algorithm.name(): algorithm
        for algorithm in QgsApplication.processingRegistry().providerById("placelens").algorithms()
    }
    assert all(len(algorithm.shortHelpString()) > 100 for algorithm in algorithms.values())
    for name in ("mapfiles", "maplayer", "geocode"):
        outputs = algorithms[name].destinationParameterDefinitions()
        assert [output.name() for output in outputs if output.flags() & output.Flag.FlagOptional] == list(COLUMNS)
