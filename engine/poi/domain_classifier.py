"""Estimates whether a text is in the domain of the tips. A storm report may share a street's name with a cafe."""

from __future__ import annotations

import numpy as np

from .corpus import Corpus
from .entities import BagOfEntities
from .lexicon import MIN_BACKGROUND_FREQUENCY
from .sparse_ops import Array, binarize, count_row_entries, sigmoid

MAX_LOG_RATIO = 2.5
PRIOR_LOG_ODDS = 1.0


class DomainClassifier:
    """Naive Bayes between two unigram models: the tips with the venues' names, and general text."""

    def __init__(self, corpus: Corpus) -> None:
        self._is_word = (corpus.vocabulary.lengths == 1).astype(np.float32)
        word_counts = (corpus.tips.counts.sum(axis=0) + count_row_entries(corpus.name_matches)) * self._is_word
        background = corpus.vocabulary.background_frequencies + MIN_BACKGROUND_FREQUENCY
        # Witten-Bell smoothing: the probability of an unseen word grows with the number of word types.
        type_count = np.count_nonzero(word_counts) + 1
        total_count = word_counts.sum() + type_count
        in_domain = (word_counts + type_count * background) / total_count
        self._log_ratios = np.log(in_domain / background).clip(-MAX_LOG_RATIO, MAX_LOG_RATIO) * self._is_word
        self._unknown_log_ratio = max(-MAX_LOG_RATIO, np.log(type_count / total_count))

    def predict_probabilities(self, texts: BagOfEntities) -> Array:
        unknown_counts = texts.token_counts - texts.counts @ self._is_word
        known_log_ratios = binarize(texts.counts) @ self._log_ratios
        return sigmoid(PRIOR_LOG_ODDS + known_log_ratios + unknown_counts * self._unknown_log_ratio)
