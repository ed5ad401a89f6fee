import sqlite3

import pytest

from placelens.engine.core.errors import InputError
from placelens.tests.engine.services.sample_records import (
    ADDRESS_RESPONSES,
    create_address,
)


@pytest.mark.parametrize(("name", "requests"), [("pelias", 1), ("google", 2)])
def test_cache_stores_responses_except_googles_and_no_keys(server, create_geocoder, tmp_path, name, requests):
    server.replies = [ADDRESS_RESPONSES[name]]
    for geocoder in (create_geocoder(name), create_geocoder(name)):
        assert geocoder.geocode_mention(create_address(), None) == geocoder.geocode_mention(create_address(), None)
    assert len(server.requests) == requests
    stored = (tmp_path / "service-cache.sqlite").read_bytes()
    assert b"real" not in stored and (b"Elm" in stored) == (name != "google")


@pytest.mark.parametrize("corruption", ["truncated", "newer"])
def test_truncated_or_newer_cache_is_rejected(create_geocoder, tmp_path, corruption):
    create_geocoder().close()
    path = tmp_path / "service-cache.sqlite"
    if corruption == "newer":
        database = sqlite3.connect(path)
        database.execute("PRAGMA user_version = 99")
        database.close()
    else:
        path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(InputError, match=r"service-cache\.sqlite.*delete"):
        create_geocoder()
