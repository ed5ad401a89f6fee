"""A PoI model trained on the sample venues and tips."""

import io
import json
import zipfile

import numpy as np
import pytest

from placelens import api
from placelens.engine.poi.model_file import load_model, save_model

EXPECTED_VENUES = [
    ("Roast pork for lunch and Amish doughnuts for later", "Reading Terminal Market", 39.95331, -75.15904, 1.0),
    ("Cannoli in one hand, a bag of ravioli in the other", "Italian Market", 39.93775, -75.158, 0.985),
    ("Made it to the top of the Rocky steps!", "Around Philadelphia Museum of Art", 39.963604, -75.179839, 0.637),
    ("Three times through the giant heart and now the planetarium", "Franklin Institute", 39.95823, -75.17311, 0.998),
    (
        "Freezing in these cellblocks but the audio tour is great", "Eastern State Penitentiary", 39.96834, -75.17267,
        0.998,
    ),
    ("The ranger says the Constitution was signed in this room", "Independence Hall", 39.94887, -75.15002, 0.996),
    ("Cobblestones and colonial doors", "Elfreth's Alley", 39.95275, -75.14243, 0.994),
    ("A tiger just walked over our heads", "Philadelphia Zoo", 39.9715, -75.1955, 0.978),
    ("Home run! Go Phillies", "Citizens Bank Park", 39.90606, -75.1665, 0.911),
    ("Reading on a bench in Rittenhouse", "Rittenhouse Square", 39.94947, -75.17189, 0.999),
    ("So many mirrors and tiles #MagicGardens", "Magic Gardens", 39.9427, -75.1593, 0.999),
    ("Amtrak delayed again, stuck in the waiting room", "30th Street Station", 39.9557, -75.182, 0.996),
    ("Free kayak day, then a picnic under the ginkgo", "Bartram's Garden", 39.9322, -75.2124, 1.0),
    ("Long run on Forbidden Drive before work", "Wissahickon Valley Park", 40.0547, -75.2179, 0.986),
    ("Finally got a hammock and a beer", "Spruce Street Harbor Park", 39.9442, -75.1417, 0.976),
    ("Cherry blossoms and koi, what more do you need", "Shofuso Japanese House", 39.9813, -75.2129, 0.999),
    ("Warming up in the fernery", "Morris Arboretum", 40.0892, -75.2242, 0.901),
    ("Two herons and a bald eagle over the marsh this morning", "Heinz Wildlife Refuge", 39.892, -75.2572, 1.0),
]  # fmt: skip


@pytest.fixture
def settings(v1_directory):
    # The version 1 tagger finds no mention in these posts, so each one reaches the PoI model.
    return api.Settings(poi_model=v1_directory / "model.poi", model=v1_directory / "tagger")


def test_every_venue_is_predicted_with_its_calibrated_confidence(settings):
    documents = api.map_texts([text for text, *_ in EXPECTED_VENUES], settings)
    for number, (document, expected) in enumerate(zip(documents, EXPECTED_VENUES, strict=True), 1):
        _, name, lat, lon, confidence = expected
        place = document.primary_place
        assert (place.place_id.split(":")[1], place.name) == (f"v{number:02}", name)
        assert (place.lat, place.lon) == pytest.approx((lat, lon), abs=1e-5)
        assert place.confidence == pytest.approx(confidence, abs=0.002)


def test_uncertain_prediction_uses_stored_error_quantiles(settings):
    [document] = api.map_texts(["Nice walk on the boardwalk"], settings)
    assert document.primary_place.place_id == "poi-area:v15"
    assert document.primary_place.radius_m == pytest.approx(10_926, rel=0.01)


def test_unrelated_post_has_no_prediction(settings):
    [document] = api.map_texts(["Cannot believe my exam results"], settings)
    assert document.primary_place is None


def read_members(path):
    with zipfile.ZipFile(path) as archive:
        header = json.loads(archive.read("model.json"))
        names = [name for name in archive.namelist() if name != "model.json"]
        return header, {name: np.load(io.BytesIO(archive.read(name))).tolist() for name in names}


def test_saving_the_loaded_model_keeps_every_member_and_adds_the_language(v1_directory):
    save_model(load_model(v1_directory / "model.poi"), v1_directory / "saved.poi")
    header, arrays = read_members(v1_directory / "model.poi")
    assert read_members(v1_directory / "saved.poi") == ({**header, "version": 2, "language": "en"}, arrays)
