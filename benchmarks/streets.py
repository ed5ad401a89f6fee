"""Accuracy, calibration and speed of street-level matching, without QGIS, the tagger or the world gazetteer.

    python -m placelens.benchmarks.streets TRUTH.csv GAZETTEER.gpkg [--misses]

TRUTH.csv has the columns kind, query, lat and lon.
"""

from __future__ import annotations

import argparse
import json
import time
from collections import Counter
from pathlib import Path

from placelens.engine.addresses.address_parser import parse_location, parse_names
from placelens.engine.core.records import Place
from placelens.engine.gazetteer.reader import Gazetteer
from placelens.engine.geocoding.local.matcher import LocalMatcher
from placelens.engine.geocoding.mention_resolver import MIN_LOCAL_CONFIDENCE

from .data_files import Record, read_records
from .scoring import compute_error_m, compute_fraction

CONFIDENCE_BANDS = ((0.3, 0.6), (0.6, 0.8), (0.8, 0.95), (0.95, 1.0))
MAX_CORRECT_ERROR_M = 500
MAX_PRECISE_ERROR_M = 150
MIN_MISLEADING_ERROR_M = 1000


def match_cell(matcher: LocalMatcher, text: str) -> Place | None:
    """Return the most confident of the precise matches of the cell's parses, or else of all their matches."""
    parsed = parse_location(text, matcher.locale)
    mentions = [parsed] if parsed else []
    if parsed is None or parsed.kind == "street":
        mentions += parse_names(text, matcher.locale)
    places = [place for mention in mentions for place in matcher.match(mention)[:1]]
    places = [place for place in places if place.confidence >= MIN_LOCAL_CONFIDENCE]
    return max(places, key=lambda place: (place.precision not in ("street", "area"), place.confidence), default=None)


def score_places(rows: list[Record], placed_rows: list[tuple[Place, Record]]) -> dict[str, float]:
    """A place of street or area precision is neither correct nor misleading."""
    precise = [
        (compute_error_m(place, row), row) for place, row in placed_rows if place.precision not in ("street", "area")
    ]
    correct_counts = Counter(row["kind"] for error_m, row in precise if error_m <= MAX_PRECISE_ERROR_M)
    row_counts = Counter(row["kind"] for row in rows)
    return {
        "within_150m": round(correct_counts.total() / len(rows), 3),
        **{kind: round(correct_counts[kind] / row_counts[kind], 3) for kind in sorted(row_counts)},
        "misleading": round(sum(error_m > MIN_MISLEADING_ERROR_M for error_m, _ in precise) / len(rows), 3),
        "within_radius": compute_fraction(compute_error_m(place, row) <= place.radius_m for place, row in placed_rows),
    }


def print_calibration(placed_rows: list[tuple[Place, Record]]) -> None:
    for low, high in CONFIDENCE_BANDS:
        if band := [(place, row) for place, row in placed_rows if low <= place.confidence < high]:
            correct_count = sum(
                compute_error_m(place, row) <= max(MAX_CORRECT_ERROR_M, place.radius_m) for place, row in band
            )
            mean = sum(place.confidence for place, _ in band) / len(band)
            print(f"confidence {low}-{high}: n={len(band)}, mean {mean:.2f}, correct {correct_count / len(band):.2f}")
    for precision in sorted({place.precision for place, _ in placed_rows}):
        is_covered = [
            compute_error_m(place, row) <= place.radius_m for place, row in placed_rows if place.precision == precision
        ]
        print(f"{precision}: {len(is_covered)} answers, within their radius {sum(is_covered) / len(is_covered):.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("truth", "gazetteer"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--misses", action="store_true", help="list the rows that are not placed within 150 m")
    arguments = parser.parse_args()
    rows = read_records(arguments.truth)

    start_time = time.process_time()
    matcher = LocalMatcher(Gazetteer(arguments.gazetteer))
    open_time = time.process_time()
    places = {text: match_cell(matcher, text) for text in dict.fromkeys(row["query"] for row in rows)}
    seconds = time.process_time() - open_time

    placed_rows = [(place, row) for row in rows if (place := places[row["query"]])]
    print(json.dumps(score_places(rows, placed_rows)))
    print_calibration(placed_rows)
    print(f"opened in {open_time - start_time:.3f} s; {len(places) / seconds:,.0f} strings per CPU second")
    for row in rows if arguments.misses else ():
        place = places[row["query"]]
        if place is None:
            print(f"{row['query']} -> nothing")
        elif place.precision in ("street", "area") or compute_error_m(place, row) > MAX_PRECISE_ERROR_M:
            print(f"{row['query']} -> {place.name} ({place.confidence:.2f}) {compute_error_m(place, row):.0f} m")


if __name__ == "__main__":
    main()
