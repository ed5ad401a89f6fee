"""The HTML report of a comparison."""

from __future__ import annotations

import statistics
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, groupby
from operator import itemgetter
from pathlib import Path

from markupsafe import Markup

from ..reports.line_chart import Axis, render_line_chart
from ..reports.page import render_element, render_table, write_page
from .metrics import AccuracyMetrics, EvaluationSample, compute_metrics

_DISTANCES_KM = (0.01, 0.1, 1, 10, 100, 1000)
_CURVE_POINTS = 100
_CONFIDENCE_BIN_COUNT = 10
_MIN_BIN_SIZE = 5


def write_report(path: Path, samples: Sequence[EvaluationSample], metrics: AccuracyMetrics) -> None:
    sections = [
        *_render_summary(samples, metrics),
        *_render_error_distribution(samples),
        *_render_precision_table(samples),
        *_render_confidence_charts(samples),
    ]
    write_page(path, "Predicted points against true positions", *sections)


def format_percent(fraction: float | None) -> str | None:
    return None if fraction is None else f"{fraction:.1%}"


def _render_summary(samples: Sequence[EvaluationSample], metrics: AccuracyMetrics) -> list[Markup]:
    rows = [
        ("Texts", metrics.text_count),
        ("Texts that have no place", sum(not sample.truth for sample in samples)),
        ("Accuracy@1km, of the texts that have a place", format_percent(metrics.acc_1km)),
        ("Accuracy@1km, also crediting texts rightly left out", format_percent(metrics.paper_acc_1km)),
        ("Texts answered", format_percent(metrics.answered)),
        ("Answers within 1 km", format_percent(metrics.right_when_answered)),
        ("Texts with no place that were answered", format_percent(metrics.placeless_answered)),
        ("Mean error, km", metrics.mean_km),
        ("Median error, km", metrics.median_km),
        ("Answers within their own radius", format_percent(metrics.within_radius)),
    ]
    return [render_table(("Metric", "Value"), [row for row in rows if row[1] is not None])]


def _render_error_distribution(samples: Sequence[EvaluationSample]) -> list[Markup]:
    errors = sorted(error for sample in samples if (error := sample.error_km) is not None)
    if not errors:
        return []
    nearest, farthest = _DISTANCES_KM[0], _DISTANCES_KM[-1]
    steps = [nearest * (farthest / nearest) ** (step / _CURVE_POINTS) for step in range(_CURVE_POINTS + 1)]
    totals = {"Of the answers": len(errors)}
    if (with_place := sum(bool(sample.truth) for sample in samples)) > len(errors):
        totals["Of texts with a place"] = with_place
    lines = {name: [(km, bisect_right(errors, km) / total) for km in steps] for name, total in totals.items()}
    return [
        render_element("h2", "Error distribution"),
        render_line_chart(
            lines, Axis("Distance, km", _DISTANCES_KM, is_logarithmic=True), Axis("Share within the distance")
        ),
    ]


def _render_precision_table(samples: Sequence[EvaluationSample]) -> list[Markup]:
    groups = defaultdict(list)
    for sample in samples:
        if sample.prediction and sample.prediction.precision:
            groups[sample.prediction.precision].append(sample)
    if not groups:
        return []
    rows = []
    for precision, group in sorted(groups.items()):
        metrics = compute_metrics(group)
        percentages = format_percent(metrics.right_when_answered), format_percent(metrics.within_radius)
        rows.append((precision, len(group), *percentages, metrics.median_km))
    headings = ("Precision", "Answers", "Within 1 km", "Within their radius", "Median error, km")
    return [render_element("h2", "By stated precision"), render_table(headings, rows)]


def _render_confidence_charts(samples: Sequence[EvaluationSample]) -> list[Markup]:
    stated = [
        (sample.prediction.confidence, sample.is_correct)
        for sample in samples
        if sample.prediction and sample.prediction.confidence is not None and 0 <= sample.prediction.confidence <= 1
    ]
    if not stated:
        return []
    stated.sort(key=itemgetter(0), reverse=True)
    cumulative_correct = list(accumulate(is_correct for _, is_correct in stated))
    # A threshold cannot separate answers of equal confidence.
    counts = list(accumulate(len(list(equals)) for _, equals in groupby(stated, itemgetter(0))))
    counts = sorted({*counts[:: max(1, len(counts) // _CURVE_POINTS)], len(stated)})
    precision_curve = [(count / len(samples), cumulative_correct[count - 1] / count) for count in counts]

    bins = groupby(
        stated, lambda prediction: min(int(prediction[0] * _CONFIDENCE_BIN_COUNT), _CONFIDENCE_BIN_COUNT - 1)
    )
    calibration_curve = [
        (
            statistics.fmean(confidence for confidence, _ in members),
            statistics.fmean(is_correct for _, is_correct in members),
        )
        for members in (list(predictions) for _, predictions in bins)
        if len(members) >= _MIN_BIN_SIZE
    ]
    precision_axis = Axis("Share of answers within 1 km")
    sections = [
        render_element("h2", "Precision against the share answered"),
        render_line_chart({"Most confident first": precision_curve}, Axis("Share of texts answered"), precision_axis),
    ]
    if calibration_curve:
        sections += [
            render_element("h2", "Calibration of confidence"),
            render_element(
                "p", "This suits points inferred from wording, whose confidence is about lying within 1 km."
            ),
            render_line_chart(
                {"Observed": calibration_curve, "Ideal": [(0, 0), (1, 1)]}, Axis("Stated confidence"), precision_axis
            ),
        ]
    return sections
