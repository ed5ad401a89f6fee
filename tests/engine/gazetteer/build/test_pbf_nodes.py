import random
from contextlib import chdir

import osmium
import pytest
from osmium.osm import mutable

from placelens.engine.core.feedback import NULL_FEEDBACK
from placelens.engine.core.records import Extent
from placelens.engine.gazetteer.build.pbf_nodes import iter_nodes_in_extent

EXTENT = Extent(-100, -40, 60, 70)


def write_random_nodes(path, seed, count, options=""):
    generator = random.Random(seed)
    # On Windows, osmium opens only paths within the code page.
    with chdir(path.parent), osmium.SimpleWriter(osmium.io.File(path.name, f"pbf{options}")) as writer:
        for node_id in sorted(generator.sample(range(-1000, 1 << 40), count)):
            location = generator.uniform(-180, 180), generator.uniform(-90, 90)
            writer.add_node(mutable.Node(id=node_id, location=location, tags={"name": "x"} if node_id % 3 else {}))
        writer.add_way(mutable.Way(id=1, nodes=[1, 2]))
    return path


@pytest.mark.parametrize(("count", "options"), [(1, ""), (9000, ""), (300, ",pbf_compression=none")])
def test_selected_nodes_equal_those_that_osmium_reads(tmp_path, count, options):
    path = write_random_nodes(tmp_path / "nodes.osm.pbf", count, count, options)
    with chdir(tmp_path):
        nodes = [(node.id, node.lon, node.lat) for node in osmium.FileProcessor(path.name, osmium.osm.NODE)]
    expected = [node for node in nodes if EXTENT.contains(node[2], node[1])]
    actual = iter_nodes_in_extent(path, EXTENT, NULL_FEEDBACK)
    assert [(node_id, round(lon, 7), round(lat, 7)) for node_id, lon, lat in actual] == expected


def test_corruption_raises_only_value_error(tmp_path):
    path = write_random_nodes(tmp_path / "nodes.osm.pbf", 1, 20, ",pbf_compression=none")
    content, generator, error_count = path.read_bytes(), random.Random(1), 0
    for _ in range(300):
        corrupted = bytearray(content)
        corrupted[generator.randrange(len(content))] = generator.randrange(256)
        path.write_bytes(corrupted)
        try:
            list(iter_nodes_in_extent(path, EXTENT, NULL_FEEDBACK))
        except ValueError:
            error_count += 1
    assert error_count
