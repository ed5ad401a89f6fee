"""Ranks the venues of a PoI model for short texts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..core.ranking_options import DEFAULT_THETA, RankingOptions
from ..core.records import Place, Precision
from .baselines import PAPER_METHODS, PaperMethod
from .calibration import Calibration
from .domain_classifier import DomainClassifier
from .model_file import load_model
from .post_batch import PostBatch
from .ranking import Ranking, RankingMethod, rank_in_batches
from .sparse_ops import Array
from .venue_disambiguation import select_candidate
from .venues import to_lat_lons

GEOCODER_NAME = "poi model"
MIN_VENUE_PROBABILITY = 0.8
"""Below this, the prediction is an area around the venue."""
VENUE_RADIUS_M = 50.0
CALIBRATION_TIP_COUNT = 1_000
BLANK_TEXT_REASON = "The text is blank."
NO_HINT_REASON = "The text holds no hint of a venue."
OUT_OF_DOMAIN_REASON = "The text is unlike the tips that the model learnt from."
LOW_CONFIDENCE_REASON = "No one district is likely enough."


@dataclass
class VenuePrediction:
    place: Place
    """Its confidence is the probability that the true venue lies within ACCURACY_RADIUS_M."""
    venue_id: str
    venue_name: str
    probability: float
    """The probability of this exact venue."""
    entities: str
    """The entities that contributed most, as written."""


@dataclass
class RankingResult:
    predictions: list[VenuePrediction] = field(default_factory=list)
    """Best first."""
    reason: str = ""
    """Why `predictions` is empty."""

    @property
    def best_place(self) -> Place | None:
        return self.predictions[0].place if self.predictions else None


class Ranker:
    def __init__(self, model_path: Path) -> None:
        self._model = load_model(model_path)
        self._domain_classifier = DomainClassifier(self._model.corpus)
        self._paper_methods: dict[str, tuple[PaperMethod, Calibration]] = {}

    def infer_places(self, texts: Sequence[str]) -> list[Place | None]:
        """Return the best place of each text under the default options, or None where the ranker abstains."""
        return [result.best_place for result in self.rank_texts(texts, RankingOptions())]

    def select_candidate(self, text: str, candidates: Sequence[Place]) -> Place | None:
        """Return the one of several same-named venues that `text` clearly favors, with a new confidence, or None."""
        return select_candidate(self._model, text, candidates)

    def rank_texts(self, texts: Sequence[str], options: RankingOptions) -> list[RankingResult]:
        if not texts:
            return []
        corpus = self._model.corpus
        method, calibration = self._get_method(options.method)
        posts = PostBatch(texts, corpus.vocabulary)
        ranking = rank_in_batches(method, posts.bags, min(options.top_n, len(corpus.venues)))
        in_domain = self._domain_classifier.predict_probabilities(posts.bags)
        probabilities, confidences = (
            values * in_domain[:, None] for values in calibration.calibrate_probabilities(ranking)
        )
        abstention_masks = {
            BLANK_TEXT_REASON: np.array([not text.strip() for text in texts]),
            NO_HINT_REASON: ~self._detect_hints(posts, ranking, options),
            OUT_OF_DOMAIN_REASON: in_domain < options.min_confidence,
            LOW_CONFIDENCE_REASON: confidences[:, 0] < options.min_confidence,
        }
        reasons = np.select(list(abstention_masks.values()), np.array(list(abstention_masks), object)[:, None], "")
        results = [RankingResult(reason=reason) for reason in reasons]
        text_indices = np.flatnonzero([not reason for reason in reasons])
        for rank in range(ranking.venues.shape[1]):
            selection = text_indices, rank
            predictions = map(
                self._create_prediction,
                ranking.venues[selection].tolist(),
                to_lat_lons(ranking.centers[selection]).tolist(),
                probabilities[selection].tolist(),
                confidences[selection].tolist(),
                calibration.estimate_radii_m(confidences[selection]).tolist(),
                posts.explain_predictions(method, text_indices, ranking.venues[:, rank]),
            )
            for text_index, prediction in zip(text_indices, predictions, strict=True):
                results[text_index].predictions.append(prediction)
        return results

    def _create_prediction(
        self, venue: int, center: list[float], probability: float, confidence: float, radius_m: float, entities: str
    ) -> VenuePrediction:
        venues = self._model.corpus.venues
        venue_id = venues.ids[venue]
        venue_name = venues.names[venue] or venue_id
        precision: Precision
        if probability >= MIN_VENUE_PROBABILITY:
            lat, lon = venues.lat_lons[venue].tolist()
            place_id, name, precision, radius_m = f"poi:{venue_id}", venue_name, "venue", VENUE_RADIUS_M
        else:
            lat, lon = center
            place_id, name, precision = f"poi-area:{venue_id}", f"Around {venue_name}", "area"
        place = Place(place_id, name, precision, lat, lon, precision, radius_m, confidence, GEOCODER_NAME)
        return VenuePrediction(place, venue_id, venue_name, probability, entities)

    def _detect_hints(self, posts: PostBatch, ranking: Ranking, options: RankingOptions) -> Array:
        has_filter = options.method in PAPER_METHODS and PAPER_METHODS[options.method].has_hint_filter
        theta = options.theta
        if theta is None and has_filter and options.min_confidence > 0:
            theta = DEFAULT_THETA
        if not theta:
            return np.ones(len(posts.bags), bool)
        method, _ = self._get_paper_method(options.method if has_filter else "fgst-l")
        return method.detect_hints(posts.bags, ranking, theta)

    def _get_method(self, name: str) -> tuple[RankingMethod, Calibration]:
        return self._get_paper_method(name) if name in PAPER_METHODS else (self._model.scorer, self._model.calibration)

    def _get_paper_method(self, name: str) -> tuple[PaperMethod, Calibration]:
        """The paper's methods are rarely used, so each is fitted and calibrated lazily from the model's tips."""
        if name not in self._paper_methods:
            corpus, grid, method_class = self._model.corpus, self._model.scorer.grid, PAPER_METHODS[name]
            folds = corpus.split_folds(CALIBRATION_TIP_COUNT)
            fold_methods = ((method_class(fold.training_corpus, grid), fold) for fold in folds)
            self._paper_methods[name] = method_class(corpus, grid), Calibration.fit(corpus.venues, fold_methods)
        return self._paper_methods[name]
