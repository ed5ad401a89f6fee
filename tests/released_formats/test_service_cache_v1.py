"""A service cache with one Nominatim response."""

import sqlite3
import time
from contextlib import closing

import pytest

from placelens import api
from placelens.tests.local_server import run_local_server

SECONDS_PER_DAY = 24 * 3600


@pytest.fixture
def server(v1_directory, monkeypatch):
    """The URL is part of the cache key and must be constant, so the local server acts as its proxy."""
    monkeypatch.setenv("PLACELENS_HOME", str(v1_directory))
    with run_local_server() as local_server:
        monkeypatch.setenv("http_proxy", local_server.url)
        monkeypatch.setenv("no_proxy", "localhost")
        yield local_server


def geocode_with_cache(v1_directory, age_days):
    with closing(sqlite3.connect(v1_directory / "service-cache.sqlite")) as database, database:
        database.execute("UPDATE answers SET stored = ?", [time.time() - age_days * SECONDS_PER_DAY])
        database.execute("UPDATE turns SET next = 0")
    service = {"name": "nominatim", "url": "http://geocoder.invalid", "accept_terms": True}
    settings = api.Settings(gazetteer=v1_directory / "gazetteer.gpkg", service=service)
    [document] = api.geocode(["410 Elm Street, Millbrook"], settings)
    return document.placements[0].place


def test_cached_response_is_used_without_a_request(v1_directory, server):
    place = geocode_with_cache(v1_directory, age_days=1)
    assert server.requests == []
    assert (place.geocoder, place.place_id, place.name) == ("nominatim", "osm:w7", "410 Elm Street, Millbrook")
    assert (place.precision, place.lat, place.lon) == ("address", 38.701, -98.885)


def test_expired_response_is_requested_again(v1_directory, server):
    place = geocode_with_cache(v1_directory, age_days=91)
    assert server.requests
    assert place.geocoder == "local"
