"""Compares predicted mention spans with labeled ones."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence, Set
from statistics import fmean
from typing import NamedTuple

Span = tuple[int, int]

MAX_MENTION_LENGTH = 150
"""A longer span gets no credit for the labels that it covers."""

_WORD = re.compile(r"\w+")
_ADDRESS_OR_INTERSECTION = re.compile(r"\d| (?:and|&) ")
_LINKING_WORDS_BY_LANGUAGE = {
    "en": "and at between block in near of off on s the",
    "de": "am an dem den der des ecke im und zwischen",
    "es": "con de del el en entre la las los y",
    "fr": "à au aux d du et l le les",
    "it": "a dei della dello di nel nella tra",
    "nl": "aan bij het op te van",
    "pt": "da das do dos e em na no",
}
_LINKING_WORDS = frozenset(" ".join(_LINKING_WORDS_BY_LANGUAGE.values()).split())


class TaggedText(NamedTuple):
    text: str
    labeled: Sequence[Span]
    predicted: Sequence[Span]


def compute_exact_f1(texts: Sequence[TaggedText]) -> float:
    """Return the F1 of spans with equal boundaries. A final period may be inside or outside a span."""
    return _compute_f1(texts, lambda text, spans: {(start, end - text.endswith(".", 0, end)) for start, end in spans})


def compute_tag_f1(texts: Sequence[TaggedText]) -> float:
    """Return the mean F1 of the B and I tags of words, weighted by support, as in Gupta and Nishu (2020)."""

    def compute_f1_of_tag(expected_tag: str) -> float:
        return _compute_f1(
            texts, lambda text, spans: {word.span() for tag, word in _tag_words(text, spans) if tag == expected_tag}
        )

    support = Counter(tag for item in texts for tag, _ in _tag_words(item.text, item.labeled))
    return fmean(map(compute_f1_of_tag, support), list(support.values()))


def compute_place_word_f1(texts: Sequence[TaggedText]) -> float:
    """Return the F1 of the words inside spans, without linking words. It does not depend on how spans are segmented."""
    return _compute_f1(
        texts,
        lambda text, spans: {
            word.start() for _, word in _tag_words(text, spans) if word[0].lower() not in _LINKING_WORDS
        },
    )


def compute_whole_recall(texts: Sequence[TaggedText]) -> float:
    """Return the fraction of labeled addresses and intersections whose names and numbers are in one predicted span."""
    return fmean(
        any(start <= core_start and core_end <= end <= start + MAX_MENTION_LENGTH for start, end in item.predicted)
        for item in texts
        for core_start, core_end in _find_address_cores(item)
    )


def _find_address_cores(item: TaggedText) -> Iterator[Span]:
    """Yield each labeled address or intersection, without its leading and trailing lowercase words."""
    for start, end in item.labeled:
        words = _WORD.finditer(item.text, start, end)
        names = [word for word in words if word[0][0].isdigit() or not word[0].islower()]
        if len(names) >= 2 and _ADDRESS_OR_INTERSECTION.search(item.text, start, end):
            yield names[0].start(), names[-1].end()


def _tag_words(text: str, spans: Sequence[Span]) -> Iterator[tuple[str, re.Match[str]]]:
    for span in set(spans):
        for index, word in enumerate(_WORD.finditer(text, *span)):
            yield "I" if index else "B", word


def _compute_f1(texts: Sequence[TaggedText], extract_units: Callable[[str, Sequence[Span]], Set[object]]) -> float:
    match_count = unit_count = 0
    for text, labeled, predicted in texts:
        labeled_units, predicted_units = extract_units(text, labeled), extract_units(text, predicted)
        match_count += len(labeled_units & predicted_units)
        unit_count += len(labeled_units) + len(predicted_units)
    return 2 * match_count / unit_count
