"""Starts child processes without the environment variables that point at QGIS's Python and libraries."""

from __future__ import annotations

import os
import queue
import subprocess  # nosec B404
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Union
from urllib.parse import quote, urlsplit

from qgis.core import QgsFeedback, QgsNetworkAccessManager
from qgis.PyQt.QtNetwork import QNetworkProxy

from ..engine.core.errors import PlacelensError
from .translation import tr

_EXCLUDED_VARIABLE_PREFIXES = ("PYTHON", "QGIS_", "QT_", "GDAL_", "PROJ_", "LD_", "DYLD_")
_EXCLUDED_VARIABLES = ("VIRTUAL_ENV", "PIP_USER", "PIP_TARGET", "PIP_PREFIX", "__PYVENV_LAUNCHER__")
_POLL_INTERVAL_SECONDS = 0.05
_MAX_BUFFERED_LINES = 16
_EXIT_TIMEOUT_SECONDS = 30
_TAIL_LINE_COUNT = 8

Command = Sequence[Union[str, Path]]


class CanceledError(PlacelensError):
    """The user stopped the job."""

    def __init__(self) -> None:
        super().__init__(tr("Cancelled."))


def check_canceled(feedback: QgsFeedback | None) -> None:
    if feedback is not None and feedback.isCanceled():
        raise CanceledError


def build_child_environment() -> dict[str, str]:
    """Return the environment of a child process. It carries the proxy, whose password a command line would expose."""
    variables = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(_EXCLUDED_VARIABLE_PREFIXES) and name not in _EXCLUDED_VARIABLES
    }
    return {**variables, "PYTHONUTF8": "1", "PYTHONNOUSERSITE": "1", **_build_proxy_variables()}


def _build_proxy_variables() -> dict[str, str]:
    manager = QgsNetworkAccessManager.instance()
    proxy = manager.fallbackProxy()
    if not proxy.hostName():
        return {}
    scheme = "socks5" if proxy.type() == QNetworkProxy.ProxyType.Socks5Proxy else "http"
    credentials = f"{quote(proxy.user(), safe='')}:{quote(proxy.password(), safe='')}@" if proxy.user() else ""
    url = f"{scheme}://{credentials}{proxy.hostName()}:{proxy.port()}"
    excluded_hosts = ",".join(urlsplit(address).hostname or address for address in manager.noProxyList() if address)
    settings = {"http_proxy": url, "https_proxy": url, "no_proxy": excluded_hosts}
    return {**settings, **{name.upper(): value for name, value in settings.items()}}


class ChildProcess:
    """A subprocess whose output is read on a thread, so that waiting for it can be cancelled."""

    def __init__(self, command: Command, variables: dict[str, str], stderr: IO[bytes] | None = None):
        """Standard error goes to `stderr` if it is given, and is otherwise merged into standard output."""
        creation_flags = 0
        if sys.platform == "win32":
            creation_flags = subprocess.CREATE_NO_WINDOW
        self.process = subprocess.Popen(  # nosec B603
            [str(argument) for argument in command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr or subprocess.STDOUT,
            env=variables,
            # Windows cannot remove a process's working directory, and `python -m` would import from it.
            cwd=Path(command[0]).parent,
            creationflags=creation_flags,
        )
        self.stdin: IO[bytes] = self.process.stdin  # type: ignore[assignment]
        self._line_queue: queue.Queue[bytes] = queue.Queue(_MAX_BUFFERED_LINES)
        self._stop_event = threading.Event()
        threading.Thread(target=self._pump_output, args=(self.process.stdout,), daemon=True).start()

    def read_lines(self, feedback: QgsFeedback | None) -> Iterator[bytes]:
        """Yield each complete line of output until end of file. Raises `CanceledError`."""
        while True:
            check_canceled(feedback)
            try:
                line = self._line_queue.get(timeout=_POLL_INTERVAL_SECONDS)
            except queue.Empty:
                if self._stop_event.is_set():
                    raise CanceledError from None
                continue
            if not line.endswith(b"\n"):
                return
            yield line

    def stop(self, timeout_seconds: float) -> int:
        """Close standard input, kill the process if it runs past `timeout_seconds`, and return its exit code."""
        self._stop_event.set()
        try:
            self.stdin.close()
            return self.process.wait(timeout_seconds)
        except (OSError, subprocess.TimeoutExpired):
            self.process.kill()
            return self.process.wait()

    def _pump_output(self, output: IO[bytes]) -> None:
        with output:
            for line in output:
                self._enqueue_line(line)
        self._enqueue_line(b"")

    def _enqueue_line(self, line: bytes) -> None:
        while not self._stop_event.is_set():
            try:
                return self._line_queue.put(line, timeout=_POLL_INTERVAL_SECONDS)
            except queue.Full:
                continue
        return None


@dataclass(frozen=True)
class CommandResult:
    succeeded: bool
    output_lines: list[str]
    """Standard output and standard error, merged."""

    @property
    def last_line(self) -> str:
        return next((line for line in reversed(self.output_lines) if line), "")

    @property
    def tail(self) -> str:
        return "\n".join(self.output_lines[-_TAIL_LINE_COUNT:])


def run_command(
    command: Command,
    feedback: QgsFeedback,
    on_line: Callable[[str], None] | None = None,
    variables: dict[str, str] | None = None,
) -> CommandResult:
    """Run `command` until it exits, with `variables` added to its environment. Raises `CanceledError`."""
    try:
        child = ChildProcess(command, {**build_child_environment(), **(variables or {})})
    except OSError as error:
        return CommandResult(False, [str(error)])
    child.stdin.close()
    output_lines = []
    timeout_seconds = 0
    try:
        for line in child.read_lines(feedback):
            output_lines.append(line.decode(errors="replace").strip())
            if on_line:
                on_line(output_lines[-1])
        timeout_seconds = _EXIT_TIMEOUT_SECONDS
    finally:
        exit_code = child.stop(timeout_seconds)
    return CommandResult(exit_code == 0, output_lines)
