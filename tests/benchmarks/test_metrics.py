import pytest

from placelens.benchmarks import span_metrics
from placelens.benchmarks.scoring import score_toponyms
from placelens.benchmarks.span_metrics import TaggedText
from placelens.engine.core.records import Mention, Place, Placement
from placelens.training.world.corpus import Article

TEXT = "Fire at 12 Elm St. in Leeds today"
SPLIT_PREDICTION = [TaggedText(TEXT, labeled=[(8, 27)], predicted=[(8, 18), (22, 27)])]


def test_exact_f1_ignores_a_final_period():
    assert span_metrics.compute_exact_f1([TaggedText(TEXT, [(8, 18), (22, 27)], [(8, 17)])]) == pytest.approx(2 / 3)


def test_only_place_word_f1_ignores_segmentation():
    assert span_metrics.compute_place_word_f1(SPLIT_PREDICTION) == 1
    assert span_metrics.compute_exact_f1(SPLIT_PREDICTION) == 0
    assert span_metrics.compute_whole_recall(SPLIT_PREDICTION) == 0
    # One B tag and four I tags are labeled. The F1 of each tag is 2/3.
    assert span_metrics.compute_tag_f1(SPLIT_PREDICTION) == pytest.approx(2 / 3)


def test_toponym_score_counts_unmatched_labels_and_skips_demonyms():
    text = "Germans left Paris, Texas for Oslo"
    labels = [(0, 7, 51, 10), (13, 18, 33.66, -95.56), (20, 25, 31.25, -99.25), (30, 34, 59.9, 10.7)]
    spans = [dict(zip(("start", "end", "lat", "lon"), label)) for label in labels]
    mention = Mention(13, 25, text[13:25], [], "area", 1, 0, len(text))
    placement = Placement(mention, Place("1", "Paris", "town", 33.66, -95.56, "area", 5000, 0.9, "world"))
    scores = score_toponyms([(Article("lgl", {"text": text, "spans": spans}, [mention]), [placement])])
    assert scores == {"acc_161km": 0.667, "answered": 0.667, "right_when_answered": 1, "n": 3}
