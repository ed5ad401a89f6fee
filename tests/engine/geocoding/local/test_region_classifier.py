"""Which mentions are matched in a local gazetteer, whose streets are an invented grid over central Philadelphia."""

import random

import pytest
import shapely

from placelens.engine.core.input_table import InputTable
from placelens.engine.core.records import Document
from placelens.engine.core.settings import Settings
from placelens.engine.gazetteer.entry import Entry
from placelens.engine.gazetteer.writer import write_gazetteer
from placelens.engine.geocoding.geocoder import Geocoder
from placelens.engine.operations.gazetteer_building import GazetteerSources, build_gazetteer
from placelens.engine.pipeline.location_strings import geocode_location_strings

LONS = {"Oak Avenue": -75.18, "Elm Street": -75.17, "Ash Street": -75.16}
LATS = {"3rd Street": 39.95, "4th Street": 39.96, "5th Street": 39.97}
INTERSECTION = "[s Oak Avenue] and [s 3rd Street]"
FILLER = "Nobody was hurt, and the cause is not yet known. " * 10 + "\n"


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    path = tmp_path_factory.mktemp("local") / "grid.gpkg"
    streets = {name: [(lon, lat) for lat in LATS.values()] for name, lon in LONS.items()}
    streets |= {name: [(lon, lat) for lon in LONS.values()] for name, lat in LATS.items()}
    lines = ([shapely.LineString(points).wkb_hex, name] for name, points in streets.items())
    areas = iter([[shapely.box(-75.185, 39.945, -75.175, 39.955).wkb_hex, "Chinatown"]])
    layers = [
        ("streets", InputTable("streets", ["name"], lines)),
        ("areas", InputTable("neighbourhoods", ["name"], areas)),
    ]
    build_gazetteer(GazetteerSources(layers), path)
    return Geocoder(path)


@pytest.mark.parametrize(
    "text",
    [
        f"{{{INTERSECTION}}}",
        f"Crash at {{{INTERSECTION}}} this morning, with long delays in both directions.",
        f"{FILLER}It happened at {{{INTERSECTION}}}.",
        f"{{{INTERSECTION}, [a Philadelphia], [a PA] [z 19104]}}",
        f"{{{INTERSECTION}, [a Philadelpia], [a PA]}}",
        f"{{{INTERSECTION} in [a Chinatown]}}",
        f"{{Philadelphia}} police said Pat, 40, of {{Tucson}}, was hurt.\n{FILLER}It happened at {{{INTERSECTION}}}.",
    ],
)
def test_intersection_in_region_is_matched(geocode, local, text):
    placement = geocode(text, local)[-1]
    place = placement.place
    assert (place.precision, placement.is_primary) == ("intersection", True)
    assert (place.lat, place.lon) == pytest.approx((39.95, -75.18), abs=1e-4)
    assert place.name.endswith(", Philadelphia, Pennsylvania, United States")


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        (f"{{{INTERSECTION}, [a Tucson]}}", ""),
        (f"{{{INTERSECTION}, [a Camden], [a NJ]}}", ""),
        (f"{{{INTERSECTION}, [a Upper Darby], [a PA]}}", ""),
        (f"{{{INTERSECTION}, [a Philadelphia], [a Mississippi]}}", ""),
        (f"{{{INTERSECTION}, [a Springfield]}}", ""),
        (f"{{{INTERSECTION}, [a Xqzzyton]}}", ""),
        (f"{{{INTERSECTION}, [a Xqzzyton], [a PA]}}", ""),
        (f"{{{INTERSECTION}, [a Ohio]}}", ""),
        (f"{{{INTERSECTION} [z 85701]}}", ""),
        (f"{{{INTERSECTION} [z 08102]}}", ""),
        (f"{{[v Camden], {INTERSECTION}}}", ""),
        (f"{{[v Tucson], {INTERSECTION}}}", ""),
        (f"{{{INTERSECTION}}}", "Tucson"),
        (f"{{Tucson}} police closed {{{INTERSECTION}}}.", ""),
        (f"The Tucson Police Department was called.\n{FILLER}It happened at {{{INTERSECTION}}}.", ""),
        (f"{{Philadelphia}} was calm.\n{FILLER}In {{Pittsburgh}}, cars crashed at {{{INTERSECTION}}}.", ""),
        (f"{{TUCSON}} - Cars crashed at {{{INTERSECTION} in [a Chinatown]}}.", ""),
        (f"{FILLER}It happened on {{[s Elm Street]}}.", ""),
    ],
)
def test_street_outside_region_is_not_matched(geocode, local, text, hint):
    placement = geocode(text, local, hint)[-1]
    assert placement.reason or placement.place.geocoder == "world"


