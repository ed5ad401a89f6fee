"""The network's IOB tag set, and the decoding of tag probabilities into mentions with parts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..core.records import PartLabel

PART_LABELS: tuple[PartLabel, ...] = ("venue", "number", "street", "area", "natural", "postcode", "offset")
"""This order sets the tag ids of stored models."""
OUTSIDE = 0
LINK = 1
"""Inside a mention, between two of its parts."""
# Three ranges of tags follow, each with one tag for each part label.
BEGIN_MENTION = 2
BEGIN_PART = BEGIN_MENTION + len(PART_LABELS)
INSIDE_PART = BEGIN_PART + len(PART_LABELS)
TAG_COUNT = INSIDE_PART + len(PART_LABELS)


class TaggedPart(NamedTuple):
    label: PartLabel
    first_word: int
    last_word: int


def _build_transition_mask() -> NDArray[np.bool_]:
    is_allowed = np.zeros((TAG_COUNT, TAG_COUNT), np.bool_)
    is_allowed[:, OUTSIDE] = is_allowed[:, BEGIN_MENTION:BEGIN_PART] = True
    is_allowed[LINK] = False
    is_allowed[LINK:, LINK] = is_allowed[LINK:, BEGIN_PART:INSIDE_PART] = True
    for label_index in range(len(PART_LABELS)):
        is_allowed[BEGIN_MENTION + label_index :: len(PART_LABELS), INSIDE_PART + label_index] = True
    return is_allowed


_TRANSITION_MASK = _build_transition_mask()
_TRANSITIONS = frozenset(map(tuple, np.argwhere(_TRANSITION_MASK).tolist()))
_TRANSITION_SCORES = np.where(_TRANSITION_MASK, 0, -np.inf).astype(np.float32)
_MIN_PROBABILITY = 1e-12


def decode_tags(probabilities: NDArray[np.float32]) -> list[int]:
    """Return the most probable well-formed tags for one sentence, given a row of `probabilities` for each word."""
    tags = [OUTSIDE, *probabilities.argmax(axis=1).tolist(), OUTSIDE]
    if _TRANSITIONS.issuperset(pairwise(tags)):
        return tags[1:-1]
    return _run_viterbi(np.log(probabilities + _MIN_PROBABILITY))


def _run_viterbi(scores: NDArray[np.float32]) -> list[int]:
    path_scores = [_TRANSITION_SCORES[OUTSIDE] + scores[0]]
    for row in scores[1:]:
        path_scores.append((path_scores[-1][:, None] + _TRANSITION_SCORES).max(axis=0) + row)
    tags = [OUTSIDE]
    for row in reversed(path_scores):
        tags.append(int((row + _TRANSITION_SCORES[:, tags[-1]]).argmax()))
    return tags[:0:-1]


def group_mentions(tags: Sequence[int]) -> Iterator[list[TaggedPart]]:
    """Yield the parts of each mention in well-formed `tags`."""
    parts: list[TaggedPart] = []
    for word_index, tag in enumerate(tags):
        if tag >= INSIDE_PART:
            parts[-1] = TaggedPart(parts[-1].label, parts[-1].first_word, word_index)
        elif tag >= BEGIN_MENTION:
            if tag < BEGIN_PART and parts:
                yield parts
                parts = []
            parts.append(TaggedPart(PART_LABELS[(tag - BEGIN_MENTION) % len(PART_LABELS)], word_index, word_index))
    if parts:
        yield parts


def compute_span_probability(probabilities: NDArray[np.float32], first_word: int, last_word: int) -> float:
    """Return the minimum probability that a mention begins at `first_word`, continues, and ends at `last_word`."""
    # For so few rows, lists are faster than numpy.
    first_row, *rows = probabilities[first_word : last_word + 2].tolist()
    continuations = [row[LINK] + sum(row[BEGIN_PART:]) for row in rows]
    if last_word + 1 < len(probabilities):
        continuations[-1] = 1 - continuations[-1]
    return min([sum(first_row[BEGIN_MENTION:BEGIN_PART]), *continuations])
