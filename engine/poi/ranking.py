"""The interface of a ranking method, and batched ranking."""

from __future__ import annotations

from typing import NamedTuple, Protocol

import numpy as np

from ..core.threads import map_in_threads
from .entities import BagOfEntities
from .sparse_ops import Array, split_range

SCORE_BATCH_SIZE = 400_000


class Ranking(NamedTuple):
    """Each array is text by rank. The probabilities are uncalibrated."""

    venues: Array
    venue_probabilities: Array
    centers: Array
    """The Cartesian point to report when the venue itself is uncertain."""
    circle_probabilities: Array
    """The probability that the true venue lies within ACCURACY_RADIUS_M of the center."""


class RankingMethod(Protocol):
    @property
    def scores_per_text(self) -> int:
        """The size of the largest score array that the method holds for one text."""

    def rank_venues(self, texts: BagOfEntities, top_n: int) -> Ranking:
        """Return the best `top_n` venues of each text. `top_n` must not exceed the number of venues."""

    def get_link_weights(self, entities: Array, venues: Array) -> Array:
        """Return the contribution of `entities[i]` to the score of `venues[i]`."""


def rank_in_batches(method: RankingMethod, texts: BagOfEntities, top_n: int) -> Ranking:
    """Rank `texts` in batches whose scores fit the CPU cache."""
    batches = split_range(len(texts), max(1, SCORE_BATCH_SIZE // method.scores_per_text))
    rankings = map_in_threads(lambda batch: method.rank_venues(texts[batch], top_n), batches)
    return Ranking(*map(np.concatenate, zip(*rankings, strict=True)))
