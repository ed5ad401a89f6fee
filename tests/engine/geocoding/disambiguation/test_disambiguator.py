import json

import pytest
import shapely

from placelens.engine.core.errors import InstallationError
from placelens.engine.core.records import Document, Extent, Mention, Place
from placelens.engine.geocoding.disambiguation.ranker import WEIGHTS_PATH, load_ranker
from placelens.engine.geocoding.geocoder import Geocoder

US = "United States"
NORTHERN_VIRGINIA = Extent(-77.6, 38.6, -77.0, 39.1)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Load from {[a Newcastle], [a WA]} to {[a Salem], [a OR]}",
         [f"Newcastle, Washington, {US}", f"Salem, Oregon, {US}"]),
        ("From {Batumi} we crossed {Georgia}.", ["Batumi, Adjara, Georgia", "Georgia"]),
        ("From {Macon} we crossed {Georgia}.", [f"Macon, Georgia, {US}", f"Georgia, {US}"]),
        ("She flew home to {Brazil}.", ["Brazil"]),
        ("{Nevada} delays its budget.", [f"Nevada, {US}"]),
        ("Meet me in {Vienna}.", ["Vienna, Vienna, Austria"]),
        ("{[a ATHENS], [a Ga.]} - Crews cleared the road.", [f"Athens, Georgia, {US}"]),
        ("Snow closed schools in {Paris}, Tenn., today.", [f"Paris, Tennessee, {US}"]),
        ("{Paris} flooded.\nCrews came to {[a Paris], [a Texas]}.", [f"Paris, Texas, {US}"] * 2),
        ("{[a Paris], [a Texas]} is not {[a Paris], [a France]}.",
         [f"Paris, Texas, {US}", "Paris, Île-de-France, France"]),
        ("The Levy County Sheriff's Office closed a road in {Bronson}.", [f"Bronson, Florida, {US}"]),
        ("Call the {Jackson} library on (731) 555-0100.", [f"Jackson, Tennessee, {US}"]),
        ("{Jackson} flooded, {Tennessee} officials said.", [f"Jackson, Tennessee, {US}", f"Tennessee, {US}"]),
        ("The foreign minister in {Moscow} warned {Washington}.",
         ["Moscow, Moscow, Russia", f"Washington, District of Columbia, {US}"]),
        ("Egyptian officials met in {Alexandria}.", ["Alexandria, Alexandria, Egypt"]),
        ("Rain fell on {Bucks} and {Montgomery} counties.",
         [f"{name} County, Pennsylvania, {US}" for name in ("Bucks", "Montgomery")]),
        ("Several {Indiana} counties flooded.", [f"Indiana, {US}"]),
        ("Several {Indiana counties} flooded.", [f"Indiana, {US}"]),
        ("Rain fell on {Bucks} and {Montgomery counties}.",
         [f"{name} County, Pennsylvania, {US}" for name in ("Bucks", "Montgomery")]),
        ("A man died in {[a Cairns] in the state's [a far north]}.", ["Cairns, Queensland, Australia"]),
        ("Fog covered {[a south-east] [a Scotland]}.", ["Scotland, United Kingdom"]),
        ("Snow fell in {[a Mahikeng], [a North West]}.", ["Mafikeng, North West, South Africa"]),
        ("The whip, {D-S.C.}, spoke.", [f"South Carolina, {US}"]),
        ("Skies cleared over {Western Mass.} and the {South of France}.", [f"Massachusetts, {US}", "France"]),
        ("Hail hit {Northeast Texas}.", [f"Texas, {US}"]),
        ("Ice on the {[g Mississippi River]}.", [f"Mississippi River, {US}"]),
        ("Talks in the {U.K.} and {W.Va.} ended.", ["United Kingdom", f"West Virginia, {US}"]),
        ("{springfield il}", [f"Springfield, Illinois, {US}"]),
        ("{[a Springfield] [z 01103]}", [f"01103, Springfield, Massachusetts, {US}"]),
        ("{[z 75001] [a Paris]}", ["75001, Paris, Île-de-France, France"]),
        ("{[z 19104-6303]}", [f"19104, Philadelphia, Pennsylvania, {US}"]),
        ("{Winnipeg}", ["Winnipeg, Manitoba, Canada"]),
        ("{[a Cincinatti], [a OH]}", [f"Cincinnati, Ohio, {US}"]),
        ("{[a USA], [a Ohio], [a Dayton]}", [f"Dayton, Ohio, {US}"]),
        ("{[a The Wheatsheaf], [a Oakham], [a UK]}", ["Oakham, England, United Kingdom"]),
        ("{[v Guerin Gym, Camden, NJ]}", [f"Camden, New Jersey, {US}"]),
        ("{Gaza} and the {[v West Bank]} voted.", ["Gaza, Gaza, Palestine", "West Bank, Palestine"]),
        ("{[a Leeds], [a England]}", ["Leeds, England, United Kingdom"]),
        ("{[a Upper Darby Twp.], [a Pa.]}", [f"Upper Darby Township, Pennsylvania, {US}"]),
        ("{[a Tokyo], [a Kansas]}", [f"Kansas, {US}"]),
        ("Delays at {[v Heathrow Airport]}.", ["London Heathrow Airport, England, United Kingdom"]),
    ],
)  # fmt: skip
def test_geocode_mentions_selects_expected_candidate(geocode_names, text, expected):
    assert geocode_names(text) == expected


