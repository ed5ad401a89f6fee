"""All labels as one training set for the teacher. Each auxiliary corpus has its own convention, so its own head."""

import random

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from placelens.engine.tagging.subword_encoder import SubwordBatch, SubwordEncoder, find_word_spans

from .augmentation import Augmenter, change_case, extract_mention
from .batching import DEVICE, SubwordDataset
from .corpus import NON_PLACE_LABELS, Corpus
from .examples import Example
from .labels import ANY_TAG_MASK, LINK_MASK, OUTSIDE_MASK, compute_tag_masks
from .process_pool import map_shards

MAIN_HEAD = 0
_COMPATIBLE_CORPORA = ("harvey-locdesc", "wnut17")
"""These agree with the project's convention on what a place is, venues included."""
_ENGLISH_COPIES, _OTHER_LANGUAGE_COPIES = 6, 16
_MAX_SENTENCES_PER_CORPUS = 8_000
_MAX_WORDS_FROM_PLACE = 4
"""An unlabelled word this near to a place may be its house number, generic noun or link."""


def build_multitask_dataset(corpus: Corpus, encoder: SubwordEncoder, effort: float) -> tuple[SubwordDataset, Tensor]:
    """Return the sentences, and for each word its head, its tag mask for that head, and one for the main head."""
    rng = random.Random(0)
    augmenter = Augmenter(corpus.labeled, corpus.toponyms, corpus.qualified_names)
    items = [
        (MAIN_HEAD, language, example)
        for language, examples in corpus.labeled.items()
        for example in examples * (_ENGLISH_COPIES if language == "en" else _OTHER_LANGUAGE_COPIES)
    ]
    for head, (name, examples) in enumerate(corpus.auxiliary.items(), start=MAIN_HEAD + 1):
        examples = examples * 2 if name in _COMPATIBLE_CORPORA else examples
        items += [
            (head, name, example) for example in rng.sample(examples, min(len(examples), _MAX_SENTENCES_PER_CORPUS))
        ]
    items = rng.sample(items, max(1, round(len(items) * min(effort, 1))))
    corpora_with_people = {
        name
        for name, examples in corpus.auxiliary.items()
        if any(span.label == "PER" for example in examples for span in example.spans)
    }

    def encode_shard(shard: range) -> tuple[SubwordBatch, NDArray[np.int64]]:
        shard_rng = random.Random(shard.start)
        texts: list[str] = []
        rows: list[tuple[int, int, int]] = []
        for head, source, example in items[shard.start : shard.stop]:
            if head == MAIN_HEAD and shard_rng.random() < (0.5 if source == "en" else 0.75):
                example = augmenter.swap_place_names(example, source, shard_rng)
            if head == MAIN_HEAD and shard_rng.random() < 0.04:
                example = extract_mention(example, shard_rng)
            places = Example(example.text, [span for span in example.spans if span.label not in NON_PLACE_LABELS])
            masks = compute_tag_masks(places)
            if source in _COMPATIBLE_CORPORA:
                main_masks = _compute_compatible_masks(example.text, masks)
            elif source in corpora_with_people:
                main_masks = _compute_weak_masks(example, masks)
            else:
                main_masks = [ANY_TAG_MASK] * len(masks)
            rows += [(head, mask, main_mask) for mask, main_mask in zip(masks, main_masks, strict=True)]
            texts.append(change_case(example.text, shard_rng))
        return encoder.encode(texts), np.array(rows, np.int64)

    shards, targets = zip(*map_shards(encode_shard, len(items)), strict=True)
    return SubwordDataset(shards), torch.from_numpy(np.concatenate(targets)).to(DEVICE)


def _compute_compatible_masks(text: str, masks: list[int]) -> list[int]:
    """Constrain only whether each word is in a place name, not how the mention is segmented."""
    return [
        ANY_TAG_MASK if text[start:end].lower() == "the" or not text[start].isalpha()
        else OUTSIDE_MASK | LINK_MASK if mask == OUTSIDE_MASK
        else ANY_TAG_MASK - OUTSIDE_MASK
        for (start, end), mask in zip(find_word_spans(text), masks, strict=True)
    ]  # fmt: skip


def _compute_weak_masks(example: Example, masks: list[int]) -> list[int]:
    """Constrain what holds in any convention: places are inside mentions; people and distant words are outside."""
    main_masks = []
    for index, (start, end) in enumerate(find_word_spans(example.text)):
        label = next((span.label for span in example.spans if span.overlaps(start, end)), None)
        nearby_masks = masks[max(0, index - _MAX_WORDS_FROM_PLACE) : index + _MAX_WORDS_FROM_PLACE + 1]
        is_distant = label is None and example.text[start:end].isalpha() and set(nearby_masks) == {OUTSIDE_MASK}
        if label == "mention" and example.text[start].isupper():
            main_masks.append(ANY_TAG_MASK - OUTSIDE_MASK)
        else:
            main_masks.append(OUTSIDE_MASK if label == "PER" or is_distant else ANY_TAG_MASK)
    return main_masks
