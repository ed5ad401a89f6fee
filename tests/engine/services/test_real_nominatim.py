"""Run through with_nominatim.sh, with an extract that holds Queens Village, New York. Data © OpenStreetMap, ODbL."""

import os

import pytest
import shapely

from placelens.engine.addresses.address_parser import parse_location
from placelens.engine.core.records import Extent, Mention, Part
from placelens.engine.geometry.geodesy import compute_distance_m
from placelens.engine.services.geocoder import OnlineGeocoder

URL = os.environ.get("PLACELENS_TEST_NOMINATIM")
pytestmark = pytest.mark.skipif(not URL, reason="PLACELENS_TEST_NOMINATIM names no server")


@pytest.fixture
def online_geocoder(tmp_path, monkeypatch):
    monkeypatch.setenv("PLACELENS_HOME", str(tmp_path))
    geocoder = OnlineGeocoder(
        {"name": "nominatim", "url": URL, "accept_terms": True}, Extent(-73.8, 40.68, -73.7, 40.76)
    )
    yield geocoder
    geocoder.close()


def create_mention(kind, name):
    return Mention(0, len(name), name, [Part(kind, 0, len(name), name)], kind, 1, 0, len(name))


@pytest.mark.parametrize(
    ("text", "precision", "lat", "lon"),
    [
        ("92-45 Springfield Blvd.", "address", 40.7236, -73.7379),
        ("Jamaica Ave & Springfield Blvd", "intersection", 40.7181, -73.7357),
    ],
)
def test_address_and_intersection_are_within_150_m(online_geocoder, text, precision, lat, lon):
    place = online_geocoder.geocode_mention(parse_location(text), None)
    assert place.precision == precision
    assert compute_distance_m(place.lat, place.lon, lat, lon) < 150


def test_street_has_line_geometry(online_geocoder):
    place = online_geocoder.geocode_mention(parse_location("Jamaica Avenue & Nonesuch Street"), None)
    assert (place.precision, shapely.from_wkb(place.shape).geom_type) == ("street", "LineString")


def test_area_has_polygon_geometry(online_geocoder):
    place = online_geocoder.geocode_mention(create_mention("area", "Bellerose Terrace"), None)
    assert place.precision == "area" and shapely.from_wkb(place.shape).contains(shapely.Point(place.lon, place.lat))


def test_unknown_name_has_no_match(online_geocoder):
    assert online_geocoder.geocode_mention(create_mention("venue", "Zzyzx Quagga Emporium"), None) is None
