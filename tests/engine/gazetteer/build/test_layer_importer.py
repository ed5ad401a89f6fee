import sqlite3
from contextlib import closing

import pytest
import shapely

from placelens.engine.core.errors import InputError
from placelens.engine.core.records import Place
from placelens.engine.gazetteer.reader import Gazetteer
from placelens.engine.geocoding.local.matcher import LocalMatcher


def test_log_reports_field_mapping_and_skipped_rows(build, grid):
    rows = [
        (grid.create_line((0, 0), (1, 0)), "Mill Lane"),
        (grid.create_line((0, 1), (1, 1)), ""),
        (None, "Lost Lane"),
    ]
    built = build(("streets", "roads", "NAME", rows))
    assert built.log[0] == 'Fields of "roads" (streets): name=NAME'
    assert "1 of 3 rows used" in built.log[2]
    assert built.counts == {"streets": 1, "addresses": 0, "venues": 0, "areas": 0}


def test_address_points_yield_addresses_intersections_and_postcodes(build, grid):
    rows = [(grid.create_point(n / 100, 0.1), n, "Mill Lane", "67544-1234") for n in range(100, 200, 20)]
    rows += [(grid.create_point(0.8, n / 100), n, "Kiln Road", "67544") for n in range(20, 100, 20)]
    built = build(("addresses", "points", "NUMBER STREET POSTCODE", rows))
    assert grid.compute_error_m(built.find_best_place("120 Mill Ln"), 1.2, 0.1) < 1
    assert grid.compute_error_m(built.find_best_place("130 Mill Ln"), 1.3, 0.1) < 1
    assert grid.compute_error_m(built.find_best_place("Mill Lane and Kiln Road"), 0.8, 0) < 50
    assert built.find_best_place("900 Mill Ln").precision == "street"
    assert [entry.label for entry in built.find_entries("67544")] == ["postcode"]
    assert built.find_best_place("120 Mill Ln, 67599")
    assert not built.find_best_place("120 Mill Ln, 08102")


def test_hyphen_is_part_of_number_or_span_depending_on_street(build, grid):
    ranges = [(grid.create_line((0, 0), (1, 0)), "212 ST", "89-00", "89-98", "89-01", "89-99")]
    points = [(grid.create_point(5, 5), "12-14", "Quay Road"), (grid.create_point(5.1, 5), "16", "Quay Road")]
    built = build(
        ("streets", "s", "ST_LABEL L_LOW_HN L_HIGH_HN R_LOW_HN R_HIGH_HN", ranges),
        ("addresses", "a", "NUMBER STREET", points),
    )
    for text in ("89-50 212th Street", "8950 212th Street"):
        assert built.find_best_place(text).name == "89-50 212 St"
        assert grid.compute_error_m(built.find_best_place(text), 0.5, 0.1) < 10
    assert grid.compute_error_m(built.find_best_place("14 Quay Road"), 5, 5) < 1


def test_distant_streets_with_one_name_stay_separate(build, grid):
    rows = [
        (grid.create_line((x, 0), (x + 2, 0)), "High Street", town) for x, town in ((0, "Kiln End"), (30, "Quayside"))
    ]
    built = build(("streets", "roads", "NAME TOWN", rows))
    assert [place.confidence < 0.5 for place in built.match_cell("High Street")] == [True, True]
    village = Place("x", "Quayside, Kansas", "town", *reversed(grid.get_lon_lat(31, 1)), "area", 800, 1.0, "local")
    assert built.find_best_place("High Street, Quayside", village).town == "Quayside"


def test_tiger_non_road_edges_are_skipped(build, grid):
    rows = [
        (grid.create_line((0, 0), (1, 0)), "Mill Rd", "S1400"),
        (grid.create_line((0, 1), (1, 1)), "Mill Crk", "H3010"),
    ]
    assert build(("streets", "edges", "FULLNAME MTFCC", rows)).counts["streets"] == 1


