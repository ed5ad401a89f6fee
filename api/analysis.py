"""Measures coverage by area, and accuracy against true positions."""

from typing import TYPE_CHECKING, NamedTuple

from ..engine.core.output_schema import COVERAGE_COLUMNS
from .arguments import FEEDBACK, FilePath, Table, check_output, create_table_source
from .dataframes import create_geodataframe

if TYPE_CHECKING:
    from geopandas import GeoDataFrame
    from pandas import DataFrame

    from ..engine.evaluation.metrics import AccuracyMetrics


class Coverage(NamedTuple):
    areas: GeoDataFrame
    """Each area's metrics and attributes, in EPSG:4326."""
    by_group: DataFrame
    """The metrics for every pair of area and group. Empty without `group_field`."""
    totals: dict[str, int]
    """The number of mentions counted, and of those excluded for each reason."""


def compute_coverage(
    points: Table,
    areas: Table,
    *,
    polygons: Table | None = None,
    name_field: str = "",
    population_field: str = "",
    group_field: str = "",
    count_duplicates: bool = False,
    count_datelines: bool = False,
    count_inferred: bool = False,
    count_incidental: bool = False,
    count_doubtful: bool = False,
    primary_only: bool = False,
    report: FilePath | None = None,
) -> Coverage:
    """Count the mentions in `points` for each of `areas`, and write an HTML `report` if one is given."""
    import pandas

    from ..engine.coverage.aggregation import CountingRules
    from ..engine.operations import coverage

    rules = CountingRules(
        count_duplicates, count_datelines, count_inferred, count_incidental, count_doubtful, primary_only
    )
    result = coverage.compute_coverage(
        create_table_source(points, "points"),
        create_table_source(areas, "areas"),
        None if polygons is None else create_table_source(polygons, "polygons"),
        coverage.CoverageOptions(name_field, population_field, group_field, rules),
        check_output("report", report, [points, areas, polygons]) if report else None,
        FEEDBACK,
    )
    rows = list(result.generate_rows(by_group=bool(group_field)))
    if isinstance(areas, pandas.DataFrame):
        attributes = areas.drop(columns=areas.active_geometry_name)
    else:
        attributes = pandas.DataFrame([record[1:] for record in result.area_records], columns=list(result.area_columns))
    area_rows = [row | {"shape": result.area_records[row["area"]][0]} for row in rows[: len(result.areas)]]
    group_rows = rows[len(result.areas) :]
    groups = create_geodataframe(
        group_rows, {"group": str, **COVERAGE_COLUMNS}, attributes.iloc[[row["area"] for row in group_rows]]
    )
    return Coverage(
        create_geodataframe(area_rows, COVERAGE_COLUMNS, attributes), groups.drop(columns="geometry"), result.totals
    )


def evaluate_points(
    points: Table, truth: Table, *, points_id: str = "", truth_id: str = "", report: FilePath | None = None
) -> AccuracyMetrics:
    """Compare `points` with `truth`, joined by their key fields, and write an HTML `report` if one is given."""
    from ..engine.operations import evaluation

    sources = create_table_source(points, "points"), create_table_source(truth, "truth")
    report_path = check_output("report", report, [points, truth]) if report else None
    return evaluation.evaluate_points(*sources, points_id, truth_id, report_path, FEEDBACK)
