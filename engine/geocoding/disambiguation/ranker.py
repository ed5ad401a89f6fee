"""The fitted model that scores candidates, and its weights file."""

from __future__ import annotations

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...core.errors import InstallationError
from ...core.paths import RESOURCES_DIRECTORY
from .candidate_features import CANDIDATE_FEATURE_NAMES, FloatArray
from .coherence_features import FEATURE_NAMES

WEIGHTS_PATH = RESOURCES_DIRECTORY / "world" / "ranker.json"
_WEIGHT_DIGITS = 3
_MAX_LOG_ODDS = 30
_FEATURE_TABLES = {"prior": CANDIDATE_FEATURE_NAMES, "linear": FEATURE_NAMES, "hidden": FEATURE_NAMES}
"""The stored keys of the matrices that have one row for each feature, and the stored keys of those rows."""
_OUTPUT_KEY = "output"


@dataclass(frozen=True)
class Ranker:
    """A linear model plus one hidden layer.

    It gives each candidate two scores: its rank among the toponym's candidates, and the log-odds that the place meant
    is in the gazetteers at all, were it the best of them.
    """

    prior: FloatArray
    """A linear model on the context-free features, for the first round of message passing."""
    linear: FloatArray
    hidden: FloatArray
    output: FloatArray

    def score_candidates(self, features: FloatArray) -> FloatArray:
        return features @ self.linear + np.maximum(features @ self.hidden, 0) @ self.output

    def save(self, path: Path) -> None:
        def encode(row: FloatArray) -> str:
            return json.dumps([round(float(weight), _WEIGHT_DIGITS) for weight in row])

        tables = [
            f'"{key}": {{\n'
            + ",\n".join(f' "{name}": {encode(row)}' for name, row in zip(names, getattr(self, key), strict=True))
            + "\n}"
            for key, names in _FEATURE_TABLES.items()
        ]
        tables.append(f'"{_OUTPUT_KEY}": [{", ".join(map(encode, self.output))}]')
        path.write_text("{" + ",\n".join(tables) + "}\n", encoding="utf-8")


@cache
def load_ranker(path: Path = WEIGHTS_PATH) -> Ranker:
    """Read a weights file. A feature with no weight, or a weight with no feature, raises `InstallationError`."""
    try:
        stored = json.loads(path.read_text(encoding="utf-8"))
        matrices = {}
        for key, names in _FEATURE_TABLES.items():
            if mismatched := sorted(stored[key].keys() ^ set(names)):
                raise ValueError(f"table {key!r} has unknown or missing features: {', '.join(mismatched)}")
            matrices[key] = np.array([stored[key][name] for name in names], np.float32)
        return Ranker(**matrices, output=np.array(stored[_OUTPUT_KEY], np.float32))
    except (OSError, ValueError, KeyError) as error:
        raise InstallationError(f"{path} is missing or damaged ({error}). Install Placelens again.") from error


def compute_conditional_probabilities(
    scores: FloatArray, starts: NDArray[np.intp], owners: NDArray[np.intp]
) -> tuple[FloatArray, FloatArray]:
    """Return each row's softmax probability within its toponym, and its probability that the place meant is listed.

    `starts` is the first row of each toponym, and `owners` is the toponym of each row.
    """
    ranks = scores[:, 0]
    odds = np.exp(ranks - np.maximum.reduceat(ranks, starts)[owners])
    return odds / np.add.reduceat(odds, starts)[owners], 1 / (1 + np.exp(np.minimum(-scores[:, 1], _MAX_LOG_ODDS)))
