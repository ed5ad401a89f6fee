"""Runs a model's ONNX graphs over encoded sentences."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from .iob_decoding import OUTSIDE, TAG_COUNT
from .manifest import NETWORK_FILE, REFINEMENT_FILE, SCREEN_FILE
from .subword_encoder import SubwordBatch

# The input names stored in the graphs.
FEATURES_INPUT = "features"
TOLERANCE_INPUT = "tolerance"
HIDDEN_INPUT = "hidden"
WORD_START_INPUT = "is_word_start"
_BATCH_SUBWORD_COUNT = 1024
"""Small enough for a batch's activations to stay in the CPU cache."""


class OnnxSession:
    """Batches only sentences of equal length, and the graphs' quantization scales are fixed.

    Nothing is padded, so a sentence's result depends neither on its batch nor on `thread_count`.
    With a `thread_count` of 1, or without `is_threaded`, the graphs run in the calling thread.
    """

    def __init__(self, directory: Path, thread_count: int) -> None:
        self._screen = _load_graph(directory / SCREEN_FILE) if (directory / SCREEN_FILE).exists() else None
        self._network = _load_graph(directory / NETWORK_FILE)
        # A version 1 network has every layer, and outputs only probabilities.
        self._refinement = _load_graph(directory / REFINEMENT_FILE) if len(self._network.get_outputs()) > 1 else None
        self._threaded_map: Callable[..., Iterator[Any]] = (
            map if thread_count == 1 else ThreadPoolExecutor(thread_count, thread_name_prefix="tagger").map
        )

    def predict_probabilities(
        self, subwords: SubwordBatch, tolerance: float, is_threaded: bool = True
    ) -> NDArray[np.float32]:
        """Return a row of tag probabilities for each subword.

        A sentence that the screen graph rejects is outside every mention. The network graph is the first layer, where a
        sentence exits if every word's best tag has a probability of at least 1 - `tolerance`. From each other sentence
        that graph selects the possible place words and their neighbors, and the refinement graph runs the remaining
        layers, with their own exits, on those alone.
        """
        map_batches: Callable[..., Iterator[Any]] = self._threaded_map if is_threaded else map
        tolerance_input = {TOLERANCE_INPUT: np.array(tolerance, np.float32)}
        probabilities = np.zeros((len(subwords.features), TAG_COUNT), np.float32)
        probabilities[:, OUTSIDE] = 1

        def run_screen(screen: onnxruntime.InferenceSession, rows: NDArray[np.int64]) -> NDArray[np.int64]:
            [is_passed] = screen.run(None, {FEATURES_INPUT: subwords.features[rows], **tolerance_input})
            return rows[is_passed]

        def run_network(rows: NDArray[np.int64]) -> list[NDArray[Any]]:
            inputs = {FEATURES_INPUT: subwords.features[rows], **tolerance_input}
            probabilities[rows], *selection = self._network.run(None, inputs)
            return selection

        batches = _batch_by_length(np.diff(subwords.offsets))
        if self._screen:
            batches = [rows for rows in map_batches(partial(run_screen, self._screen), batches) if len(rows)]
        selections = list(map_batches(run_network, batches))
        if (refinement := self._refinement) is None or not batches:
            return probabilities
        masks, hidden_states = zip(*selections, strict=True)
        selected_rows = np.concatenate([rows[mask] for rows, mask in zip(batches, masks, strict=True)])
        hidden, is_word_start = np.concatenate(hidden_states), subwords.is_word_start[selected_rows].astype(np.float32)

        def run_refinement(rows: NDArray[np.int64]) -> None:
            inputs = {HIDDEN_INPUT: hidden[rows], WORD_START_INPUT: is_word_start[rows], **tolerance_input}
            [probabilities[selected_rows[rows]]] = refinement.run(None, inputs)

        list(map_batches(run_refinement, _batch_by_length(np.concatenate([mask.sum(axis=1) for mask in masks]))))
        return probabilities


def _load_graph(path: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # One batch for each core is faster than all cores on one batch, and leaves no thread spinning.
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False
    onnxruntime.disable_telemetry_events()
    # The fused SkipLayerNormalization takes five times as long as Add and LayerNormalization.
    return onnxruntime.InferenceSession(
        path, options, providers=["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
    )


def _batch_by_length(lengths: NDArray[np.int64]) -> list[NDArray[np.int64]]:
    """Return a (sentence, position) matrix of indices into the concatenated sentences for each batch, largest first."""
    starts = np.cumsum(lengths) - lengths
    batches = []
    for length in set(lengths.tolist()) - {0}:
        rows = starts[lengths == length, None] + np.arange(length)
        batches += np.array_split(rows, min(len(rows), -(-rows.size // _BATCH_SUBWORD_COUNT)))
    return sorted(batches, key=np.size, reverse=True)
