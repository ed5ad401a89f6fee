"""Computes coverage. `tables` are AREAS, optionally POLYGONS, and POINTS. A summary precedes the output rows."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict

from ..core.feedback import Feedback
from ..coverage.aggregation import CountingRules
from ..coverage.metrics import NO_RATE_COLOR, UNCOVERED_COLOR
from ..operations.coverage import CoverageOptions, compute_coverage
from . import Json
from .inputs import decode_path, decode_tables


def run(options: Json, inputs: Iterator[Json], feedback: Feedback) -> Iterator[Json]:
    areas, *polygons, points = decode_tables(options["tables"], inputs)
    coverage_options = CoverageOptions(**options["fields"], rules=CountingRules(**options["rules"]))
    outlines = polygons[0] if polygons else None
    result = compute_coverage(points, areas, outlines, coverage_options, decode_path(options["report"]), feedback)
    yield {
        "totals": result.totals,
        "uncovered": sum(area.metrics.is_uncovered for area in result.areas),
        "legend": {
            "field": result.measure,
            "classes": list(map(asdict, result.classes)),
            "uncovered": UNCOVERED_COLOR,
            "no_rate": NO_RATE_COLOR,
        },
    }
    yield from result.generate_rows(options["by_group"])
