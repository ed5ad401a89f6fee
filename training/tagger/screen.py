"""A small convolutional network that predicts which words a finished model will tag, so that it can skip sentences."""

import itertools
import random
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from placelens.engine.tagging.gazetteer_features import GAZETTEER_CLASS_COUNT
from placelens.engine.tagging.iob_decoding import OUTSIDE
from placelens.engine.tagging.onnx_session import OnnxSession
from placelens.engine.tagging.subword_encoder import SHAPE_COUNT, SubwordEncoder
from placelens.engine.tagging.tagger import DEFAULT_EARLY_EXIT_TOLERANCE
from placelens.engine.text.sentences import MAX_WINDOW_LENGTH

from .augmentation import Augmenter, change_case
from .batching import DEVICE, Batch, SubwordDataset
from .corpus import LANGUAGE_FRACTIONS, Corpus
from .training_loop import Schedule, train_network

DILATIONS = (1, 2)
_WIDTH = 32
_CLUSTER_COUNT = 2048
"""Subwords share this many vectors. A vector for each would add 1 MB to the plugin."""
_CLUSTERING_ITERATION_COUNT = 10
_VARIANT_COUNT = 120_000
_SHARD_SENTENCE_COUNT = 10_000
_SCHEDULE = Schedule(step_count=9_000, batch_subword_count=4_000, warmup_fraction=0.01, decay_start=0.01)
_LEARNING_RATE = 6e-3
_INITIAL_DEVIATION = 0.1


class ClusterEmbedding(nn.Module):
    """Approximates `vectors` by k-means. The more `weights` a subword has, the nearer its cluster is to it."""

    def __init__(self, vectors: Tensor, weights: Tensor) -> None:
        super().__init__()
        centers = vectors[torch.multinomial(weights, min(_CLUSTER_COUNT, len(weights)))]
        for _ in range(_CLUSTERING_ITERATION_COUNT):
            clusters = torch.cat([torch.cdist(rows, centers).argmin(1) for rows in vectors.split(_CLUSTER_COUNT)])
            totals = torch.bincount(clusters, weights, len(centers))[:, None]
            sums = torch.zeros_like(centers).index_add(0, clusters, vectors * weights[:, None])
            centers = torch.where(totals > 0, sums / totals, centers)
        self.clusters = nn.Buffer(clusters)
        self.weight = nn.Parameter(centers)

    def forward(self, ids: Tensor) -> Tensor:
        return functional.embedding(self.clusters[ids], self.weight)


class Screen(nn.Module):
    """Reads three subwords on each side of a word."""

    def __init__(self, pieces: nn.Module) -> None:
        super().__init__()
        self.pieces = pieces
        self.shapes, self.names, self.pairs = (
            nn.Parameter(_INITIAL_DEVIATION * torch.randn(*counts, _WIDTH))
            for counts in ((SHAPE_COUNT, 1), (1, GAZETTEER_CLASS_COUNT), (SHAPE_COUNT, GAZETTEER_CLASS_COUNT))
        )
        self.convolutions = nn.ModuleList(
            nn.Conv1d(_WIDTH, _WIDTH, 3, padding=dilation, dilation=dilation) for dilation in DILATIONS
        )
        self.output = nn.Linear(_WIDTH, 1)

    def compute_feature_table(self) -> Tensor:
        """Return one row for each pair of a shape and a gazetteer class."""
        return (self.shapes + self.names + self.pairs).flatten(0, 1)

    def forward(self, features: Tensor) -> Tensor:
        """Return the log-odds that each subword's word is in a mention."""
        ids, shapes, classes = features.unbind(-1)
        feature_rows = shapes * GAZETTEER_CLASS_COUNT + classes
        hidden = (self.pieces(ids) + functional.embedding(feature_rows, self.compute_feature_table())).mT
        for convolution in self.convolutions:
            hidden = convolution(hidden).relu()
        return self.output(hidden.mT)[..., 0]


def sample_screen_texts(corpus: Corpus, effort: float) -> list[str]:
    """Return the real sentences, and variants of the labelled ones with other names."""
    rng = random.Random(0)
    augmenter = Augmenter(corpus.labeled, corpus.toponyms, corpus.qualified_names)
    texts = [example.text for examples in corpus.labeled.values() for example in examples]
    texts += itertools.chain(*corpus.unlabeled.values())
    for language, fraction in LANGUAGE_FRACTIONS.items():
        examples = rng.choices(corpus.labeled[language], k=round(_VARIANT_COUNT * fraction * min(effort, 1)))
        texts += [augmenter.create_variant(example, language, rng) for example in examples]
    sample = rng.sample(texts, max(1, round(len(texts) * min(effort, 1))))
    return [change_case(text[:MAX_WINDOW_LENGTH], rng) for text in sample]


def train_screen(directory: Path, piece_vectors: Tensor, texts: Sequence[str], effort: float) -> Screen:
    """Train on the output for `texts` of the model in `directory`, whose subword embeddings are `piece_vectors`."""
    encoder, session = SubwordEncoder.load(directory), OnnxSession(directory, torch.get_num_threads())
    shards, target_shards, subword_counts = [], [], torch.ones(len(piece_vectors))
    for shard in map(encoder.encode, itertools.batched(texts, _SHARD_SENTENCE_COUNT, strict=False)):
        probabilities = session.predict_probabilities(shard, DEFAULT_EARLY_EXIT_TOLERANCE)
        shards.append(shard)
        target_shards.append(torch.from_numpy(1 - probabilities[shard.is_word_start, OUTSIDE]))
        subword_counts += torch.bincount(torch.from_numpy(shard.features[:, 0]), minlength=len(piece_vectors))
    targets = torch.cat(target_shards).clamp(0, 1).to(DEVICE)
    batches = SubwordDataset(shards).iterate_epochs(_SCHEDULE.batch_subword_count, allow_padding=False)

    # A projection of the model's own embeddings generalizes to the subwords that are rare in `texts`.
    torch.manual_seed(0)
    embedding = nn.Embedding.from_pretrained(piece_vectors / piece_vectors.std())
    screen = Screen(nn.Sequential(embedding, nn.Linear(piece_vectors.shape[1], _WIDTH))).to(DEVICE)

    def compute_losses(batch: Batch, _progress: float) -> Tensor:
        logits = screen(batch.features)
        return functional.binary_cross_entropy_with_logits(logits, targets[batch.word_indices], reduction="none")

    def run_training(learning_rate: float) -> None:
        parameters = [parameter for parameter in screen.parameters() if parameter.requires_grad]
        optimizer = torch.optim.AdamW(parameters, learning_rate, betas=(0.9, 0.98), fused=True)
        train_network([optimizer], batches, compute_losses, _SCHEDULE.scale_steps(effort))

    run_training(_LEARNING_RATE)
    vectors = screen.pieces(torch.arange(len(piece_vectors), device=DEVICE)).detach()
    screen.pieces = ClusterEmbedding(vectors, subword_counts.sqrt().to(DEVICE))
    run_training(_LEARNING_RATE / 2)
    return screen
