"""Repeats the FGST-L paper's experiments: python -m placelens.benchmarks.poi_paper DATA/tips REPORT.html

Compares the methods, then sweeps θ and the number of tips per venue. Models are trained on tips_train and tested on
tips_dev. no_location supplies the texts on which a method should abstain.
"""

from __future__ import annotations

import argparse
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from markupsafe import Markup

from placelens.engine.core.ranking_options import METHODS, RankingOptions
from placelens.engine.evaluation.metrics import AccuracyMetrics, EvaluationSample, Prediction, compute_metrics
from placelens.engine.evaluation.report import format_percent
from placelens.engine.geometry.geodesy import LatLon
from placelens.engine.poi.ranker import Ranker
from placelens.engine.reports.line_chart import Axis, render_line_chart
from placelens.engine.reports.page import Cell, format_value, render_element, render_table, write_page

from .poi_data import CITIES, Row, read_rows, train_from_rows

THETAS = (0, 0.1, 0.2, 0.3, 0.35, 0.4, 0.5, 0.6, 0.7)
TIPS_PER_VENUE_LIMITS = (1, 2, 5, 10, 20, 40)
HINT_FILTER_METHODS = ("fgst-l", "fgst-l-printed", "frv")

TestSet = list[tuple[str, LatLon | None]]


def train_ranker(venues: list[Row], tips: list[Row]) -> Ranker:
    with tempfile.TemporaryDirectory() as directory:
        model_path = Path(directory, "city.poi")
        train_from_rows(venues, tips, model_path)
        return Ranker(model_path)


def evaluate_ranker(ranker: Ranker, test_set: TestSet, options: RankingOptions) -> AccuracyMetrics:
    results = ranker.rank_texts([text for text, _ in test_set], options)
    samples = []
    for (_, true_position), result in zip(test_set, results, strict=True):
        place = result.best_place
        prediction = Prediction(LatLon(place.lat, place.lon), radius_m=place.radius_m) if place else None
        samples.append(EvaluationSample(true_position, prediction))
    return compute_metrics(samples)


def evaluate_without_abstention(
    ranker: Ranker, test_set: TestSet, method: str, theta: float | None = None
) -> AccuracyMetrics:
    """Only the hint filter, if `theta` is given, can reject a text."""
    return evaluate_ranker(ranker, test_set, RankingOptions(min_confidence=0, method=method, theta=theta))


def report_table(title: str, headings: Sequence[str], rows: Sequence[Sequence[Cell]]) -> list[Markup]:
    """Print the table, and return it as HTML."""
    print(f"\n{title}", *(" | ".join(map(format_value, row)) for row in (headings, *rows)), sep="\n", flush=True)
    return [render_element("h3", title), render_table(headings, rows)]


def compare_methods(ranker: Ranker, positives: TestSet, negatives: TestSet) -> list[Markup]:
    rows = []
    for method in METHODS:
        forced = evaluate_without_abstention(ranker, positives, method)
        default = evaluate_ranker(ranker, positives, RankingOptions(method=method))
        false_positive_rate = evaluate_ranker(ranker, negatives, RankingOptions(method=method)).answered
        rates = default.answered, default.right_when_answered, false_positive_rate, default.within_radius
        rows.append(
            [method, format_percent(forced.acc_1km), forced.mean_km, forced.median_km, *map(format_percent, rates)]
        )
    headings = "Method", "Accuracy@1km", "Mean km", "Median km", "Answered", "Right", "Placeless answered", "In radius"
    return report_table("Answering everything (three columns), and by default (four)", headings, rows)


