"""Creates an empty virtual environment with pip, on the first base interpreter whose environment passes a probe."""

from __future__ import annotations

import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from qgis.core import QgsProcessingFeedback

from ..engine.core import paths
from ..engine.core.errors import InstallationError
from . import environment
from .interpreters import SUPPORTED_VERSIONS, UnusableInterpreterError, find_interpreters, probe_interpreter
from .processes import Command, CommandResult, run_command
from .translation import tr

PIP_INSTALL_ARGUMENTS = [
    "-m", "pip", "install", "--only-binary=:all:", "--no-input", "--progress-bar=off", "--disable-pip-version-check",
]  # fmt: skip
_UV_REQUIREMENT = "uv==0.14.1"


def check_download(result: CommandResult) -> None:
    if not result.succeeded:
        message = tr(
            "The engine could not be installed. Check the connection, QGIS's proxy settings and free disk space, "
            "or give a folder of WHEELS."
        )
        raise InstallationError(f"{message}\n{result.tail}")


class EnvironmentCreator:
    def __init__(self, feedback: QgsProcessingFeedback, prepare_directory: Callable[[str], Path]) -> None:
        """`prepare_directory` takes a Python version, and returns a path for the environment that does not exist."""
        self._feedback = feedback
        self._prepare_directory = prepare_directory
        self._rejections: list[str] = []

    def create_environment(self, requested_python: Path | None, *, allow_download: bool) -> Path:
        """Use `requested_python` alone if it is given. With `allow_download`, fall back to uv."""
        for python_path in [requested_python] if requested_python else find_interpreters():
            try:
                return self._create_with_venv(python_path)
            except UnusableInterpreterError as error:
                self._reject_interpreter(python_path, error)
        if allow_download and not requested_python:
            try:
                return self._create_with_uv()
            except UnusableInterpreterError as error:
                self._reject_interpreter("uv", error)
        message = tr(
            "The engine needs a 64-bit Python {oldest} to {newest} with its venv module (on Debian and Ubuntu: "
            "apt install python3-venv). Install one, or give its path as PYTHON."
        ).format(oldest=SUPPORTED_VERSIONS[-1], newest=SUPPORTED_VERSIONS[0])
        raise InstallationError("\n".join([message, *self._rejections]))

    def _reject_interpreter(self, python: Path | str, error: UnusableInterpreterError) -> None:
        self._rejections.append(tr("{python} is not suitable: {cause}").format(python=python, cause=error))
        self._feedback.pushInfo(self._rejections[-1])

    def _create_with_venv(self, python_path: Path) -> Path:
        directory = self._prepare_directory(probe_interpreter(python_path, self._feedback))
        environment_python = environment.get_python_path(directory)
        try:
            self._run_step([python_path, "-m", "venv", "--without-pip", directory])
            _register_osgeo4w_libraries(directory)
            # A base interpreter can pass the probe and its environment fail it, as in QGIS's macOS bundle.
            probe_interpreter(environment_python, self._feedback)
            self._run_step([environment_python, "-m", "ensurepip", "--default-pip"])
        except BaseException:
            shutil.rmtree(directory, ignore_errors=True)
            raise
        message = tr("Building on {python} in {directory}")
        self._feedback.pushInfo(message.format(python=python_path, directory=directory))
        return directory

    def _run_step(self, command: Command) -> None:
        result = run_command(command, self._feedback)
        if not result.succeeded:
            raise UnusableInterpreterError(result.last_line)

    def _create_with_uv(self) -> Path:
        """uv can use an installed Python that lacks ensurepip, and otherwise downloads one."""
        self._feedback.pushInfo(tr("No installed Python can make an environment by itself. Fetching uv to make one."))
        variables = {
            "UV_PYTHON_INSTALL_DIR": str(paths.get_data_directory() / "python"),
            "UV_NO_CACHE": "1",
            "UV_NATIVE_TLS": "1",
        }
        with tempfile.TemporaryDirectory(dir=environment.get_environments_directory()) as uv_directory:
            uv_path = self._install_uv(Path(uv_directory))
            result = run_command([uv_path, "python", "find", "--show-version", "--system"], self._feedback)
            installed_version = result.last_line.rpartition(".")[0]
            attempts = [(SUPPORTED_VERSIONS[0], "--managed-python")]
            if installed_version in SUPPORTED_VERSIONS:
                attempts.insert(0, (installed_version, "--no-managed-python"))
            for version, source_option in attempts:
                directory = self._prepare_directory(version)
                command: Command = [uv_path, "venv", "--seed", source_option, "--python", version, directory]
                check_download(run_command(command, self._feedback, variables=variables))
                try:
                    _register_osgeo4w_libraries(directory)
                    probe_interpreter(environment.get_python_path(directory), self._feedback)
                    return directory
                except UnusableInterpreterError as error:
                    shutil.rmtree(directory, ignore_errors=True)
                    last_error = error
        raise last_error

    def _install_uv(self, directory: Path) -> Path:
        for python_path in find_interpreters():
            # The Python in QGIS's macOS bundle starts only with PYTHONHOME set.
            for variables in ({}, {"PYTHONHOME": sys.base_prefix}):
                if run_command([python_path, "-m", "pip", "--version"], self._feedback, variables=variables).succeeded:
                    command: Command = [python_path, *PIP_INSTALL_ARGUMENTS, "--target", directory, _UV_REQUIREMENT]
                    check_download(run_command(command, self._feedback, variables=variables))
                    return directory / "bin" / ("uv.exe" if sys.platform == "win32" else "uv")
        raise UnusableInterpreterError(tr("no installed Python has pip to fetch it with"))


def _register_osgeo4w_libraries(environment_directory: Path) -> None:
    """Add OSGeo4W's `bin` directory to the DLL search path of an environment that is based on its Python.

    OpenSSL, SQLite and the Visual C++ runtime are there. OSGeo4W registers it in a sitecustomize.py that no virtual
    environment loads.
    """
    apps_directory = environment.read_base_directory(environment_directory).parent
    library_directory = str(apps_directory.parent / "bin")
    if sys.platform == "win32" and apps_directory.name.lower() == "apps":
        # Python before 3.13 reads a .pth file in the ANSI code page, hence the ASCII escapes.
        line = f"import os; os.path.isdir({library_directory!a}) and os.add_dll_directory({library_directory!a})\n"
        (environment_directory / "Lib/site-packages/osgeo4w.pth").write_text(line, encoding="ascii")
