"""Runs jobs in worker processes, and keeps one idle worker for the next job."""

from __future__ import annotations

import atexit
import tempfile
import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from qgis.core import QgsProcessingFeedback

from ..engine.core import errors, paths, protocol
from . import environment
from .processes import ChildProcess, build_child_environment
from .translation import tr

Json = dict[str, Any]

# The engine is imported as a top-level package, so that neither other plugins nor the directory's name matter.
_LAUNCHER = "import runpy, sys; sys.path.append(sys.argv.pop()); runpy.run_module('engine.worker', alter_sys=True)"
_STOP_TIMEOUT_SECONDS = 2
_IDLE_MARGIN_SECONDS = 30
_STDERR_TAIL_BYTES = 2000


class Worker:
    def __init__(self, python: Path, variables: dict[str, str]) -> None:
        self._configuration = (python, variables)
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115
        self._child = ChildProcess([python, "-c", _LAUNCHER, paths.PACKAGE_DIRECTORY], variables, self._stderr)
        self._idle_since: float | None = time.monotonic()

    def is_reusable(self, python: Path, variables: dict[str, str]) -> bool:
        """Return whether the worker is idle, has this configuration, and is not close to its idle timeout."""
        return (
            self._idle_since is not None
            and time.monotonic() - self._idle_since < protocol.IDLE_TIMEOUT_SECONDS - _IDLE_MARGIN_SECONDS
            and self._child.process.poll() is None
            and self._configuration == (python, variables)
        )

    def preload_job(self, name: str, load_models: bool) -> None:
        self._send_message("preload", {"name": name, "load_models": load_models})

    def run_job(
        self, name: str, options: Json, inputs: Iterable[Json], feedback: QgsProcessingFeedback | None
    ) -> Iterator[Json]:
        self._idle_since = None
        chunks = protocol.chunk_items(inputs)
        self._send_message("job", {"name": name, "options": options})
        for line in self._child.read_lines(feedback):
            kind, payload = protocol.parse_message(line)
            if kind == "results":
                yield from payload
            elif kind == "more":
                self._send_message("inputs", next(chunks, []))
            elif kind == "error":
                raise getattr(errors, payload["type"], errors.PlacelensError)(payload["message"])
            elif kind == "done":
                self._idle_since = time.monotonic()
                return
            elif feedback is not None and kind == "info":
                feedback.pushInfo(payload)
            elif feedback is not None and kind == "progress":
                feedback.setProgress(100 * payload)
        raise self._create_exit_error()

    def stop(self) -> None:
        self._child.stop(_STOP_TIMEOUT_SECONDS)
        self._stderr.close()

    def _send_message(self, kind: str, payload: Any) -> None:
        # The exit of a worker is detected at the end of its output, after the results that it had sent.
        with suppress(OSError, ValueError):
            protocol.send_message(self._child.stdin, kind, payload)

    def _create_exit_error(self) -> errors.PlacelensError:
        exit_code = self._child.stop(_STOP_TIMEOUT_SECONDS)
        self._stderr.seek(0)
        stderr_tail = self._stderr.read()[-_STDERR_TAIL_BYTES:].decode(errors="replace")
        message = tr(
            "The engine process stopped unexpectedly (exit code {code}), perhaps for lack of memory. "
            "Run the job again; if it recurs, run placelens:setup to repair the engine."
        )
        return errors.PlacelensError(f"{message.format(code=exit_code)}\n{stderr_tail}".strip())


# The garbage collector can finalize an abandoned `run_job` generator at any allocation on any thread, so a lock
# around these collections could deadlock. Each access is one atomic operation instead.
_idle_workers: deque[Worker] = deque()
_busy_workers: dict[Worker, tuple[int, QgsProcessingFeedback | None]] = {}
"""The thread id and the feedback object of each worker's job."""


def run_job(
    name: str, options: Json, inputs: Iterable[Json] = (), feedback: QgsProcessingFeedback | None = None
) -> Iterator[Json]:
    """Stream the results of `engine.jobs.<name>`. `inputs` is read lazily, on the calling thread.

    Raises `CanceledError` or another `PlacelensError`. Concurrent jobs get one worker each.
    """
    python, variables = environment.get_engine_python(), build_child_environment()
    worker = _acquire_worker(python, variables)
    _busy_workers[worker] = (threading.get_ident(), feedback)
    try:
        yield from worker.run_job(name, options, inputs, feedback)
    finally:
        del _busy_workers[worker]
        if not _idle_workers and worker.is_reusable(python, variables):
            _idle_workers.append(worker)
        else:
            worker.stop()


def start_idle_worker(job_name: str, *, load_models: bool = False) -> None:
    """Start a worker that prepares for a job, and return at once. The job gets that worker, and reports any failure."""
    with suppress(errors.PlacelensError, OSError):
        worker = _acquire_worker(environment.get_engine_python(), build_child_environment())
        worker.preload_job(job_name, load_models)
        _idle_workers.append(worker)


@contextmanager
def stop_jobs_on_exit(feedback: QgsProcessingFeedback) -> Iterator[None]:
    """Stop the jobs that the block started with `feedback` and did not read to the end."""
    try:
        yield
    finally:
        for worker, (thread_id, job_feedback) in _busy_workers.copy().items():
            if thread_id == threading.get_ident() and job_feedback is feedback:
                worker.stop()


@atexit.register
def stop_workers() -> None:
    for worker in _busy_workers.copy():
        worker.stop()
    for worker in _pop_idle_workers():
        worker.stop()


def _acquire_worker(python: Path, variables: dict[str, str]) -> Worker:
    for worker in _pop_idle_workers():
        if worker.is_reusable(python, variables):
            return worker
        worker.stop()
    return Worker(python, variables)


def _pop_idle_workers() -> Iterator[Worker]:
    with suppress(IndexError):
        while True:
            yield _idle_workers.pop()