def test_unlisted_neighborhood_does_not_resolve_to_distant_homonym(geocode):
    focus_estimator = (
        "{[a MEMPHIS], [a Tenn.]} - Police closed a road in the {Whitehaven} neighborhood.\n" + "It rained. " * 40
    )
    place = geocode(focus_estimator)[1].place
    assert place is None or place.admin1 == "Tennessee"


def test_unknown_town_falls_back_to_stated_state(geocode):
    [placement] = geocode("{[a Xqzzyton], [a PA]}")
    assert placement.place.name == f"Pennsylvania, {US}"
    assert placement.is_fallback


@pytest.mark.parametrize("mutate", [lambda table: table.pop("log_size"), lambda table: table.update(other=[0, 0])])
def test_load_ranker_rejects_missing_or_unknown_feature(tmp_path, mutate):
    stored = json.loads(WEIGHTS_PATH.read_text(encoding="utf-8"))
    mutate(stored["linear"])
    (tmp_path / "ranker.json").write_text(json.dumps(stored), encoding="utf-8")
    with pytest.raises(InstallationError, match="unknown or missing features"):
        load_ranker(tmp_path / "ranker.json")


@pytest.mark.parametrize("text", ["{Springfield}", "Rain fell in {Salem} and {Dover}.", "We crossed {Georgia}."])
def test_area_of_whole_globe_changes_nothing(geocode, text):
    def list_confidences(placements):
        return [place.confidence for item in placements for place in (item.place, *item.runners_up) if place]

    placements = geocode(text, Geocoder(area=Extent(-180, -90, 180, 90)))
    assert list_confidences(placements) == pytest.approx(list_confidences(geocode(text)), abs=0.002)


def test_confidence_includes_span_confidence(world):
    document = Document("1", "text", "He drove the Tacoma into a ditch.")
    certain, uncertain = (
        world.geocode_mentions(document, [Mention(13, 19, "Tacoma", [], "area", confidence, 0, 33)])[0].place
        for confidence in (1.0, 0.6)
    )
    assert uncertain.confidence < 0.8 < certain.confidence


def test_ambiguous_name_without_context_has_low_confidence(geocode):
    [placement] = geocode("We crossed {Georgia}.")
    candidates = [candidate for candidate in (placement.place, *placement.runners_up) if candidate]
    assert {candidate.name for candidate in candidates[:2]} == {"Georgia", f"Georgia, {US}"}
    assert candidates[0].confidence < 0.85


