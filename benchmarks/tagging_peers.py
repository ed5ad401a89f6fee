"""Peer taggers, each with the same rules for merging adjacent place entities into whole mentions."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence

from placelens.engine.text.sentences import split_windows

Spans = list[tuple[int, int]]
Finder = Callable[[Sequence[str]], list[Spans]]

_SPACY_PLACE_LABELS = {"GPE", "LOC", "FAC"}
_ARTICLE = re.compile(r"the\s+", re.IGNORECASE)
_NUMBER = re.compile(r"\b\d{1,5}[A-Z]?(?:[ -]block of)? $")
_LINK = re.compile(r",? (?:(?:in|at|on|near|off|between) (?:the )?)?")
_CONJUNCTION = re.compile(r" (?:and|&) ")
_STREET = re.compile(r"\b(?:street|st|avenue|ave|road|rd|boulevard|blvd|drive|dr|lane|highway)s?\b|\d", re.IGNORECASE)


def merge_entities(text: str, entities: Iterable[tuple[int, int]]) -> Spans:
    """Drop articles, add house numbers, and merge across commas and prepositions, and streets over "and"."""
    merged: Spans = []
    for start, end in entities:
        if article := _ARTICLE.match(text, start, end):
            start = article.end()
        if number := _NUMBER.search(text, max(merged[-1][1] if merged else 0, start - 20), start):
            start = number.start()
        if merged:
            previous_start, previous_end = merged[-1]
            is_intersection = _CONJUNCTION.fullmatch(text, previous_end, start) and _STREET.search(
                text, previous_start, end
            )
            if is_intersection or _LINK.fullmatch(text, previous_end, start):
                start = merged.pop()[0]
        merged.append((start, end))
    return merged


def load_spacy_finder(package: str, processes: int, is_whole: bool = False) -> Finder:
    """Load only the recognizer, spaCy's fastest configuration, unless `is_whole` requests the whole pipeline."""
    import spacy

    # The recognizer of a small or medium model has an encoder of its own.
    pipeline = spacy.load(package) if is_whole else spacy.load(package, enable=["ner"])

    def find_mentions(texts: Sequence[str]) -> list[Spans]:
        return [
            merge_entities(
                doc.text,
                ((entity.start_char, entity.end_char) for entity in doc.ents if entity.label_ in _SPACY_PLACE_LABELS),
            )
            for doc in pipeline.pipe(texts, n_process=processes, batch_size=32)
        ]

    return find_mentions


def load_bert_finder(threads: int) -> Finder:
    """Load BERT-base in PyTorch, run one sentence at a time as in Gupta and Nishu (2020)."""
    import torch
    from transformers import pipeline

    torch.set_num_threads(threads)
    recognizer = pipeline("token-classification", "dslim/bert-base-NER", aggregation_strategy="first", device="cpu")

    def find_entities(text: str) -> Iterable[tuple[int, int]]:
        for window in split_windows(text):
            for entity in recognizer(text[window.start : window.end]):
                start, end = window.start + entity["start"], window.start + entity["end"]
                if entity["entity_group"] == "LOC" and window.own_start <= start < window.own_end:
                    yield start, end

    return lambda texts: [merge_entities(text, find_entities(text)) for text in texts]
