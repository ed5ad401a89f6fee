"""A corrections file with every verdict, a geometry and an ignored name."""

import json

import pytest
import shapely

from placelens import api

PLACE_FIELDS = {
    "name": "place", "place_id": "place_id", "place_type": "place_type", "lat": "lat", "lon": "lon",
    "precision": "precision", "radius_m": "radius_m", "confidence": "confidence", "town": "town", "admin1": "admin1",
    "country": "country",
}  # fmt: skip


@pytest.fixture
def expected_rows(v1_directory):
    """The rows of the dock result in which the corrections were made."""
    return json.loads((v1_directory / "expected_rows.json").read_bytes())


@pytest.fixture
def map_documents(expected_rows):
    def map_with_settings(**settings):
        documents = [api.Document(row["doc_id"], row["source"], row["text"]) for row in expected_rows["documents"]]
        return {
            (mapped.document.doc_id, placement.mention.text): placement
            for mapped in api.map_texts(documents, api.Settings(**settings))
            for placement in mapped.placements
        }

    return map_with_settings


@pytest.fixture
def placements(map_documents, v1_directory):
    # The version 1 tagger finds only "Heron Marsh" in these texts, so every other placement comes from the corrections.
    return map_documents(corrections=v1_directory / "corrections.json", model=v1_directory / "tagger")


def test_every_span_is_restored(placements):
    spans = {
        key: (mention.kind, mention.start, mention.end, mention.sentence_start, mention.sentence_end)
        for key, mention in ((key, placement.mention) for key, placement in placements.items())
        if mention.text != "Heron Marsh"
    }
    assert spans == {
        ("1:story", "355 Market Street in Millbrook, Kansas"): ("address", 18, 56, 0, 57),
        ("1:story", "old pump house"): ("venue", 75, 89, 58, 123),
        ("2:story", "Springfield"): ("area", 13, 24, 0, 35),
        ("2:story", "Lisbon"): ("area", 89, 95, 75, 96),
        ("3:story", "red barn"): ("venue", 58, 66, 38, 67),
        ("3:story", "Denmark"): ("area", 87, 94, 68, 95),
    }


def test_every_place_is_restored(placements, expected_rows):
    places = {
        key: {field: getattr(placement.place, field) for field in PLACE_FIELDS}
        for key, placement in placements.items()
        if placement.place and placement.place.geocoder == "review"
    }
    assert len(places) == 4
    assert places == {
        (row["doc_id"], row["mention"]): {field: row[column] for field, column in PLACE_FIELDS.items()}
        for row in expected_rows["points"]
        if row["geocoder"] == "review"
    }


def test_geometry_is_restored(placements):
    bounds = shapely.from_wkb(placements["2:story", "Lisbon"].place.shape).bounds
    assert bounds == pytest.approx((-98.899, 38.7015, -98.89, 38.709))


@pytest.mark.parametrize(
    ("key", "expected_reason"), [(("2:story", "Springfield"), "left unplaced"), (("3:story", "red barn"), "marked")]
)
def test_unplaced_and_marked_mentions_have_no_place(placements, key, expected_reason):
    assert placements[key].place is None
    assert expected_reason in placements[key].reason


def test_rejected_mentions_and_ignored_names_are_removed(map_documents, v1_directory):
    removed = map_documents().keys() - map_documents(corrections=v1_directory / "corrections.json").keys()
    assert removed == {("3:story", "Norway"), ("3:story", "Portugal"), ("4:story", "Portugal")}
