"""Interpreter settings for a process that only runs the engine. A library call leaves its host's as they were."""

import gc
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController


def configure_interpreter() -> None:
    # Each run of the model must reacquire the GIL from the geocoder, which by default holds it for 5 ms.
    sys.setswitchinterval(0.0005)
    # Runs make many small records and few cycles. By default a tenth of their time is spent in garbage collection.
    gc.set_threshold(50_000, 20, 20)
    # The engine's matrices are small, and idle BLAS threads spin on the cores that its own threads need.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    # Arrow's own allocator keeps about 25 MB that the writers have freed.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")


class _BatchSettings:
    """The BLAS limit is process-wide, so the first of overlapping batches applies it and the last removes it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._batch_count = 0
        self._restorers = ExitStack()

    @contextmanager
    def configure_batch(self) -> Iterator[None]:
        """Defer garbage collection and use one BLAS thread, during a short step that calls no code of the host."""
        with self._lock:
            if not self._batch_count:
                self._restorers.enter_context(_get_thread_pools().limit(limits=1, user_api="blas"))
            self._batch_count += 1
        # Batches may overlap without a gap, so each enables collection again if it disabled it.
        was_enabled = gc.isenabled()
        gc.disable()
        try:
            yield
        finally:
            if was_enabled:
                gc.enable()
            with self._lock:
                self._batch_count -= 1
                if not self._batch_count:
                    self._restorers.close()


configure_batch = _BatchSettings().configure_batch


@cache
def _get_thread_pools() -> ThreadpoolController:
    # The controller knows only the libraries that are loaded when it is created.
    import numpy  # noqa: F401

    return ThreadpoolController()
