import pytest

from placelens.engine.geocoding.geocoder import Geocoder


def test_untagged_home_town_is_added_as_doubtful_residence(geocode):
    _, added = geocode("A car crashed in {[a Pittsburgh], [a Pa.]}\nThe driver, Pat Xqzzy of Monroeville, was hurt.")
    assert (added.mention.text, added.place.admin1, added.role) == ("Monroeville", "Pennsylvania", "residence")
    assert added.place.confidence < 0.8
    assert not added.is_primary


@pytest.mark.parametrize(
    "sentence",
    [
        "Jordan said so.",
        "Scottish Widows of Scotland said so.",
        "The Diocese of Stirling said so.",
        "It opens in March.",
    ],
)
def test_name_without_cue_or_inside_organization_is_not_added(geocode, sentence):
    assert len(geocode("A car crashed in {Glasgow} on Monday.\n" + sentence)) == 1


def test_state_abbreviation_outside_mentions_is_context(geocode_names):
    markup = "The Mass. Department of Health is testing wells in {Springfield} this week."
    assert geocode_names(markup) == ["Springfield, Massachusetts, United States"]


def test_state_abbreviation_is_mapped_with_embedded_names(geocode):
    placements = geocode("The N.J. Division of Taxation has moved to {Trenton}.", Geocoder(embedded_names=True))
    assert [(item.mention.text, item.mention.kind) for item in placements] == [
        ("N.J.", "embedded"),
        ("Trenton", "area"),
    ]
