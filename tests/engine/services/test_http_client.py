import time

import pytest

from placelens.engine.core import service_terms
from placelens.engine.core.errors import InputError, ServiceError
from placelens.engine.core.records import Placement
from placelens.engine.services import http_client, http_session
from placelens.tests.engine.services.sample_records import (
    ADDRESS_RESPONSES,
    DAYTON,
    KEY,
    MILL,
    OAKWOOD,
    create_address,
    create_osm_record,
)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((403, "<html>Blocked</html>"), "banned"),
        ("<html>Blocked</html>", "web page"),
        ((302, "", ("Location", "/elsewhere")), "URL"),
        ({"error": "no"}, "no list"),
    ],
)
def test_ban_disables_client_and_is_not_cached(server, create_geocoder, reply, cause):
    server.replies = [[create_osm_record()], reply, []]
    geocoder = create_geocoder()
    first, *rest = (
        geocoder.refine_placement(Placement(create_address(number), DAYTON)) for number in ("410", "1", "2")
    )
    assert first.place.precision == "address" and len(server.requests) == 2
    assert all(
        item.place == DAYTON and item.reason.startswith("Nominatim failed") and cause in item.reason for item in rest
    )
    assert all(item.service_failed for item in rest) and not first.service_failed
    assert (geocoder.failed_count, geocoder.not_found_count) == (2, 0) and cause in geocoder.format_summary()[-1]
    second_geocoder = create_geocoder()
    assert second_geocoder.geocode_mention(create_address(), DAYTON) == first.place and len(server.requests) == 2
    assert second_geocoder.geocode_mention(create_address("1"), DAYTON) is None and len(server.requests) > 2


def test_retryable_errors_back_off_and_succeed(server, create_geocoder, delays):
    server.replies = [(429, "", ("Retry-After", "7")), (503, ""), None, [create_osm_record()]]
    geocoder = create_geocoder()
    assert geocoder.geocode_mention(create_address(), DAYTON).precision == "address"
    assert 7 in delays
    delays.clear()
    geocoder.geocode_mention(create_address("1"), DAYTON)
    assert sum(delays) > 1


@pytest.mark.parametrize(
    ("reply", "requests"), [((503, ""), 4), (None, 4), ((429, "", ("Retry-After", "3600")), 1), ((400, {}), 5)]
)
def test_outage_raises_and_disables_client(server, create_geocoder, reply, requests):
    server.replies = [reply]
    geocoder = create_geocoder("pelias")
    for number in range(8):
        with pytest.raises(ServiceError) as failure:
            geocoder.geocode_mention(create_address(str(number)), None)
        assert "real" not in str(failure.value)
    assert len(server.requests) == requests


def test_query_error_affects_only_its_mention(server, create_geocoder):
    server.replies = [(400, {"error": {"message": "Bad parameter"}}), [create_osm_record()]]
    geocoder = create_geocoder()
    assert "Bad parameter" in geocoder.refine_placement(Placement(MILL, None)).reason
    assert geocoder.geocode_mention(create_address(), None)


@pytest.mark.parametrize("status", [400, 403])
def test_google_error_detail_is_reported_with_key_redacted(server, create_geocoder, status):
    server.replies = [
        (status, {"error": {"message": f"{KEY} is blocked.", "details": [{"reason": "API_KEY_SERVICE_BLOCKED"}]}})
    ]
    geocoder = create_geocoder("google")
    for item in (MILL, create_address()):
        assert "API_KEY_SERVICE_BLOCKED [key] is blocked" in geocoder.refine_placement(Placement(item, None)).reason
    assert len(server.requests) == 1


def test_jobs_share_rate_limit_of_public_server(server, create_geocoder, delays, monkeypatch):
    monkeypatch.setattr(service_terms, "_PUBLIC_DOMAINS", (".127.0.0.1",))
    monkeypatch.setattr(http_client, "MAX_PUBLIC_REQUESTS", 2)
    monkeypatch.setattr(time, "time", lambda: 1000.0)
    one, other = create_geocoder(rate=50), create_geocoder()
    for number, geocoder in enumerate([one, other, one]):
        geocoder.geocode_mention(create_address(str(number)), None)
    assert delays == [0, 1, 2]
    with pytest.raises(ServiceError, match="small jobs"):
        one.geocode_mention(MILL, None)


def test_proxy_is_used_except_for_loopback(server, create_geocoder, monkeypatch):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", server.url.replace("//", "//me:word@"))
    create_geocoder().geocode_mention(MILL, None)
    for module in (http_client, http_session):
        monkeypatch.setattr(module, "is_loopback_host", lambda host: False)
    create_geocoder(key="").geocode_mention(OAKWOOD, None)
    assert ["Proxy-Authorization" in request.headers for request in server.requests] == [False, True]
    with pytest.raises(InputError, match="unencrypted"):
        create_geocoder("pelias")


@pytest.mark.parametrize("status", [200, 400])
def test_pelias_errors_are_reported_and_not_cached(server, create_geocoder, status):
    failure = {"geocoding": {"errors": [f"Request timed out for {KEY}"]}, "features": []}
    server.replies = [(status, failure), ADDRESS_RESPONSES["pelias"]]
    geocoder = create_geocoder("pelias")
    placement = geocoder.refine_placement(Placement(create_address(), DAYTON))
    assert placement.service_failed and "Request timed out for [key]" in placement.reason
    assert geocoder.geocode_mention(create_address(), DAYTON).precision == "address"
