from contextlib import chdir

import osmium
import pytest
import shapely
from osmium.osm import mutable

from placelens.engine.core.errors import InputError


def parse_tags(text):
    return dict(pair.split("=") for pair in text.split(", ") if pair)


@pytest.fixture
def write_extract(grid, tmp_path):
    """Write nodes (x, y, tags), ways (node ids, tags) and relations (members, tags), each numbered from 1."""

    def write(nodes, ways=(), relations=(), name="village.osm.pbf"):
        # On Windows, osmium opens only paths within the code page.
        with chdir(tmp_path), osmium.SimpleWriter(name) as writer:
            for index, (x, y, tags) in enumerate(nodes, 1):
                writer.add_node(mutable.Node(id=index, location=grid.get_lon_lat(x, y), tags=parse_tags(tags)))
            for index, (node_ids, tags) in enumerate(ways, 1):
                writer.add_way(mutable.Way(id=index, nodes=node_ids, tags=parse_tags(tags)))
            for index, (members, tags) in enumerate(relations, 1):
                writer.add_relation(mutable.Relation(id=index, members=members, tags=parse_tags(tags)))
        return tmp_path / name

    return write


@pytest.mark.parametrize("name", ["village.osm", "village.osm.pbf"])
def test_streets_addresses_venues_and_areas_are_imported(build, grid, write_extract, name):
    pub = "name=The Plough, amenity=pub, addr:housenumber=7;9, addr:street=Church Lane, addr:postcode=LE15 6AL"
    nodes = [
        (0, 0, ""), (2, 0, ""), (4, 0, "highway=motorway_junction, ref=12"), (2, 2, ""),
        (-5, -5, ""), (9, -5, ""), (9, 9, ""), (-5, 9, ""),
        (1, 1, "place=village, name=Kiln End"), (2.1, 1, pub), (3, 1, "railway=station, name=Kiln End"),
    ]  # fmt: skip
    ways = [
        ([1, 2, 3, 99], "highway=trunk, name=Great North Road, ref=A1"),
        ([2, 4], "highway=residential, name=Church Lane, old_name=Gallows Lane"),
        ([5, 6, 7, 8, 5], ""),
        ([5, 7], "waterway=river, name=River Fen"),
    ]
    boundary = [("w", 3, "outer")], "type=boundary, boundary=administrative, admin_level=10, name=Kiln End"
    built = build(osm=[write_extract(nodes, ways, [boundary], name)])
    for text, x, y in [
        ("9 Church Ln", 2.1, 1),
        ("A1 and Gallows Lane", 2, 0),
        ("A1 at Junction 12", 4, 0),
        ("the Plough pub", 2.1, 1),
        ("Kiln End Station", 3, 1),
    ]:
        assert grid.compute_error_m(built.find_best_place(text), x, y) < 1, text
    [village] = built.find_entries("Kiln End")
    assert village.place_type == "town"
    area = shapely.from_wkb(built.gazetteer.get_shape(village.fid)).area
    assert area == pytest.approx(grid.create_box(-5, -5, 9, 9).area)
    assert built.find_best_place("Church Lane").town == "Kiln End"
    assert [built.find_entries(name)[0].label for name in ("River Fen", "LE156AL")] == ["natural", "postcode"]


def test_file_name_may_be_outside_the_code_page(build, write_extract, tmp_path):
    path = write_extract([(0, 0, "name=The Plough, amenity=pub")]).rename(tmp_path / "Łódź 東京.osm.pbf")
    assert build(osm=[path]).counts["venues"] == 1


def test_invalid_geometries_are_skipped_and_counted(build, write_extract):
    nodes = [(0, 0, ""), (1, 1, ""), (1, 0, ""), (0, 1, ""), (0, 0, "")]
    ways = [
        ([1, 2, 3, 4, 1], "name=Bow Tie Park, leisure=park"),
        ([1, 5], "name=Zero Length River, waterway=river"),
        ([1, 99], "name=Cut Off Road, highway=residential"),
        ([1, 3], "name=Mill Lane, highway=residential"),
    ]
    built = build(osm=[write_extract(nodes, ways)])
    assert built.counts["streets"] == 1
    assert not built.find_entries("Zero Length River")
    assert any("incomplete geometry: 3." in line for line in built.log)


