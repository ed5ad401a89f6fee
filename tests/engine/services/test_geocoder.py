import json
import logging
import math

import pytest
import shapely

from placelens import api
from placelens.engine.addresses.address_locale import AddressLocale
from placelens.engine.core import service_terms
from placelens.engine.core.errors import InputError
from placelens.engine.core.records import Extent, Place, Placement
from placelens.tests.engine.services.sample_records import (
    ADDRESS_RESPONSES,
    CORNER,
    DAYTON,
    HOUSE,
    KEY,
    MILL,
    NO_MATCH,
    OAKWOOD,
    OHIO,
    SQUARE,
    create_address,
    create_feature_collection,
    create_mention,
    create_osm_record,
    create_street_record,
)


@pytest.mark.parametrize("name", ADDRESS_RESPONSES)
def test_provider_refines_town_fallback_to_address(server, create_geocoder, name):
    server.replies = [ADDRESS_RESPONSES[name]]
    placement = create_geocoder(name).refine_placement(Placement(create_address(), DAYTON, is_primary=True))
    place = placement.place
    assert (place.lat, place.lon, place.precision, place.geocoder, place.town) == (
        39.75,
        -84.2,
        "address",
        name,
        "Dayton",
    )
    assert 0.8 < place.confidence < DAYTON.confidence
    assert placement.is_primary and placement.runners_up == [DAYTON]
    [request] = server.requests
    assert "410 Elm St, Dayton" in f"{request.query}{request.body}"
    assert request.headers["User-Agent"].startswith("Placelens")
    assert (KEY in f"{request.query}{request.headers}") == (name != "photon")


@pytest.mark.parametrize("name", ADDRESS_RESPONSES)
def test_empty_or_mismatched_result_keeps_fallback(server, create_geocoder, name):
    server.replies = [NO_MATCH[name], ADDRESS_RESPONSES[name]]
    geocoder = create_geocoder(name)
    for number in ("1", "2"):
        placement = geocoder.refine_placement(Placement(create_address(number), DAYTON))
        assert placement.place == DAYTON and "found no match" in placement.reason
    assert (geocoder.not_found_count, geocoder.failed_count) == (2, 0)


def test_offline_match_is_not_sent(server, create_geocoder):
    house = Place("house", "410 Elm Street", "address", 39.75, -84.2, "address", 20, 0.9, "local")
    placements = [
        Placement(create_address(), house),
        Placement(OAKWOOD, DAYTON),
        Placement(create_mention("offset", text="north"), None),
    ]
    assert list(map(create_geocoder().refine_placement, placements)) == placements
    assert server.requests == []


def test_result_outside_town_or_kept_area_is_rejected(server, create_geocoder):
    server.replies = [[create_osm_record(lat=47.6, lon=-122.3)]]
    assert create_geocoder().geocode_mention(create_address(), DAYTON) is None
    assert create_geocoder(area=OHIO, keep_to_area=True).geocode_mention(create_address(), None) is None
    assert create_geocoder(area=OHIO).geocode_mention(create_address(), None).lat == 47.6
    assert [request.query.get("bounded") for request in server.requests] == ["1", "1", "1", None]


def test_result_must_match_town_that_is_unknown_offline(server, create_geocoder):
    server.replies = [ADDRESS_RESPONSES["photon"]]
    assert create_geocoder("photon").geocode_mention(create_address(town="Kettering"), None) is None


def test_nominatim_query_is_retried_without_areas(server, create_geocoder):
    server.replies = [[], [create_osm_record()]]
    assert create_geocoder().geocode_mention(create_address(), DAYTON).confidence < 0.8
    assert [request.query["q"] for request in server.requests] == ["410 Elm St, Dayton", "410 Elm St"]


def test_ambiguous_results_have_low_confidence_unless_area_disambiguates(server, create_geocoder):
    server.replies = [
        [
            create_osm_record("tourism", "museum", "Old Mill", lat=53.8, lon=-1.5),
            create_osm_record("tourism", "museum", "The Old Mill"),
        ]
    ]
    assert create_geocoder().geocode_mention(MILL, None).confidence < 0.5
    place = create_geocoder(area=OHIO).geocode_mention(MILL, None)
    assert (place.lat, place.precision, place.confidence) == (39.75, "venue", 0.95)


def test_intersection_is_shared_point_or_falls_back_to_street(server, create_geocoder):
    oak = [create_street_record("Oak Avenue", [-84.21, 39.75], [-84.19, 39.75])]
    server.replies = [oak, [create_street_record("3rd Street", [-84.195, 39.74], [-84.195, 39.76])], oak, []]
    place = create_geocoder().geocode_mention(CORNER, DAYTON)
    assert (place.lat, place.lon, place.precision) == (39.75, -84.195, "intersection")
    assert [(item.query["q"], item.query["dedupe"]) for item in server.requests] == [
        ("Oak Avenue", "0"),
        ("3rd Street", "0"),
    ]
    assert create_geocoder().geocode_mention(CORNER, None).precision == "street"


