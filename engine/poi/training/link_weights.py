"""A model that rescales each link's base weight, fitted on held-out tips. It replaces the paper's w(e)."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...core.threads import map_in_threads
from ..sparse_ops import Array, Sparse, replace_values, softmax, split_range
from .link_features import Links

MIN_STEP_COUNT, EPOCH_COUNT = 100, 10
LEARNING_RATE, ADAM_BETA_1, ADAM_BETA_2 = 0.025, 0.9, 0.98
HIDDEN_SIZE, MAX_ACTIVATION = 32, 6
LINK_BATCH_SIZE = 32_000
MAX_LOG_FACTOR = 3.0
# The L2 penalty toward the initial parameters is 1 at this number of held-out tips, and falls with its square.
REGULARIZATION_TIP_COUNT = 120

# The initial linear weight of every feature. With few tips, the L2 penalty keeps the weights near these.
_ENTITY_ZERO_WEIGHTS = dict.fromkeys(
    (
        "document_frequency", "venue_frequency", "is_in_any_name", "named_venue_fraction", "capitalized_fraction",
        "concentration", "rarest_word_count_ratio", "in_phrase_fraction",
    ),
    0.0,
)  # fmt: skip
INITIAL_VENUE_LINK_WEIGHTS = {
    **_ENTITY_ZERO_WEIGHTS,
    "is_phrase": -1.7, "is_long_phrase": -0.8, "background_frequency": -0.25, "name_frequency": 0.4, "burstiness": 0.4,
    "locality": -1.5, "is_name_prefix": 0.3, "name_fraction": 0.7, "base_weight": 0.0, "tip_count": 0.0,
    "has_one_tip": 0.0, "venue_size": 0.0, "venue_tip_length": 0.0, "is_in_name": 0.0, "is_full_name": 0.0,
    "is_in_name_and_tips": 0.0, "rarest_word_tip_ratio": 0.0, "rarest_word_base_weight": 0.0, "cell_base_weight": 0.0,
}  # fmt: skip
INITIAL_CELL_LINK_WEIGHTS = {
    **_ENTITY_ZERO_WEIGHTS,
    "is_phrase": -1.4, "is_long_phrase": -0.7, "background_frequency": -0.5, "name_frequency": 0.0, "burstiness": 0.0,
    "locality": 0.0, "base_weight": 0.0, "nearby_venue_count": 0.0,
}  # fmt: skip
INITIAL_VENUE_LINK_BIAS, INITIAL_CELL_LINK_BIAS = -0.4, -1.0
INITIAL_POPULARITY_WEIGHT, INITIAL_TOPIC_WEIGHT = 0.5, 0.3


class LinkNetwork:
    """Maps a link's features to a factor on its base weight. The log factor is a linear term plus one ReLU6 layer."""

    def __init__(self, feature_names: list[str], initial_weights: Mapping[str, float], initial_bias: float) -> None:
        unknown_names = sorted(initial_weights.keys() - feature_names)
        missing_names = sorted(feature_names - initial_weights.keys())
        if unknown_names or missing_names:
            raise ValueError(f"initial_weights has unknown features {unknown_names} and lacks {missing_names}.")
        shape = HIDDEN_SIZE, len(feature_names)
        hidden_weights = np.random.default_rng(0).normal(0, len(feature_names) ** -0.5, shape)
        linear_weights = [initial_weights[name] for name in feature_names]
        values = (hidden_weights, np.zeros((HIDDEN_SIZE, 1)), np.zeros(HIDDEN_SIZE), linear_weights, [initial_bias])
        self.parameters = [np.array(value, np.float32) for value in values]

    def predict_weights(self, links: Links) -> Sparse:
        weights = links.base_weights.data.copy()

        def predict_factors(batch: slice) -> Array:
            return self.forward(links.build_feature_matrix(np.arange(batch.start, batch.stop)))[0]

        batches = split_range(len(weights), LINK_BATCH_SIZE)
        for batch, factors in zip(batches, map_in_threads(predict_factors, batches), strict=True):
            weights[batch] *= factors
        return replace_values(links.base_weights, weights)

    def forward(self, features: Array) -> tuple[Array, Array]:
        """Return the factors and the hidden activations. `features` is feature by link."""
        hidden_weights, hidden_bias, output_weights, linear_weights, bias = self.parameters
        activations = hidden_weights @ features
        activations += hidden_bias
        activations.clip(0, MAX_ACTIVATION, out=activations)
        log_factors = output_weights @ activations + linear_weights @ features + bias
        return np.exp(log_factors.clip(max=MAX_LOG_FACTOR)), activations

    def compute_gradients(self, features: Array, activations: Array, log_factor_gradients: Array) -> list[Array]:
        """Backpropagate `log_factor_gradients` to each of `parameters`."""
        hidden_gradients = ((activations > 0) & (activations < MAX_ACTIVATION)).astype(activations.dtype)
        hidden_gradients *= log_factor_gradients
        output_weights = self.parameters[2][:, None]
        return [
            hidden_gradients @ features.T * output_weights,
            hidden_gradients.sum(axis=1, keepdims=True) * output_weights,
            activations @ log_factor_gradients,
            features @ log_factor_gradients,
            log_factor_gradients.sum(keepdims=True),
        ]


