"""A trained PoI model."""

from __future__ import annotations

from dataclasses import dataclass

from .calibration import Calibration
from .corpus import Corpus
from .scorer import Scorer


@dataclass
class PoiModel:
    corpus: Corpus
    scorer: Scorer
    calibration: Calibration
