"""Finds whole location mentions, with their parts, in texts of any length."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..addresses.mention_kinds import classify_mention
from ..core.records import Mention, Part
from ..languages import Language, get_language
from ..text.sentences import Window, split_windows
from . import manifest
from .iob_decoding import OUTSIDE, compute_span_probability, decode_tags, group_mentions
from .label_propagation import propagate_labels
from .onnx_session import OnnxSession
from .subword_encoder import SubwordEncoder, split_words

DEFAULT_EARLY_EXIT_TOLERANCE = 0.1
"""The uncertainty that a sentence may have and still skip the network's remaining layers."""
FAST_EARLY_EXIT_TOLERANCE = 0.3
_BATCH_CHARACTER_COUNT = 150_000
_ALPHANUMERIC = re.compile(r"[^\W_]")
_MAX_PROBABILITY = 0.9999


class Tagger:
    """Loads the model in `model_dir`, or the bundled one. `fast` trades a little accuracy for speed."""

    def __init__(self, model_dir: Path | None = None, threads: int | None = None, fast: bool = False) -> None:
        directory = model_dir or manifest.BUNDLED_MODEL_DIRECTORY
        self._calibration = manifest.read_manifest(directory)
        self._encoder = SubwordEncoder.load(directory)
        self._session = OnnxSession(directory, threads or os.cpu_count() or 1)
        self._tolerance = FAST_EARLY_EXIT_TOLERANCE if fast else DEFAULT_EARLY_EXIT_TOLERANCE

    def tag(
        self, texts: Sequence[str], languages: Sequence[Language] | None = None, is_threaded: bool = True
    ) -> list[list[Mention]]:
        """Return each text's mentions, sorted by offset and never overlapping. `languages` default to English."""
        languages = languages or [get_language()] * len(texts)
        mentions_by_text: list[list[Mention]] = [[] for _ in texts]
        for batch in _batch_windows(texts, languages):
            subwords = self._encoder.encode(texts[index][window.start : window.end] for index, window in batch)
            is_word_start, offsets = subwords.is_word_start, subwords.offsets
            probabilities = self._session.predict_probabilities(subwords, self._tolerance, is_threaded)
            may_be_tagged = is_word_start & (probabilities[:, OUTSIDE] <= 0.5)
            for row in np.flatnonzero(np.logical_or.reduceat(may_be_tagged, offsets[:-1])).tolist():
                index, window = batch[row]
                mentions = mentions_by_text[index]
                rows = slice(offsets[row], offsets[row + 1])
                window_probabilities = probabilities[rows][is_word_start[rows]]
                for mention in self._decode_window(texts[index], window, window_probabilities):
                    if not mentions or mentions[-1].end <= mention.start:
                        mentions.append(mention)
        return list(map(propagate_labels, texts, mentions_by_text, languages))

    def _decode_window(self, text: str, window: Window, probabilities: NDArray[np.float32]) -> Iterator[Mention]:
        words = split_words(text[window.start : window.end])
        word_ends = list(accumulate(map(len, words), initial=window.start))[1:]
        for tagged_parts in group_mentions(decode_tags(probabilities)):
            parts = []
            for label, first_word, last_word in tagged_parts:
                start, end = word_ends[first_word] - len(words[first_word].lstrip()), word_ends[last_word]
                parts.append(Part(label, start, end, text[start:end]))
            start, end = parts[0].start, parts[-1].end
            if window.own_start <= start < window.own_end:
                phrase = text[start:end]
                confidence = self._calibrate_probability(
                    compute_span_probability(probabilities, tagged_parts[0].first_word, tagged_parts[-1].last_word)
                )
                yield Mention(
                    start, end, phrase, parts, classify_mention(phrase, parts), confidence, window.start, window.end
                )

    def _calibrate_probability(self, probability: float) -> float:
        probability = min(max(probability, 1 - _MAX_PROBABILITY), _MAX_PROBABILITY)
        log_odds = self._calibration.slope * math.log(probability / (1 - probability)) + self._calibration.intercept
        return round(1 / (1 + math.exp(-log_odds)), 3)


def _batch_windows(texts: Sequence[str], languages: Sequence[Language]) -> Iterator[list[tuple[int, Window]]]:
    """Yield (text index, window) pairs in batches of bounded size, so that memory does not grow with `texts`."""
    batch: list[tuple[int, Window]] = []
    character_count = 0
    for index, text in enumerate(texts):
        for window in split_windows(text, languages[index]):
            if not _ALPHANUMERIC.search(text, window.start, window.end):
                continue
            batch.append((index, window))
            character_count += window.end - window.start
            if character_count >= _BATCH_CHARACTER_COUNT:
                yield batch
                batch, character_count = [], 0
    if batch:
        yield batch
