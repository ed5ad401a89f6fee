import pytest
from qgis.core import QgsDateTimeRange, QgsFeatureRequest, QgsVectorLayerTemporalContext
from qgis.PyQt.QtCore import QDate, QDateTime, Qt


def list_frame_mentions(layer, day):
    start = QDateTime.fromString(f"2020-10-{day}T00:00:00Z", Qt.DateFormat.ISODate)
    context = QgsVectorLayerTemporalContext()
    context.setLayer(layer)
    expression = layer.temporalProperties().createFilterString(
        context, QgsDateTimeRange(start, start.addDays(1), True, False)
    )
    return [feature["mention"] for feature in layer.getFeatures(QgsFeatureRequest().setFilterExpression(expression))]


@pytest.mark.parametrize("algorithm", ["mapfiles", "maplayer"])
def test_points_appear_in_the_temporal_frame_of_their_date(run_and_load, tmp_path, algorithm):
    path = tmp_path / "calls.csv"
    path.write_text("seen,text\n18/10/2020,Snow fell on Oslo.\n2020-10-19T00:30:00+02:00,Rain fell on Madrid.\n")
    source = {"FILES": [str(path)]} if algorithm == "mapfiles" else {"INPUT": str(path), "FIELDS": ["text"]}
    [layer] = run_and_load(algorithm, **source, DATE_FIELD="seen", POINTS=str(tmp_path / "points.gpkg"))
    assert [list_frame_mentions(layer, day) for day in (17, 18, 19)] == [[], ["Oslo"], ["Madrid"]]


@pytest.mark.parametrize("algorithm", ["maplayer", "geocode"])
def test_obvious_date_field_of_a_layer_is_parsed(run_algorithm, read_rows, create_table, algorithm):
    layer = create_table(text=["Oslo, Norway", "Madrid, Spain"], Date=["01/02/2024", "25/02/2024"])
    point = read_rows(run_algorithm(algorithm, INPUT=layer, FIELDS=["text"], POINTS="memory:")["POINTS"])[0]
    assert (point["date"].date(), point["date_text"]) == (QDate(2024, 2, 1), "01/02/2024")


def test_ambiguous_dates_of_a_layer_are_logged(run_algorithm, read_rows, create_table, log):
    layer = create_table(text=["Snow fell on Oslo for the whole of the day."], seen=["01/02/2024"])
    [point] = read_rows(
        run_algorithm("maplayer", INPUT=layer, FIELDS=["text"], DATE_FIELD="seen", POINTS="memory:")["POINTS"]
    )
    assert point["date"] is None
    assert "may have the day or the month first" in log.text
