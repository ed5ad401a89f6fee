"""Accuracy of `geocode` on lists of location strings: python -m placelens.benchmarks.locations SUITE.csv.gz..."""

from __future__ import annotations

import argparse
from pathlib import Path

from placelens.engine.core.feedback import NULL_FEEDBACK
from placelens.engine.core.records import DOUBTFUL_THRESHOLD, Document, Place
from placelens.engine.core.settings import Settings
from placelens.engine.operations.mapping import geocode_documents

from .data_files import Record, read_records
from .scoring import compute_error_m, compute_fraction

_RADIUS_MARGIN = 1.5


def is_correct(place: Place | None, row: Record) -> bool:
    """A row without `lat` is not a location, and must stay unmatched."""
    return compute_error_m(place, row) <= 1000 * float(row["within_km"]) if row["lat"] else place is None


def is_confidently_wrong(place: Place | None, row: Record) -> bool:
    """A place outside the tolerance is only coarse, not wrong, if its radius accounts for the error."""
    if place is None or place.confidence < DOUBTFUL_THRESHOLD or is_correct(place, row):
        return False
    return not row["lat"] or compute_error_m(place, row) > _RADIUS_MARGIN * place.radius_m


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", type=Path, nargs="+", help="tables of query, lat, lon and within_km")
    for path in parser.parse_args().suites:
        rows = read_records(path)
        documents = (Document(str(index), path.name, row["query"]) for index, row in enumerate(rows))
        results = geocode_documents(documents, Settings(), NULL_FEEDBACK)
        places = [mapped.placements[0].place if mapped.placements else None for mapped in results]
        print(
            f"{path.name}: {len(rows)} rows, within tolerance {compute_fraction(map(is_correct, places, rows))},"
            f" wrong and confident {compute_fraction(map(is_confidently_wrong, places, rows))}"
        )


if __name__ == "__main__":
    main()
