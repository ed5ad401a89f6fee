from types import SimpleNamespace

import pytest

from placelens.engine.services import http_client
from placelens.engine.services.geocoder import OnlineGeocoder
from placelens.tests.engine.services.sample_records import KEY
from placelens.tests.local_server import run_local_server


@pytest.fixture
def server():
    with run_local_server() as local:
        yield local


@pytest.fixture
def delays(monkeypatch):
    """The arguments of `time.sleep`, in seconds."""
    recorded = []
    monkeypatch.setattr(http_client, "time", SimpleNamespace(sleep=recorded.append))
    return recorded


@pytest.fixture
def create_geocoder(server, delays, tmp_path, monkeypatch):
    monkeypatch.setenv("PLACELENS_HOME", str(tmp_path))
    opened = []

    def create(name="nominatim", area=None, keep_to_area=False, **options):
        defaults = {"name": name, "url": server.url, "google_url": server.url, "key": KEY, "accept_terms": True}
        opened.append(OnlineGeocoder(defaults | options, area, keep_to_area))
        return opened[-1]

    yield create
    for geocoder in opened:
        geocoder.close()
