from contextlib import closing

import pytest

from placelens.engine.core.errors import InputError, ServiceError
from placelens.engine.core.gazetteer_info import read_gazetteer_info
from placelens.engine.gazetteer.reader import Gazetteer
from placelens.engine.operations.places_download import PlacesRequest, download_places, plan_places


@pytest.fixture
def create_request(download_server):
    download_server.add_geonames_files()
    return lambda *countries: PlacesRequest(countries, download_server.geonames_url)


def find_entries(path, name):
    with closing(Gazetteer(path)) as gazetteer:
        return [match.entry for match in gazetteer.find_by_name(name)]


def test_plan_reports_sizes_and_terms_without_downloading(download_server, create_request, feedback):
    plan = plan_places(create_request("ad, AD"), feedback)
    assert (plan.name, len(plan.files)) == ("Places of Andorra", 3)
    assert plan.download_bytes == sum(map(len, download_server.files.values()))
    assert "CC BY 4.0" in plan.terms
    assert "admin2Codes.txt" in feedback.text
    assert not download_server.list_downloads("")


@pytest.mark.parametrize("countries", [["AD"], []])
def test_gazetteer_has_features_divisions_and_postcodes(download_server, create_request, tmp_path, feedback, countries):
    for directory in ("dump", "zip"):
        download_server.files[f"/export/{directory}/allCountries.zip"] = download_server.files[
            f"/export/{directory}/AD.zip"
        ]
    output = tmp_path / "places.gpkg"
    assert download_places(create_request(*countries), output, feedback) == (0, 0, 1, 5)
    [hamlet] = find_entries(output, "вилларубель")
    assert (hamlet.name, hamlet.admin1, hamlet.country) == ("Vilarrubell", "Canillo", "Andorra")
    assert [
        entry.place_type for name in ("canillo", "tossalera peak", "ad990") for entry in find_entries(output, name)
    ] == [
        "province",
        "mountain",
        "postcode",
    ]
    assert not find_entries(output, "vrb") + find_entries(output, "borda vella")
    assert "Invalid rows skipped: 1" in feedback.text
    info = read_gazetteer_info(output)
    assert (info.kind, info.has_streets, info.extent) == ("places", False, (1.53, 42.51, 1.66, 42.6))
    assert "GeoNames" in info.attribution


@pytest.mark.parametrize("supports_head", [True, False])
def test_missing_optional_files_are_logged(download_server, create_request, tmp_path, feedback, supports_head):
    download_server.supports_head = supports_head
    download_server.files |= {"/export/zip/AD.zip": 404, "/export/dump/admin1CodesASCII.txt": 404}
    download_places(create_request("AD"), tmp_path / "places.gpkg", feedback)
    assert "Postcodes of Andorra are omitted" in feedback.text
    assert find_entries(tmp_path / "places.gpkg", "vilarrubell")


@pytest.mark.parametrize("supports_head", [True, False])
def test_missing_dump_is_fatal(download_server, create_request, tmp_path, supports_head):
    download_server.supports_head = supports_head
    with pytest.raises(ServiceError, match=r"dump/LI.zip .*404"):
        download_places(create_request("AD", "LI"), tmp_path / "places.gpkg")
    assert not list(tmp_path.glob("places*"))


@pytest.mark.parametrize("countries", ["France", "UK", "../x"])
def test_unknown_country_code_is_rejected_without_a_request(download_server, create_request, countries):
    with pytest.raises(InputError, match="ISO 3166-1"):
        plan_places(create_request(countries))
    assert not download_server.requests
