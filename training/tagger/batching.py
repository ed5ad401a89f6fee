"""Encoded sentences on the training device, served in batches of similar length."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from placelens.engine.tagging.subword_encoder import CONTINUATION_OFFSET, SubwordBatch

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
_INFERENCE_BATCH_SUBWORDS = 32_000 if DEVICE == "cuda" else 2_000
_LENGTH_JITTER = 6
"""Padded training batches mix lengths up to this far apart, so that they differ between epochs."""


class Batch(NamedTuple):
    features: Tensor
    attention_mask: Tensor | None
    """False for padding. None if there is no padding, which allows the fastest attention kernel."""
    word_indices: Tensor
    """For each subword, the index of its word among all words of the dataset."""
    is_word_start: Tensor


def use_mixed_precision() -> torch.autocast:
    return torch.autocast(DEVICE, torch.bfloat16, enabled=DEVICE == "cuda")


class SubwordDataset:
    def __init__(self, shards: Sequence[SubwordBatch]) -> None:
        self._features = torch.cat([torch.from_numpy(shard.features).to(DEVICE) for shard in shards])
        self._lengths = np.concatenate([np.diff(shard.offsets) for shard in shards])
        self._offsets = np.concatenate([[0], np.cumsum(self._lengths)])
        self._is_word_start = self._features[:, 1] < CONTINUATION_OFFSET
        word_counts = self._is_word_start.cumsum(0)
        self._word_indices = (word_counts - 1).clamp(min=0)
        self.word_offsets: list[int] = [0, *word_counts[torch.from_numpy(self._offsets[1:] - 1)].tolist()]
        """Sentence `n` has the words from `word_offsets[n]` up to `word_offsets[n + 1]`."""

    def iterate_epochs(self, subword_count: int, allow_padding: bool = True) -> Iterator[Batch]:
        """Yield shuffled training batches of about `subword_count` subwords, without end."""
        jitter = _LENGTH_JITTER if allow_padding else 1
        for epoch in itertools.count():
            yield from self._iterate_batches(subword_count, allow_padding, jitter, seed=epoch)

    @torch.no_grad()
    def predict_words(self, function: Callable[[Batch], Sequence[Tensor]]) -> list[Tensor]:
        """Return each output of `function` at the first subword of every word, in dataset order."""
        results: list[Tensor] = []
        word_count = self.word_offsets[-1]
        for batch in self._iterate_batches(_INFERENCE_BATCH_SUBWORDS, allow_padding=True, jitter=0, seed=0):
            outputs = function(batch)
            # The extra row receives the other subwords. A Boolean index would synchronize with the GPU.
            results = results or [output.new_empty(word_count + 1, output.shape[-1]) for output in outputs]
            rows = torch.where(batch.is_word_start, batch.word_indices, word_count)
            for result, output in zip(results, outputs, strict=True):
                result[rows] = output
        return [result[:-1] for result in results]

    def _iterate_batches(self, subword_count: int, allow_padding: bool, jitter: int, seed: int) -> Iterator[Batch]:
        rng = np.random.default_rng(seed)
        order = np.argsort(self._lengths + jitter * rng.random(len(self._lengths)))
        lengths = self._lengths[order]
        is_boundary = np.diff(np.cumsum(lengths) // subword_count) != 0
        if not allow_padding:
            is_boundary |= np.diff(lengths) != 0
        groups = list(itertools.pairwise([0, *(np.flatnonzero(is_boundary) + 1).tolist(), len(order)]))
        starts, ends = (torch.from_numpy(self._offsets[order + side]).to(DEVICE)[:, None] for side in (0, 1))
        for first, last in (groups[index] for index in rng.permutation(len(groups))):
            rows = starts[first:last] + torch.arange(int(lengths[first:last].max()), device=DEVICE)
            mask = rows < ends[first:last]
            rows = rows * mask
            features, is_word_start = self._features[rows].long(), self._is_word_start[rows] & mask
            yield Batch(features, mask if allow_padding else None, self._word_indices[rows], is_word_start)
