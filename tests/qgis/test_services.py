import pytest
from qgis.core import QgsApplication, QgsAuthMethodConfig, QgsProcessingContext, QgsProcessingException, QgsSettings

from placelens.algorithms.common.base import Algorithm
from placelens.algorithms.parameters.service import SERVICES, add_service_parameters, get_service_options
from placelens.engine.core.errors import InputError
from placelens.tests.local_server import run_local_server

KEY = "not-a-real-key"
EXTENT = "-84.21,-84.19,39.74,39.76 [EPSG:4326]"
EXTRACT = """<?xml version="1.0" encoding="UTF-8"?>
<osm version="0.6" generator="Overpass API"><note>Made for this test.</note><meta osm_base="2024-03-01T00:00:00Z"/>
<node id="1" lat="39.75" lon="-84.205"/><node id="2" lat="39.75" lon="-84.195"/>
<node id="3" lat="39.751" lon="-84.2"><tag k="amenity" v="library"/><tag k="name" v="Old Mill Library"/></node>
<way id="1"><nd ref="1"/><nd ref="2"/><tag k="highway" v="residential"/><tag k="name" v="Elm Street"/></way>
</osm>
"""


class ServiceAlgorithm(Algorithm):
    def initAlgorithm(self, configuration=None):
        add_service_parameters(self)


@pytest.fixture
def server():
    with run_local_server() as local_server:
        yield local_server


@pytest.fixture
def get_options(qgis_app):
    algorithm = ServiceAlgorithm()
    algorithm.initAlgorithm()
    return lambda **parameters: get_service_options(algorithm, parameters, QgsProcessingContext())


@pytest.fixture
def stored_key(qgis_app):
    manager = QgsApplication.authManager()
    manager.setPasswordHelperEnabled(False)
    assert manager.setMasterPassword("for tests", True)
    config = QgsAuthMethodConfig("Basic")
    config.setName("Geocoder")
    config.setConfigMap({"username": "key", "password": KEY})
    manager.storeAuthenticationConfig(config)
    yield config.id()
    manager.removeAuthenticationConfig(config.id())


def test_service_is_none_by_default(get_options, server):
    assert get_options(SERVICE_URL=server.url, ACCEPT_TERMS=True) is None


def test_consent_is_required_once_for_each_server(get_options, server):
    parameters = {"SERVICE": SERVICES.index("nominatim"), "SERVICE_URL": server.url}
    with pytest.raises(InputError, match=r"ACCEPT_TERMS.*policies/nominatim.*OpenStreetMap contributors"):
        get_options(**parameters)
    assert (
        get_options(**parameters, ACCEPT_TERMS=True)
        == get_options(**parameters)
        == {"name": "nominatim", "url": server.url, "accept_terms": True}
    )
    with pytest.raises(InputError, match="ACCEPT_TERMS"):
        get_options(**{**parameters, "SERVICE_URL": f"{server.url}/other"})


@pytest.mark.parametrize("name", ["google", "nominatim+google"])
def test_changed_google_url_requires_new_consent(get_options, server, name):
    parameters = {"SERVICE": SERVICES.index(name), "SERVICE_URL": server.url}
    assert get_options(**parameters, ACCEPT_TERMS=True) == get_options(**parameters)
    with pytest.raises(InputError, match=r"ACCEPT_TERMS.*https://gateway\.invalid.*every street address"):
        get_options(**parameters, GOOGLE_URL="https://gateway.invalid")


def test_consent_stored_by_version_1_covers_no_api_key(get_options, stored_key):
    QgsSettings().setValue("placelens/accepted_terms", "google \nnominatim https://geocoder.invalid")
    parameters = {"SERVICE": SERVICES.index("nominatim"), "SERVICE_URL": "https://geocoder.invalid"}
    assert get_options(**parameters) and get_options(SERVICE=SERVICES.index("google"))
    with pytest.raises(InputError, match=r"API key is sent to https://geocoder\.invalid"):
        get_options(**parameters, SERVICE_AUTH=stored_key)


