"""Output formats, input attributes, and the escaping of text."""

import csv
from datetime import datetime

import pytest
from qgis.core import (
    QgsExpression,
    QgsExpressionContext,
    QgsFeature,
    QgsProcessingException,
    QgsRectangle,
    QgsVectorFileWriter,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QByteArray, QDate, QDateTime, Qt, QTime

from placelens.bridge.compat import make_field
from placelens.bridge.source_links import SOURCE_FILE_EXPRESSION, set_input_paths
from placelens.bridge.styles import apply_style
from placelens.engine.core.output_schema import COLUMNS


@pytest.mark.parametrize("suffix", ["gpkg", "geojson", "shp", "csv", "xlsx"])
def test_formats_preserve_rows_accents_and_attributes(run_algorithm, create_table, read_rows, tmp_path, suffix):
    points, unmatched = tmp_path / f"my points.{suffix}", tmp_path / f"unmatched.{suffix}"
    layer = create_table(where=["São Paulo, Brazil", "qwxz", "Oslo"], note=["Ωmega", "b", "c"])
    for _ in range(2):
        results = run_algorithm("geocode", INPUT=layer, FIELDS=["where"], POINTS=str(points), UNMATCHED=str(unmatched))
    assert results["POINTS"] == str(points)
    assert [(row["town"], row["note"]) for row in read_rows(points)] == [("São Paulo", "Ωmega"), ("Oslo", "c")]
    assert len(read_rows(results["UNMATCHED"])) == 1
    assert not [path for path in tmp_path.iterdir() if path.is_dir()]


def test_colliding_attribute_names_are_prefixed(run_algorithm, create_table, read_rows, tmp_path):
    source = str(tmp_path / "in.gpkg")
    layer = create_table(text=["They flew from Oslo to Lima."], PLACE=["a"], input_PLACE=["b"], lat=[1.5])
    QgsVectorFileWriter.writeAsVectorFormatV3(
        layer, source, layer.transformContext(), QgsVectorFileWriter.SaveVectorOptions()
    )
    points = read_rows(
        run_algorithm("maplayer", INPUT=source, FIELDS=["text"], POINTS=str(tmp_path / "out.gpkg"))["POINTS"]
    )
    assert [row["town"] for row in points] == ["Oslo", "Lima"]
    expected = {"input_fid": 1, "input_input_PLACE": "a", "input_PLACE": "b", "input_lat": 1.5}
    assert all(expected.items() <= row.items() for row in points)


def test_outputs_can_be_tables_of_one_geopackage(run_algorithm, create_table, read_rows, tmp_path):
    file = tmp_path / "all.gpkg"
    tables = {name: f"ogr:dbname='{file}' table=\"{name.lower()}\" (geom)" for name in ("POINTS", "POLYGONS")}
    run_algorithm("geocode", INPUT=create_table(where=["Ohio", "Oslo"]), FIELDS=["where"], **tables)
    assert [row["mention"] for row in read_rows(f"{file}|layername=points")] == ["Ohio", "Oslo"]
    assert len(read_rows(f"{file}|layername=polygons")) == 1


def test_duplicate_destination_is_refused(run_algorithm, create_table, tmp_path):
    file = str(tmp_path / "all.gpkg")
    with pytest.raises(QgsProcessingException, match="POINTS and POLYGONS both go to"):
        run_algorithm("geocode", INPUT=create_table(where=["Ohio"]), FIELDS=["where"], POINTS=file, POLYGONS=file)
    assert not list(tmp_path.iterdir())


def test_csv_values_are_escaped(run_algorithm, create_table, tmp_path):
    notes = ["=1+1", "@SUM(A1)", "+cmd", "-cmd", "-5", "-33.86, 151.21", "a=b"]
    run_algorithm(
        "geocode",
        INPUT=create_table(where=["Oslo"] * 7, note=notes),
        FIELDS=["where"],
        POINTS=str(tmp_path / "out.csv"),
    )
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        written = [row["note"] for row in csv.DictReader(file)]
    assert written == ["'=1+1", "'@SUM(A1)", "'+cmd", "'-cmd", "-5", "-33.86, 151.21", "a=b"]


def test_shapefile_truncation_is_reported(run_algorithm, create_table, tmp_path, log):
    run_algorithm(
        "maplayer",
        INPUT=create_table(text=["All is well. " * 30]),
        FIELDS=["text"],
        DOCUMENTS=str(tmp_path / "out.shp"),
    )
    assert "were cut" in log.text


def test_map_tip_escapes_markup_and_expressions(run_algorithm, create_table):
    text = "She wrote <img src=x> and [% 6*7 %] while she was in Oslo."
    points: QgsVectorLayer = run_algorithm(
        "maplayer", INPUT=create_table(text=[text]), FIELDS=["text"], POINTS="memory:"
    )["POINTS"]
    apply_style(points, "POINTS")
    context = QgsExpressionContext()
    context.setFeature(next(points.getFeatures()))
    tip = QgsExpression.replaceExpressionText(points.mapTipTemplate(), context)
    assert "&lt;img src=x&gt; and [% 6*7 %]" in tip
    assert "<img" not in tip


def test_csv_column_names_are_escaped(run_algorithm, create_table, tmp_path):
    layer = create_table(where=["Oslo"], **{"=1+1": ["a"], "2024": ["b"]})
    run_algorithm("geocode", INPUT=layer, FIELDS=["where"], POINTS=str(tmp_path / "out.csv"))
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert next(csv.reader(file))[-2:] == ["'=1+1", "2024"]


def test_table_of_shared_geopackage_equals_separate_file(run_algorithm, create_table, read_rows, tmp_path):
    layer = create_table(where=["Ohio", "qwxz"], number=[7, None], flag=[True, False], ratio=[0.5, 1.5])
    layer.dataProvider().addAttributes([make_field("time", datetime)])
    layer.dataProvider().changeAttributeValues({1: {4: QDateTime(2024, 5, 6, 7, 8)}})
    layer.updateFields()
    separate = run_algorithm(
        "geocode", INPUT=layer, FIELDS=["where"], **{name: f"{tmp_path}/{name}.gpkg" for name in COLUMNS}
    )
    # The first run creates the file, and the second replaces its tables.
    for _ in range(2):
        tables = {name: f"{tmp_path}/all.gpkg|layername={name}" for name in COLUMNS}
        shared = run_algorithm("geocode", INPUT=layer, FIELDS=["where"], **tables)
        for name in COLUMNS:
            assert read_rows(shared[name]) == read_rows(separate[name])
        polygons = QgsVectorLayer(shared["POLYGONS"])
        assert polygons.crs().authid() == "EPSG:4326"
        assert len(list(polygons.getFeatures(QgsRectangle(-83, 40, -82, 41)))) == 1
        del polygons
    assert read_rows(shared["POINTS"])[0]["time"].date().year() == 2024


def test_map_tip_links_relative_and_absolute_sources(create_table, tmp_path):
    files = [tmp_path / directory / "a&b.txt" for directory in ("north", "south")]
    for file in files:
        file.parent.mkdir()
        file.touch()
    layer = create_table(source=["south/a&b.txt", str(files[0]), "text"])

    def evaluate_sources():
        context, expression = layer.createExpressionContext(), QgsExpression(SOURCE_FILE_EXPRESSION)
        for feature in layer.getFeatures():
            context.setFeature(feature)
            yield expression.evaluate(context) or None
            assert not expression.hasEvalError(), expression.evalErrorString()

    assert list(evaluate_sources()) == [None, str(files[0]), None]
    set_input_paths(layer, list(map(str, files)))
    assert list(evaluate_sources()) == [str(files[1]), str(files[0]), None]


def test_geopackage_rows_equal_those_that_qgis_writes(run_algorithm, read_rows, tmp_path):
    types = {
        "day": "date",
        "clock": "time",
        "local": "datetime",
        "utc": "datetime",
        "data": "binary",
        "flag": "boolean",
    }
    fields = "&".join(f"field={name}:{value_type}" for name, value_type in types.items())
    layer = QgsVectorLayer(f"None?field=where:string&{fields}&field=tags:string[]", "in", "memory")
    full, empty = QgsFeature(layer.fields()), QgsFeature(layer.fields())
    utc_time = QDateTime.fromString("2024-05-06T07:08:09Z", Qt.DateFormat.ISODate)
    times = [QDate(2024, 5, 6), QTime(7, 8, 9), QDateTime(2024, 5, 6, 7, 8), utc_time]
    full.setAttributes(["Ohio", *times, QByteArray(b"\0\xff"), True, ["é", "b"]])
    empty["where"] = "Oslo"
    layer.dataProvider().addFeatures([full, empty])
    path, reference_path = tmp_path / "it's.gpkg", tmp_path / "reference.gpkg"
    points = run_algorithm("geocode", INPUT=layer, FIELDS=["where"], POINTS="memory:")["POINTS"]
    options = QgsVectorFileWriter.SaveVectorOptions()
    QgsVectorFileWriter.writeAsVectorFormatV3(points, str(reference_path), points.transformContext(), options)

    run_algorithm("geocode", INPUT=layer, FIELDS=["where"], POINTS=str(path))

    rows, reference_rows = read_rows(path), read_rows(reference_path)
    # QGIS 3.22 joins a list with commas, and reads JSON as text.
    assert rows[0]["tags"] in (["é", "b"], '["é", "b"]')
    assert [{**row, "tags": None} for row in rows] == [{**row, "tags": None} for row in reference_rows]
    written, reference = QgsVectorLayer(str(path)), QgsVectorLayer(str(reference_path))
    assert [feature.geometry().asWkt() for feature in written.getFeatures()] == [
        feature.geometry().asWkt() for feature in reference.getFeatures()
    ]
    assert written.featureCount() == 2
    assert written.hasSpatialIndex() == reference.hasSpatialIndex()
    assert written.extent().toString(3) == reference.extent().toString(3)


def test_geopackage_stores_a_file_name_that_is_not_utf8(run_algorithm, read_rows, tmp_path):
    (directory := tmp_path / "in").mkdir()
    (directory / "caf\udce9.txt").write_text("They flew from Oslo to Lima.")
    results = run_algorithm("mapfiles", FOLDER=str(directory), POINTS=str(tmp_path / "out.gpkg"))
    assert [row["town"] for row in read_rows(results["POINTS"])] == ["Oslo", "Lima"]


def test_attributes_follow_their_rows_past_documents_without_a_requested_row(run_algorithm, create_table, read_rows):
    layer = create_table(where=["qwxz", "Oslo", "", "qwxzz", "Lima"], number=[1, 2, 3, 4, 5])
    results = run_algorithm("geocode", INPUT=layer, FIELDS=["where"], POINTS="memory:")
    assert [(row["town"], row["number"]) for row in read_rows(results["POINTS"])] == [("Oslo", 2), ("Lima", 5)]
    assert results["DOCUMENT_COUNT"] == 5
