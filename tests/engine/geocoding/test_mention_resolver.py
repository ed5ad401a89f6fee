"""Streets, venues and offsets when there is no local gazetteer, and the primary mention."""

import pytest

from placelens.engine.geocoding.offsets.offset_parser import MILE_M
from placelens.engine.geometry.geodesy import compute_distance_m


@pytest.mark.parametrize(
    ("text", "town"),
    [
        ("at {[v Temple Sinai], [n 5505] [s Forbes Ave.], [a Pittsburgh]}.", "Pittsburgh"),
        ("Crash at {[s Oak Avenue] and [s 3rd Street] in [a Tucson]}", "Tucson"),
        ("{[a ATHENS], [a Ga.]} - Crews cleared a tree.\nIt fell in the {[n 100] block of [s Oak Street]}.", "Athens"),
        ("A queue formed at the {[v Tucson Police Headquarters]}.", "Tucson"),
    ],
)
def test_street_without_local_gazetteer_falls_back_to_town(geocode, text, town):
    place = geocode(text)[-1].place
    assert (place.town, place.place_type, place.precision) == (town, "town", "area")
    assert place.radius_m > 5000
    assert place.is_fallback


@pytest.mark.parametrize(
    "text",
    [
        "Crash at {[s Oak Avenue] and [s 3rd Street]}",
        "Storms hit {Tucson} and {Denver}.\n" + "It rained. " * 40 + "\nA tree fell on {[s Oak Street]}.",
        "Pat, 40, of {Tucson}, was hurt.\nThe crash was on {[s Oak Street]}.",
        "Classes resumed at {[v Lincoln High School]}.",
    ],
)
def test_street_without_geographic_focus_is_not_placed(geocode, text):
    placement = geocode(text)[-1]
    assert placement.place is None
    assert "names no town" in placement.reason


def test_offset_displaces_anchor(geocode):
    town, point = (
        geocode(f"Hail fell {{{offset}[a Greeley], [a Colo.]}}")[0].place for offset in ("", "[d two miles north] of ")
    )
    assert compute_distance_m(town.lat, town.lon, point.lat, point.lon) == pytest.approx(2 * MILE_M, rel=0.001)
    assert point.lat > town.lat
    assert (point.name, point.precision) == ("3.22 km N of Greeley, Colorado, United States", "area")


def test_offset_from_unmatched_intersection_does_not_displace_town(geocode_names):
    assert geocode_names("{[d a mile north] of [s Oak Street] and [s Elm Street] in [a Greeley]}") == [
        "Greeley, Colorado, United States"
    ]


def test_known_offset_target_is_placed_directly(geocode_names):
    assert geocode_names("in {[a Kersey], [d eight miles east] of [a Greeley]}") == ["Kersey, Colorado, United States"]


def test_scene_is_primary_and_roles_are_set(geocode):
    placements = geocode(
        "{DENVER} (AP) — A man was hurt.\nHe was taken to {[v Mercy Hospital] in [a Durango]}.\n"
        "He lives in the {[n 200] block of [s Elm Street] in [a Pueblo]}.\n"
        "The crash happened at {[s Main Street] and [s 3rd Avenue] in [a Longmont]}."
    )
    assert [placement.is_primary for placement in placements] == [False, False, False, True]
    assert [placement.is_dateline for placement in placements] == [True, False, False, False]
    assert [placement.role for placement in placements] == ["dateline", "destination", "residence", "scene"]


def test_town_outranks_state_as_primary(geocode):
    assert [item.is_primary for item in geocode("Across {Ohio} it rained, most of all in {Toledo}.")] == [False, True]


def test_country_named_in_passing_is_not_primary(geocode):
    [placement] = geocode("The election was close.\nTrade with {Mexico} was one topic.")
    assert (placement.place.country_code, placement.is_primary) == ("MX", False)
    assert geocode("The election was close.\nVoters in {Mexico} queued for hours.")[0].is_primary


def test_offset_from_container_is_not_applied(geocode):
    [placement] = geocode("{[d 3 km NW] of [a Xqzzyton], [a Puntarenas], [a Costa Rica]}")
    assert placement.is_fallback
    assert placement.place.place_type != "offset"


@pytest.mark.parametrize(
    ("text", "expected_mention", "expected_prefix"),
    [
        ("The cabin is two hours north of {Denver}.", "two hours north of Denver", "140 km N of Denver"),
        ("It is 5 km east and {[d 2 km south] of [a Lyon]}.", "5 km east and 2 km south of Lyon", "5 km E, 2 km S of"),
        ("Collected at {Tucson}, 20 mi N, in May.", "Tucson, 20 mi N", "32.2 km N of Tucson"),
        ("It lies {[d 1,200 km north] of [a Perth]}.", "1,200 km north of Perth", "1,200 km N of Perth"),
        ("We left {Tucson}, 20 miles north of the ranch.", "Tucson", "Tucson"),
    ],
)
def test_adjacent_offset_is_attached_to_mention(geocode, text, expected_mention, expected_prefix):
    [placement] = geocode(text)
    assert placement.mention.text == expected_mention
    assert placement.place.name.startswith(expected_prefix)


def test_unknown_name_falls_back_to_known_name_inside_it(geocode):
    _, placement = geocode("Shops in {[a Columbus], [a Ohio]} and in {Historic Cincinnati} were shut for the day.")
    assert (placement.place.name, placement.is_fallback) == ("Cincinnati, Ohio, United States", True)


def test_place_near_another_is_not_a_distant_homonym(geocode):
    [placement] = geocode("Fire reached the resort of {[a Tagum], near [a Thessaloniki]}, on Monday night.")
    assert placement.place.country == "Greece"
    assert placement.is_fallback


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("{Los Angeles City}", "Los Angeles, California, United States"),
        ("{[a Midwest], [a WY]}", "Midwest, Wyoming, United States"),
        ("{[a Franklin], [a IA]}", "Franklin, Iowa, United States"),
        ("{[a Hayden], [a AZ]}", "Hayden, Arizona, United States"),
    ],
)
def test_town_outranks_shortened_and_former_names(geocode_names, markup, expected):
    assert geocode_names(markup) == [expected]


def test_country_beside_unrelated_county_is_not_a_local_homonym(geocode_names):
    markup = "Storms hit {Peru} and {[a Boulder County], [a Colorado]} on Monday, and more rain is forecast.\n" * 5
    assert geocode_names(markup)[0] == "Peru"
