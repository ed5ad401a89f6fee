"""Compares predicted points with true positions."""

from __future__ import annotations

from pathlib import Path

from ..core.feedback import NULL_FEEDBACK, Feedback, ScaledFeedback
from ..core.input_table import TableSource, resolve_field
from ..evaluation.metrics import AccuracyMetrics, compute_metrics
from ..evaluation.prediction_join import join_predictions, read_true_positions, select_best_predictions
from ..evaluation.report import write_report
from ..layers.point_layer import POINT_HEADER_NAMES, read_point_layer
from ..layers.table_files import open_table

_KEY_FIELDS = ("id", "post_id", "doc_id")


def evaluate_points(
    points: TableSource,
    truth: TableSource,
    points_id: str = "",
    truth_id: str = "",
    report: Path | None = None,
    feedback: Feedback = NULL_FEEDBACK,
) -> AccuracyMetrics:
    """`points_id` and `truth_id` name the key fields. One that is empty is looked up among the conventional names."""
    truth_table = open_table(truth, [truth_id] if truth_id else POINT_HEADER_NAMES, ScaledFeedback(feedback, 0, 0.5))
    point_table = open_table(
        points,
        [points_id] if points_id else POINT_HEADER_NAMES,
        ScaledFeedback(feedback, 0.5, 1),
        default_layer="points",
    )
    truth_id = resolve_field(truth_table.fields, truth_id, (points_id, *_KEY_FIELDS), "TRUTH_ID")
    # An input attribute gets the prefix when its name collides with an output column.
    points_id = resolve_field(point_table.fields, points_id, (f"input_{truth_id}", truth_id), "POINTS_ID")

    positions = read_true_positions(read_point_layer(truth_table, "TRUTH"), truth_id)
    predictions = select_best_predictions(read_point_layer(point_table, "POINTS"), points_id)
    samples = join_predictions(positions, predictions)
    if unknown_key_count := len(predictions.keys() - positions.keys()):
        feedback.info(f"Keys of POINTS that TRUTH lacks, and that are left out: {unknown_key_count:,}.")
    metrics = compute_metrics(samples)
    if report:
        write_report(report, samples, metrics)
    return metrics
