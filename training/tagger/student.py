"""The network that ships: a narrow transformer encoder with a tag classifier after every layer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from placelens.engine.tagging.gazetteer_features import GAZETTEER_CLASS_COUNT
from placelens.engine.tagging.iob_decoding import OUTSIDE, TAG_COUNT
from placelens.engine.tagging.subword_encoder import BOUNDARY_SHAPE, CONTINUATION_OFFSET, SHAPE_COUNT

ACTIVATION_LIMIT = 8.0
"""Every input of a matrix product is clamped to this in training, so int8 needs one fixed scale and no calibration."""
NORM_EPSILON = 1e-5
POSITION_COUNT = 512
"""In some scripts a window has more subwords than this. The rest share the last position."""
CONTEXT_WORD_COUNT = 12
"""The words on each side of a candidate word that continue past the first layer. With 5, F1 falls by 0.002."""
_EARLY_LAYER_WEIGHT = 0.25


@dataclass
class StudentConfig:
    vocabulary_size: int
    width: int = 128
    feed_forward_width: int = 384
    layer_count: int = 8
    head_count: int = 4
    candidate_threshold: float = 0.005
    """A word is a candidate if the first layer gives it at least this probability of being in a mention."""

    @classmethod
    def from_weight_shapes(
        cls, shapes: Mapping[str, Sequence[int]], head_count: int, candidate_threshold: float
    ) -> Self:
        vocabulary_size, width = shapes["pieces.weight"]
        layer_count = sum(name.endswith(".expand.bias") for name in shapes)
        [feed_forward_width] = shapes["layers.0.expand.bias"]
        return cls(vocabulary_size, width, feed_forward_width, layer_count, head_count, candidate_threshold)


def _clamp_activations(values: Tensor) -> Tensor:
    return functional.hardtanh(values, -ACTIVATION_LIMIT, ACTIVATION_LIMIT)


class EncoderLayer(nn.Module):
    """BERT's layer with a capped ReLU in place of GELU, which in int8 is just the saturating cast."""

    def __init__(self, config: StudentConfig) -> None:
        super().__init__()
        self.head_count = config.head_count
        self.query, self.key, self.value, self.mix = (nn.Linear(config.width, config.width) for _ in range(4))
        self.attention_norm = nn.LayerNorm(config.width, NORM_EPSILON)
        self.expand = nn.Linear(config.width, config.feed_forward_width)
        self.contract = nn.Linear(config.feed_forward_width, config.width)
        self.output_norm = nn.LayerNorm(config.width, NORM_EPSILON)
        self.tags = nn.Linear(config.width, TAG_COUNT)

    def forward(self, hidden: Tensor, attention_mask: Tensor | None) -> tuple[Tensor, Tensor]:
        projections = (self.query, self.key, self.value)
        weight, bias = torch.cat([part.weight for part in projections]), torch.cat([part.bias for part in projections])
        projected = functional.linear(_clamp_activations(hidden), weight, bias)
        query, key, value = projected.unflatten(-1, (3, self.head_count, -1)).permute(2, 0, 3, 1, 4).unbind()
        mask = None if attention_mask is None else attention_mask[:, None, None, :]
        attended = functional.scaled_dot_product_attention(query, key, value, mask)
        hidden = self.attention_norm(hidden + self.mix(_clamp_activations(attended.transpose(1, 2).flatten(2))))
        expanded = functional.hardtanh(self.expand(_clamp_activations(hidden)), 0, ACTIVATION_LIMIT)
        hidden = self.output_norm(hidden + self.contract(expanded))
        return hidden, self.tags(_clamp_activations(hidden))


class Student(nn.Module):
    """The names of the submodules, here and in EncoderLayer, are stored in the graphs and must not change."""

    def __init__(self, config: StudentConfig) -> None:
        super().__init__()
        self.config = config
        self.pieces = nn.Embedding(config.vocabulary_size, config.width)
        self.positions = nn.Embedding(POSITION_COUNT, config.width)
        self.shapes = nn.Embedding(SHAPE_COUNT, config.width)
        self.names = nn.Embedding(GAZETTEER_CLASS_COUNT, config.width)
        self.input_norm = nn.LayerNorm(config.width, NORM_EPSILON)
        self.layers = nn.ModuleList(EncoderLayer(config) for _ in range(config.layer_count))

    def forward(self, features: Tensor, attention_mask: Tensor | None, noise: float = 0.0) -> tuple[Tensor, Tensor]:
        """Return the tag logits of every layer, stacked, and the last layer's hidden states.

        `noise` is added to the subword embeddings, relative to their standard deviation.
        """
        ids, shapes, classes = features.unbind(-1)
        hidden = self.pieces(ids)
        if noise:
            hidden = hidden + noise * hidden.detach().std(-1, keepdim=True) * torch.randn_like(hidden)
        # A matrix product, since on a GPU the gradient of a lookup in so few rows is slow.
        table = torch.cat([self.shapes.weight, self.names.weight])
        rows = torch.stack([shapes, classes + SHAPE_COUNT], -1)
        indicators = hidden.new_zeros(*ids.shape, len(table)).scatter_(-1, rows, 1.0)
        positions = torch.arange(ids.shape[1], device=ids.device).clamp(max=POSITION_COUNT - 1)
        hidden = self.input_norm(hidden + indicators @ table + self.positions(positions))
        hidden, first_logits = self.layers[0](hidden, attention_mask)
        is_selected = self._select_subwords(shapes, first_logits.detach(), attention_mask)
        logits = [first_logits]
        for layer in self.layers[1:]:
            hidden, layer_logits = layer(hidden, is_selected)
            logits.append(torch.where(is_selected[..., None], layer_logits, first_logits))
        return torch.stack(logits), hidden

    def _select_subwords(self, shapes: Tensor, logits: Tensor, attention_mask: Tensor | None) -> Tensor:
        """Return a mask of the candidate words, the words near one, and the boundary tokens."""
        is_word_start = shapes < CONTINUATION_OFFSET
        is_candidate = is_word_start & (1 - logits.float().softmax(-1)[..., OUTSIDE] >= self.config.candidate_threshold)
        word_indices = is_word_start.cumsum(1)
        candidate_words = torch.zeros_like(shapes, dtype=torch.float32).scatter_add(
            1, word_indices, is_candidate.float()
        )
        context_words = functional.max_pool1d(candidate_words, 2 * CONTEXT_WORD_COUNT + 1, 1, CONTEXT_WORD_COUNT)
        is_selected = (context_words.gather(1, word_indices) > 0) | (shapes == BOUNDARY_SHAPE)
        return is_selected if attention_mask is None else is_selected & attention_mask


def combine_layer_losses(losses: Tensor) -> Tensor:
    """Sum over the layers of `losses`. The last layer decides the hard sentences, so it has the most weight."""
    return losses[-1] + _EARLY_LAYER_WEIGHT * losses[:-1].sum(0)
