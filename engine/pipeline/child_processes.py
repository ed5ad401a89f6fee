"""A pool of child processes that each run one stage of their own `Pipeline` on pickled batches.

`multiprocessing` is not used, since its children import the parent's main module, which reruns an unguarded script.
"""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from typing import IO, Any, TypeVar, cast

from ..core.records import Document
from ..core.settings import Settings
from ..core.subprocesses import detach_standard_streams, start_engine_module
from .interpreter_settings import configure_interpreter
from .message_channel import MessageChannel
from .pipeline import Pipeline

Result = TypeVar("Result")
Stage = Callable[[Pipeline, Iterable[Document]], Iterator[Result]]
"""It must be picklable, and yield at least one result for a batch."""
BatchFuture = Future[list[Any] | None]
"""Its result is None if the child failed."""

BATCHES_PER_CHILD = 3
"""One runs, one is being returned and one is queued, so that a child has work while the parent runs its own batch."""
# A ready child has loaded the models and compiled the patterns that any document needs.
_WARM_UP_DOCUMENT = Document("", "", "Paris")


class _Child:
    """One process, and the thread that receives its results."""

    def __init__(self, stage: Stage[Any], settings: Settings) -> None:
        self._process = process = start_engine_module(__name__)
        self._channel = MessageChannel(cast("IO[bytes]", process.stdout), cast("IO[bytes]", process.stdin))
        self._lock = threading.Lock()
        self.pending: deque[BatchFuture] = deque()
        self.is_ready = False
        self.has_failed = False
        self._channel.send_message((stage, settings))
        threading.Thread(target=self._receive_results, name="child pool", daemon=True).start()

    def submit_batch(self, batch: list[Document]) -> BatchFuture | None:
        future: BatchFuture = Future()
        with self._lock:
            if self.has_failed:
                return None
            self.pending.append(future)
        self._channel.send_message(batch)
        return future

    def stop_process(self) -> None:
        self._process.kill()
        self._process.wait()

    def _receive_results(self) -> None:
        with suppress(Exception):
            self._channel.receive_message()
            self.is_ready = True
            while results := self._channel.receive_message():
                self.pending.popleft().set_result(results)
        with self._lock:
            self.has_failed = True
        while self.pending:
            self.pending.popleft().set_result(None)
        # The context manager closes the pipes.
        with suppress(OSError), self._process:
            self._process.kill()


class ChildPool:
    """The children exit on `close`, or when their input closes because the parent has died."""

    def __init__(self, stage: Stage[Any], settings: Settings) -> None:
        self._stage, self._settings = stage, replace(settings, threads=1)
        self._children: list[_Child] = []
        self._has_start_failed = False

    @property
    def child_count(self) -> int:
        return len(self._children)

    @property
    def has_failed(self) -> bool:
        return self._has_start_failed or any(child.has_failed for child in self._children)

    def start_children(self, child_count: int) -> None:
        """Start children until there are `child_count`."""
        try:
            while len(self._children) < child_count and not self.has_failed:
                self._children.append(_Child(self._stage, self._settings))
        except OSError:
            self._has_start_failed = True

    def submit_batch(self, batch: list[Document]) -> BatchFuture | None:
        """Send `batch` to the least busy child, or return None if all are busy or one has failed."""
        available = [child for child in self._children if child.is_ready and len(child.pending) < BATCHES_PER_CHILD]
        if self.has_failed or not available:
            return None
        return min(available, key=lambda child: len(child.pending)).submit_batch(batch)

    def close(self) -> None:
        for child in self._children:
            child.stop_process()


def serve_batches() -> None:
    """Run a child. An error ends it, and the parent reproduces the error by running the batch itself."""
    channel = MessageChannel(*detach_standard_streams())
    configure_interpreter()
    stage, settings = channel.receive_message()
    with Pipeline(settings) as pipeline:
        batch = [_WARM_UP_DOCUMENT]
        while True:
            channel.send_message(list(stage(pipeline, batch)))
            batch = channel.receive_message()


if __name__ == "__main__":
    serve_batches()
