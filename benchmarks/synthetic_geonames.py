"""Synthesizes GeoNames' dump/allCountries.zip, for timing `downloadplaces` and mapping with its result.

    python -m placelens.benchmarks.synthetic_geonames 13000000 export/dump/allCountries.zip

Each feature lies near a random town of the world gazetteer. A third take the name of another town, with a Zipf
distribution, so that common names have thousands of features, as in the real dump.
"""

from __future__ import annotations

import argparse
import random
import zipfile
from itertools import accumulate
from pathlib import Path

from placelens.engine.gazetteer.world import open_world

_BATCH_SIZE = 10_000
_SHARED_NAME_FRACTION = 1 / 3
_ZIPF_OFFSET = 200
_SYLLABLES = [consonant + vowel for consonant in "bcdfgklmnprstvz" for vowel in ("a", "e", "i", "o", "u", "é", "an")]
_FEATURE_CODES = {"P\tPPL": 38, "S\tSCH": 10, "S\tHTL": 10, "H\tSTM": 20, "T\tHLL": 14, "L\tLCTY": 4, "A\tADM3": 4}
_NAME_SUFFIXES = {"S\tSCH": " School", "S\tHTL": " Hotel", "H\tSTM": " Creek", "T\tHLL": " Hill"}


def write_dump(row_count: int, output: Path) -> None:
    generator = random.Random(1)
    world = open_world()
    fids = [fid for (fid,) in world.query_rows("SELECT fid FROM places WHERE place_type = 'town'")]
    towns = list(filter(None, map(world.get_entry, fids)))
    names = [town.name for town in sorted(towns, key=lambda town: -town.population)]
    name_weights = list(accumulate(1 / (rank + _ZIPF_OFFSET) for rank in range(len(names))))
    country_codes = world.country_codes
    with (
        zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("allCountries.txt", "w", force_zip64=True) as file,
    ):
        for first_id in range(0, row_count, _BATCH_SIZE):
            shared_names = generator.choices(names, cum_weights=name_weights, k=_BATCH_SIZE)
            codes = generator.choices(list(_FEATURE_CODES), list(_FEATURE_CODES.values()), k=_BATCH_SIZE)
            lines = []
            for row_id, (name, code) in enumerate(zip(shared_names, codes, strict=True), first_id):
                if generator.random() > _SHARED_NAME_FRACTION:
                    name = "".join(generator.choices(_SYLLABLES, k=4)).title()
                name += _NAME_SUFFIXES.get(code, "")
                aliases = f"{name},{name}ka,Ново {name},Al {name}" if row_id % 3 == 0 else ""
                town = generator.choice(towns)
                position = f"{town.lat + generator.uniform(-0.2, 0.2):.5f}\t{town.lon * 0.999:.5f}"
                divisions = f"{country_codes.get(town.country, '')}\t\t{row_id % 20:02}\t{row_id % 7}\t\t"
                lines.append(
                    f"{row_id + 50_000_000}\t{name}\t{name.replace('é', 'e')}\t{aliases}\t{position}\t{code}"
                    f"\t{divisions}\t0\t\t100\tUTC\t2026-01-01\n"
                )
            file.write("".join(lines).encode())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("row_count", type=int)
    parser.add_argument("output", type=Path)
    write_dump(**vars(parser.parse_args()))
