"""Serves one job at a time until its input closes or the idle timeout expires."""

from __future__ import annotations

import _thread
import importlib
import os
import queue
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any

from .. import jobs
from ..core import protocol
from ..core.errors import InstallationError, PlacelensError
from ..jobs import Job, Json

CLEANUP_TIMEOUT_SECONDS = 1.5
PROGRESS_STEP = 0.002


class WorkerServer:
    def __init__(self, requests: IO[bytes], responses: IO[bytes]) -> None:
        self._requests = requests
        self._responses = responses
        self._messages: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()
        self._send_lock = threading.Lock()
        self._last_progress = 0.0

    def serve(self) -> None:
        threading.Thread(target=self._read_requests, daemon=True).start()
        while True:
            try:
                kind, payload = self._messages.get(timeout=protocol.IDLE_TIMEOUT_SECONDS)
            except queue.Empty:
                return
            # Anything else is input that the previous job requested and did not consume.
            if kind == "job":
                self._run_job(payload["name"], payload["options"])
            elif kind == "preload":
                _preload_job(payload["name"], payload["load_models"])

    def info(self, message: str) -> None:
        self._send_message("info", message)

    def report_progress(self, fraction: float) -> None:
        if abs(fraction - self._last_progress) >= PROGRESS_STEP:
            self._last_progress = fraction
            self._send_message("progress", fraction)

    def _read_requests(self) -> None:
        for line in self._requests:
            if line.endswith(b"\n"):
                self._messages.put(protocol.parse_message(line))
            # A line can be tens of megabytes, and would stay in memory until the next one arrives.
            del line
        # QGIS has canceled, unloaded the plugin or crashed. The interrupt lets a job remove its temporary files.
        _thread.interrupt_main()
        self._messages.put(("closed", None))
        time.sleep(CLEANUP_TIMEOUT_SECONDS)
        os._exit(1)

    def _run_job(self, name: str, options: Json) -> None:
        self._last_progress = 0.0
        try:
            job = _import_job(name)
            for results in protocol.chunk_items(job(options, self._iter_inputs(), self)):
                self._send_message("results", results)
        except Exception as error:
            failure = _to_user_error(error)
            self._send_message("error", {"type": type(failure).__name__, "message": str(failure)})
        else:
            self._send_message("done")

    def _iter_inputs(self) -> Iterator[Json]:
        self._send_message("more")
        while chunk := self._messages.get()[1]:
            # Prefetching lets QGIS read the next rows while these are processed.
            self._send_message("more")
            yield from chunk

    def _send_message(self, kind: str, payload: Any = None) -> None:
        with self._send_lock:
            protocol.send_message(self._responses, kind, payload)


def _import_job(name: str) -> Job:
    return importlib.import_module(f"{jobs.__name__}.{name}").run


def _preload_job(name: str, load_models: bool) -> None:
    # The job itself reports a damaged environment.
    with suppress(Exception):
        _import_job(name)
        if load_models:
            from ..operations.self_check import run_self_check

            run_self_check()


def _to_user_error(error: Exception) -> PlacelensError:
    if isinstance(error, PlacelensError):
        return error
    if isinstance(error, ImportError):
        return InstallationError(f"The engine's environment is damaged ({error}). Run placelens:setup to repair it.")
    if isinstance(error, MemoryError):
        return PlacelensError("The engine ran out of memory. Close other programs, or split the input.")
    if isinstance(error, OSError):
        return PlacelensError(f"A file could not be read or written ({error}). Check free space and permissions.")
    import traceback

    details = "".join(traceback.format_exception(error))
    return PlacelensError(f"The engine failed unexpectedly. Please report this:\n{details}")
