"""Finds and probes base interpreters for the engine's environment."""

from __future__ import annotations

import platform
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from qgis.core import QgsFeedback

from ..engine.core.errors import InstallationError
from .processes import run_command
from .translation import tr

_IS_INTEL_MAC = sys.platform == "darwin" and platform.machine() == "x86_64"
SUPPORTED_VERSIONS = ("3.13", "3.12", "3.11") if _IS_INTEL_MAC else ("3.14", "3.13", "3.12", "3.11")
"""The Python versions for which every pinned requirement has wheels, newest first. ONNX Runtime sets both bounds."""
MIN_MACOS_VERSIONS = {"arm64": 14, "x86_64": 13}
"""By processor: the oldest macOS for which every pinned requirement has wheels."""
# Darwin 22 is macOS 13. `platform.mac_ver` reports 10.16 in a program built with an old SDK; the kernel does not.
_DARWIN_VERSION_OFFSET = 9

_PROBE_SCRIPT = """
import sys
assert sys.maxsize > 2**32, 'a 32-bit build'
import ctypes, lzma, sqlite3, ssl
print('%d.%d' % sys.version_info[:2])
"""


class UnusableInterpreterError(Exception):
    """The message is the cause."""


def check_macos_version() -> None:
    if platform.system() != "Darwin":
        return
    min_version = MIN_MACOS_VERSIONS.get(platform.machine(), 0)
    if int(platform.release().partition(".")[0]) < min_version + _DARWIN_VERSION_OFFSET:
        message = tr(
            "The engine needs macOS {version} or later on this Mac ({processor}): ONNX Runtime has no build for "
            "older versions. Update macOS, then run set-up again."
        )
        raise InstallationError(message.format(version=min_version, processor=platform.machine()))


def find_interpreters() -> Iterator[Path]:
    """Yield QGIS's own Python, then those on PATH. `sys.executable` is often QGIS itself, so it is not a candidate."""
    qgis_python_name = f"python{sys.version_info.major}.{sys.version_info.minor}"
    prefix = Path(sys.base_prefix)
    bundle_directory = Path(sys.executable).parent
    candidates = [
        prefix / "python.exe",
        prefix / "bin" / qgis_python_name,
        bundle_directory / "bin" / "python3",
        bundle_directory / qgis_python_name,
    ]
    names = [f"python{version}" for version in SUPPORTED_VERSIONS] + ["python3", "python"]
    # A macOS application does not inherit the shell's PATH.
    for search_path in (None, "/opt/homebrew/bin:/usr/local/bin"):
        candidates += [Path(match) for name in names if (match := shutil.which(name, path=search_path))]
    for path in dict.fromkeys(candidates):
        # These two are stubs that open an installer window.
        is_stub = "WindowsApps" in path.parts or (sys.platform == "darwin" and path == Path("/usr/bin/python3"))
        if path.is_file() and not is_stub:
            yield path


def probe_interpreter(python_path: Path, feedback: QgsFeedback) -> str:
    """Return the version of an interpreter that starts outside QGIS and has the extension modules of the engine."""
    result = run_command([python_path, "-c", _PROBE_SCRIPT], feedback)
    if not result.succeeded:
        raise UnusableInterpreterError(result.last_line)
    if result.last_line not in SUPPORTED_VERSIONS:
        raise UnusableInterpreterError(tr("its version is {version}").format(version=result.last_line))
    return result.last_line
