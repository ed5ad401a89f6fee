"""Trains a PoI model. Every parameter is fitted on the given corpus."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from ..calibration import Calibration
from ..corpus import Corpus, Fold
from ..model import PoiModel
from ..scorer import Scorer
from ..sparse_ops import Array, Sparse, count_row_entries, filter_entries
from ..spatial_grid import SpatialGrid
from ..topics import TopicModel
from .link_features import Links, extract_links
from .link_weights import LinkWeightModel, TrainingBatch
from .negative_sampling import build_training_batches

MIN_HELD_OUT_COUNT, MAX_HELD_OUT_COUNT = 2_000, 16_000
MAX_HELD_OUT_TIMES_VENUES = 120_000_000
# If the held-out tips are at most this fraction of all tips, the topic model is not fitted again to include them.
MAX_REUSE_HELD_OUT_FRACTION = 0.01
FOLDS_PROGRESS_FRACTION, CALIBRATED_PROGRESS_FRACTION = 0.5, 0.75
MIN_LINK_WEIGHT, PRUNING_BIN_WIDTH = 0.1, 0.01
# A link costs more in a larger model, whose scores no longer fit the CPU cache.
MAX_LINKS_PER_TEXT_TIMES_VENUES, MIN_LINKS_PER_TEXT = 120_000_000, 2_500


class _FittedFold(NamedTuple):
    fold: Fold
    links: tuple[Links, Links]
    topic_model: TopicModel


def train_model(corpus: Corpus, on_progress: Callable[[float], None] = lambda _: None) -> PoiModel:
    grid = SpatialGrid.from_venues(corpus.venues)
    held_out_count = min(MAX_HELD_OUT_COUNT, max(MIN_HELD_OUT_COUNT, MAX_HELD_OUT_TIMES_VENUES // len(corpus.venues)))
    with ThreadPoolExecutor(1, "training") as executor:
        fitted_folds, batches = _fit_folds(corpus, grid, held_out_count, executor, on_progress)
        is_reusable = held_out_count <= MAX_REUSE_HELD_OUT_FRACTION * len(corpus.tips)
        topic_future = None if is_reusable else executor.submit(TopicModel.fit, corpus, grid)
        topic_model = fitted_folds[-1].topic_model
        weight_model = LinkWeightModel.initialize(*fitted_folds[-1].links)
        weight_model.fit(batches)
        del batches
        calibration = _fit_calibration(fitted_folds, grid, weight_model)
        del fitted_folds
        on_progress(CALIBRATED_PROGRESS_FRACTION)
        weights = weight_model.predict_weights(*extract_links(corpus, grid))
        topic_model = topic_future.result() if topic_future else topic_model
    return PoiModel(corpus, _build_scorer(corpus, grid, weights, topic_model, weight_model), calibration)


def _fit_folds(
    corpus: Corpus, grid: SpatialGrid, held_out_count: int, executor: Executor, on_progress: Callable[[float], None]
) -> tuple[list[_FittedFold], list[TrainingBatch]]:
    """Return the folds, and the batches of their held-out tips, on which the link weights are fitted."""
    fitted_folds, batches = [], []
    for fold in corpus.split_folds(held_out_count):
        training_corpus, tips, true_venues = fold
        topic_future = executor.submit(TopicModel.fit, training_corpus, grid)
        links = extract_links(training_corpus, grid, entity_mask=tips.counts.sum(axis=0) > 0)
        topic_model = topic_future.result()
        topic_scores, log_popularity = topic_model.score_clusters(tips.counts), _compute_log_popularity(training_corpus)
        batches += build_training_batches(tips, true_venues, links, topic_scores, log_popularity, grid)
        fitted_folds.append(_FittedFold(fold, links, topic_model))
        done_fraction = len(fitted_folds) * len(tips) / min(held_out_count, len(corpus.tips))
        on_progress(FOLDS_PROGRESS_FRACTION * min(1, done_fraction))
    return fitted_folds, batches


def _fit_calibration(fitted_folds: list[_FittedFold], grid: SpatialGrid, weight_model: LinkWeightModel) -> Calibration:
    fold_scorers = (
        (
            _build_scorer(fold.training_corpus, grid, weight_model.predict_weights(*links), topic_model, weight_model),
            fold,
        )
        for fold, links, topic_model in fitted_folds
    )
    return Calibration.fit(grid.venues, fold_scorers)


def _compute_log_popularity(corpus: Corpus) -> Array:
    return np.log1p(corpus.tips_per_venue).astype(np.float32)


def _build_scorer(
    corpus: Corpus,
    grid: SpatialGrid,
    link_weights: tuple[Sparse, Sparse],
    topic_model: TopicModel,
    weight_model: LinkWeightModel,
) -> Scorer:
    venue_weights, cell_weights = (_prune_links(weights, corpus) for weights in link_weights)
    popularity_weight, topic_weight = weight_model.dense_weights.tolist()
    venue_priors = np.exp(popularity_weight * _compute_log_popularity(corpus))
    return Scorer(grid, venue_weights, cell_weights, topic_model, topic_weight, venue_priors)


def _prune_links(weights: Sparse, corpus: Corpus) -> Sparse:
    """Drop the smallest weights, until the expected number of links per tip is within the limit."""
    entity_rates = corpus.document_frequencies / len(corpus.tips)
    bins = (weights.data / PRUNING_BIN_WIDTH).astype(np.intp)
    links_per_text_from_bin = np.bincount(bins, entity_rates.repeat(count_row_entries(weights)))[::-1].cumsum()[::-1]
    max_links_per_text = max(MIN_LINKS_PER_TEXT, MAX_LINKS_PER_TEXT_TIMES_VENUES / len(corpus.venues))
    threshold = PRUNING_BIN_WIDTH * np.count_nonzero(links_per_text_from_bin > max_links_per_text)
    return filter_entries(weights, weights.data >= max(MIN_LINK_WEIGHT, threshold))
