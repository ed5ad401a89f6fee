"""The options of PoI ranking."""

from __future__ import annotations

from dataclasses import dataclass

from .errors import InputError

METHODS = ("placelens", "fgst-l", "fgst-l-printed", "frv", "lw", "wmv")
DEFAULT_CONFIDENCE = 0.47
"""Answers at or above this confidence have a precision above 0.8."""
DEFAULT_THETA = 0.35
MAX_PLACES = 100


@dataclass(frozen=True)
class RankingOptions:
    top_n: int = 1
    min_confidence: float = DEFAULT_CONFIDENCE
    """Of the best place. 0 answers every text that is not blank."""
    method: str = METHODS[0]
    theta: float | None = None
    """The hint filter's threshold. With None, the methods that have a filter use the paper's, unless `min_confidence`
    is 0."""

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise InputError(f'There is no method "{self.method}". Choose one of: {", ".join(METHODS)}.')
        if not 1 <= self.top_n <= MAX_PLACES:
            raise InputError(f"TOP_N is {self.top_n}; expected 1 to {MAX_PLACES}.")
        if not 0 <= self.min_confidence <= 1:
            raise InputError(f"MIN_CONFIDENCE is {self.min_confidence}; expected a probability from 0 to 1.")