def test_aliases_join_by_name_or_by_identifier(build, grid):
    streets = [(grid.create_line((x, 0), (x + 1, 0)), 70 + x, "Mill Lane", 100 * x, 100 * x + 99) for x in (1, 2)]
    built = build(
        ("aliases", "by id", "SEG_ID ALIAS_NAME ALIAS_TYPE", [(None, 72, "FESTIVAL", "WAY")]),
        (
            "aliases",
            "by name",
            "alias name",
            [(None, "Old Post Road", "MILL LN"), (None, "The Barn", "Kiln Theatre"), (None, "X", "Y")],
        ),
        ("streets", "roads", "SEG_ID NAME FROM_ADDR TO_ADDR", streets),
        ("venues", "venues", "NAME", [(grid.create_point(0, 3), "Kiln Theatre")]),
    )
    assert (
        built.find_best_place("150 Old Post Rd").precision
        == built.find_best_place("250 Festival Way").precision
        == "address"
    )
    assert shapely.from_wkb(built.find_best_place("Festival Way").shape).length == pytest.approx(0.002)
    assert built.find_best_place("The Barn").name == "Kiln Theatre"
    assert '2 of 3 aliases in "by name" were matched.' in built.log


def test_field_override_applies_and_unknown_field_is_rejected(build, grid):
    layer = ("streets", "roads", "NAME LOCAL", [(grid.create_line((0, 0), (1, 0)), "Mill Lane", "Kiln Road")])
    assert build(layer, fields={"streets": "name=local"}).find_best_place("Kiln Road")
    with pytest.raises(InputError, match="name=LOKAL"):
        build(layer, fields={"streets": "name=LOKAL"})


def test_areas_have_type_boundary_and_radius(build, grid):
    built = build(
        ("areas", "layer1", "NAME NAMELSAD", [(grid.create_box(0, 0, 10, 10), "Millbrook", "Millbrook city")]),
        ("areas", "hoods", "NAME", [(grid.create_box(0, 0, 2, 2), "KILN_END")]),
        ("areas", "layer3", "CODE", [(grid.create_box(0, 0, 9, 9), "67544")]),
        ("areas", "layer4", "WARD", [(grid.create_box(0, 0, 9, 9), "5")]),
    )
    found = [built.find_entries(name)[0] for name in ("Millbrook", "Kiln End", "67544", "Ward 5")]
    assert [entry.place_type for entry in found] == ["town", "neighbourhood", "postcode", "ward"]
    assert shapely.from_wkb(built.gazetteer.get_shape(found[0].fid)).equals(grid.create_box(0, 0, 10, 10))
    assert 850 < found[0].radius_m < 1200
    assert built.matcher.region.towns == []


def test_unnamed_boundary_is_assigned_to_largest_town(build):
    built = build(("areas", "limits", "OBJECTID", [(shapely.box(-97.5, 37.6, -97.2, 37.8), 1)]))
    assert [entry.place_type for entry in built.find_entries("Wichita")] == ["town"]


@pytest.mark.parametrize(
    "content",
    [
        b"name,aliases,lat,lon\nCaf\xc3\xa9 Corner,The Spot; HQ,38.7,-98.9\n",
        b"Our places\r\n\r\nName;Aliases;Latitude;Longitude\r\nCaf\xe9 Corner;The Spot|HQ;38,7;-98,9\r\n;;;\r\n",
        "NAME\tALIAS\tLAT\tLON\nCafé Corner\tThe Spot;HQ\t38.7 N\t98.9° W\n".encode("utf-16"),
    ],
)
def test_user_places_are_read_from_csv_variants(build, tmp_path, content):
    (tmp_path / "own.csv").write_bytes(content)
    built = build(("places", tmp_path / "own.csv", "", None))
    [entry] = built.find_entries("HQ")
    assert (entry.name, entry.lat, entry.lon, entry.is_user_defined) == ("Café Corner", 38.7, -98.9, True)
    assert built.find_best_place("the Spot").name == "Café Corner"


