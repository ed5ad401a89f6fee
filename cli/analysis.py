"""The subcommands `coverage` and `evaluate`."""

import argparse
import json
from dataclasses import fields
from pathlib import Path

from ..engine.core.output_schema import COVERAGE_COLUMNS
from .invocation import InputPath, Invocation
from .options import Commands, add_command, add_layer_output


def add_commands(commands: Commands) -> None:
    summary = "count mapped mentions and documents for each of your areas"
    example = "--points stories.gpkg --areas wards.shp --population-field pop -o coverage.geojson --report report.html"
    parser = add_command(commands, "coverage", _run_coverage, summary, example)
    add = parser.add_argument
    add("--points", type=InputPath, required=True, metavar="LAYER", help="the points of a Placelens run")
    add("--areas", type=InputPath, required=True, metavar="LAYER", help="your polygons")
    add("--polygons", type=InputPath, metavar="LAYER", help="the outlines from the same run")
    add("--population-field", default="", metavar="NAME", help="the column with each area's population")
    add("--name-field", default="", metavar="NAME", help="the column with each area's name")
    add("--group-field", default="", metavar="NAME", help="a column of the points, such as the outlet or a date")
    add("--count-duplicates", action="store_true", help="also count reprints")
    add("--count-datelines", action="store_true", help="also count datelines")
    add("--count-inferred", action="store_true", help="also count places that a PoI model inferred")
    add("--count-incidental", action="store_true", help="also count destinations and residences")
    add("--count-doubtful", action="store_true", help="also count doubtful points and fallbacks")
    add("--primary-only", action="store_true", help="count only the primary mention of each document")
    add("--report", type=Path, metavar="FILE.html", help="also write a report")
    add_layer_output(parser, "the areas with their counts", by_group="the counts for each area and group")

    summary = "compare predicted points with true positions, and print the metrics as JSON"
    parser = add_command(commands, "evaluate", _run_evaluate, summary, "--points posts.gpkg --truth truth.csv")
    add = parser.add_argument
    add("--points", type=InputPath, required=True, metavar="LAYER", help="the predicted points")
    add("--truth", type=InputPath, required=True, metavar="LAYER", help="the true positions")
    add("--points-id", default="", metavar="NAME", help="the column with each point's key")
    add("--truth-id", default="", metavar="NAME", help="the column with each true position's key")
    add("-o", "--output", "--report", dest="report", type=Path, metavar="FILE.html", help="also write a report")


def _run_coverage(options: argparse.Namespace, invocation: Invocation) -> None:
    from ..engine.coverage.aggregation import CountingRules
    from ..engine.operations.coverage import CoverageOptions, compute_coverage

    rules = CountingRules(**{rule.name: getattr(options, rule.name) for rule in fields(CountingRules)})
    coverage_options = CoverageOptions(options.name_field, options.population_field, options.group_field, rules)
    flags = {"COVERAGE": "output", **({"BY_GROUP": "by_group"} if options.group_field or options.by_group else {})}
    with invocation.open_outputs(flags, *([("--report", options.report)] if options.report else [])) as outputs:
        report = outputs.stage_file(options.report) if options.report else None
        points, areas = invocation.resolve_input(options.points), invocation.resolve_input(options.areas, "geojson")
        result = compute_coverage(points, areas, options.polygons, coverage_options, report, invocation)
        columns = {"COVERAGE": COVERAGE_COLUMNS, "BY_GROUP": {"group": str, **COVERAGE_COLUMNS}}
        outputs.open_layers(columns, result.area_columns)
        for row in result.generate_rows(by_group="BY_GROUP" in flags):
            shape, *values = result.area_records[row["area"]]
            is_area = row["table"] == "OUTPUT"
            attributes = dict(zip(result.area_columns, values, strict=True))
            outputs.add_row(
                row | {"attributes": attributes} | ({"table": "COVERAGE", "shape": shape} if is_area else {})
            )


def _run_evaluate(options: argparse.Namespace, invocation: Invocation) -> None:
    from ..engine.operations.evaluation import evaluate_points

    if options.report:
        invocation.check_files(("--report", options.report))
    points, truth = invocation.resolve_input(options.points), invocation.resolve_input(options.truth)
    metrics = evaluate_points(points, truth, options.points_id, options.truth_id, options.report, invocation)
    print(json.dumps(metrics.to_outputs()))
