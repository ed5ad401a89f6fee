from urllib.parse import parse_qs

import pytest

from placelens.engine.core.errors import InputError, ServiceError
from placelens.engine.core.records import Extent
from placelens.engine.services.overpass import download_extract

EXTENT = Extent(-84.21, 39.74, -84.19, 39.76)


def test_download_requests_extent_and_saves_response(server, tmp_path):
    server.replies = ["<osm></osm>\n"]
    download_extract(server.url, EXTENT, tmp_path / "a.osm", print)
    assert "(39.740000,-84.210000,39.760000,-84.190000)" in parse_qs(server.requests[0].body)["data"][0]
    assert "[maxsize:" in parse_qs(server.requests[0].body)["data"][0]
    assert (tmp_path / "a.osm").read_text() == "<osm></osm>\n"


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((429, ""), "too many requests"),
        ((504, ""), "too busy"),
        ((406, "<html>Not Acceptable</html>"), "HTTP 406. It blocks this client"),
        (None, "could not be reached"),
        ("<osm><node", "truncated"),
        ("<html></html>", "not OpenStreetMap data"),
        ("<osm><remark> runtime error: Query timed out. </remark></osm>", "Query timed out"),
    ],
)
def test_error_or_partial_response_raises(server, tmp_path, reply, cause):
    server.replies = [reply]
    with pytest.raises(ServiceError, match=cause):
        download_extract(server.url, EXTENT, tmp_path / "a.osm", print)


def test_oversized_extent_is_not_sent(server, tmp_path):
    with pytest.raises(InputError, match="over the limit"):
        download_extract(server.url, Extent(-180, -90, 180, 90), tmp_path / "a.osm", print)
    assert server.requests == []