@pytest.mark.parametrize(
    ("text", "reason"),
    [("{Springfield}", "ambiguous"), ("{Xqzzyton}", "No gazetteer"), ("{N/A}", "No gazetteer")],
)
def test_improbable_candidate_is_not_placed(geocode, text, reason):
    [placement] = geocode(text)
    assert (placement.place, placement.is_primary) == (None, False)
    assert reason in placement.reason
    assert bool(placement.runners_up) == (reason == "ambiguous")


@pytest.mark.parametrize("hint", ["Texas", "Dallas, TX", "The Dallas Morning News", "Lamar County (Texas)"])
def test_hint_disambiguates_toponym(geocode_names, hint):
    assert geocode_names("The council met in {Paris}.", hint=hint) == [f"Paris, Texas, {US}"]


def test_hint_does_not_override_context(geocode_names):
    assert geocode_names("Talks in {Paris} pleased {France}.", hint="Dallas, TX")[0] == "Paris, Île-de-France, France"


def test_area_prior_prefers_candidate_inside(geocode_names):
    geocoder = Geocoder(area=NORTHERN_VIRGINIA)
    assert geocode_names("Meet me in {Vienna}.", geocoder) == [f"Vienna, Virginia, {US}"]
    assert geocode_names("Meet me in {[a Vienna], [a Austria]}.", geocoder) == ["Vienna, Vienna, Austria"]


def test_area_prior_does_not_displace_country(geocode_names):
    assert geocode_names("Exports to {China} fell.", Geocoder(area=Extent(-95, 29, -94, 31), keep_to_area=False)) == [
        "China"
    ]


def test_keep_to_area_rejects_place_outside(geocode):
    inside, outside = geocode("From {Vienna} to {Tokyo}.", Geocoder(area=NORTHERN_VIRGINIA, keep_to_area=True))
    assert inside.is_primary
    assert outside.place is None
    assert "outside the chosen area" in outside.reason


@pytest.mark.parametrize("text", ["{Kenya}", "{Saskatchewan}", "{[a Bucks County], [a Pa.]}"])
def test_division_shape_contains_its_point(geocode, text):
    [placement] = geocode(text)
    outline = shapely.from_wkb(placement.place.shape)
    assert outline.is_valid
    assert outline.contains(shapely.Point(placement.place.lon, placement.place.lat))


def test_result_is_independent_of_earlier_documents(geocode):
    text = "Rain in {Paris} and {Athens}.\nThe {[s Main Street]} bridge shut."
    alone = geocode(text, Geocoder())
    geocode("{[a Paris], [a Texas]} and {[a Athens], [a Ga.]}")[0].place.name = "changed by the caller"
    assert geocode(text) == alone


def test_later_windows_inherit_dateline(geocode):
    placements = geocode("{[a PARIS], [a Tenn.]} - " + "It rained in {Memphis}.\n" * 500 + "It cleared in {Paris}.")
    assert placements[-1].place.admin1 == "Tennessee"
    assert sum(placement.is_primary for placement in placements) == 1


@pytest.mark.parametrize(
    ("lat", "lon", "containers"),
    [
        (39.96, -75.2, ("Philadelphia", "Pennsylvania", US)),
        (39.93, -75.1, ("Camden", "New Jersey", US)),
        (30, -40, ("", "", "")),
    ],
)
def test_add_admin_hierarchy_sets_containers(world, lat, lon, containers):
    point = world.add_admin_hierarchy(Place("", "here", "", lat, lon, "coordinates", 10, 1.0, "text"))
    assert (point.town, point.admin1, point.country) == containers


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("philad", f"Philadelphia, Pennsylvania, {US}"),
        ("athens, ga", f"Athens, Georgia, {US}"),
        ("paris tex", f"Paris, Texas, {US}"),
        ("st lou", f"St. Louis, Missouri, {US}"),
        ("uk", "United Kingdom"),
    ],
)
def test_search_places_ranks_best_match_first(world, typed, first):
    places = world.search_places(typed, 3)
    assert places[0].name == first
    assert len(places) <= 3


@pytest.mark.parametrize("typed", ["", " , ", "%", "xqzzy' or ''='"])
def test_search_places_returns_nothing_for_unknown_text(world, typed):
    assert world.search_places(typed, 5) == []
