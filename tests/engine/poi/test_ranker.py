import random

import pytest

from placelens.engine.core.errors import InputError
from placelens.engine.core.ranking_options import METHODS, RankingOptions
from placelens.engine.core.records import Place
from placelens.engine.geometry.geodesy import compute_distance_m
from placelens.engine.poi.ranker import (
    BLANK_TEXT_REASON,
    LOW_CONFIDENCE_REASON,
    NO_HINT_REASON,
    OUT_OF_DOMAIN_REASON,
    Ranker,
)

NO_ABSTENTION = RankingOptions(min_confidence=0)
DISTRICTS = {"Larkfield": (-33.90, 151.10), "Saltmarsh": (-33.80, 151.20), "Ironbridge": (-33.95, 151.25)}
GENERIC_WORDS = [
    "good",
    "friendly",
    "staff",
    "cheap",
    "lunch",
    "busy",
    "tasty",
    "service",
    "clean",
    "slow",
    "coffee",
    "view",
]


@pytest.fixture(scope="module")
def town(train_model_file):
    """Sixty venues in three districts. Tips name the district or the venue's own dish at random."""
    rng = random.Random(0)
    venues = []
    for index in range(60):
        district, (lat, lon) = list(DISTRICTS.items())[index % 3]
        words = [district] * 3 + [f"dish{index}"] * 3 + GENERIC_WORDS * 2
        position = lat + rng.uniform(-0.004, 0.004), lon + rng.uniform(-0.004, 0.004)
        name = "Bean Depot" if index < 3 else f"Venue{index}"
        venues.append((name, position, [", ".join(rng.sample(words, 4)) for _ in range(25)]))
    return Ranker(train_model_file(venues)), venues


def predict_best(ranker, text, options=NO_ABSTENTION):
    return ranker.rank_texts([text], options)[0].predictions[0]


def test_sample_posts_are_located_and_placeless_posts_are_not(ranker, read_sample):
    places = ranker.infer_places([post["text"] for post in read_sample("posts")])
    pairs = list(zip(places, read_sample("truth"), strict=True))
    assert not any(place for place, truth in pairs if not truth["lat"])
    errors = [compute_distance_m(place.lat, place.lon, float(t["lat"]), float(t["lon"])) for place, t in pairs if place]
    assert len(errors) >= 14
    assert sum(error <= 1000 for error in errors) / len(errors) >= 0.9


def test_confident_prediction_has_venue_precision_and_explanation(ranker):
    prediction = predict_best(ranker, "Two herons and a bald eagle over the marsh")
    assert (prediction.place.name, prediction.place.precision) == ("Heinz Wildlife Refuge", "venue")
    assert (prediction.place.lat, prediction.place.lon) == (39.892, -75.2572)
    assert {"herons", "marsh"} <= set(prediction.entities.split("; "))


@pytest.mark.parametrize("text", ["Lunch at Morris Arboretum", "morris arboretum", "sunny #morrisarboretum"])
def test_venue_name_alone_is_located(ranker, text):
    assert ranker.infer_places([text])[0].name == "Morris Arboretum"


def test_venue_without_tips_is_located_by_name(train_model_file, sample_venues):
    ranker = Ranker(train_model_file([*sample_venues, ("Quillon Ferry Depot", (40.0, -75.05), [])]))
    assert ranker.infer_places(["Waiting at the Quillon Ferry Depot"])[0].name == "Quillon Ferry Depot"


def test_confident_district_has_area_precision(town):
    prediction = predict_best(town[0], "good coffee in Saltmarsh")
    assert prediction.place.precision == "area" and prediction.probability < 0.3 and prediction.place.confidence > 0.9
    assert prediction.place.radius_m == 1000
    assert compute_distance_m(prediction.place.lat, prediction.place.lon, *DISTRICTS["Saltmarsh"]) < 600


def test_uncertain_text_has_large_radius_and_abstains_by_default(town):
    text = "good friendly staff"
    assert town[0].rank_texts([text], RankingOptions())[0].reason == LOW_CONFIDENCE_REASON
    assert predict_best(town[0], text).place.radius_m > 5000


def test_confidence_is_calibrated_on_new_tips(town):
    ranker, venues = town
    rng = random.Random(1)
    confidence_sum = correct_count = 0
    for index in [*range(60)] * 10:
        words = [list(DISTRICTS)[index % 3]] * 3 + [f"dish{index}"] * 3 + GENERIC_WORDS * 2
        place = predict_best(ranker, ", ".join(rng.sample(words, 4))).place
        confidence_sum += place.confidence
        correct_count += compute_distance_m(place.lat, place.lon, *venues[index][1]) <= 1000
    assert confidence_sum == pytest.approx(correct_count, rel=0.08)


