"""No run replaces an input or a user's layer, and a failed run changes no destination."""

import resource
import shutil
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest
from qgis.core import (
    QgsApplication,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingFeedback,
    QgsProcessingOutputLayerDefinition,
    QgsProject,
    QgsVectorFileWriter,
    QgsVectorLayer,
)

from placelens.bridge.gdal_datasets import read_table_fields
from placelens.bridge.layer_export import save_geopackage, write_layer
from placelens.engine.core.errors import InputError


def save_layer(layer, path, name=""):
    options = QgsVectorFileWriter.SaveVectorOptions()
    options.driverName, options.layerName = QgsVectorFileWriter.driverForExtension(path.suffix), name
    if path.exists():
        options.actionOnExistingFile = QgsVectorFileWriter.ActionOnExistingFile.CreateOrOverwriteLayer
    write_layer(layer, path, options)
    return path


def get_table_destination(path, table):
    return f"ogr:dbname='{path}' table=\"{table}\" (geom)"


def dump_database(path):
    """Return every table's rows, and the schema. Timestamps and the order of rows are omitted."""
    with closing(sqlite3.connect(path)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        schema = connection.execute("SELECT type, name FROM sqlite_master").fetchall()
        tables = [name for kind, name in schema if kind == "table" and not name.startswith(("gpkg_", "rtree_"))]
        contents = connection.execute("SELECT table_name, data_type FROM gpkg_contents").fetchall()
        return {table: set(connection.execute(f'SELECT * FROM "{table}"')) for table in tables}, set(contents)


def read_files(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir() if path.is_file()}


@contextmanager
def limit_file_size(byte_count):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (byte_count, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.fixture
def notes(create_table):
    return create_table(text=["Snow fell in Oslo, Norway.", "Rain fell across Ohio."])


@pytest.fixture
def geocode(run_algorithm, create_table):
    return lambda towns=("Oslo", "Ohio"), **outputs: run_algorithm(
        "geocode", INPUT=create_table(town=towns), FIELDS=["town"], **outputs
    )


@pytest.fixture
def database(tmp_path, notes, create_table):
    """A GeoPackage with the user's tables `notes` and `mine`."""
    save_layer(notes, tmp_path / "mine.gpkg", "notes")
    return save_layer(create_table("Point?crs=EPSG:4326", owner=["Ada"]), tmp_path / "mine.gpkg", "mine")


def test_plain_geopackage_path_keeps_other_layers(run_algorithm, database, read_rows):
    tables, _ = dump_database(database)
    for _ in range(2):
        results = run_algorithm("maplayer", INPUT=f"{database}|layername=notes", FIELDS=["text"], POINTS=str(database))
    assert results["POINTS"] == f"{database}|layername=mine_points"
    assert [row["country"] for row in read_rows(results["POINTS"])] == ["Norway", "United States"]
    assert sorted(read_table_fields(database)) == ["mine", "mine_points", "notes"]
    assert all(dump_database(database)[0][name] == tables[name] for name in ("mine", "notes"))
    assert not [path for path in database.parent.iterdir() if path.is_dir()]


def test_replaced_table_leaves_no_text_in_file(run_algorithm, create_table, tmp_path):
    path = tmp_path / "out.gpkg"
    run_algorithm(
        "maplayer", INPUT=create_table(text=["A confidential note."] * 500), FIELDS=["text"], DOCUMENTS=str(path)
    )
    run_algorithm("maplayer", INPUT=create_table(text=["A public note."]), FIELDS=["text"], DOCUMENTS=str(path))
    assert b"confidential" not in path.read_bytes()


def test_table_of_open_geopackage_is_replaced_and_loaded(run_and_load, create_table, database, read_rows):
    project = QgsProject.instance()
    mine = project.addMapLayer(QgsVectorLayer(f"{database}|layername=mine", "mine"))
    for towns in (["Oslo"], ["Lima", "Quito"]):
        destination = QgsProcessingOutputLayerDefinition(get_table_destination(database, "points"), project)
        run_and_load("geocode", INPUT=create_table(town=towns), FIELDS=["town"], POINTS=destination)
        (points,) = (layer for layer in project.mapLayers().values() if layer is not mine)
        assert [row["mention"] for row in read_rows(points)] == towns
        assert points.featureCount() == len(towns)
        assert points.renderer().type() == "pointCluster"
    assert [row["owner"] for row in read_rows(mine)] == ["Ada"]


@pytest.mark.parametrize("reference", ["uri", "layer", "id", "definition", "link", "first layer"])
def test_input_table_is_not_replaced(run_algorithm, notes, tmp_path, reference, qgis_new_project):
    path = save_layer(notes, tmp_path / "data.gpkg", "notes")
    (tmp_path / "link.gpkg").symlink_to(path)
    layer = QgsProject.instance().addMapLayer(QgsVectorLayer(f"{path}|layername=notes", "my notes"))
    references = {
        "uri": layer.source(),
        "layer": layer,
        "id": layer.id(),
        "definition": QgsProcessingFeatureSourceDefinition(layer.id(), featureLimit=1),
        "link": f"{tmp_path}/link.gpkg|layername=notes",
        "first layer": str(path),
    }
    with pytest.raises(QgsProcessingException, match=r"POINTS would replace .* reads as INPUT"):
        run_algorithm(
            "maplayer", INPUT=references[reference], FIELDS=["text"], POINTS=get_table_destination(path, "NOTES")
        )


@pytest.mark.parametrize(
    ("algorithm", "parameter", "output"),
    [
        ("maplayer", "INPUT", "POINTS"),
        ("geocode", "CORRECTIONS", "UNMATCHED"),
        ("extract", "INPUT", "OUTPUT"),
        ("mapfiles", "FILES", "DOCUMENTS"),
        ("evaluate", "TRUTH", "REPORT"),
        ("trainpoi", "TIPS", "OUTPUT"),
        ("trainpoi", "LEXICON", "OUTPUT"),
        ("buildgazetteer", "PLACES", "OUTPUT"),
        ("buildgazetteer", "GEONAMES", "OUTPUT"),
    ],
)
def test_input_file_is_not_replaced(
    run_algorithm, notes, create_table, tmp_path, monkeypatch, algorithm, parameter, output
):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "data.csv"
    path.write_text("text,lat,lon\nOslo,59.9,10.7\n")
    files = read_files(tmp_path)
    parameters = {"INPUT": notes, "FIELDS": ["text"], "VENUES": notes} if algorithm != "buildgazetteer" else {}
    if algorithm == "evaluate":
        parameters["POINTS"] = create_table("Point?crs=EPSG:4326", id=[1])
    parameters[parameter] = [str(path)] if parameter in ("FILES", "PLACES") else str(path)
    with pytest.raises(QgsProcessingException, match=f"{output} would replace .* reads as {parameter}"):
        run_algorithm(algorithm, **parameters, **{output: f"../{tmp_path.name}/data.csv"})
    assert read_files(tmp_path) == files


def test_gazetteer_is_not_written_to(geocode, database):
    for destination in (str(database), get_table_destination(database, "places")):
        with pytest.raises(QgsProcessingException, match="reads as GAZETTEER"):
            geocode(GAZETTEER=str(database), POINTS=destination)


@pytest.mark.parametrize("suffix", ["csv", "geojson", "xlsx", "shp", "gpkg"])
def test_outputs_in_input_directory_are_not_read(run_algorithm, tmp_path, suffix):
    (tmp_path / "note.txt").write_text("Snow fell in Oslo, Norway.")
    outputs = {name: str(tmp_path / f"{name}.{suffix}") for name in ("POINTS", "LINES", "UNMATCHED", "DOCUMENTS")}
    for _ in range(2):
        assert run_algorithm("mapfiles", FOLDER=str(tmp_path), **outputs)["DOCUMENT_COUNT"] == 1


def test_document_in_input_directory_is_not_replaced(run_algorithm, tmp_path):
    (tmp_path / "posts.csv").write_text("id,text\n1,Snow fell in Oslo.\n")
    with pytest.raises(QgsProcessingException, match="reads as FOLDER"):
        run_algorithm("mapfiles", FOLDER=str(tmp_path), POINTS=str(tmp_path / "posts.csv"))


def test_file_with_other_layers_is_not_replaced_whole(run_algorithm, geocode, notes, database, tmp_path):
    workbook = save_layer(notes, save_layer(notes, tmp_path / "book.xlsx", "2023"), "2024")
    shapefile = Path(geocode(POINTS=str(tmp_path / "towns.shp"))["POINTS"])
    files = read_files(tmp_path)
    with pytest.raises(QgsProcessingException, match=r"all its layers \(2023, 2024\)"):
        geocode(POINTS=str(workbook))
    with pytest.raises(QgsProcessingException, match="would replace the attributes of"):
        geocode(UNMATCHED=str(shapefile.with_suffix(".dbf")))
    with pytest.raises(QgsProcessingException, match="all its layers"):
        run_algorithm("trainpoi", VENUES=notes, OUTPUT=str(database))
    assert read_files(tmp_path) == files


def test_damaged_geopackage_is_not_taken_for_empty(geocode, database):
    database.write_bytes(content := database.read_bytes()[:5000])
    with pytest.raises(QgsProcessingException, match="locked, damaged"):
        geocode(POINTS=str(database))
    assert database.read_bytes() == content


@pytest.mark.parametrize(
    "template", ["{path}", "ogr:dbname='{path}' table=\"out\"", "spatialite://dbname='{path}' table=\"out\" (geom)"]
)
def test_sqlite_file_keeps_other_tables(geocode, notes, read_rows, tmp_path, template):
    path = save_layer(notes, tmp_path / "data.sqlite", "notes")
    for towns in (["Oslo"], ["Lima", "Quito"]):
        assert [
            row["mention"] for row in read_rows(geocode(towns, POINTS=template.format(path=path))["POINTS"])
        ] == towns
    assert len(read_rows(f"{path}|layername=notes")) == 2


def test_unwritable_or_open_output_is_refused_before_any_job(geocode, tmp_path, monkeypatch):
    monkeypatch.setattr("placelens.bridge.worker_client._acquire_worker", None)
    path = tmp_path / "points.csv"
    with path.open("w"), pytest.raises(QgsProcessingException, match=r"points\.csv is open"):
        geocode(POINTS=str(path))
    with pytest.raises(QgsProcessingException, match="files cannot be created"):
        geocode(POINTS=str(path / "points.gpkg"))
    assert list(tmp_path.iterdir()) == [path]


def test_failed_table_write_changes_no_destination(geocode, create_table, database, tmp_path):
    save_layer(create_table(padding=["x" * 1000] * 1000), database, "padding")
    outputs = {"DOCUMENTS": str(tmp_path / "documents.csv"), "POINTS": get_table_destination(database, "points")}
    geocode(**outputs)
    dump, documents = dump_database(database), (tmp_path / "documents.csv").read_bytes()
    with limit_file_size(database.stat().st_size), pytest.raises(QgsProcessingException, match="could not be changed"):
        geocode(["Lima"] * 500, **outputs)
    assert (dump_database(database), (tmp_path / "documents.csv").read_bytes()) == (dump, documents)


def test_locked_database_restores_tables_already_replaced(geocode, log, database, tmp_path):
    locked = shutil.copy(database, tmp_path / "locked.gpkg")
    outputs = {"POINTS": str(database), "POLYGONS": get_table_destination(database, "added"), "DOCUMENTS": str(locked)}
    geocode(POINTS=str(database))
    dumps = dump_database(database), dump_database(locked)
    with closing(sqlite3.connect(locked)) as connection:
        log.pushInfo = lambda _: connection.in_transaction or connection.execute("BEGIN IMMEDIATE")
        with pytest.raises(QgsProcessingException, match=r"locked\.gpkg could not be changed"):
            geocode(["Texas"], **outputs)
    assert (dump_database(database), dump_database(locked)) == dumps


@pytest.mark.parametrize("suffix", ["csv", "geojson", "shp", "gpkg", "xlsx"])
def test_write_failure_changes_no_file(geocode, tmp_path, suffix):
    outputs = {"POINTS": str(tmp_path / f"points.{suffix}"), "POLYGONS": str(tmp_path / "areas.csv")}
    geocode(["Lima"] * 300, **outputs)
    largest_size = max(map(len, read_files(tmp_path).values()))
    shutil.rmtree(tmp_path)
    geocode(**outputs)
    files = read_files(tmp_path)
    with limit_file_size(largest_size - 50), pytest.raises(QgsProcessingException, match="could not be"):
        geocode(["Lima"] * 300, **outputs)
    assert read_files(tmp_path) == files


def test_coverage_report_is_committed_with_layers(run_algorithm, geocode, log, tmp_path, file_lock_violations):
    results = geocode(POINTS="memory:", POLYGONS="memory:")
    report, output = tmp_path / "report.html", tmp_path / "coverage.geojson"
    report.write_text("old")
    output.write_text("old")
    parameters = {"POINTS": results["POINTS"], "AREAS": results["POLYGONS"], "REPORT": str(report)}
    # Another program opens the output while the job runs.
    opened = []
    log.pushInfo = lambda _: opened or opened.append(output.open())
    with pytest.raises(QgsProcessingException, match="used by another process"):
        run_algorithm("coverage", **parameters, OUTPUT=str(output))
    opened[0].close()
    file_lock_violations.clear()
    assert read_files(tmp_path) == {"report.html": b"old", "coverage.geojson": b"old"}
    assert run_algorithm("coverage", **parameters, OUTPUT=str(output))["REPORT"] == str(report)
    assert "<html" in report.read_text()


def test_save_geopackage_keeps_other_layers(geocode, database):
    points = geocode(POINTS="memory:")["POINTS"]
    for _ in range(2):
        save_geopackage({"points": points}, database)
    assert {"notes", "mine", "points"} <= read_table_fields(database).keys()
    with pytest.raises(InputError, match='"notes" that Placelens did not write'):
        save_geopackage({"notes": points}, database)


def test_input_geopackage_is_opened_before_the_background_thread_starts(plugin, database):
    algorithm = QgsApplication.processingRegistry().createAlgorithmById("placelens:maplayer")
    context, feedback = QgsProcessingContext(), QgsProcessingFeedback()
    parameters = {"INPUT": f"{database}|layername=notes", "FIELDS": ["text"]}
    assert algorithm.prepare(parameters, context, feedback)
    assert [layer.source() for layer in context.temporaryLayerStore().mapLayers().values()] == [parameters["INPUT"]]
    assert algorithm.runPrepared(parameters, context, feedback)["DOCUMENT_COUNT"] == 2
    algorithm.postProcess(context, feedback)
    assert context.temporaryLayerStore().count() == 1


def test_table_is_not_touched_without_free_space(geocode, database, monkeypatch):
    content = database.read_bytes()
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=30_000))
    with pytest.raises(QgsProcessingException, match="MB of free space"):
        geocode(POINTS=get_table_destination(database, "mine"))
    assert database.read_bytes() == content
