"""Parses files in a subprocess, so that a crash, hang or memory exhaustion costs only the file that caused it."""

from __future__ import annotations

import json
import subprocess  # nosec B404
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...core.errors import InputError
from ...core.records import Document
from ...core.subprocesses import start_engine_module
from .. import limits
from ..file_parser import TableColumns, create_problem_document
from ..inputs import ReadOptions
from ..reader_results import DocumentProgress


class IsolatedParser:
    """The interface of `file_parser`. The subprocess starts with the first file, and again after each failure."""

    def __init__(self) -> None:
        self._watchdog: subprocess.Popen[bytes] | None = None

    def list_tables(self, path: Path, source: str, options: ReadOptions) -> Iterator[TableColumns]:
        with suppress(InputError):
            yield from map(TableColumns._make, self._send_request("list_tables", path, source, options))

    def parse_file(self, path: Path, source: str, options: ReadOptions) -> Iterator[DocumentProgress]:
        try:
            for fields, progress in self._send_request("parse_file", path, source, options):
                yield Document(**fields), progress
        except InputError as error:
            yield create_problem_document(source, str(error)), 1.0

    def close(self) -> None:
        if self._watchdog is not None:
            with suppress(OSError), self._watchdog:
                _close_stdin(self._watchdog)
            self._watchdog = None

    def _send_request(self, task: str, path: Path, source: str, options: ReadOptions) -> Iterator[Any]:
        if self._watchdog is None or self._watchdog.poll() is not None:
            self.close()
            self._watchdog = _start_watchdog()
        timeout_seconds = limits.PARSER_TIMEOUT_SECONDS
        # The parser reports a missing file, and a dead parser is detected when its response is read.
        with suppress(OSError):
            timeout_seconds += limits.PARSER_TIMEOUT_SECONDS_PER_MEGABYTE * path.stat().st_size / limits.MEGABYTE
        with suppress(OSError):
            if self._watchdog.stdin:
                self._watchdog.stdin.write(json.dumps([task, str(path), source, vars(options)]).encode() + b"\n")
                self._watchdog.stdin.flush()
        while (batch := self._read_response(self._watchdog, timeout_seconds)) is not None:
            yield from batch

    def _read_response(self, watchdog: subprocess.Popen[bytes], timeout_seconds: float) -> list[Any] | None:
        timer = threading.Timer(timeout_seconds, _close_stdin, [watchdog])
        timer.daemon = True
        timer.start()
        try:
            response = watchdog.stdout.readline() if watchdog.stdout else b""
        finally:
            timer.cancel()
        has_timed_out = watchdog.stdin is None or watchdog.stdin.closed
        if response.endswith(b"\n") and not has_timed_out:
            return json.loads(response)
        self.close()
        if has_timed_out:
            cause = f"The parser timed out after {timeout_seconds:.0f} s"
        elif watchdog.returncode == limits.OUT_OF_MEMORY_EXIT_CODE:
            cause = f"The parser used more than {limits.MAX_PARSER_MEMORY_BYTES // limits.MEGABYTE:,} MB of memory"
        else:
            cause = "The parser crashed"
        raise InputError(
            f"{cause}, so the rest of the file was not read. It may be damaged: save it in parts or in another format."
        )


def _start_watchdog() -> subprocess.Popen[bytes]:
    parser_command = (sys.executable, "-m", f"{__package__}.parser_process")
    return start_engine_module(f"{__package__}.watchdog", str(limits.MAX_PARSER_MEMORY_BYTES), *parser_command)


def _close_stdin(watchdog: subprocess.Popen[bytes]) -> None:
    if watchdog.stdin:
        with suppress(OSError):
            watchdog.stdin.close()
