import re

import pytest
import shapely

from placelens.engine.core.records import Mention, Part, Place

LABELS = {"v": "venue", "n": "number", "s": "street", "a": "area"}


def create_mention(marked, kind="street", start=40):
    """Return a mention from the notation "[n 300] block of [s Market Street]", at offset `start`."""
    text, parts = "", []
    for before, label, name in re.findall(r"([^\[]*)\[(\w) ([^]]*)]", marked):
        text += before
        parts.append(Part(LABELS[label], start + len(text), start + len(text + name), name))
        text += name
    return Mention(start, start + len(text), text, parts, kind, 0.9, 0, start + len(text))


def create_area(grid, x, y, radius_m, place_type):
    lon, lat = grid.get_lon_lat(x, y)
    return Place("x", "Somewhere", place_type, lat, lon, "area", radius_m, 1.0, "world")


@pytest.mark.parametrize(
    ("text", "precision", "x", "y"),
    [
        ("250 Market St", "address", 2.5, 0.1),
        ("251 Market Street, Apt. 4B", "address", 2.5, -0.1),
        ("250 MARKET", "address", 2.5, 0.1),
        ("250-58 Market St", "address", 2.5, 0.1),
        ("250 Market Avenue", "address", 2.5, 0.1),
        ("250 Markte St", "address", 2.5, 0.1),
        ("355 Market St", "address", 3.9, -0.3),
        ("250 Orchard Ave", "address", 2.5, 1.3),
        ("110 Backward Way", "address", 8.9, 1.1),
        ("350 North Fourth Street", "address", 3.9, 3.5),
        ("350 S 4 ST", "address", 4.1, -3.5),
        ("150 N. Twenty-First St.", "address", 4.9, 1.5),
        ("150 South St", "address", 1.5, -5.9),
        ("150 St. Anne's St", "address", 1.5, -0.9),
        ("150 McAdam Road", "address", 1.5, -1.9),
        ("150 MLK Blvd", "address", 1.5, 2.1),
        ("150 Salt & Pepper Drive", "address", 12.5, 3.1),
        ("Kwikmart at Broad Street", "venue", 6.1, -6),
        ("950 Orchard", "address", 20.5, 20.1),
        ("300 block of Market Street", "block", 3.25, 0),
        ("300 BLK N BROAD", "block", 6, 3.25),
        ("3XX Market St", "block", 3.25, 0),
        ("unit block of South 2nd Street", "block", 2, -0.25),
        ("Broad and Orchard", "intersection", 6, 1),
        ("BROAD ST/ORCHARD AVE", "intersection", 6, 1),
        ("3rd and Market streets", "intersection", 3, 0),
        ("Third & St Anne", "intersection", 3, -1),
        ("N 3rd St @ Orchad Av", "intersection", 3, 1),
        ("Interstate 70 at Broad Street", "intersection", 6, 4.5),
        ("Market between 2nd and 4th", "segment", 3, 0),
        ("Broad b/w Orchard & McAdam Rd", "segment", 6, -0.5),
        ("Orchard Hill School", "venue", 2.5, 1.3),
        ("Saint Anne Hospital", "venue", 5.5, -4),
        ("FEN MEADOW REC CENTER", "venue", 1.2, -2.1),
        ("Fen Meadow Playground", "venue", 1.2, -2.1),
        ("Children's Hospital", "venue", 2, 4),
        ("Kiln End station", "venue", 4, -5),
        ("Kwikmart on Broad Street", "venue", 6.1, -6),
    ],
)
def test_match_locates_each_notation(town, grid, text, precision, x, y):
    place = town.find_best_place(text)
    assert place.precision == precision
    assert grid.compute_error_m(place, x, y) < 20
    assert place.town == "Millbrook"


@pytest.mark.parametrize(
    "text",
    [
        "250 Harbour St", "Fen Meadow Hospital", "Orchard Hill High School", "Quayside University Hospital",
        "Millbrook University", "the hospital", "Elementary School", "Kiln End", "Orchard", "Millbrook",
        "Johnson & Johnson", "Quayside Children's Hospital", "Terminal 2", "Heron Marsh Pool",
    ],
)  # fmt: skip
def test_match_returns_nothing_for_unknown_name(town, text):
    assert town.find_best_place(text) is None


@pytest.mark.parametrize(
    "text", ["9000 Market St", "Market St and Orchard Ln", "Market St & Harbour Rd", "Market Street"]
)
def test_match_returns_street_precision_without_number_or_intersection_match(town, text):
    place = town.find_best_place(text)
    assert (place.precision, place.name) == ("street", "Market St")
    assert shapely.from_wkb(place.shape).length == pytest.approx(0.01)


def test_tied_addresses_rank_below_their_street(town):
    street, *addresses = town.match_cell("550 Broad St")
    assert (street.name, street.precision) == ("Broad St", "street")
    assert {place.name for place in addresses} == {"550 N Broad St", "550 S Broad St"}
    assert all(place.confidence < 0.5 for place in addresses)


