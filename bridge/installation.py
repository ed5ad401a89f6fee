"""Installs the pinned requirements into the engine's private environment, and repairs or replaces it."""

from __future__ import annotations

import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from qgis.core import QgsProcessingFeedback
from qgis.PyQt.QtCore import QLockFile

from ..engine.core.errors import InstallationError
from ..engine.core.paths import MAX_UNUSED_SECONDS
from . import environment
from .environment import READY_MARKER_NAME, get_environments_directory, get_python_path
from .interpreters import UnusableInterpreterError, check_macos_version, probe_interpreter
from .processes import check_canceled, run_command
from .translation import tr
from .virtual_environments import PIP_INSTALL_ARGUMENTS, EnvironmentCreator, check_download

_LOCK_TIMEOUT_MS = 100
_DOWNLOADED_PERCENT = 60
_INSTALLED_PERCENT = 90

# Fails on an installed file that is missing or has another size, which a full disk or a virus scanner can cause.
_VERIFY_SCRIPT = """
import importlib.metadata, csv, os, sys
import sqlite3, ssl
packages = list(importlib.metadata.distributions())
for package in packages:
    for name, _, size in csv.reader(package.read_text('RECORD').splitlines()):
        path = package.locate_file(name)
        is_bytecode = name.endswith('.pyc')
        if size and not is_bytecode and not (os.path.exists(path) and os.path.getsize(path) == int(size)):
            sys.exit(name)
print(len(packages))
"""


class Installer:
    def __init__(
        self,
        feedback: QgsProcessingFeedback,
        *,
        before_replacing: Callable[[], None],
        python_path: str | None = None,
        wheel_directory: str | None = None,
        requirements_path: Path = environment.REQUIREMENTS_PATH,
    ) -> None:
        """`before_replacing` must stop every process that runs in an environment that is about to be deleted."""
        self._feedback = feedback
        self._before_replacing = before_replacing
        self._requested_python = Path(python_path) if python_path else None
        self._wheel_directory = wheel_directory
        self._requirements_path = requirements_path

    def install(self) -> Path:
        """Return the directory of an intact environment, creating one only if there is none."""
        check_macos_version()
        with self._acquire_lock():
            directory = self._find_intact_environment() or self._build_environment()
            self._remove_superseded_environments(directory)
            return directory

    @contextmanager
    def _acquire_lock(self) -> Iterator[None]:
        directory = get_environments_directory()
        # The lock reports a directory that cannot be created.
        with suppress(OSError):
            directory.mkdir(parents=True, exist_ok=True)
        lock = QLockFile(str(directory / "setup.lock"))
        # The lock is stale only when its process has exited, however long an installation takes.
        lock.setStaleLockTime(0)
        while not lock.tryLock(_LOCK_TIMEOUT_MS):
            if lock.error() != QLockFile.LockError.LockFailedError:
                message = tr("{directory} cannot be written. Free some space, or set PLACELENS_HOME to another folder.")
                raise InstallationError(message.format(directory=directory))
            self._feedback.setProgressText(tr("Waiting for another set-up to finish"))
            check_canceled(self._feedback)
        try:
            yield
        finally:
            lock.unlock()

    def _find_intact_environment(self) -> Path | None:
        directory = environment.find_ready_environment(self._requirements_path)
        if directory is None or not self._has_requested_version(directory):
            return None
        if self._count_intact_packages(directory) == (directory / READY_MARKER_NAME).read_text(encoding="ascii"):
            return directory
        self._feedback.pushInfo(tr("The engine's environment is damaged, and will be rebuilt."))
        return None

    def _has_requested_version(self, directory: Path) -> bool:
        if self._requested_python is None:
            return True
        try:
            return directory == self._get_directory(probe_interpreter(self._requested_python, self._feedback))
        except UnusableInterpreterError:
            return False

    def _count_intact_packages(self, directory: Path) -> str | None:
        """Return the number of installed packages as the ready marker stores it, or None if a file is damaged."""
        result = run_command([get_python_path(directory), "-c", _VERIFY_SCRIPT], self._feedback)
        return result.last_line if result.succeeded else None

    def _get_directory(self, python_version: str) -> Path:
        requirements_hash = environment.hash_requirements(self._requirements_path)
        return get_environments_directory() / f"py{python_version}-{requirements_hash}"

    def _prepare_directory(self, python_version: str) -> Path:
        directory = self._get_directory(python_version)
        if directory.exists():
            self._before_replacing()
            try:
                _remove_environment(directory)
            except OSError as error:
                message = tr("{directory} cannot be replaced: {cause}. Close other QGIS windows and run set-up again.")
                raise InstallationError(message.format(directory=directory, cause=error.strerror)) from error
        return directory

    def _build_environment(self) -> Path:
        self._feedback.setProgressText(tr("Creating the environment"))
        creator = EnvironmentCreator(self._feedback, self._prepare_directory)
        directory = creator.create_environment(self._requested_python, allow_download=not self._wheel_directory)
        try:
            self._install_packages(directory)
        except BaseException:
            shutil.rmtree(directory, ignore_errors=True)
            raise
        (directory / READY_MARKER_NAME).write_text(self._count_intact_packages(directory) or "", encoding="ascii")
        return directory

    def _install_packages(self, directory: Path) -> None:
        requirements = self._requirements_path.read_text(encoding="utf-8").splitlines()
        package_count = len({line.partition("==")[0] for line in requirements if "==" in line})
        collected_count = 0

        def report_progress(line: str) -> None:
            nonlocal collected_count
            if line.startswith(("Collecting ", "Processing ")):
                collected_count += 1
                self._feedback.setProgress(_DOWNLOADED_PERCENT * min(1, collected_count / package_count))
                self._feedback.pushConsoleInfo(line.partition(" (from")[0])
            elif line.startswith("Installing collected"):
                self._feedback.setProgress(_DOWNLOADED_PERCENT)
                self._feedback.setProgressText(tr("Installing the packages"))

        self._feedback.setProgressText(tr("Fetching the packages"))
        source_arguments = ["--no-index", "--find-links", self._wheel_directory] if self._wheel_directory else []
        arguments = ["-u", *PIP_INSTALL_ARGUMENTS, "-r", str(self._requirements_path), *source_arguments]
        result = run_command([get_python_path(directory), *arguments], self._feedback, report_progress)
        if self._wheel_directory and not result.succeeded:
            message = tr(
                "The engine could not be installed. Check that the folder of wheels is complete, and made for this "
                "system and Python version."
            )
            raise InstallationError(f"{message}\n{result.tail}")
        check_download(result)
        self._feedback.setProgress(_INSTALLED_PERCENT)

    def _remove_superseded_environments(self, current_directory: Path) -> None:
        for marker in environment.list_ready_markers():
            # An environment that cannot be removed only takes disk space.
            with suppress(OSError):
                if marker.parent != current_directory and time.time() - marker.stat().st_mtime > MAX_UNUSED_SECONDS:
                    _remove_environment(marker.parent)


def _remove_environment(directory: Path) -> None:
    (directory / READY_MARKER_NAME).unlink(missing_ok=True)
    shutil.rmtree(directory)
