"""Fits the geocoder's ranker: python -m placelens.training.world.fit DATA_DIRECTORY"""

import argparse
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from placelens.engine.gazetteer.reverse_geocoder import get_shared_reverse_geocoder
from placelens.engine.geocoding.disambiguation.candidate_features import CANDIDATE_FEATURE_NAMES, FloatArray
from placelens.engine.geocoding.disambiguation.coherence_features import FEATURE_NAMES, CandidateGraph
from placelens.engine.geocoding.disambiguation.disambiguator import extract_features
from placelens.engine.geocoding.disambiguation.ranker import WEIGHTS_PATH, Ranker, compute_conditional_probabilities
from placelens.engine.geocoding.geocoder import Geocoder

from .corpus import TRAINING_CORPORA, read_corpora
from .corpus_labels import LabeledWindow, label_article
from .generated_queries import QueryGenerator

QUERY_COUNT = 24_000
# Averaging several networks keeps an unusual context from giving an erratic score.
_NETWORK_COUNT, _HIDDEN_SIZE = 4, 24
_EPOCH_COUNT, _BATCH_SIZE, _LEARNING_RATE = 14, 256, 0.02
_LINEAR_PENALTY, _HIDDEN_PENALTY = 3e-4, 5e-4
_MOMENTUM, _VARIANCE_DECAY, _EPSILON = 0.9, 0.99, 1e-8


class Examples(NamedTuple):
    """Labeled toponyms. The rows of one toponym are consecutive."""

    features: FloatArray
    labels: NDArray[np.bool_]
    row_counts: NDArray[np.intp]
    weights: FloatArray


def create_untrained_ranker() -> Ranker:
    """Return a ranker that orders candidates by size alone."""
    linear = np.zeros((len(FEATURE_NAMES), 2), np.float32)
    linear[FEATURE_NAMES.index("log_size"), 0] = 2
    return Ranker(linear[: len(CANDIDATE_FEATURE_NAMES)], linear, linear[:, :0], linear[:0])


def generate_query_examples(count: int = QUERY_COUNT) -> Examples:
    """A query has one or two toponyms, so its features hardly depend on the weights."""
    windows = QueryGenerator(get_shared_reverse_geocoder()).generate_windows(count)
    return extract_examples(list(windows), create_untrained_ranker())


def extract_examples(windows: Sequence[LabeledWindow], ranker: Ranker) -> Examples:
    features, labels, weights = [], [], []
    for window, groups, window_labels, weight in windows:
        graph = CandidateGraph(groups, window)
        matrix, _ = extract_features(graph, ranker)
        for toponym, start in zip(window.occurrences, graph.starts, strict=True):
            if toponym in window_labels:
                features.append(matrix[start : start + len(toponym.candidates)])
                labels.append(window_labels[toponym])
                weights.append(weight)
    row_counts = np.array(list(map(len, labels)))
    return Examples(np.concatenate(features), np.concatenate(labels), row_counts, np.array(weights, np.float32))


def fit_ranker(windows: Sequence[LabeledWindow], queries: Examples) -> Ranker:
    """The coherence features depend on the weights, so they are extracted again after a first fit."""
    ranker = create_untrained_ranker()
    for network_count in (1, _NETWORK_COUNT):
        corpus = extract_examples(windows, ranker)
        context_free = corpus._replace(features=corpus.features[:, : len(CANDIDATE_FEATURE_NAMES)].copy())
        prior, _, _ = _fit_network(context_free, hidden_size=0)
        pairs: Iterable[tuple[Any, Any]] = zip(corpus, queries, strict=True)
        examples = Examples(*map(np.concatenate, pairs))
        networks = [_fit_network(examples, _HIDDEN_SIZE, seed) for seed in range(network_count)]
        linear, hidden, output = zip(*networks, strict=True)
        ranker = Ranker(prior, np.mean(linear, axis=0), np.hstack(hidden), np.vstack(output) / network_count)
    return ranker


