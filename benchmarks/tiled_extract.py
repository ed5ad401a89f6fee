"""Synthesizes a large OpenStreetMap extract from shifted copies of a small one, for timing gazetteer builds.

python benchmarks/tiled_extract.py aachen.osm.pbf 100 large.osm.pbf
"""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from math import ceil, sqrt
from pathlib import Path
from typing import Any

import numpy as np
import osmium
from osmium.osm import mutable

_ID_STEP = 20_000_000_000
_BOUNDS_PERCENTILES = (0.5, 99.5)


def write_tiled_extract(source: Path, copy_count: int, output: Path) -> None:
    def read_elements(entity: Any) -> Iterator[Any]:
        return iter(osmium.FileProcessor(source, entity))

    nodes = [(n.id, n.lon, n.lat, dict(n.tags)) for n in read_elements(osmium.osm.NODE)]
    ways = [(w.id, [n.ref for n in w.nodes], dict(w.tags)) for w in read_elements(osmium.osm.WAY)]
    relations = [
        (r.id, [(m.type, m.ref, m.role) for m in r.members], dict(r.tags)) for r in read_elements(osmium.osm.RELATION)
    ]
    (west, south), (east, north) = np.percentile([node[1:3] for node in nodes], _BOUNDS_PERCENTILES, axis=0).tolist()
    print(f"The first copy spans {west:.4f},{south:.4f},{east:.4f},{north:.4f} and has {len(nodes):,} nodes.")
    id_offsets = range(0, copy_count * _ID_STEP, _ID_STEP)
    with osmium.SimpleWriter(str(output), overwrite=True) as writer:
        for index, offset in enumerate(id_offsets):
            row, column = divmod(index, ceil(sqrt(copy_count)))
            lon_shift, lat_shift = column * (east - west), row * (north - south)
            for node_id, lon, lat, tags in nodes:
                location = lon + lon_shift, lat + lat_shift
                writer.add_node(mutable.Node(id=node_id + offset, location=location, tags=tags))
        for offset in id_offsets:
            for way_id, node_ids, tags in ways:
                writer.add_way(mutable.Way(id=way_id + offset, nodes=[ref + offset for ref in node_ids], tags=tags))
        for offset in id_offsets:
            for relation_id, members, tags in relations:
                shifted = [(kind, ref + offset, role) for kind, ref, role in members]
                writer.add_relation(mutable.Relation(id=relation_id + offset, members=shifted, tags=tags))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("copy_count", type=int)
    parser.add_argument("output", type=Path)
    write_tiled_extract(**vars(parser.parse_args()))
