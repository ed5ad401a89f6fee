"""Measures the fraction of a city's known locations that a Nominatim server geocodes within 150 m.

python -m placelens.benchmarks.services URL TRUTH.csv
"""

from __future__ import annotations

import argparse
import csv
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from statistics import mean

from placelens.engine.addresses.address_parser import parse_location, parse_names
from placelens.engine.geometry.geodesy import compute_distance_m
from placelens.engine.services.geocoder import OnlineGeocoder

MAX_ERROR_M = 150


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url", help="your own Nominatim server")
    parser.add_argument("truth", type=Path, help="a table of kind, query, lat and lon")
    options = parser.parse_args()
    outcomes: dict[str, list[bool]] = defaultdict(list)
    service = {"name": "nominatim", "url": options.url, "accept_terms": True}
    with options.truth.open(encoding="utf-8", newline="") as file, closing(OnlineGeocoder(service)) as geocoder:
        for row in csv.DictReader(file):
            place = geocoder.geocode_mention(parse_location(row["query"]) or parse_names(row["query"])[0], None)
            is_correct = bool(
                place and compute_distance_m(place.lat, place.lon, float(row["lat"]), float(row["lon"])) <= MAX_ERROR_M
            )
            outcomes["all"].append(is_correct)
            outcomes[row["kind"]].append(is_correct)
            outcomes["misleading"].append(bool(place and not is_correct and place.precision not in ("street", "area")))
    for name, values in outcomes.items():
        print(f"{name}: {mean(values):.3f} of {len(values)}")


if __name__ == "__main__":
    main()