def _fit_network(examples: Examples, hidden_size: int, seed: int = 0) -> list[FloatArray]:
    """Return the linear, hidden and output weights that maximize the likelihood of the labels, by Adam."""
    generator = np.random.default_rng(seed)
    feature_count = examples.features.shape[1]
    shapes = (((feature_count, 2), 0.0), ((feature_count, hidden_size), 0.1), ((hidden_size, 2), 0.1))
    parameters = [generator.normal(0, scale, shape).astype(np.float32) for shape, scale in shapes]
    means, variances = ([np.zeros_like(parameter) for parameter in parameters] for _ in range(2))
    first_rows = np.cumsum(examples.row_counts) - examples.row_counts
    batch_count = max(1, len(first_rows) // _BATCH_SIZE)
    batches = [
        batch
        for _ in range(_EPOCH_COUNT)
        for batch in np.array_split(generator.permutation(len(first_rows)), batch_count)
    ]
    for step, batch in enumerate(batches):
        row_counts = examples.row_counts[batch]
        starts = np.cumsum(row_counts) - row_counts
        owners = np.repeat(np.arange(len(batch)), row_counts)
        rows = first_rows[batch][owners] + np.arange(len(owners)) - starts[owners]
        features, (linear, hidden, output) = examples.features[rows], parameters
        activations = np.maximum(features @ hidden, 0)
        errors = _compute_score_gradients(
            features @ linear + activations @ output, examples.labels[rows], starts, owners
        )
        errors *= (examples.weights[batch] / examples.weights[batch].sum())[owners, None]
        gradients = (
            features.T @ errors + _LINEAR_PENALTY * linear,
            features.T @ (errors @ output.T * (activations > 0)) + _HIDDEN_PENALTY * hidden,
            activations.T @ errors + _HIDDEN_PENALTY * output,
        )
        rate = _LEARNING_RATE * (1 - step / len(batches))
        for parameter, gradient, mean, variance in zip(parameters, gradients, means, variances, strict=True):
            mean += (1 - _MOMENTUM) * (gradient - mean)
            variance += (1 - _VARIANCE_DECAY) * (gradient**2 - variance)
            parameter -= rate * mean / (np.sqrt(variance) + _EPSILON)
            # Subnormal weights would slow every later step.
            parameter[np.abs(parameter) < _EPSILON] = 0
    return parameters


def _compute_score_gradients(
    scores: FloatArray, labels: NDArray[np.bool_], starts: NDArray[np.intp], owners: NDArray[np.intp]
) -> FloatArray:
    """Return the gradient of the negative log-likelihood that a labeled candidate, or else none, is meant."""
    conditional, listed = compute_conditional_probabilities(scores, starts, owners)
    is_listed = np.logical_or.reduceat(labels, starts)[owners]
    likelihoods = np.where(is_listed, labels * (conditional * listed + _EPSILON), conditional * (1 - listed) + _EPSILON)
    posterior = likelihoods / np.add.reduceat(likelihoods, starts)[owners]
    return np.column_stack([conditional - posterior, posterior * (listed - is_listed)]).astype(np.float32)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the directory that contains toponyms/")
    parser.add_argument("--cache", type=Path, help="a directory that keeps the tagger's mentions between runs")
    arguments = parser.parse_args()
    geocoder = Geocoder(ranker=create_untrained_ranker())
    articles = read_corpora(arguments.data, TRAINING_CORPORA, arguments.cache)
    windows = [window for article in articles for window in label_article(article, geocoder)]
    queries = generate_query_examples()
    fit_ranker(windows, queries).save(WEIGHTS_PATH)
    toponym_count = sum(len(window.labels) for window in windows)
    print(
        f"Fitted on {toponym_count:,} labeled toponyms and {len(queries.weights):,} generated queries: {WEIGHTS_PATH}"
    )


if __name__ == "__main__":
    main()
