import shutil
from pathlib import Path

import pytest


@pytest.fixture
def v1_directory(tmp_path):
    """A copy of the version 1 files, so that a migration cannot modify the originals."""
    return Path(shutil.copytree(Path(__file__).with_name("v1"), tmp_path / "v1"))