@pytest.mark.parametrize(
    ("layer", "cause"),
    [
        (("places", "own", "name lat lon", [(None, "Depot", "-98.9", "38.7")]), "Row 1 .* not swapped"),
        (
            ("places", "own", "name lat lon", [(None, "Depot", "38.7", "-98.9"), (None, "Yard", "north", "-98.9")]),
            'Row 2 .* "north"',
        ),
        (("places", "own", "name", [(None, "Depot")]), "lat=FIELD"),
        (("streets", "roads", "ID", [(shapely.LineString([(0, 0), (1, 1)]), 123456)]), "name=FIELD"),
        (("streets", "roads", "NAME", [(shapely.LineString([(2e6, 2e5), (2e6, 3e5)]), "Mill Lane")]), "true CRS"),
        (("streets", "stops", "NAME", [(shapely.Point(0, 50), "Mill Lane")]), "has no lines"),
        (("streets", "roads", "NAME", []), "nothing was built"),
    ],
)
def test_invalid_layer_raises_and_preserves_existing_file(build, street_layer, layer, cause):
    existing = build(street_layer)
    existing.gazetteer.close()
    path = existing.path
    before = path.read_bytes()
    with pytest.raises(InputError, match=cause):
        build(layer, path=path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("UPDATE placelens SET value = '99' WHERE setting = 'local_version'", "another version"),
        ("UPDATE streets SET geom = substr(geom, 1, 30)", "edited or damaged"),
        ("UPDATE streets SET segments = x'00'", "edited or damaged"),
        ("DROP TABLE street_names", "damaged"),
    ],
)
def test_newer_or_damaged_gazetteer_is_rejected(build, street_layer, statement, cause):
    built = build(street_layer)
    built.gazetteer.close()
    with closing(sqlite3.connect(built.path)) as connection:
        connection.executescript(statement)
    with pytest.raises(InputError, match=cause):
        LocalMatcher(Gazetteer(built.path)).suggest("market", 1)


def test_direction_and_type_without_a_name_are_not_a_street(build, grid):
    names = [("N", "Mill", "Rd"), ("S", "Orchard", "Ave"), ("N", "", "Rd")]
    rows = [(grid.create_line((0, y), (1, y)), *name) for y, name in enumerate(names)]
    assert build(("streets", "roads", "PRE_DIR ST_NAME ST_TYPE", rows)).counts["streets"] == 2


def test_invalid_and_malformed_rows_are_skipped_and_counted(build, tmp_path):
    lines = [f"-98.9,38.70{number},{number},Mill Lane" for number in range(1, 7)]
    lines[1:1] = ["-98.9,387.0,20,Mill Lane", "west,38.7,22,Mill Lane", '-98.9,38.7,24,"Mill Lane']
    (tmp_path / "points.csv").write_text("\n".join(["LON,LAT,NUMBER,STREET", *lines]))
    built = build(("addresses", tmp_path / "points.csv", "", None))
    assert built.counts["addresses"] == 6
    assert any("invalid position: 2. Row 2" in line for line in built.log)
    assert any("Malformed rows skipped: 1." in line for line in built.log)


def test_swapped_coordinate_columns_are_rejected(build):
    rows = [(None, 38.7, -98.9, number, "Mill Lane") for number in (1, 3)]
    with pytest.raises(InputError, match="not swapped"):
        build(("addresses", "points", "LON LAT NUMBER STREET", rows))


def test_number_repeated_in_street_field_is_removed(build, grid):
    values = [(2, "Mill Lane"), (4, "Mill Lane"), ("6-8 MILL LN", "6-8 Mill Lane"), (212, "212 St")]
    rows = [(grid.create_point(x, 0), *value) for x, value in enumerate(values)]
    built = build(("addresses", "points", "NUMBER STREET", rows))
    assert built.counts["streets"] == 2
    assert grid.compute_error_m(built.find_best_place("8 Mill Lane"), 2, 0) < 1
    assert built.find_best_place("212 212th Street").precision == "address"


@pytest.mark.parametrize(("lon", "lat", "expected_number"), [(144.98, -37.87, 244), (21.0, 52.23, 10)])
def test_slash_in_house_number_follows_country_convention(build, lon, lat, expected_number):
    built = build(("addresses", "points", "NUMBER STREET", [(shapely.Point(lon, lat), "10/244", "Barkly Street")]))
    assert list(built.gazetteer.query_rows("SELECT number FROM addresses")) == [(expected_number,)]


def test_leading_zero_of_postcode_is_restored(build, grid):
    rows = [(grid.create_point(x, 0), x, "Mill Lane", code) for x, code in enumerate(["2108", "02108"], 1)]
    built = build(("addresses", "points", "NUMBER STREET ZIP", rows))
    assert (len(built.find_entries("02108")), built.find_entries("2108")) == (1, [])
