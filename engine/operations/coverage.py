"""Counts mapped mentions and documents for each of a user's areas."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..core.feedback import NULL_FEEDBACK, Feedback
from ..core.input_table import Record, TableSource
from ..core.output_schema import Columns, Row
from ..coverage.aggregation import TOTAL_TITLES, CountingRules, CoverageCounter
from ..coverage.area_assignment import AreaIndex
from ..coverage.inputs import read_areas, read_outlines, read_point_batches
from ..coverage.metrics import (
    AreaCoverage,
    ChoroplethClass,
    compute_area_metrics,
    compute_quantile_classes,
)
from ..coverage.report import write_report
from ..layers.table_files import open_table


@dataclass(frozen=True)
class CoverageOptions:
    name_field: str = ""
    population_field: str = ""
    group_field: str = ""
    rules: CountingRules = field(default_factory=CountingRules)


@dataclass
class CoverageResult:
    areas: list[AreaCoverage]
    """In the order of the input table."""
    counter: CoverageCounter
    measure: str
    """The metric that `classes` divide."""
    classes: list[ChoroplethClass]
    area_columns: Columns
    area_records: list[Record]
    """The input table, for the outputs' attributes."""

    @property
    def totals(self) -> dict[str, int]:
        """The number of mentions counted, and of those excluded for each reason."""
        return {key: self.counter.totals[key] for key in TOTAL_TITLES}

    def generate_rows(self, by_group: bool) -> Iterator[Row]:
        """Yield a row of OUTPUT for each area, then one of BY_GROUP for each pair of group and area.

        A row's `area` is its area's index.
        """
        for index, area in enumerate(self.areas):
            yield {"table": "OUTPUT", "area": index, **area.metrics.to_row()}
        for group, counts in sorted(self.counter.by_group.items()) if by_group else ():
            for index, area in enumerate(self.areas):
                metrics = compute_area_metrics(counts[index], area.population, area.square_meters)
                yield {"table": "BY_GROUP", "area": index, "group": group or None, **metrics.to_row()}


def compute_coverage(
    points: TableSource,
    areas: TableSource,
    polygons: TableSource | None,
    options: CoverageOptions,
    report: Path | None = None,
    feedback: Feedback = NULL_FEEDBACK,
) -> CoverageResult:
    """`points` and `polygons` are outputs of one mapping run."""
    area_table = open_table(areas, (), NULL_FEEDBACK)
    area_records = list(area_table.records)
    input_areas = read_areas(area_table.fields, area_records, options.name_field, options.population_field)
    outlines = (
        {}
        if polygons is None
        else read_outlines(open_table(polygons, ["place_id"], NULL_FEEDBACK, default_layer="polygons"))
    )
    index = AreaIndex([area.shape for area in input_areas], [area.aliases for area in input_areas], outlines)
    counter = CoverageCounter(index, options.rules)
    point_table = open_table(points, ["doc_id"], feedback, default_layer="points")
    for batch in read_point_batches(point_table, options.group_field, options.rules.primary_only):
        counter.add_points(batch)
    for warning in counter.warnings:
        feedback.info(warning)

    covered_areas = [
        AreaCoverage(area.name, shape, area.population, size, compute_area_metrics(count, area.population, size))
        for area, shape, size, count in zip(
            input_areas, index.shapes, index.square_meters.tolist(), counter.by_area, strict=True
        )
    ]
    measure = "rate_10k" if any(area.population for area in covered_areas) else "documents"
    classes = compute_quantile_classes([area.metrics.get_value(measure) or 0 for area in covered_areas])
    if report:
        write_report(report, covered_areas, counter, measure, classes)
    result = CoverageResult(covered_areas, counter, measure, classes, area_table.get_columns(), area_records)
    totals = (f"{TOTAL_TITLES[key]}: {count:,}" for key, count in result.totals.items() if count or key == "counted")
    feedback.info(f"Mentions. {'; '.join(totals)}")
    return result