def test_combined_service_routes_areas_to_nominatim_and_addresses_to_google(server, create_geocoder):
    server.replies = [
        [create_osm_record("boundary", "administrative", "Oakwood", geojson=SQUARE, addresstype="suburb")],
        ADDRESS_RESPONSES["google"],
    ]
    geocoder = create_geocoder("nominatim+google", OHIO)
    area = geocoder.geocode_mention(OAKWOOD, None)
    assert (shapely.from_wkb(area.shape).geom_type, area.place_type) == ("Polygon", "neighbourhood")
    assert geocoder.geocode_mention(create_address(), None).geocoder == "google"
    nominatim, google = server.requests
    assert nominatim.query["viewbox"] == "-85.0,38.0,-80.0,42.0" and KEY not in f"{nominatim.query}{nominatim.headers}"
    assert google.path == "/v1/places:searchText" and "places.location" in google.headers["X-Goog-FieldMask"]
    assert json.loads(google.body)["locationBias"]["rectangle"]["low"] == {"latitude": 38, "longitude": -85}


@pytest.mark.parametrize(
    ("area", "viewbox"),
    [
        (Extent(-math.inf, -math.inf, math.inf, math.nan), None),
        (Extent(-900, -99, 900, 99), None),
        (Extent(-200, 0, 10, 95), "-180.0,0.0,10.0,90.0"),
    ],
)
def test_invalid_box_is_clamped_or_omitted(server, create_geocoder, area, viewbox):
    create_geocoder(area=area).geocode_mention(MILL, None)
    assert server.requests[0].query.get("viewbox") == viewbox


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"accept_terms": False}, "policies/nominatim"),
        ({"name": "atlas"}, "no service"),
        ({"url": ""}, "Give the URL"),
        ({"url": "http://127.0.0.1/?key=real"}, "must not contain a key"),
        ({"name": "google", "key": ""}, "needs an API key"),
        ({"name": "google", "key": "real\nHeader: x"}, "characters"),
    ],
)
def test_invalid_options_raise_before_any_request(server, create_geocoder, options, cause):
    with pytest.raises(InputError, match=cause) as failure:
        create_geocoder(**options)
    assert "real" not in str(failure.value) and server.requests == []


@pytest.mark.parametrize("name", ADDRESS_RESPONSES)
def test_malformed_record_does_not_discard_the_others(server, create_geocoder, name):
    response = json.loads(json.dumps(ADDRESS_RESPONSES[name]))
    records = response if name == "nominatim" else next(iter(response.values()))
    records[:0] = [None, {"lat": "99", "lon": "0", "geometry": None}]
    server.replies = [response]
    assert create_geocoder(name).geocode_mention(create_address(), DAYTON).precision == "address"


def test_pelias_record_needs_no_name(server, create_geocoder):
    server.replies = [create_feature_collection(gid="oa:7", layer="address", locality="Dayton", **HOUSE)]
    assert create_geocoder("pelias").geocode_mention(create_address(), DAYTON).name == "410 Elm Street, Dayton"


@pytest.mark.parametrize(
    ("options", "expected"),
    [({}, {"key": KEY}), ({"key_parameter": "api_key"}, {"api_key": KEY}), ({"key": "AIza" + "x" * 35}, {})],
)
def test_nominatim_receives_its_key_but_not_a_google_key(server, create_geocoder, options, expected):
    server.replies = [(404, {"error": "Unable to geocode"})]
    assert create_geocoder(**options).geocode_mention(MILL, None) is None
    assert {name: value for name, value in server.requests[0].query.items() if "key" in name} == expected


def test_public_server_receives_no_key():
    options = {"name": "nominatim", "url": "https://nominatim.openstreetmap.org"}
    assert service_terms.ServiceEndpoints.from_options(options, has_key=True).key_recipient == ""


def test_google_results_are_bounded_on_the_client(server, create_geocoder):
    server.replies = [ADDRESS_RESPONSES["google"]]
    geocoder = create_geocoder("google", Extent(0, 50, 1, 51), keep_to_area=True)
    assert geocoder.geocode_mention(create_address(), None) is None
    assert json.loads(server.requests[0].body).keys() & {"locationBias", "locationRestriction"} == {"locationBias"}


def test_api_exposes_attribution_and_failures(server, tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("PLACELENS_HOME", str(tmp_path))
    server.replies = [ADDRESS_RESPONSES["nominatim"], (403, "")]
    settings = api.Settings(service={"name": "nominatim", "url": server.url, "accept_terms": True})
    with caplog.at_level(logging.INFO, "placelens"), pytest.warns(UserWarning, match="Nominatim failed.*403"):
        placed, failed = api.geocode([f"{number} Elm Street, Dayton, Ohio" for number in (410, 520)], settings)
    assert "OpenStreetMap contributors" in placed.primary_place.attribution
    assert (failed.placements[0].service_failed, failed.primary_place.attribution) == (True, "")
    assert placed.primary_place.attribution in caplog.text


@pytest.mark.parametrize(
    ("language", "street", "result_street", "expected_query"),
    [("de", "Ahornstr.", "Ahornstraße", "Ahornstr. 410"), ("en", "112 St", "112th Street", "410 112th St")],
)
def test_address_is_sent_and_matched_in_its_language(
    server, create_geocoder, language, street, result_street, expected_query
):
    server.replies = [[create_osm_record(address={"house_number": "410", "road": result_street})]]
    mention = create_mention("address", ("number", "410"), ("street", street))
    assert create_geocoder().geocode_mention(mention, DAYTON, AddressLocale(language)).precision == "address"
    assert server.requests[0].query["q"] == expected_query
