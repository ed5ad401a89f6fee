"""The student's training data: real and augmented sentences with the teacher's outputs for every word."""

import itertools
import random
import re
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from placelens.engine.tagging.subword_encoder import SubwordBatch, SubwordEncoder
from placelens.engine.text.sentences import MAX_WINDOW_LENGTH

from .augmentation import Augmenter
from .batching import Batch, SubwordDataset
from .corpus import LANGUAGE_FRACTIONS, Corpus
from .examples import Example
from .multitask_dataset import MAIN_HEAD
from .name_sampling import find_non_place_names
from .process_pool import map_shards
from .teacher import Teacher
from .training_loop import logger

HINT_SCALE = 6 / 127
"""Hints have unit variance overall and are stored as int8 multiples of this, since they are most of the GPU memory."""
_VARIANT_COUNT = 4_000_000
_HINT_WIDTH = 128
_PCA_SENTENCE_COUNT = 8_000
_WHITENING_EXPONENT = 0.35
"""0.5 would give every principal component the same variance; the leading ones deserve somewhat more."""
_LABELED_WEIGHTS = {"en": 3}
_DEFAULT_LABELED_WEIGHT = 16
"""How much more often a labelled sentence is varied. Outside English they hold most of the street addresses."""
_RUN_ON_PROBABILITY = 0.02
_POST_MARKUP = re.compile(r"[#@]\w")


@dataclass
class TransferSet:
    sentences: SubwordDataset
    probabilities: Tensor
    """The teacher's tag probabilities, one row for each word."""
    hints: Tensor
    """Principal components of the teacher's hidden states, one row for each word."""


def build_transfer_set(corpus: Corpus, teacher: Teacher, student_encoder: SubwordEncoder, effort: float) -> TransferSet:
    rng = random.Random(0)
    languages = [language for language, texts in corpus.unlabeled.items() for _ in texts]
    texts = [text for group in corpus.unlabeled.values() for text in group]
    indices = rng.sample(range(len(texts)), round(len(texts) * min(effort, 1)))
    sources = {language: list(examples) for language, examples in corpus.labeled.items()}
    if indices:
        for index, example in zip(indices, teacher.label_texts([texts[index] for index in indices]), strict=True):
            sources[languages[index]].append(example)
    real_texts = [example.text for examples in sources.values() for example in examples]
    real_texts = rng.sample(real_texts, max(2, round(len(real_texts) * min(effort, 1))))
    logger.info("The teacher labelled %d real sentences", len(indices))

    augmenter = Augmenter(sources, corpus.toponyms, corpus.qualified_names)
    cumulative_weights = {
        language: _accumulate_weights(examples, language, len(corpus.labeled[language]))
        for language, examples in sources.items()
    }

    def create_variant(shard_rng: random.Random) -> str:
        [language] = shard_rng.choices(list(LANGUAGE_FRACTIONS), list(LANGUAGE_FRACTIONS.values()))
        [example] = shard_rng.choices(sources[language], cum_weights=cumulative_weights[language])
        text = augmenter.create_variant(example, language, shard_rng)
        if shard_rng.random() < _RUN_ON_PROBABILITY:
            text = _prepend_context(text, sources[language], shard_rng)
        return text[-MAX_WINDOW_LENGTH:].strip() or example.text

    def encode_shard(shard: range) -> tuple[SubwordBatch, SubwordBatch]:
        shard_rng = random.Random(shard.start)
        shard_texts = [real_texts[index] if index < len(real_texts) else create_variant(shard_rng) for index in shard]
        return teacher.subword_encoder.encode(shard_texts), student_encoder.encode(shard_texts)

    mean, projection = _fit_projection(teacher, real_texts[:_PCA_SENTENCE_COUNT])

    def predict_targets(batch: Batch) -> list[Tensor]:
        logits, states = teacher(batch)
        hints = ((states.float() - mean) @ projection / HINT_SCALE).round().clamp(-127, 127)
        return [logits[:, :, MAIN_HEAD].float().softmax(-1).half(), hints.to(torch.int8)]

    student_shards, targets = [], []
    for teacher_shard, student_shard in map_shards(encode_shard, len(real_texts) + round(_VARIANT_COUNT * effort)):
        student_shards.append(student_shard)
        targets.append(SubwordDataset([teacher_shard]).predict_words(predict_targets))
        if len(targets) % 25 == 0:
            logger.info("The teacher labelled %d shards of the transfer set", len(targets))
    probabilities, hints = map(torch.cat, zip(*targets, strict=True))
    logger.info("The transfer set has %d words", len(hints))
    return TransferSet(SubwordDataset(student_shards), probabilities, hints)


def _accumulate_weights(examples: Sequence[Example], language: str, labeled_count: int) -> list[float]:
    """Weight sentences by how much their variants can teach. The first `labeled_count` have the project's labels."""
    weights = []
    for index, example in enumerate(examples):
        if any(len(span.parts) != 1 or span.parts[0].label != "area" for span in example.spans):
            weight = 4.0
        else:
            weight = 2.0 if example.spans else 1.0 if find_non_place_names(example, language) else 0.05
        if index < labeled_count:
            weight = max(weight, 1.0) * _LABELED_WEIGHTS.get(language, _DEFAULT_LABELED_WEIGHT)
        weights.append(2 * weight if _POST_MARKUP.search(example.text) else weight)
    return list(itertools.accumulate(weights))


def _prepend_context(text: str, examples: Sequence[Example], rng: random.Random) -> str:
    """Simulate the long window that unpunctuated text gives: other sentences, or one repeated phrase, then `text`."""
    sentences = [example.text.rstrip(".") for example in rng.choices(examples, k=rng.randint(1, 4))]
    words = sentences[0].lower().split()[: rng.randint(3, 9)] * 40 if rng.random() < 0.2 else sentences
    return " ".join([*words, text])


def _fit_projection(teacher: Teacher, texts: Sequence[str]) -> tuple[Tensor, Tensor]:
    """Return the mean of the teacher's hidden states, and a matrix that maps centered states to hints."""
    dataset = SubwordDataset([teacher.subword_encoder.encode(texts)])
    [states] = dataset.predict_words(lambda batch: [teacher(batch)[1].float()])
    mean = states.mean(0)
    variances, axes = torch.linalg.eigh(torch.cov(states.T.double()))
    projection = (axes / variances.clamp(min=1e-6) ** _WHITENING_EXPONENT)[:, -_HINT_WIDTH:].float()
    return mean, projection / ((states - mean) @ projection).std()
