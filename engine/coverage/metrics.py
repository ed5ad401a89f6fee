"""Each area's counts and rates, and the classes of a choropleth."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import shapely

from ..reports.page import format_value
from .aggregation import AreaCount

RATE_POPULATION = 10_000
CLASS_COLORS = ["#ffffcc", "#a1dab4", "#41b6c4", "#2c7fb8", "#253494"]
UNCOVERED_COLOR = "#f4a582"
NO_RATE_COLOR = "#d9d9d9"
_BOUND_MARGIN = 1 + 1e-9


@dataclass
class AreaMetrics:
    mentions: float
    documents: float
    documents_per_10k_residents: float | None
    documents_per_km2: float | None

    @property
    def is_uncovered(self) -> bool:
        return not self.documents

    def to_row(self) -> dict[str, float | None]:
        """Return the metrics by output column."""
        return {
            "mentions": self.mentions,
            "documents": self.documents,
            "rate_10k": self.documents_per_10k_residents,
            "rate_km2": self.documents_per_km2,
            "uncovered": self.is_uncovered,
        }

    def get_value(self, column: str) -> float | None:
        return self.to_row()[column]


@dataclass
class AreaCoverage:
    name: str
    shape: shapely.Geometry | None
    population: float | None
    square_meters: float
    metrics: AreaMetrics


@dataclass
class ChoroplethClass:
    """Values above `lower_bound`, up to and including `upper_bound`."""

    label: str
    """The range of the values that the class has, such as "2–5", or their only value."""
    lower_bound: float
    upper_bound: float
    color: str


def compute_area_metrics(count: AreaCount, population: float | None, square_meters: float) -> AreaMetrics:
    documents = count.documents
    per_residents = documents / population * RATE_POPULATION if population else None
    return AreaMetrics(
        count.mentions, documents, per_residents, documents / square_meters * 1e6 if square_meters else None
    )


def compute_quantile_classes(values: Sequence[float]) -> list[ChoroplethClass]:
    """Return quantile classes of the positive `values`."""
    positive = [value for value in values if value > 0]
    if not positive:
        return []
    quantiles = np.quantile(positive, np.linspace(0, 1, len(CLASS_COLORS) + 1)[1:], method="lower").tolist()
    # Sums of fractions that differ only by rounding error would otherwise make an empty class.
    maxima = [low for low, high in pairwise([*quantiles, math.inf]) if high > low * _BOUND_MARGIN]
    color_indexes = np.linspace(0, len(CLASS_COLORS) - 1, len(maxima)).round().astype(int)
    # Bounds lie between values, so that a Shapefile's rounding of the last digit moves no area to another class.
    bounds = [0.0, *(maximum * _BOUND_MARGIN for maximum in maxima)]
    classes = []
    for (lower, upper), color_index in zip(pairwise(bounds), color_indexes, strict=True):
        members = [value for value in positive if lower < value <= upper]
        label = "–".join(dict.fromkeys(map(_format_bound, (min(members), max(members)))))
        classes.append(ChoroplethClass(label, lower, upper, CLASS_COLORS[color_index]))
    return classes


def _format_bound(value: float) -> str:
    return f"{value:.2g}" if value < 1 else format_value(round(value, 2 if value < 10 else 1))