def test_neighborhood_or_cross_street_breaks_tie(town, grid):
    assert town.find_best_place("550 Broad St", create_area(grid, 6, -6, 200, "neighbourhood")).name == "550 S Broad St"
    assert (
        town.matcher.match(create_mention("[n 400] block of [s Broad] near [s I-70]"))[0].name
        == "400 block of N Broad St"
    )


def test_stated_town_excludes_distant_match_but_context_town_does_not(town, grid):
    distant_town = create_area(grid, 60, 0, 1500, "town")
    assert town.find_best_place("250 Market St, Quayside", distant_town) is None
    assert town.find_best_place("250 Market St", distant_town).confidence > 0.9


def test_long_street_is_clipped_to_stated_neighborhood(town, grid):
    place = town.find_best_place("Broad Street, Quayside", create_area(grid, 6, -5, 200, "neighbourhood"))
    assert place.precision == "street"
    assert grid.compute_error_m(place, 6, -5) < 50 < place.radius_m < 600


def test_segment_has_street_geometry(town, grid):
    line = shapely.from_wkb(town.find_best_place("Market between 2nd and 4th").shape)
    assert line.hausdorff_distance(grid.create_line((2, 0), (4, 0))) < 1e-6


def test_street_disambiguates_chain_store(town):
    assert [place.confidence < 0.5 for place in town.match_cell("Kwikmart")] == [True, True]
    assert town.find_best_place("Kwikmart on Broad Street").confidence > 0.8


def test_venue_away_from_stated_street_falls_back_to_street(town):
    assert town.matcher.match(create_mention("[v Kwikmart] on [s Market Street]", "venue"))[0].precision == "street"


def test_large_park_has_area_precision_and_polygon(town, grid):
    place = town.find_best_place("Heron Marsh Park")
    assert place.precision == "area"
    assert shapely.from_wkb(place.shape).equals(grid.create_box(8, -12, 20, -2))


@pytest.mark.parametrize(
    ("marked", "name"),
    [
        ("[s 250 Market Street]", "250 Market St"),
        ("[s Broad and Orchard]", "N Broad St & Orchard Ave"),
        ("[s 3rd Street] near [a Orchard]", "N 3rd St & Orchard Ave"),
        ("[s Market Street] in [a Broad]", "Market St"),
        ("[s calle Broad] y [s avenida Orchard]", "N Broad St & Orchard Ave"),
        ("[v Orchard Avenue]", "Orchard Ave"),
        ("[s Fen Meadow Recreation Center]", "Fen Meadow Recreation Center"),
        ("[v Corner Diner] in the [n 300] block of [s Market Street]", "300 block of Market St"),
        ("[s Orchard Avenue], near [s 3rd] and [s Harbour streets]", "Orchard Ave & N 3rd St"),
    ],
)
def test_match_recovers_from_wrong_part_labels(town, marked, name):
    assert town.matcher.match(create_mention(marked))[0].name == name


def test_confidence_decreases_with_each_deviation(town):
    confidences = [
        town.find_best_place(text).confidence for text in ("250 Market St", "250 Market Ave", "250 Markte St")
    ]
    assert confidences == sorted(set(confidences), reverse=True)


def test_suggest_returns_streets_by_prefix(town):
    assert [place.name for place in town.matcher.suggest("orch", 5)] == ["Orchard Ave", "Orchard Ln"]
    assert [place.name for place in town.matcher.suggest("s bro", 1)] == ["S Broad St"]
    assert town.matcher.suggest("%", 5) == []


def test_region_lists_towns_and_coverage(town, grid):
    region = town.matcher.region
    assert [(item.name, item.admin1, item.fraction) for item in region.towns] == [("Millbrook", "Kansas", 1.0)]
    assert region.covers(*reversed(grid.get_lon_lat(3, 3)))
    assert not region.covers(*reversed(grid.get_lon_lat(-6, 3)))


def test_intersection_is_found_where_street_has_another_name(build, grid):
    rows = [
        (grid.create_line((0, -5), (0, -2.5)), "S 5th St"),
        (grid.create_line((0, -2.5), (0, 0), (0, 2.5)), "Liberty Mall"),
        (grid.create_line((0, 2.5), (0, 5)), "N 5th St"),
        (grid.create_line((-9, 0), (0, 0), (9, 0)), "Market St"),
        (grid.create_line((4, -5), (4, -2.5)), "S 9th St"),
        (grid.create_line((6, 2.5), (6, 5)), "N 9th St"),
    ]
    city = build(("streets", "streets", "name", rows))
    corner = city.find_best_place("5th and Market streets")
    assert corner.precision == "intersection"
    assert grid.compute_error_m(corner, 0, 0) < 5
    assert city.find_best_place("9th and Market streets").precision == "street"


def test_uncovered_neighboring_town_excludes_address_within_its_radius(town, grid):
    assert town.find_best_place("250 Market St, Quayside", create_area(grid, -15, 0, 5000, "town")) is None
    assert town.find_best_place("250 Market St, Quayside", create_area(grid, 4, 2, 5000, "town")).confidence > 0.9
