from contextlib import closing

import pytest

from placelens import api
from placelens.engine.geocoding.geocoder import Geocoder
from placelens.engine.operations.places_download import PlacesRequest, download_places


@pytest.fixture
def gazetteer_path(download_server, tmp_path):
    download_server.add_geonames_files()
    download_places(PlacesRequest(["AD"], download_server.geonames_url), tmp_path / "places.gpkg")
    return tmp_path / "places.gpkg"


@pytest.fixture
def geocode_location(gazetteer_path):
    def geocode(text):
        [document] = api.geocode([text], api.Settings(gazetteer=gazetteer_path))
        return document.placements[0].place

    return geocode


def test_features_are_found_without_displacing_well_known_places(geocode_location):
    expected_ids = {
        "Vilarrubell": "geonames:90000001",
        "Vilarrubell, Canillo, Andorra": "geonames:90000001",
        "Pic de Tossalera": "geonames:90000002",
        "Escola de Fontbruna, Andorra": "geonames:90000003",
        "Madrid, Andorra": "geonames:90000005",
        "AD990": "postcode:AD:AD990",
        "Madrid": "geonames:3117735",
    }
    places = {text: geocode_location(text) for text in expected_ids}
    assert {text: place and place.place_id for text, place in places.items()} == expected_ids
    assert not any(place.is_fallback or place.shape for place in places.values())
    assert places["Vilarrubell"].country_code == "AD"


def test_feature_is_not_used_for_another_country(geocode_location):
    place = geocode_location("Vilarrubell, Chile")
    assert (place.country, place.is_fallback) == ("Chile", True)


def test_search_finds_a_feature_by_its_whole_name(gazetteer_path):
    with closing(Geocoder(gazetteer_path)) as geocoder:
        assert [place.place_id for place in geocoder.search_places("Vilarrubell", 5)] == ["geonames:90000001"]
