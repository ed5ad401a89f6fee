"""Platt scaling of a ranking method's probabilities, fitted on held-out tips."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from .corpus import Fold
from .ranking import Ranking, RankingMethod, rank_in_batches
from .sparse_ops import Array, sigmoid
from .venues import ACCURACY_RADIUS_M, Venues, compute_chord_distances_m

RADIUS_COVERAGE = 0.9
MIN_PROBABILITY = 1e-5
ERROR_QUANTILES = np.linspace(0, 1, 51)
# A Gaussian prior on the coefficients. Its mean slope assumes that a method is slightly overconfident.
PRIOR_SLOPE, PRIOR_PRECISION = 0.8, 2.0
ITERATION_COUNT = 200


@dataclass
class Calibration:
    venue_coefficients: Array
    """Logistic regression on the log-odds of the venue, and an intercept."""
    circle_coefficients: Array
    """Logistic regression on the log-odds of the circle and of the venue, and an intercept."""
    error_quantiles_m: Array
    """Of the held-out errors above ACCURACY_RADIUS_M, at ERROR_QUANTILES."""

    @classmethod
    def fit(cls, venues: Venues, fold_methods: Iterable[tuple[RankingMethod, Fold]]) -> Calibration:
        """Each method must have been trained on its fold's `training_corpus` only."""
        outcomes = []
        for method, fold in fold_methods:
            ranking = rank_in_batches(method, fold.held_out_tips, 1)
            errors_m = compute_chord_distances_m(ranking.centers[:, 0], venues.points[fold.true_venues])
            outcomes.append((_build_features(ranking)[:, 0], ranking.venues[:, 0] == fold.true_venues, errors_m))
        features, is_true_venue, errors_m = map(np.concatenate, zip(*outcomes, strict=True))
        extent_m = compute_chord_distances_m(venues.points, venues.points.mean(axis=0)).max()
        large_errors_m = np.append(errors_m[errors_m > ACCURACY_RADIUS_M], max(ACCURACY_RADIUS_M, extent_m))
        return cls(
            _fit_logistic_regression(features[:, 1:], is_true_venue),
            _fit_logistic_regression(features, errors_m <= ACCURACY_RADIUS_M),
            np.quantile(large_errors_m, ERROR_QUANTILES),
        )

    def calibrate_probabilities(self, ranking: Ranking) -> tuple[Array, Array]:
        """Return the calibrated `venue_probabilities` and `circle_probabilities` of `ranking`."""
        features = _build_features(ranking)
        venue_probabilities = sigmoid((features[..., 1:] * self.venue_coefficients).sum(axis=-1))
        circle_probabilities = sigmoid((features * self.circle_coefficients).sum(axis=-1))
        return venue_probabilities, np.maximum(venue_probabilities, circle_probabilities)

    def estimate_radii_m(self, confidences: Array) -> Array:
        """Return the radius that contains the true venue with probability RADIUS_COVERAGE."""
        quantiles = (RADIUS_COVERAGE - confidences) / (1 - confidences).clip(min=MIN_PROBABILITY)
        return np.interp(quantiles, ERROR_QUANTILES, self.error_quantiles_m, left=ACCURACY_RADIUS_M)


def _build_features(ranking: Ranking) -> Array:
    probabilities = np.stack([ranking.circle_probabilities, ranking.venue_probabilities], axis=-1)
    probabilities = probabilities.clip(MIN_PROBABILITY, 1 - MIN_PROBABILITY)
    log_odds = np.log(probabilities / (1 - probabilities))
    return np.concatenate([log_odds, np.ones_like(log_odds[..., :1])], axis=-1)


def _fit_logistic_regression(features: Array, labels: Array) -> Array:
    """Newton's method with Böhning's fixed bound on the Hessian, which converges monotonically."""
    prior_mean = np.zeros(features.shape[1])
    prior_mean[0] = PRIOR_SLOPE
    inverse_hessian = np.linalg.inv(features.T @ features / 4 + PRIOR_PRECISION * np.eye(len(prior_mean)))
    weights = prior_mean.copy()
    for _ in range(ITERATION_COUNT):
        gradient = features.T @ (labels - sigmoid(features @ weights)) - PRIOR_PRECISION * (weights - prior_mean)
        weights += inverse_hessian @ gradient
    return weights
