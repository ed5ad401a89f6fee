import os
import random
import socket
import time

import pytest

from placelens.engine.core.errors import ServiceError
from placelens.engine.downloads import cache, transfer
from placelens.engine.downloads.verification import verify_pbf, verify_zip
from placelens.tests.download_server import create_zip

CONTENT = create_zip({"data.bin": random.Random(1).randbytes(300_000)})
CUTOFF = 3 << 16


@pytest.fixture
def url(download_server):
    download_server.files["/data.zip"] = CONTENT
    return f"{download_server.url}/data.zip"


@pytest.fixture
def interrupt_download(download_server, url, feedback):
    download_server.cutoffs["/data.zip"] = CUTOFF
    with pytest.raises(ServiceError, match="closed before the end"):
        cache.fetch_file(url, verify_zip, feedback)
    assert not cache.is_cached(url)
    download_server.cutoffs.clear()
    download_server.requests.clear()


def test_file_is_downloaded_once_until_it_expires(download_server, url, feedback):
    assert cache.plan_file("Data", url) == ("Data", url, len(CONTENT), 0)
    path = cache.fetch_file(url, verify_zip, feedback)
    assert (path.read_bytes(), feedback.fractions[-1]) == (CONTENT, 1)
    assert "Placelens" in download_server.requests[-1].headers["User-Agent"]
    download_server.requests.clear()
    assert cache.plan_file("Data", url).cached_bytes == len(CONTENT)
    assert (cache.fetch_file(url, verify_zip, feedback), download_server.requests) == (path, [])
    os.utime(path, (0, time.time() - cache.MAX_AGE_SECONDS - 1))
    assert not cache.is_cached(url)
    cache.delete_expired_files()
    assert not path.exists()


def test_interrupted_download_resumes(download_server, url, feedback, interrupt_download):
    assert cache.plan_file("Data", url).cached_bytes == CUTOFF
    assert cache.fetch_file(url, verify_zip, feedback).read_bytes() == CONTENT
    assert [request.headers["Range"] for request in download_server.list_downloads(".zip")] == [f"bytes={CUTOFF}-"]


def test_download_restarts_without_range_support(download_server, url, feedback, interrupt_download):
    download_server.supports_ranges = False
    assert cache.fetch_file(url, verify_zip, feedback).read_bytes() == CONTENT


def test_download_restarts_if_remote_file_changed(download_server, url, feedback, interrupt_download):
    download_server.files["/data.zip"] = content = create_zip({"data.bin": random.Random(2).randbytes(300_000)})
    assert cache.fetch_file(url, verify_zip, feedback).read_bytes() == content


def test_download_restarts_if_partial_file_is_corrupt(url, feedback, interrupt_download):
    [partial_path] = cache.get_cache_path(url).parent.glob("*.part")
    partial_path.write_bytes(CONTENT[:1000] + bytes(CUTOFF - 1000))
    assert cache.fetch_file(url, verify_zip, feedback).read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (404, "does not have .* 404"),
        (403, "refused .* 403"),
        (429, "refused .* 429"),
        ("/data.zip", "redirects more than"),
        (b"<html>Request rejected</html>", "not a complete zip"),
        (CONTENT[:1000] + b"?" + CONTENT[1001:], "checksum of its member"),
    ],
    ids=["404", "403", "429", "redirect loop", "web page", "wrong CRC"],
)
def test_failure_names_cause_and_caches_nothing(download_server, url, feedback, reply, cause):
    download_server.files["/data.zip"] = reply
    with pytest.raises(ServiceError, match=cause):
        cache.fetch_file(url, verify_zip, feedback)
    assert len(download_server.requests) == 1 or isinstance(reply, str)
    assert {path.suffix for path in cache.get_cache_path(url).parent.iterdir()} <= {".lock"}


def test_stalled_download_times_out(download_server, url, feedback, monkeypatch):
    monkeypatch.setattr(transfer, "TIMEOUT_SECONDS", 0.2)
    download_server.cutoffs["/data.zip"], download_server.stalls = CUTOFF, True
    with pytest.raises(ServiceError, match="stalled"):
        cache.fetch_file(url, verify_zip, feedback)


def test_refused_connection_is_reported(download_server, feedback):
    with socket.socket() as unlistening_socket:
        unlistening_socket.bind(("127.0.0.1", 0))
        with pytest.raises(ServiceError, match=r"refused|stalled"):
            cache.fetch_file(f"http://127.0.0.1:{unlistening_socket.getsockname()[1]}/data.zip", verify_zip, feedback)


def test_size_is_unknown_if_server_rejects_head(download_server, url):
    download_server.supports_head = False
    assert cache.plan_file("Data", url).size_bytes is None


def test_md5_mismatch_is_fatal_and_missing_md5_is_logged(download_server, feedback):
    path = download_server.add_kansas_extract()
    url = f"{download_server.url}/kansas-latest.osm.pbf"
    download_server.files[f"{path}.md5"] = b"0" * 32 + b"  kansas.osm.pbf"
    with pytest.raises(ServiceError, match="MD5 checksum"):
        cache.fetch_file(url, verify_pbf, feedback)
    del download_server.files[f"{path}.md5"]
    assert cache.fetch_file(url, verify_pbf, feedback).exists()
    assert "no checksum" in feedback.text