def test_out_of_domain_text_abstains_despite_shared_rare_word(ranker):
    text = "Officials reported that thunderstorm winds damaged several roofs and a cannoli truck in the county."
    assert ranker.rank_texts([text], RankingOptions())[0].reason == OUT_OF_DOMAIN_REASON


@pytest.mark.parametrize("method", METHODS)
def test_zero_min_confidence_abstains_only_on_blank_text(ranker, method):
    texts = ["", " \n", "😀", "the", "zzyzx", "koi " * 5000, "\0\ud800"]
    results = ranker.rank_texts(texts, RankingOptions(min_confidence=0, method=method))
    assert [result.reason for result in results] == [BLANK_TEXT_REASON] * 2 + [""] * 5
    assert all(0 <= result.predictions[0].place.confidence <= 1 for result in results[2:])
    assert ranker.rank_texts([], NO_ABSTENTION) == []


@pytest.mark.parametrize("method", METHODS)
def test_result_is_independent_of_batch(town, method):
    rng = random.Random(2)
    texts = [" ".join(rng.sample([*GENERIC_WORDS, *DISTRICTS, "dish7", "dish8"], 3)) for _ in range(30)]
    options = RankingOptions(top_n=3, min_confidence=0, method=method)
    assert town[0].rank_texts(texts, options) == [town[0].rank_texts([text], options)[0] for text in texts]


def test_top_n_returns_distinct_venues_up_to_venue_count(ranker):
    [result] = ranker.rank_texts(["a walk on the boardwalk"], RankingOptions(top_n=100, min_confidence=0))
    assert len({prediction.venue_id for prediction in result.predictions}) == len(result.predictions) == 18
    assert {prediction.venue_name for prediction in result.predictions[:2]} == {
        "Heinz Wildlife Refuge",
        "Spruce Street Harbor Park",
    }
    probabilities = [prediction.probability for prediction in result.predictions[1:]]
    assert probabilities == sorted(probabilities, reverse=True)


def test_hint_filter_applies_by_method_or_explicit_theta(town):
    def get_filtered(**options):
        return [
            result.reason == NO_HINT_REASON
            for result in town[0].rank_texts(["good", "dish7"], RankingOptions(**options))
        ]

    assert get_filtered(method="fgst-l") == get_filtered(theta=0.35, min_confidence=0) == [True, False]
    assert (
        get_filtered(method="fgst-l", min_confidence=0) == get_filtered(method="lw") == get_filtered() == [False, False]
    )


@pytest.mark.parametrize("options", [{"top_n": 0}, {"min_confidence": 80}, {"method": "best"}])
def test_invalid_options_raise_input_error(options):
    with pytest.raises(InputError):
        RankingOptions(**options)


def create_branch(index, position):
    return Place(f"b{index}", "Bean Depot, Sydney", "cafe", *position, "venue", 50, 0.3, "local")


def test_select_candidate_uses_context_words(town):
    ranker, venues = town
    branches = [create_branch(index, venues[index][1]) for index in range(3)]
    selected = ranker.select_candidate("dish2 at Bean Depot", branches)
    assert selected.place_id == "b2" and 0.7 < selected.confidence <= 0.9
    assert ranker.select_candidate("Bean Depot in Saltmarsh", branches).place_id == "b1"
    assert ranker.select_candidate("good coffee at Bean Depot", branches) is None


def test_select_candidate_does_not_favor_venues_in_model(town):
    ranker, venues = town
    assert (
        ranker.select_candidate(
            "dish0 at Bean Depot", [create_branch(0, venues[0][1]), create_branch(9, (48.85, 2.35))]
        )
        is None
    )


def test_district_may_cross_antimeridian(train_model_file, sample_venues):
    tips = [f"Kava in Taveuni, visit {index}" for index in range(8)]
    islands = [(f"Hut {side}", (-16.8, lon), tips) for side, lon in (("East", 179.998), ("West", -179.998))]
    prediction = predict_best(Ranker(train_model_file([*sample_venues, *islands])), "kava in Taveuni")
    assert prediction.place.confidence > 0.85 and abs(prediction.place.lon) > 179.99


def test_minimal_corpus_trains_a_model(train_model_file):
    path = train_model_file([("", (0, 10), ["!"] * 9), ("The", (0, 10), ["a"])])
    for method in METHODS:
        prediction = predict_best(Ranker(path), "anything", RankingOptions(min_confidence=0, method=method))
        assert (prediction.place.lat, prediction.place.lon) == pytest.approx((0, 10))