class CandidateLinks(NamedTuple):
    """The links between the tips of a batch and their candidates."""

    base_scores: Sparse
    """(Tip, candidate) by link: the link's contribution to the candidate's score at a factor of 1."""
    features: Array
    """Feature by link."""


class TrainingBatch(NamedTuple):
    """Held-out tips, each with its true venue as candidate 0 and sampled negatives after it."""

    links: list[CandidateLinks]
    """Venue links, then cell links."""
    dense_features: Array
    """Tip by candidate by feature: log popularity and topic score."""
    log_sampling_weights: Array


@dataclass
class LinkWeightModel:
    networks: list[LinkNetwork]
    """For venue links, then cell links."""
    dense_weights: Array
    """For popularity, then topics."""

    @classmethod
    def initialize(cls, venue_links: Links, cell_links: Links) -> LinkWeightModel:
        networks = [
            LinkNetwork(venue_links.feature_names, INITIAL_VENUE_LINK_WEIGHTS, INITIAL_VENUE_LINK_BIAS),
            LinkNetwork(cell_links.feature_names, INITIAL_CELL_LINK_WEIGHTS, INITIAL_CELL_LINK_BIAS),
        ]
        return cls(networks, np.array([INITIAL_POPULARITY_WEIGHT, INITIAL_TOPIC_WEIGHT], np.float32))

    @property
    def parameters(self) -> list[Array]:
        return [*self.networks[0].parameters, *self.networks[1].parameters, self.dense_weights]

    def predict_weights(self, venue_links: Links, cell_links: Links) -> tuple[Sparse, Sparse]:
        return self.networks[0].predict_weights(venue_links), self.networks[1].predict_weights(cell_links)

    def fit(self, batches: Sequence[TrainingBatch]) -> None:
        """Maximize the sampled-softmax likelihood of the true venues by Adam."""
        states = [(values, values.copy(), np.zeros_like(values), np.zeros_like(values)) for values in self.parameters]
        l2_penalty = (REGULARIZATION_TIP_COUNT / sum(len(batch.dense_features) for batch in batches)) ** 2
        step_count = max(MIN_STEP_COUNT, EPOCH_COUNT * len(batches))
        for step in range(step_count):
            decayed_rate = LEARNING_RATE * (1 - step / step_count)
            step_size = decayed_rate * (1 - ADAM_BETA_2 ** (step + 1)) ** 0.5 / (1 - ADAM_BETA_1 ** (step + 1))
            _, gradients = self.compute_loss_and_gradients(batches[step % len(batches)])
            for (values, initial_values, first_moment, second_moment), gradient in zip(states, gradients, strict=True):
                gradient += l2_penalty * (values - initial_values)
                first_moment += (1 - ADAM_BETA_1) * (gradient - first_moment)
                second_moment += (1 - ADAM_BETA_2) * (gradient**2 - second_moment)
                values -= step_size * first_moment / (np.sqrt(second_moment) + 1e-8)
            # If a source caps the tips per venue, holding tips out makes popularity look negatively correlated.
            self.dense_weights.clip(min=0, out=self.dense_weights)

    def compute_loss_and_gradients(self, batch: TrainingBatch) -> tuple[float, list[Array]]:
        scores = batch.log_sampling_weights + batch.dense_features @ self.dense_weights
        forward_passes = []
        for network, links in zip(self.networks, batch.links, strict=True):
            factors, activations = network.forward(links.features)
            scores += (links.base_scores @ factors).reshape(scores.shape)
            forward_passes.append((network, links, activations, factors))
        residuals = softmax(scores)
        loss = -np.log(residuals[:, 0].clip(min=np.finfo(np.float32).tiny)).mean()
        residuals[:, 0] -= 1
        residuals = residuals.ravel() / len(residuals)
        gradients = []
        for network, links, activations, factors in forward_passes:
            gradients += network.compute_gradients(links.features, activations, residuals @ links.base_scores * factors)
        return float(loss), [*gradients, residuals @ batch.dense_features.reshape(len(residuals), -1)]
