"""Converts between spans and tags. A word's label is a bit mask of its allowed tags, so partial labels are usable."""

from collections.abc import Iterable, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from placelens.engine.tagging.iob_decoding import (
    BEGIN_MENTION,
    BEGIN_PART,
    INSIDE_PART,
    LINK,
    OUTSIDE,
    PART_LABELS,
    TAG_COUNT,
    decode_tags,
    group_mentions,
)
from placelens.engine.tagging.subword_encoder import find_word_spans

from .examples import Example, Span


def _build_mask(tags: Iterable[int]) -> int:
    return sum(1 << tag for tag in tags)


ANY_TAG_MASK = _build_mask(range(TAG_COUNT))
OUTSIDE_MASK = _build_mask([OUTSIDE])
LINK_MASK = _build_mask([LINK])
_BEGIN_MASK = _build_mask(range(BEGIN_MENTION, BEGIN_PART))
_CONTINUATION_MASK = ANY_TAG_MASK - OUTSIDE_MASK - _BEGIN_MASK


def _find_word_indices(word_spans: Sequence[tuple[int, int]], span: Span) -> list[int]:
    return [index for index, (start, end) in enumerate(word_spans) if span.overlaps(start, end)]


def compute_tag_masks(example: Example) -> list[int]:
    """Return each word's allowed tags: exactly one, except inside a mention whose parts are not given."""
    word_spans = find_word_spans(example.text)
    masks = [OUTSIDE_MASK] * len(word_spans)
    for span in example.spans:
        for position, index in enumerate(_find_word_indices(word_spans, span)):
            masks[index] = _BEGIN_MASK if position == 0 else LINK_MASK if span.parts else _CONTINUATION_MASK
        for part in span.parts:
            first_tag = BEGIN_MENTION if part.start == span.start else BEGIN_PART
            for position, index in enumerate(_find_word_indices(word_spans, part)):
                masks[index] = 1 << (INSIDE_PART if position else first_tag) + PART_LABELS.index(part.label)
    return masks


def compute_negative_log_likelihood(logits: Tensor, tag_masks: Tensor) -> Tensor:
    """Return minus the logarithm of the probability that the tag is one of those in `tag_masks`."""
    is_allowed = (tag_masks[..., None] >> torch.arange(TAG_COUNT, device=tag_masks.device)) & 1 == 1
    logits = logits.float()
    return logits.logsumexp(-1) - logits.masked_fill(~is_allowed, -torch.inf).logsumexp(-1)


def compute_cross_entropy(logits: Tensor, probabilities: Tensor) -> Tensor:
    return -(logits.float().log_softmax(-1) * probabilities).sum(-1)


def decode_example(text: str, probabilities: NDArray[np.float32]) -> Example:
    word_spans = find_word_spans(text)
    spans = []
    for tagged_parts in group_mentions(decode_tags(probabilities)):
        parts = tuple(Span(word_spans[first][0], word_spans[last][1], label) for label, first, last in tagged_parts)
        spans.append(Span(parts[0].start, parts[-1].end, "mention", parts))
    return Example(text, spans)


def compute_exact_f1(expected: Sequence[Example], predicted: Sequence[Example]) -> float:
    expected_spans, predicted_spans = (
        {(index, span.start, span.end) for index, example in enumerate(examples) for span in example.spans}
        for examples in (expected, predicted)
    )
    span_count = len(expected_spans) + len(predicted_spans)
    return 2 * len(expected_spans & predicted_spans) / span_count if span_count else 1.0
