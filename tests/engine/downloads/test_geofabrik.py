import pytest
import shapely

from placelens.engine.core.errors import ServiceError
from placelens.engine.downloads.geofabrik import Extract, choose_extract, fetch_index

EXTRACTS = [
    Extract(name, "", shapely.box(*bounds))
    for name, bounds in {
        "country": (0, 0, 20, 10),
        "west": (0, 0, 10, 10),
        "east": (10, 0, 20, 10),
        "city": (2, 2, 3, 3),
    }.items()
]


@pytest.mark.parametrize(
    ("area", "expected"),
    [
        (shapely.Point(2.5, 2.5), "city"),
        (shapely.box(2.5, 2.5, 3.5, 3.5), "west"),
        (shapely.box(9, 4, 11, 5), "country"),
        (shapely.box(19, 4, 22, 5), "east"),
        (shapely.Point(30, 30), None),
    ],
)
def test_smallest_covering_extract_is_chosen(area, expected):
    extract = choose_extract(EXTRACTS, area)
    assert (extract and extract.name) == expected


def test_index_is_refreshed_and_cached_copy_is_a_fallback(download_server, feedback):
    for count, name in enumerate(("first", "second"), 1):
        download_server.add_extract(name, (0, 0, 1, 1), b"")
        assert len(fetch_index(download_server.index_url, feedback)) == count
    download_server.files["/index.json"] = 503
    assert len(fetch_index(download_server.index_url, feedback)) == 2
    assert "503" in feedback.text


@pytest.mark.parametrize(
    "content", [b"<html></html>", b"[]", b'{"features": []}', b'{"features": [{"properties": 1}]}']
)
def test_invalid_index_is_rejected(download_server, feedback, content):
    download_server.files["/index.json"] = content
    with pytest.raises(ServiceError, match=r"index\.json is invalid"):
        fetch_index(download_server.index_url, feedback)
