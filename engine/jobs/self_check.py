"""Runs the self-check. The result names the place that was found."""

from __future__ import annotations

from collections.abc import Iterator

from ..core.feedback import Feedback
from ..operations.self_check import run_self_check
from . import Json


def run(options: Json, inputs: Iterator[Json], feedback: Feedback) -> Iterator[Json]:
    yield {"place": run_self_check().name}