def test_distant_waterways_with_one_name_are_separate_entries(build, write_extract):
    nodes = [(x, 0, "") for x in (0, 5, 6, 10, 100, 105)]
    ways = [([first, first + 1], "name=Mill Creek, waterway=stream") for first in (1, 3, 5)]
    assert len(build(osm=[write_extract(nodes, ways)]).find_entries("Mill Creek")) == 2


def test_names_in_other_languages_are_aliases(build, write_extract):
    venue = "amenity=pub, name=Y Llew Coch, name:en=Red Lion, name:zh-Hans=红狮, int_name=Llew, name:etymology=Leo"
    street = "highway=residential, name=Stryd Fawr, name:fr=Grande Rue"
    built = build(osm=[write_extract([(0, 0, venue), (1, 0, "")], [([1, 2], street)])])
    assert [bool(built.find_entries(name)) for name in ("Red Lion", "红狮", "Llew", "Leo")] == [True, True, True, False]
    assert built.find_best_place("Grande Rue").precision == "street"


@pytest.mark.parametrize(("way_tags", "relation_tags"), [("name=Mill Lane", ""), ("ref=B1", "name=Mill Lane")])
def test_associated_street_relation_supplies_street(build, grid, write_extract, way_tags, relation_tags):
    nodes = [(0, 0, ""), (9, 0, ""), (1, 1, "addr:housenumber=5"), (3, 1, ""), (4, 1, ""), (4, 2, ""), (3, 2, "")]
    nodes.append((8, 1, "addr:housenumber=9, addr:street=Kiln Road"))
    ways = [([1, 2], f"highway=residential, {way_tags}"), ([4, 5, 6, 7, 4], "building=yes, addr:housenumber=70")]
    members = [("w", 1, "street"), ("n", 3, "house"), ("w", 2, "house"), ("n", 8, "house")]
    built = build(osm=[write_extract(nodes, ways, [(members, f"type=associatedStreet, {relation_tags}")])])
    for text, x, y in [("5 Mill Lane", 1, 1), ("70 Mill Lane", 3.5, 1.5), ("9 Kiln Road", 8, 1)]:
        assert grid.compute_error_m(built.find_best_place(text), x, y) < 1, text


@pytest.mark.parametrize(
    ("method", "first", "last", "middle", "address_count"),
    [("even", "2", "10", "6", 5), ("odd", "9", "1", "5", 5), ("all", "1", "3", "2", 3), ("4", "2", "10", "6", 3),
     ("alphabetic", "7a", "7e", "7c", 5), ("even", "2", "202", "102", 26)],
)  # fmt: skip
def test_interpolation_way_yields_addresses_along_it(
    build, grid, write_extract, method, first, last, middle, address_count
):
    nodes = [(0, 0, f"addr:housenumber={first}"), (1, 1, ""), (2, 0, f"addr:housenumber={last}")]
    built = build(osm=[write_extract(nodes, [([1, 2, 3], f"addr:interpolation={method}, addr:street=Mill Lane")])])
    assert built.counts["addresses"] == address_count
    assert grid.compute_error_m(built.find_best_place(f"{middle} Mill Lane"), 1, 1) < 20


def test_surveyed_address_takes_precedence_over_interpolation(build, grid, write_extract):
    nodes = [(x, 0, f"addr:housenumber={number}, addr:street=Mill Lane") for x, number in ((0, 2), (2, 6), (0.2, 4))]
    built = build(osm=[write_extract(nodes, [([1, 2], "addr:interpolation=even")])])
    assert grid.compute_error_m(built.find_best_place("4 Mill Lane"), 0.2, 0) < 1


@pytest.mark.parametrize("name", ["village.osm", "village.osm.pbf"])
def test_truncated_extract_is_rejected(build, write_extract, name):
    path = write_extract([(x, 0, f"name=Stop {x}") for x in range(20)], name=name)
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(InputError, match="OpenStreetMap"):
        build(osm=[path])
