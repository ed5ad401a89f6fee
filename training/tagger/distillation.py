"""Trains every layer of the student on the teacher's tag probabilities, and the last on its hidden states too."""

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from placelens.engine.tagging.subword_encoder import (
    BOUNDARY_SHAPE,
    CASE_COUNT,
    CASELESS,
    CONTINUATION_OFFSET,
    LOWERCASE,
    NO_SPACE_OFFSET,
    SHAPE_COUNT,
    TITLE_CASE,
    UPPERCASE,
)

from .batching import DEVICE, Batch
from .labels import compute_cross_entropy
from .muon import BatchedMuon
from .student import Student, combine_layer_losses
from .training_loop import Schedule, train_network
from .transfer_set import HINT_SCALE, TransferSet

_SCHEDULE = Schedule(step_count=24_000, batch_subword_count=74_000, warmup_fraction=0.02, decay_start=0.25)
_MUON_LEARNING_RATE, _ADAM_LEARNING_RATE = 3e-3, 2e-3
_EMBEDDING_NOISE = 0.08
"""Regularizes rare subwords, and makes the network tolerate their coarse quantization."""
_MAX_HINT_WEIGHT, _MIN_HINT_WEIGHT = 0.5, 0.05
_CASE_PROBABILITIES = {"original": 0.86, "lower": 0.07, "upper": 0.03, "headline": 0.04}


class CaseAugmenter:
    """Changes the case of whole sentences in the shape feature, after the teacher has labelled the original."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        table = [[_convert_shape(shape, style) for shape in range(SHAPE_COUNT)] for style in _CASE_PROBABILITIES]
        self._shape_table = torch.tensor(table, device=DEVICE)
        self._thresholds = torch.tensor(list(_CASE_PROBABILITIES.values())[:-1], device=DEVICE).cumsum(0)
        lengths = [len(tokenizer.id_to_token(id_) or "") for id_ in range(tokenizer.get_vocab_size())]
        self._is_single_letter = torch.tensor(lengths, device=DEVICE) == 1

    def change_case(self, features: Tensor) -> Tensor:
        ids, shapes, classes = features.unbind(-1)
        styles = torch.bucketize(torch.rand(len(features), 1, device=DEVICE), self._thresholds)
        shapes = self._shape_table[styles, shapes]
        # The encoder classifies a one-letter capital as title case.
        is_capital = (shapes == UPPERCASE) | (shapes == UPPERCASE + NO_SPACE_OFFSET)
        is_continued = shapes.roll(-1, 1) == UPPERCASE + CONTINUATION_OFFSET
        is_initial = is_capital & ~is_continued & self._is_single_letter[ids]
        return torch.stack([ids, shapes + is_initial * (TITLE_CASE - UPPERCASE), classes], -1)


def _convert_shape(shape: int, style: str) -> int:
    case = shape % CASE_COUNT
    if style == "original" or shape == BOUNDARY_SHAPE or case == CASELESS:
        return shape
    if style == "headline":
        return shape - case + TITLE_CASE if case == LOWERCASE and shape != NO_SPACE_OFFSET else shape
    return shape - case + (LOWERCASE if style == "lower" else UPPERCASE)


def _compute_losses(logits: Tensor, predicted_hints: Tensor, probabilities: Tensor, hints: Tensor) -> list[Tensor]:
    hint_losses = (predicted_hints.float() - hints * HINT_SCALE).square().mean(-1)
    return [combine_layer_losses(compute_cross_entropy(logits, probabilities)), hint_losses]


def distill_student(student: Student, tokenizer: Tokenizer, transfer_set: TransferSet, effort: float) -> None:
    student.to(DEVICE)
    hint_head = nn.Linear(student.config.width, transfer_set.hints.shape[1], device=DEVICE)
    matrices: list[Tensor] = []
    other_parameters: list[Tensor] = list(hint_head.parameters())
    for name, parameter in student.named_parameters():
        is_hidden_matrix = name.startswith("layers.") and parameter.ndim == 2 and ".tags." not in name
        (matrices if is_hidden_matrix else other_parameters).append(parameter)
    optimizers = [
        BatchedMuon(matrices, _MUON_LEARNING_RATE),
        torch.optim.AdamW(other_parameters, _ADAM_LEARNING_RATE, (0.9, 0.98), eps=1e-10, weight_decay=0, fused=True),
    ]
    case_augmenter = CaseAugmenter(tokenizer)
    # So narrow a network is bound by memory traffic, which fused kernels reduce. The layers share one compilation.
    compute_word_losses = torch.compile(_compute_losses, dynamic=True) if DEVICE == "cuda" else _compute_losses
    if DEVICE == "cuda":
        for layer in student.layers:
            layer.compile(dynamic=True)

    def compute_losses(batch: Batch, progress: float) -> Tensor:
        logits, hidden = student(case_augmenter.change_case(batch.features), None, _EMBEDDING_NOISE)
        targets = transfer_set.probabilities[batch.word_indices], transfer_set.hints[batch.word_indices]
        tag_losses, hint_losses = compute_word_losses(logits, hint_head(hidden), *targets)
        # The hints shape the representation early on; at the end the capacity goes to the tags.
        return tag_losses + min(_MAX_HINT_WEIGHT, max(_MIN_HINT_WEIGHT, 0.9 - progress)) * hint_losses

    batches = transfer_set.sentences.iterate_epochs(_SCHEDULE.batch_subword_count, allow_padding=False)
    # A batch of one sentence would be compiled separately.
    batches = (batch for batch in batches if len(batch.features) > 1 or DEVICE == "cpu")
    train_network(optimizers, batches, compute_losses, _SCHEDULE.scale_steps(effort))
