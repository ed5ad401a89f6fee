"""Locates the engine's private virtual environment. `installation` creates it."""

from __future__ import annotations

import hashlib
import os
import sys
from contextlib import suppress
from pathlib import Path

from ..engine.core import paths
from ..engine.core.errors import InstallationError
from .translation import tr

REQUIREMENTS_PATH = paths.PACKAGE_DIRECTORY / "requirements.txt"
READY_MARKER_NAME = "placelens-ready"
"""Written last, so that an interrupted set-up is never taken for an environment. Its mtime is the time of last use."""


def get_environments_directory() -> Path:
    return paths.get_data_directory() / "environments"


def hash_requirements(requirements_path: Path = REQUIREMENTS_PATH) -> str:
    return hashlib.sha256(requirements_path.read_text(encoding="utf-8").encode()).hexdigest()[:10]


def get_python_path(environment_directory: Path) -> Path:
    return environment_directory / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def read_base_directory(environment_directory: Path) -> Path:
    """Return the directory of the base interpreter, or `environment_directory` if pyvenv.cfg is damaged."""
    with suppress(OSError, UnicodeError):
        for line in (environment_directory / "pyvenv.cfg").read_text(encoding="utf-8").splitlines():
            key, _, value = line.partition("=")
            if key.strip() == "home":
                return Path(value.strip())
    return environment_directory


def list_ready_markers(requirements_hash: str = "*") -> list[Path]:
    return list(get_environments_directory().glob(f"py*-{requirements_hash}/{READY_MARKER_NAME}"))


def find_ready_environment(requirements_path: Path = REQUIREMENTS_PATH) -> Path | None:
    """Return the most recently used environment for `requirements_path`, whatever its Python version."""
    markers = list_ready_markers(hash_requirements(requirements_path))
    usable_markers = [marker for marker in markers if _has_interpreter(marker.parent)]
    return max(usable_markers, key=lambda marker: marker.stat().st_mtime).parent if usable_markers else None


def get_configured_python() -> Path | None:
    """Return PLACELENS_PYTHON: an interpreter in which an administrator has installed the requirements."""
    configured_path = os.environ.get("PLACELENS_PYTHON")
    return Path(configured_path).absolute() if configured_path else None


def is_ready() -> bool:
    return bool(get_configured_python() or find_ready_environment())


def get_engine_python() -> Path:
    """Return the interpreter for the worker process, and record that its environment is in use."""
    if python_path := get_configured_python():
        return python_path
    if environment_directory := find_ready_environment():
        # PLACELENS_HOME may be read-only for this user.
        with suppress(OSError):
            os.utime(environment_directory / READY_MARKER_NAME)
        return get_python_path(environment_directory)
    if list_ready_markers():
        cause = tr("The engine was set up for another version of Placelens or Python.")
    else:
        cause = tr("The Placelens engine is not set up yet.")
    remedy = tr(
        'Run "Set up the engine" once, from the Placelens dock or the Processing toolbox, '
        "or run: qgis_process run placelens:setup"
    )
    raise InstallationError(f"{cause} {remedy}")


def _has_interpreter(environment_directory: Path) -> bool:
    """A QGIS upgrade on Windows removes the base interpreter, but leaves the environment's launcher in place."""
    if sys.platform == "win32" and not (read_base_directory(environment_directory) / "python.exe").exists():
        return False
    return get_python_path(environment_directory).exists()
