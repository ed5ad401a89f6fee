"""A low-rank softmax classifier from words to venue clusters, whose latent dimensions are topics.

It generalizes where counts cannot: "pad see ew" suits a Thai restaurant whose own tips never name the dish.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from .corpus import TIP_BATCH_SIZE, Corpus
from .sparse_ops import Array, Sparse, count_row_entries, replace_values, softmax, split_range, stack_rows
from .spatial_grid import SpatialGrid

TOPIC_COUNT = 64
MIN_DOCUMENT_FREQUENCY, MAX_WORDS = 3, 30_000
EPOCH_COUNT, BATCH_SIZE = 4, 512
MAX_TIPS_TIMES_CLUSTERS = 700_000_000
WORD_LEARNING_RATE, CLUSTER_LEARNING_RATE, LEARNING_RATE_DECAY = 0.3, 0.2, 0.8
DROPOUT_RATE, CLUSTER_WEIGHT_DECAY, INITIAL_WORD_ACCUMULATOR = 0.15, 0.01, 0.3
# Added to a text's squared norm, so that a short text gets a short vector.
NORM_SMOOTHING = 25
# Integers up to MAX_QUANTIZED_VALUE multiply and add exactly in float32. Their matrix product is therefore independent
# of summation order, and a text's result is independent of its batch.
QUANTIZATION_SCALE, MAX_QUANTIZED_VALUE = 64, 511


@dataclass
class TopicModel:
    words: Array
    """The entity indices of the input words."""
    idf_weights: Array
    word_embeddings: Array
    """Word by topic."""
    cluster_embeddings: Array
    """Topic by cluster, quantized."""

    @classmethod
    def fit(cls, corpus: Corpus, grid: SpatialGrid) -> TopicModel:
        document_frequencies = corpus.document_frequencies * (corpus.vocabulary.lengths == 1)
        most_frequent = np.argsort(-document_frequencies, kind="stable")[:MAX_WORDS]
        words = np.sort(most_frequent[document_frequencies[most_frequent] >= MIN_DOCUMENT_FREQUENCY])
        idf_weights = np.log(len(corpus.tips) / document_frequencies[words]).astype(np.float32)
        batches = split_range(len(corpus.tips), TIP_BATCH_SIZE)
        parts = (_vectorize_texts(corpus.tips.counts[batch], words, idf_weights) for batch in batches)
        tip_vectors = stack_rows(parts, len(words))
        tip_clusters = grid.venue_clusters[corpus.tip_venues]
        word_embeddings, cluster_embeddings = _train_embeddings(tip_vectors, tip_clusters, grid.cluster_count)
        return cls(words, idf_weights, word_embeddings, _quantize(cluster_embeddings))

    def score_clusters(self, entity_counts: Sparse) -> Array:
        """Return a text-by-cluster matrix of log likelihood ratios."""
        topic_vectors = _vectorize_texts(entity_counts, self.words, self.idf_weights) @ self.word_embeddings
        return _quantize(topic_vectors) / QUANTIZATION_SCALE**2 @ self.cluster_embeddings


def _quantize(values: Array) -> Array:
    return np.round(values * QUANTIZATION_SCALE).clip(-MAX_QUANTIZED_VALUE, MAX_QUANTIZED_VALUE)


def _vectorize_texts(entity_counts: Sparse, words: Array, idf_weights: Array) -> Sparse:
    word_counts = entity_counts[:, words]
    weights = idf_weights[word_counts.indices]
    norms = np.sqrt(replace_values(word_counts, weights**2).sum(axis=1) + NORM_SMOOTHING)
    return replace_values(word_counts, weights / np.repeat(norms, count_row_entries(word_counts)))


def _train_embeddings(tip_vectors: Sparse, tip_clusters: Array, cluster_count: int) -> tuple[Array, Array]:
    """Minimize the cross-entropy by Adagrad, with one accumulator per word and per cluster.

    The softmax is sampled: its classes are the clusters of the batch, with the log-Q correction.
    """
    rng = np.random.default_rng(0)
    word_embeddings = rng.normal(0, 0.01, (tip_vectors.shape[1], TOPIC_COUNT)).astype(np.float32)
    cluster_embeddings = rng.normal(0, 0.1, (cluster_count, TOPIC_COUNT)).astype(np.float32)
    word_accumulators = np.full(tip_vectors.shape[1], INITIAL_WORD_ACCUMULATOR, np.float32)
    cluster_accumulators = np.full(cluster_count, 1e-6, np.float32)
    priors = np.bincount(tip_clusters, minlength=cluster_count) + 0.5
    priors /= priors.sum()
    sampling_probabilities = 1 - (1 - priors) ** BATCH_SIZE
    logit_offsets = np.log(priors / sampling_probabilities).astype(np.float32)
    order = np.concatenate([rng.permutation(len(tip_clusters)) for _ in range(EPOCH_COUNT)])
    order = order[: MAX_TIPS_TIMES_CLUSTERS // cluster_count]
    for batch in split_range(len(order), BATCH_SIZE):
        inputs = tip_vectors[order[batch]]
        words, columns = np.unique(inputs.indices, return_inverse=True)
        values = inputs.data * (rng.random(inputs.nnz) > DROPOUT_RATE) / (1 - DROPOUT_RATE)
        inputs = csr_array((values, columns, inputs.indptr), shape=(inputs.shape[0], len(words)))

        clusters, labels = np.unique(tip_clusters[order[batch]], return_inverse=True)
        word_vectors, cluster_vectors = word_embeddings[words], cluster_embeddings[clusters]

        topic_vectors = inputs @ word_vectors
        logits = topic_vectors @ cluster_vectors.T
        logits += logit_offsets[clusters]
        residuals = softmax(logits)
        residuals[np.arange(len(residuals)), labels] -= 1
        word_gradients = inputs.T @ (residuals @ cluster_vectors)
        cluster_gradients = residuals.T @ topic_vectors

        decay = 1 - LEARNING_RATE_DECAY * batch.start / len(order)
        word_updates = _normalize_gradients(word_gradients, word_accumulators, words)
        word_embeddings[words] = word_vectors - decay * WORD_LEARNING_RATE * word_updates
        cluster_updates = _normalize_gradients(cluster_gradients, cluster_accumulators, clusters)
        cluster_embeddings *= 1 - decay * CLUSTER_WEIGHT_DECAY
        cluster_embeddings[clusters] -= decay * CLUSTER_LEARNING_RATE * cluster_updates
    return word_embeddings, np.ascontiguousarray(cluster_embeddings.T)


def _normalize_gradients(gradients: Array, accumulators: Array, rows: Array) -> Array:
    """Apply Adagrad's scaling to `gradients` in place, after adding their mean squares to `accumulators[rows]`."""
    accumulators[rows] += np.vecdot(gradients, gradients) / TOPIC_COUNT
    gradients /= np.sqrt(accumulators[rows])[:, None]
    return gradients
