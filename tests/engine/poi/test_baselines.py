"""A worked example, with the paper's equations evaluated by hand.

Venue   Tips                              Counts                       Denominator of equation 2
0       "pizza, pizza", "pizza, garden"   pizza 3, garden 1            (3+1) + (1+1) = 6
1       "garden, fountain, swan"          garden 1, fountain 1, swan 1  2 + 2 + 2    = 6
2       "pizza"                           pizza 1                      2
"""

import math

import numpy as np
import pytest

from placelens.engine.poi.baselines import DIRICHLET_PRIOR, PAPER_METHODS
from placelens.engine.poi.post_batch import PostBatch
from placelens.engine.poi.spatial_grid import SpatialGrid

VENUES = [
    ("Forno", (40.70, -74), ["pizza, pizza", "pizza, garden"]),
    ("Green Acre", (40.75, -74), ["garden, fountain, swan"]),
    ("Slice", (40.80, -74), ["pizza"]),
]
PRIOR = np.array([2, 1, 1]) / 4


@pytest.fixture
def run_method(build_corpus):
    def run_method(name, text, venues=VENUES):
        corpus = build_corpus(venues)
        method = PAPER_METHODS[name](corpus, SpatialGrid.from_venues(corpus.venues))
        bags = PostBatch([text], corpus.vocabulary).bags
        ranking = method.rank_venues(bags, 1)
        return method.predict_probabilities(bags)[0], lambda theta: method.detect_hints(bags, ranking, theta)[0]

    return run_method


def approx_normalized(values):
    return pytest.approx(np.array(values) / sum(values), rel=1e-4)


def test_printed_ranking_follows_equation_12(run_method):
    weights = (1 + math.log(3 / 3)) * (1 + math.log(3 / 2))
    likelihoods = np.array([2 / 6 * 1 / 6, 2 / 6 * 2 / 6, 1 / 2 * 1 / 2])
    probabilities, _ = run_method("fgst-l-printed", "garden, swan")
    assert probabilities == approx_normalized(weights * likelihoods * PRIOR)
    # The printed equation's defect: the venue with the fewest words ranks first, though it has neither word.
    assert probabilities.argmax() == 2


def test_printed_filter_follows_equations_6_to_9(run_method):
    _, has_hint = run_method("fgst-l-printed", "pizza")
    assert has_hint(2 / 2 * 1 - 0.001) and not has_hint(2 / 2 * 1 + 0.001)
    _, has_hint = run_method("fgst-l-printed", "swan")
    max_locality = 1 / 2 * (1 + math.log(3 / 2))
    assert has_hint(max_locality - 0.001) and not has_hint(max_locality + 0.001)
    _, has_hint = run_method("fgst-l-printed", "at Green Acre now")
    assert has_hint(99)


def test_repaired_ranking_is_normalized_and_uses_entity_weights(run_method):
    totals = np.array([4, 3, 1]) + DIRICHLET_PRIOR
    garden = (np.array([1, 1, 0]) + DIRICHLET_PRIOR * 2 / 8) / totals
    swan = (np.array([0, 1, 0]) + DIRICHLET_PRIOR * 1 / 8) / totals
    max_weight = 1 + math.log(3)
    expected = garden ** (1 / max_weight) * swan ** ((1 + math.log(3 / 2)) / max_weight) * PRIOR
    probabilities, _ = run_method("fgst-l", "garden, swan")
    assert probabilities == pytest.approx(expected / expected.sum(), rel=1e-5)


@pytest.mark.parametrize("name", ["fgst-l", "frv"])
def test_repaired_filter_passes_only_local_words(run_method, name):
    venues = [
        (f"Place {n}", (40 + n / 20, -74), [f"good {dish}"] * 6) for n, dish in enumerate(["pho", "taco", "naan"])
    ]
    hints = [run_method(name, text, venues)[1](0.35) for text in ("good pho", "good", "It is a fine day")]
    assert hints == [True, False, False]


def test_frv_uses_laplace_smoothing_and_validates_prediction(run_method):
    probabilities, _ = run_method("frv", "garden, swan")
    assert probabilities == approx_normalized(np.array([2 / 8 * 1 / 8, 2 / 7 * 2 / 7, 1 / 5 * 1 / 5]) * PRIOR)
    probabilities, has_hint = run_method("frv", "Pizza, pizza. Green Acre")
    assert probabilities.argmax() == 0 and not has_hint(0.9)


def test_lw_weights_words_by_inverse_venue_frequency(run_method):
    garden_exponent = math.log(1 + 3 / 2) / math.log(1 + 3)
    probabilities, _ = run_method("lw", "garden, swan")
    assert probabilities == approx_normalized(
        np.array([2 / 8, 2 / 7, 1 / 5]) ** garden_exponent * np.array([1 / 8, 2 / 7, 1 / 5]) * PRIOR
    )


def test_wmv_neighbor_votes_outweigh_most_similar_tip(run_method):
    cluster = [
        (f"Stall {n}", (40.7 + n / 1000, -74), [f"laksa {side}"]) for n, side in enumerate(["egg", "tofu", "cockle"])
    ]
    isolated = ("Far", (40.9, -74), ["laksa"])
    other = ("Other", (40.8, -74), ["egg tofu cockle", "egg tofu cockle rice"])
    probabilities, _ = run_method("wmv", "laksa", [*cluster, isolated, other])
    assert probabilities.argmax() < 3 and probabilities[3] > 0 == probabilities[4]