def test_api_key_is_loaded_only_for_providers_that_accept_one(get_options, server, stored_key):
    parameters = {"SERVICE_URL": server.url, "SERVICE_AUTH": stored_key, "ACCEPT_TERMS": True}
    assert get_options(SERVICE=SERVICES.index("pelias"), **parameters)["key"] == KEY
    assert get_options(SERVICE=SERVICES.index("nominatim"), **parameters)["key"] == KEY
    assert "key" not in get_options(SERVICE=SERVICES.index("photon"), **parameters)
    assert "url" not in get_options(SERVICE=SERVICES.index("google"), GOOGLE_URL=server.url, **parameters)
    with pytest.raises(InputError, match="authentication store") as failure:
        get_options(SERVICE=SERVICES.index("pelias"), **{**parameters, "SERVICE_AUTH": KEY})
    assert KEY not in str(failure.value)


def test_downloadosm_builds_gazetteer_and_failure_preserves_it(run_algorithm, server, tmp_path, log):
    output = tmp_path / "out" / "town.gpkg"
    parameters = {"EXTENT": EXTENT, "SERVER": f"{server.url}/api/interpreter", "OUTPUT": str(output)}
    with pytest.raises(QgsProcessingException, match="ACCEPT_TERMS"):
        run_algorithm("downloadosm", **parameters)
    assert server.requests == []

    server.replies = [EXTRACT, EXTRACT[:-20]]
    results = run_algorithm("downloadosm", **parameters, ACCEPT_TERMS=True)
    assert (results["STREET_COUNT"], results["VENUE_COUNT"]) == (1, 1)
    assert "OpenStreetMap contributors" in log.text

    built = output.read_bytes()
    with pytest.raises(QgsProcessingException, match="truncated"):
        run_algorithm("downloadosm", **parameters)
    assert list(output.parent.iterdir()) == [output] and output.read_bytes() == built


def test_ban_during_run_keeps_results_and_redacts_key(run_algorithm, create_table, read_rows, server, stored_key, log):
    house = {"gid": "oa:1", "layer": "address", "name": "410 Elm Street", "label": "410 Elm Street, Dayton"}
    response = {"features": [{"geometry": {"coordinates": [-84.2, 39.75]}, "properties": house}]}
    server.replies = [response, (403, {"error": {"message": f"{KEY} is over its quota"}})]
    cells = [f"{number} Elm Street, Dayton, Ohio" for number in (410, 520, 630)]
    results = run_algorithm(
        "geocode",
        INPUT=create_table(text=[*cells, "Oslo"]),
        FIELDS=["text"],
        SERVICE=SERVICES.index("pelias"),
        SERVICE_URL=server.url,
        SERVICE_AUTH=stored_key,
        ACCEPT_TERMS=True,
        POINTS="memory:",
    )
    points = read_rows(results["POINTS"])
    assert [point["precision"] for point in points] == ["address", "area", "area", "area"]
    assert ["Pelias failed" in (point["caveat"] or "") for point in points] == [False, True, True, False]
    assert results["SERVICE_FAILED_COUNT"] == 2
    assert [request.query["text"] for request in server.requests] == [
        f"{n} Elm Street, Dayton, Ohio" for n in (410, 520)
    ]
    assert server.requests[0].query["api_key"] == KEY
    assert "over its quota" in log.text and KEY not in f"{log.text}{points}"


def test_request_contains_only_the_mention(run_algorithm, create_table, server):
    note = "The witness, who asked not to be named, saw the fire at 410 Elm Street on Tuesday."
    service = {"SERVICE": SERVICES.index("nominatim"), "SERVICE_URL": server.url, "ACCEPT_TERMS": True}
    run_algorithm("maplayer", INPUT=create_table(text=[note], case=["confidential"]), FIELDS=["text"], **service)
    assert [request.query["q"] for request in server.requests] == ["410 Elm Street"]
    assert "confidential" not in repr(server.requests)
