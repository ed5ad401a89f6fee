"""The interface through which an operation logs messages and reports progress."""

from __future__ import annotations

from typing import Protocol


class Feedback(Protocol):
    def info(self, message: str) -> None:
        """Append `message` to the user's log."""

    def report_progress(self, fraction: float) -> None:
        """Report the completed fraction of the operation, from 0 to 1."""


class NullFeedback:
    """Discards messages and progress."""

    def info(self, message: str) -> None:
        pass

    def report_progress(self, fraction: float) -> None:
        pass


class ScaledFeedback:
    """Maps the progress of one step to the interval from `start` to `end` of its parent's progress."""

    def __init__(self, parent: Feedback, start: float, end: float) -> None:
        self._parent, self._start, self._end = parent, start, end

    def info(self, message: str) -> None:
        self._parent.info(message)

    def report_progress(self, fraction: float) -> None:
        self._parent.report_progress(self._start + (self._end - self._start) * fraction)


NULL_FEEDBACK: Feedback = NullFeedback()
