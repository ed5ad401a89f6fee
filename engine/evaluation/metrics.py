"""Accuracy metrics of predicted points."""

from __future__ import annotations

import statistics
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..geometry.geodesy import LatLon, compute_distance_m

MAX_CORRECT_ERROR_KM = 1.0


class Prediction(NamedTuple):
    position: LatLon
    confidence: float | None = None
    radius_m: float | None = None
    precision: str = ""


class EvaluationSample(NamedTuple):
    """One text. `truth` is None if it is about no place."""

    truth: LatLon | None
    prediction: Prediction | None

    @property
    def error_km(self) -> float | None:
        if self.truth and self.prediction:
            return compute_distance_m(*self.truth, *self.prediction.position) / 1000
        return None

    @property
    def is_correct(self) -> bool:
        return (error := self.error_km) is not None and error <= MAX_CORRECT_ERROR_KM


class AccuracyMetrics(NamedTuple):
    """A metric is None when its denominator is 0."""

    text_count: int
    acc_1km: float | None
    """Over the texts that have a place. One that is not answered is incorrect."""
    paper_acc_1km: float | None
    """Over all texts. One that has no place is correct if it is not answered."""
    answered: float | None
    right_when_answered: float | None
    mean_km: float | None
    median_km: float | None
    within_radius: float | None
    placeless_answered: float | None

    def to_outputs(self) -> dict[str, float | None]:
        """Return the metrics by the output names of the `evaluate` algorithm."""
        return {
            "TEXT_COUNT": self.text_count,
            "ACC_1KM": self.acc_1km,
            "PAPER_ACC_1KM": self.paper_acc_1km,
            "ANSWERED": self.answered,
            "RIGHT_WHEN_ANSWERED": self.right_when_answered,
            "MEAN_KM": self.mean_km,
            "MEDIAN_KM": self.median_km,
            "WITHIN_RADIUS": self.within_radius,
        }


def compute_metrics(samples: Sequence[EvaluationSample]) -> AccuracyMetrics:
    errors = [error for sample in samples if (error := sample.error_km) is not None]
    radii = [(sample.error_km, sample.prediction.radius_m) for sample in samples if sample.prediction]
    return AccuracyMetrics(
        text_count=len(samples),
        acc_1km=_compute_fraction(sample.is_correct for sample in samples if sample.truth),
        paper_acc_1km=_compute_fraction(
            sample.is_correct if sample.truth else not sample.prediction for sample in samples
        ),
        answered=_compute_fraction(bool(sample.prediction) for sample in samples),
        right_when_answered=_compute_fraction(sample.is_correct for sample in samples if sample.prediction),
        mean_km=statistics.fmean(errors) if errors else None,
        median_km=statistics.median(errors) if errors else None,
        within_radius=_compute_fraction(
            error * 1000 <= radius for error, radius in radii if error is not None and radius is not None
        ),
        placeless_answered=_compute_fraction(bool(sample.prediction) for sample in samples if not sample.truth),
    )


def _compute_fraction(flags: Iterable[bool]) -> float | None:
    values = list(flags)
    return sum(values) / len(values) if values else None
