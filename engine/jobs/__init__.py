"""JSON adapters from the worker protocol to `operations`: one module for each job, with a `run` of type `Job`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from ..core.feedback import Feedback
from ..core.protocol import EncodedItems

Json = dict[str, Any]
JobResult = Json | EncodedItems

Job = Callable[[Json, Iterator[Json], Feedback], Iterator[JobResult]]
"""Takes the options and a stream of inputs, and yields a stream of results."""
