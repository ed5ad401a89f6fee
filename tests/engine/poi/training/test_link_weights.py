import numpy as np
import pytest

from placelens.engine.poi.sparse_ops import softmax
from placelens.engine.poi.spatial_grid import SpatialGrid
from placelens.engine.poi.training.link_features import extract_links
from placelens.engine.poi.training.link_weights import LinkNetwork, LinkWeightModel
from placelens.engine.poi.training.negative_sampling import build_training_batches, sample_negatives


def test_gradients_match_finite_differences(build_corpus, sample_venues):
    corpus = build_corpus(sample_venues)
    grid, rng = SpatialGrid.from_venues(corpus.venues), np.random.default_rng(0)
    links = extract_links(corpus, grid)
    topic_scores = rng.normal(size=(len(corpus.tips), grid.cluster_count))
    log_popularity = rng.normal(size=len(corpus.venues))
    true_venues = rng.permutation(corpus.tip_venues)
    [batch] = build_training_batches(corpus.tips, true_venues, links, topic_scores, log_popularity, grid)
    model = LinkWeightModel.initialize(*links)
    for network in model.networks:
        network.parameters = [values + rng.normal(0, 0.05, values.shape) for values in network.parameters]
    model.dense_weights = model.dense_weights.astype(float)

    _, gradients = model.compute_loss_and_gradients(batch)
    for values, gradient in zip(model.parameters, gradients, strict=True):
        step = rng.normal(0, 1e-6, values.shape)
        loss, _ = model.compute_loss_and_gradients(batch)
        values += step
        assert model.compute_loss_and_gradients(batch)[0] - loss == pytest.approx((gradient * step).sum(), rel=0.02)


@pytest.mark.parametrize(
    ("initial_weights", "message"),
    [({"a": 1, "b": 0, "c": 1}, r"unknown features \['c'\]"), ({"a": 1}, r"lacks \['b'\]")],
)
def test_unknown_or_missing_feature_weight_is_an_error(initial_weights, message):
    with pytest.raises(ValueError, match=message):
        LinkNetwork(["a", "b"], initial_weights, 0)


def test_weighted_sum_of_sampled_negatives_is_unbiased():
    rng = np.random.default_rng(0)
    probabilities = softmax(np.tile(rng.normal(0, 2, 1000), (400, 1)).astype(np.float32))
    venues, log_weights = sample_negatives(probabilities.copy(), np.full(400, 7), rng)
    assert (venues[:, 0] == 7).all()
    assert (probabilities[0][venues] * np.exp(log_weights)).sum(axis=1).mean() == pytest.approx(1, abs=0.02)