def test_area_near_street_is_matched_as_cross_street(geocode, local):
    [placement] = geocode("A car overturned on {[s 3rd Street] near [a Ash]} last night.", local)
    assert placement.place.precision == "intersection"


@pytest.mark.parametrize("cell", ["{} (rear door)", "{} 215-555-0100", "{}, side gate"])
def test_note_in_cell_does_not_lose_intersection(local, cell):
    document = Document("1", "text", cell.format("Oak Avenue and 3rd Street"))
    [mapped] = geocode_location_strings([document], local, Settings(), lambda literal: literal)
    assert mapped.placements[0].place.precision == "intersection"


def test_cells_that_share_a_street_or_a_locality_keep_their_own_results(local):
    suffixes = {"": True, ", Philadelphia, PA 19104": True, ", PA": True, ", Tucson": False, " 85701": False}
    cells = [
        (
            Document("1", "text", f"Oak Avenue & {street}{suffix}", hint=hint),
            lat,
            is_inside and (bool(suffix) or not hint),
        )
        for street, lat in LATS.items()
        for suffix, is_inside in suffixes.items()
        for hint in ("", "Tucson")
        if not (hint and suffix == ", PA")
    ]
    results = geocode_location_strings([cell for cell, *_ in cells], local, Settings(), lambda literal: literal)
    for mapped, (cell, lat, is_inside) in zip(results, cells, strict=True):
        [placement] = mapped.placements
        assert placement.mention.text == cell.text
        is_matched = placement.place is not None and placement.place.precision == "intersection"
        assert is_matched == is_inside, cell
        assert not is_matched or placement.place.lat == pytest.approx(lat)


def test_local_area_has_shape_and_containers(geocode, local):
    place = geocode("Crowds filled {Chinatown}.", local)[0].place
    assert place.name == "Chinatown, Philadelphia, Pennsylvania, United States"
    assert shapely.from_wkb(place.shape).bounds == pytest.approx((-75.185, 39.945, -75.175, 39.955))


def test_local_area_does_not_match_homonym_in_other_city(geocode, local):
    place = geocode("{SAN FRANCISCO} - Crowds filled {Chinatown}.", local)[-1].place
    assert place is None or place.admin1 == "California"


def test_search_places_finds_local_streets_intersections_and_areas(local):
    assert local.search_places("oak av", 3)[0].place_type == "street"
    assert local.search_places("Oak Avenue and 3rd Street", 3)[0].precision == "intersection"
    assert local.search_places("chinat", 3)[0].geocoder == "local"


def test_user_defined_place_outranks_world_gazetteer(geocode, tmp_path):
    with write_gazetteer(tmp_path / "own.gpkg") as writer:
        writer.add_entry(Entry("Paris", "venue", "paddock", -31.0, 150.0, 100, is_user_defined=True), ["Top Shed"])
    geocoder = Geocoder(tmp_path / "own.gpkg")
    placements = geocode("Sheep went from {Paris} to the {[v Top Shed]}.", geocoder)
    assert [(item.place.lat, item.place.precision) for item in placements] == [(-31.0, "venue")] * 2
    assert geocode("{[a Paris], [a France]}", geocoder)[0].place.country == "France"


def test_random_parts_give_valid_placements(geocode, local, world):
    words = ["Paris", "PA", "Oak Avenue", "3rd Street", "Philadelphia", "19104", "two miles north", "Chinatown", "?"]
    words += ["Nile", "St.", "北京", "Heathrow Airport", "Pike County Jail", "The", "Antarctica", "Fiji", "x" * 300]
    links = [", ", " near ", " and ", "'s ", " ", " of "]
    generator = random.Random(1)

    def create_mention():
        parts = [f"[{generator.choice('vnsaaagzd')} {generator.choice(words)}]" for _ in range(generator.randint(1, 4))]
        return "{" + generator.choice(links).join(parts) + "}"

    for _ in range(400):
        text = generator.choice([" - ", " counties\n", FILLER]).join(
            create_mention() for _ in range(generator.randint(1, 4))
        )
        placements = geocode(text, generator.choice([local, world]), generator.choice(["", "", *words]))
        placed = [item.place for item in placements if item.place]
        assert sum(item.is_primary for item in placements) == any(
            item.place and not item.is_incidental for item in placements
        )
        assert all(item.place or item.reason for item in placements)
        assert all(0 < item.confidence <= 1 and item.radius_m > 0 and abs(item.lat) <= 90 for item in placed)
