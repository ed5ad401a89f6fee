"""Runs a function that releases the GIL, as NumPy, SciPy and ONNX Runtime do, on several cores."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

THREAD_COUNT = 2

Item = TypeVar("Item")
Result = TypeVar("Result")


def map_in_threads(
    function: Callable[[Item], Result], items: Iterable[Item], max_pending_count: int = THREAD_COUNT
) -> Iterator[Result]:
    """Yield `function(item)` for each of `items`, in order. Few results are pending, which bounds memory."""
    pending: deque[Future[Result]] = deque()
    executor = ThreadPoolExecutor(THREAD_COUNT, "map_in_threads")
    try:
        for item in items:
            pending.append(executor.submit(function, item))
            while pending and (len(pending) > max_pending_count or pending[0].done()):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        executor.shutdown(wait=False, cancel_futures=True)