def sweep_theta(ranker: Ranker, positives: TestSet, negatives: TestSet) -> list[Markup]:
    # The paper's Foursquare test set has equally many texts with and without a location.
    test_set = positives[: len(negatives)] + negatives[: len(positives)]
    series = {}
    rows: list[list[Cell]] = []
    for method in HINT_FILTER_METHODS:
        sweep = [evaluate_without_abstention(ranker, test_set, method, theta) for theta in THETAS]
        series[method] = [(theta, metrics.paper_acc_1km or 0) for theta, metrics in zip(THETAS, sweep, strict=True)]
        rows += [
            [f"{method}, accuracy", *(format_percent(metrics.paper_acc_1km) for metrics in sweep)],
            [f"{method}, answered", *(format_percent(metrics.answered) for metrics in sweep)],
            [f"{method}, mean km", *(metrics.mean_km for metrics in sweep)],
        ]
    chart = render_line_chart(series, Axis("θ", THETAS), Axis("Accuracy@1km in the paper's sense"))
    return [*report_table("θ swept, on as many placeless texts as tips", ["θ", *map(str, THETAS)], rows), chart]


def sweep_tips_per_venue(venues: list[Row], tips: list[Row], test_set: TestSet) -> list[Markup]:
    tip_counts: Counter[str] = Counter()
    ordinals = []
    for tip in tips:
        tip_counts[tip["venue_id"]] += 1
        ordinals.append(tip_counts[tip["venue_id"]])
    limits = [limit for limit in TIPS_PER_VENUE_LIMITS if limit <= max(ordinals)]
    series: dict[str, list[tuple[float, float]]] = {method: [] for method in METHODS}
    for limit in limits:
        ranker = train_ranker(venues, [tip for tip, ordinal in zip(tips, ordinals, strict=True) if ordinal <= limit])
        for method, points in series.items():
            points.append((limit, evaluate_without_abstention(ranker, test_set, method).acc_1km or 0))
    rows = [[method, *(format_percent(accuracy) for _, accuracy in points)] for method, points in series.items()]
    x_axis, y_axis = Axis("Tips per venue, at most", limits, is_logarithmic=True), Axis("Accuracy@1km", (0, 0.2, 0.4))
    chart = render_line_chart(series, x_axis, y_axis)
    return [*report_table("Tips per venue swept", ["Tips", *map(str, limits)], rows), chart]


def parse_position(row: Row) -> LatLon:
    return LatLon(float(row["lat"]), float(row["lon"]))


def run_experiments(directory: Path, negatives: TestSet, sweep_size: int) -> list[Markup]:
    venues, tips = read_rows(directory / "venues.csv.gz"), read_rows(directory / "tips_train.csv.gz")
    positions = {venue["venue_id"]: parse_position(venue) for venue in venues}
    positives: TestSet = [(tip["text"], positions[tip["venue_id"]]) for tip in read_rows(directory / "tips_dev.csv.gz")]
    print(f"\n# {directory.name}")
    ranker = train_ranker(venues, tips)
    sections = [render_element("h2", directory.name), *compare_methods(ranker, positives, negatives)]
    if (posts_path := directory / "posts.csv.gz").exists():
        posts: TestSet = [(row["text"], parse_position(row)) for row in read_rows(posts_path)]
        rows = [[name, format_percent(evaluate_without_abstention(ranker, posts, name).acc_1km)] for name in METHODS]
        sections += report_table("Posts from another platform", ["Method", "Accuracy@1km"], rows)
    sections += sweep_theta(ranker, positives, negatives)
    return sections + sweep_tips_per_venue(venues, tips, positives[:sweep_size])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tips", type=Path, help="the directory with the cities' venues and tips")
    parser.add_argument("report", type=Path)
    parser.add_argument("--sweep-size", type=int, default=2000, help="test texts for each number of tips per venue")
    arguments = parser.parse_args()
    negatives: TestSet = [(row["text"], None) for row in read_rows(arguments.tips / "no_location.csv.gz")]
    sections = [
        section
        for city in CITIES
        for section in run_experiments(arguments.tips / city, negatives, arguments.sweep_size)
    ]
    write_page(arguments.report, "The experiments of the FGST-L paper", *sections)


if __name__ == "__main__":
    main()
