import pytest
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsFeature,
    QgsGeometry,
    QgsProcessingException,
    QgsProject,
    QgsVectorLayer,
)

RANGES = "field=FULLNAME:string&field=LFROMADD:int&field=LTOADD:int&field=RFROMADD:int&field=RTOADD:int"


def create_layer(definition, name, *features):
    """Return a memory layer of (WKT in degrees, values...) features, transformed to the CRS in `definition`."""
    layer = QgsVectorLayer(definition, name, "memory")
    to_layer = QgsCoordinateTransform(QgsCoordinateReferenceSystem("EPSG:4326"), layer.crs(), QgsProject.instance())
    for wkt, *values in features:
        feature = QgsFeature(layer.fields())
        if wkt:
            geometry = QgsGeometry.fromWkt(wkt)
            geometry.transform(to_layer)
            feature.setGeometry(geometry)
        feature.setAttributes(values)
        assert layer.dataProvider().addFeature(feature)
    return layer


@pytest.fixture
def streets_layer():
    arc = "CompoundCurveZM(CircularString(-98.898 38.7 5 0, -98.897 38.701 5 1, -98.898 38.702 5 2))"
    return create_layer(
        f"CompoundCurveZM?crs=EPSG:32614&{RANGES}",
        "centrelines",
        ("CompoundCurveZM((-98.9 38.7 5 0, -98.898 38.7 5 1))", "MILL ST", 100, 198, 101, 199),
        (arc, "KILN RD", *[None] * 4),
        (None, "LOST LN", *[None] * 4),
    )


@pytest.fixture
def geocode(run_algorithm, create_table, read_rows):
    def geocode_texts(gazetteer, *texts):
        results = run_algorithm(
            "geocode", INPUT=create_table(text=texts), FIELDS=["text"], GAZETTEER=gazetteer, POINTS="memory:"
        )
        return [(row["precision"], round(row["lon"], 3), round(row["lat"], 3)) for row in read_rows(results["POINTS"])]

    return geocode_texts


def test_builds_from_layers_in_any_crs_and_user_places(run_algorithm, log, geocode, streets_layer, tmp_path):
    venues = create_layer(
        "Polygon?crs=EPSG:3857&field=PARK_NAME:string",
        "parks",
        ("Polygon((-98.905 38.7, -98.903 38.7, -98.903 38.702, -98.905 38.702, -98.905 38.7))", "Heron Park"),
    )
    places_path = tmp_path / "own.csv"
    places_path.write_bytes(
        "Our sites\r\n\r\nName;Aliases;Lat;Lon\r\nDépôt Nord;Paris;38,71;-98,91\r\n".encode("cp1252")
    )
    results = run_algorithm(
        "buildgazetteer",
        STREETS=[streets_layer],
        VENUES=[venues],
        PLACES=[str(places_path)],
        OUTPUT=str(tmp_path / "town.gpkg"),
    )
    assert (results["STREET_COUNT"], results["VENUE_COUNT"]) == (2, 2)
    assert "name=FULLNAME; left_from=LFROMADD" in log.text
    assert "2 of 3 rows used" in log.text
    assert geocode(results["OUTPUT"], "150 Mill Street", "Mill St & Kiln Rd", "Heron Park", "Depot Nord", "Paris") == [
        ("address", -98.899, 38.7),
        ("intersection", -98.898, 38.7),
        ("venue", -98.904, 38.701),
        ("venue", -98.91, 38.71),
        ("venue", -98.91, 38.71),
    ]


def test_streets_table_opens_as_layer(run_algorithm, read_rows, streets_layer):
    output = run_algorithm("buildgazetteer", STREETS=[streets_layer])["OUTPUT"]
    assert sorted(row["name"] for row in read_rows(f"{output}|layername=streets")) == ["Kiln Rd", "Mill St"]


def test_field_override_is_applied(run_algorithm, geocode):
    points = create_layer(
        "Point?crs=EPSG:4326&field=A:double&field=B:string", "points", ("Point(-98.9 38.7)", 7.0, "Fen Way")
    )
    results = run_algorithm("buildgazetteer", ADDRESSES=[points], ADDRESS_FIELDS="number=A; street=B")
    assert geocode(results["OUTPUT"], "7 Fen Way") == [("address", -98.9, 38.7)]


def test_missing_inputs_are_rejected(run_algorithm):
    with pytest.raises(QgsProcessingException, match="at least one input"):
        run_algorithm("buildgazetteer")


def test_invalid_layer_is_rejected(run_algorithm, streets_layer, tmp_path):
    (tmp_path / "broken.gpkg").write_text("not a database")
    with pytest.raises(QgsProcessingException, match="VENUES"):
        run_algorithm("buildgazetteer", STREETS=[streets_layer], VENUES=[str(tmp_path / "broken.gpkg")])
