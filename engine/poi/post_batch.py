"""A batch of texts matched against a model's entity vocabulary."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .entities import EntityVocabulary
from .ranking import RankingMethod
from .sparse_ops import Array, rank_within_groups
from .tokenization import get_tokenizer

MAX_EXPLANATION_ENTITIES = 5
MIN_FRACTION_OF_TOP_WEIGHT = 0.2


class _Span(NamedTuple):
    first_index: int
    last_index: int
    rank: int


class PostBatch:
    def __init__(self, texts: Sequence[str], vocabulary: EntityVocabulary) -> None:
        self._texts, self._tokenizer = texts, get_tokenizer(vocabulary.language)
        self._tokens = self._tokenizer.encode_texts(texts)
        self.matches = vocabulary.find_matches(self._tokens)
        self.bags = vocabulary.count_matches(self._tokens, self.matches)
        self._match_texts = self._tokens.text_indices[self.matches.last_indices]

    def explain_predictions(self, method: RankingMethod, text_indices: Array, venues: Array) -> list[str]:
        """Return, for each of `text_indices`, the entities with most weight for its venue, as written, highest first.

        `venues` has one item for every text of the batch.
        """
        selected = np.flatnonzero(np.isin(self._match_texts, text_indices))
        match_texts = self._match_texts[selected]
        weights = method.get_link_weights(self.matches.entities[selected], venues[match_texts])
        top_weights = np.zeros(len(self.bags), weights.dtype)
        np.maximum.at(top_weights, match_texts, weights)
        ranks = rank_within_groups(match_texts, weights)
        is_shown = (ranks < MAX_EXPLANATION_ENTITIES) & (
            weights > MIN_FRACTION_OF_TOP_WEIGHT * top_weights[match_texts]
        )
        first_indices = self._tokens.source_indices[self.matches.first_indices[selected]]
        last_indices = self._tokens.source_indices[self.matches.last_indices[selected]]

        spans_by_text: dict[int, list[_Span]] = {text_index: [] for text_index in text_indices.tolist()}
        for text_index, *span in np.column_stack([match_texts, first_indices, last_indices, ranks])[is_shown].tolist():
            spans_by_text[text_index].append(_Span(*span))
        return [
            _format_spans(self._tokenizer.split_text(self._texts[text_index]), spans)
            for text_index, spans in spans_by_text.items()
        ]


def _format_spans(tokens: list[str], spans: list[_Span]) -> str:
    """Overlapping spans are merged."""
    merged: list[_Span] = []
    for span in sorted(spans):
        if merged and span.first_index <= merged[-1].last_index:
            previous = merged.pop()
            span = _Span(previous.first_index, max(previous.last_index, span.last_index), min(previous.rank, span.rank))
        merged.append(span)
    merged.sort(key=lambda span: span.rank)
    return "; ".join(dict.fromkeys(" ".join(tokens[span.first_index : span.last_index + 1]) for span in merged))
