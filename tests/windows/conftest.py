"""These tests run only through tools/test-in-wine, which provides the network share and the read-only directory."""

import shutil
import sys
import uuid
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).with_name("stubs")))


@pytest.fixture(params=["network share", "outside the code page"])
def unusual_directory(request, tmp_path):
    parent = Path(r"\\server\gis") if request.param == "network share" else tmp_path
    directory = parent / f"東京 Łódź #{uuid.uuid4().hex[:8]}"
    directory.mkdir()
    yield directory
    # This fails if the code under test left a file open.
    shutil.rmtree(directory)


@pytest.fixture
def read_only_directory():
    return Path(r"Z:\read-only")
