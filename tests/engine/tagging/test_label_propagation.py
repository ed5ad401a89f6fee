import pytest

from placelens.engine.core.records import Mention, Part
from placelens.engine.tagging.label_propagation import propagate_labels

FIRST_SENTENCE = "It happened in Chiefland. "


def find_propagated(remainder, confidence=0.95):
    source = Mention(15, 24, "Chiefland", [Part("area", 15, 24, "Chiefland")], "area", confidence, 0, 25)
    text = FIRST_SENTENCE + remainder
    return [
        (mention.start, text[mention.sentence_start : mention.sentence_end])
        for mention in propagate_labels(text, [source])[1:]
    ]


def test_confident_area_name_is_tagged_at_other_occurrences():
    assert find_propagated("It rained. Police held a Chiefland man. He left.") == [(51, "Police held a Chiefland man.")]


@pytest.mark.parametrize(
    "remainder",
    [
        "She works for the Chiefland Citizen.",
        "She works for the Bank of Chiefland.",
        "Chiefland said nothing. They asked Chiefland again.",
        "They met Mayor Chiefland. They asked Chiefland again.",
    ],
)
def test_name_is_not_propagated_into_longer_names_or_person_names(remainder):
    assert find_propagated(remainder) == []


def test_low_confidence_name_is_not_propagated():
    assert find_propagated("Police held a Chiefland man.", confidence=0.6) == []
