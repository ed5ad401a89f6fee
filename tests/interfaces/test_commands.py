import csv
import io
import json
import re
import shlex

import geopandas
import openpyxl
import pyogrio
import pytest
import shapely

from placelens import cli
from placelens.cli.entry_point import create_parser
from placelens.engine.core.paths import RESOURCES_DIRECTORY

POI_SAMPLES = RESOURCES_DIRECTORY / "samples" / "poi"
CALLS = "id,note,town,date\n1,=Floods hit Ohio today.,Oslo,2024-03-01\n2,Nothing happened.,Qzxvbn,\n"


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "calls.csv").write_text(CALLS)


def run_command(arguments):
    assert cli.main(shlex.split(arguments)) == 0


def create_layer(**columns):
    return geopandas.GeoDataFrame(columns, geometry=[shapely.box(-90, 36, -78, 44)], crs="EPSG:4326").to_crs(3857)


@pytest.mark.parametrize("name", ["out.gpkg", "out.geojson", "out.parquet", "out.csv"])
def test_each_format_holds_the_same_point(name):
    run_command(f"map calls.csv --field note -o {name}")
    if name.endswith(".csv"):
        with open(name, newline="") as file:  # noqa: PTH123
            (row,) = csv.DictReader(file)
        assert row["context"].startswith("'=")
    else:
        points = geopandas.read_parquet(name) if "parquet" in name else geopandas.read_file(name, layer=0)
        (row,) = points.to_dict("records")
        assert row["geometry"].y == float(row["lat"])
    assert (row["mention"], row["id"], str(row["date"])[:10]) == ("Ohio", "1", "2024-03-01")


def test_geopackage_gets_every_output_and_keeps_other_layers():
    create_layer(name=["mine"]).to_file("out.gpkg", layer="wards")
    for _ in range(2):
        run_command("map calls.csv --field note -o out.gpkg")
    counts = {name: pyogrio.read_info("out.gpkg", name)["features"] for name, _ in pyogrio.list_layers("out.gpkg")}
    assert counts == {"wards": 1, "points": 1, "polygons": 1, "lines": 0, "unmatched": 0, "documents": 2}


def test_foreign_layer_named_points_is_not_replaced(capsys):
    create_layer(name=["mine"]).to_file("out.gpkg", layer="points")
    assert cli.main(["map", "calls.csv", "-o", "out.gpkg"]) == 1
    assert 'layer "points" that Placelens did not write' in capsys.readouterr().err
    assert geopandas.read_file("out.gpkg")["name"].tolist() == ["mine"]


@pytest.mark.parametrize("name", ["notes.shp", "notes.gpkg"])
def test_map_reads_vector_layer_and_keeps_attribute_types(name):
    create_layer(note=["It snowed in Oslo, Norway."], year=[2024]).to_file(name)
    run_command(f"map {name} --field note -o out.gpkg")
    assert geopandas.read_file("out.gpkg", layer="points")[["town", "year"]].to_numpy().tolist() == [["Oslo", 2024]]


def test_geocode_reads_spreadsheet_below_its_title():
    workbook = openpyxl.Workbook()
    for row in (["Calls in March"], [], ["id", "town", "state"], [1, "Dayton", "Ohio"], [2, "Qzxvbn", None]):
        workbook.active.append(row)
    workbook.save("calls.xlsx")
    run_command("geocode calls.xlsx --field town --field state -o out.gpkg")
    assert geopandas.read_file("out.gpkg", layer="points")["admin1"].tolist() == ["Ohio"]
    assert pyogrio.read_info("out.gpkg", "unmatched")["features"] == 1


@pytest.mark.parametrize("command", ["map", "extract"])
def test_dash_is_standard_input_and_output(monkeypatch, capsys, command):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(CALLS.encode())))
    run_command(f"{command} - --field note -o -")
    assert [feature["properties"]["mention"] for feature in json.loads(capsys.readouterr().out)["features"]] == ["Ohio"]


def test_coverage_reads_the_geopackage_of_a_run(tmp_path):
    create_layer(name=["Midwest"], people=[5000]).to_file("areas.shp")
    run_command("map calls.csv --field note -o run.gpkg")
    run_command(
        "coverage --points run.gpkg --polygons run.gpkg --areas areas.shp --population-field people --group-field town"
        " -o coverage.gpkg --report report.html"
    )
    areas = geopandas.read_file("coverage.gpkg", layer="coverage")
    assert areas[["name", "people", "rate_10k"]].to_numpy().tolist() == [["Midwest", 5000, 2]]
    assert pyogrio.read_info("coverage.gpkg", "by_group")["features"] == 1
    assert "Midwest" in (tmp_path / "report.html").read_text("utf-8")


def test_poi_commands_chain(capsys):
    run_command(f"train-poi --venues '{POI_SAMPLES}/venues.csv' --tips '{POI_SAMPLES}/tips.csv' -o city.poi")
    run_command(
        f"rank-poi '{POI_SAMPLES}/posts.csv' --field text --poi-model city.poi --min-confidence 0 -o posts.gpkg"
    )
    run_command(f"evaluate --points posts.gpkg --truth '{POI_SAMPLES}/truth.csv'")
    assert json.loads(capsys.readouterr().out)["ACC_1KM"] > 0.7


def test_built_gazetteer_places_own_name(tmp_path):
    (tmp_path / "places.csv").write_text("name,lat,lon\nQzxvbn,59.9,10.7\n")
    run_command("build-gazetteer --places places.csv -o own.gpkg")
    run_command("geocode calls.csv --field town --gazetteer own.gpkg -o out.geojson")
    assert geopandas.read_file("out.geojson")["lat"].tolist()[1] == 59.9


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("geocode missing.csv --field town -o out.csv", "missing.csv, which does not exist"),
        ("geocode calls.csv --field street -o out.csv", 'no field "street"'),
        ("geocode calls.csv --field town -o calls.csv", "would replace"),
        ("geocode calls.csv --field town -o out.docx", "expected a name that ends in"),
        ("geocode broken.gpkg --field town -o out.csv", "cannot be read"),
        ("train-poi --venues calls.csv -o calls.csv", "would replace"),
        ("train-poi --venues calls.csv --language xx -o out.poi", "xx"),
        ("build-gazetteer --places calls.csv --language xx -o out.gpkg", "xx"),
    ],
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_bad_input_gives_one_line(tmp_path, capsys, arguments, expected):
    (tmp_path / "broken.gpkg").write_text("not a database")
    assert cli.main(arguments.split()) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert expected in line
    assert sorted(path.name for path in tmp_path.iterdir()) == ["broken.gpkg", "calls.csv"]


def test_bad_argument_gives_one_line(capsys):
    with pytest.raises(SystemExit, match="2"):
        cli.main(["geocode", "calls.csv"])
    (line,) = capsys.readouterr().err.splitlines()
    assert "--field" in line


def test_every_help_example_parses(capsys):
    names = re.findall(r"^    ([a-z-]+)", create_parser().format_help(), re.MULTILINE)
    assert len(names) >= 11
    for name in names:
        with pytest.raises(SystemExit):
            cli.main([name, "--help"])
        examples = re.findall(r"^  placelens ([^<\n]+)", capsys.readouterr().out, re.MULTILINE)
        assert examples
        assert all(create_parser().parse_args(shlex.split(example)).run for example in examples)
