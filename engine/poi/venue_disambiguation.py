"""Disambiguates venues of one name, such as the branches of a chain, by the other words of a text."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..core.records import Place
from .entities import strip_name_suffix
from .model import PoiModel
from .post_batch import PostBatch
from .sparse_ops import Array, binarize, filter_entries, softmax
from .venues import ACCURACY_RADIUS_M, compute_chord_distances_m, to_cartesian

MAX_MATCH_DISTANCE_M = 200
# The weights were fitted on unrelated venues, and are overconfident on branches, which share most of their vocabulary.
SCORE_SCALE = 0.5
MIN_POSTERIOR = 0.8
MIN_SCORE_MARGIN = 1.0
MIN_PRIOR = 0.01


def select_candidate(model: PoiModel, text: str, candidates: Sequence[Place]) -> Place | None:
    """Return the candidate that `text` clearly favors, with its posterior as confidence, or None."""
    if len(candidates) < 2:
        return None
    scores = SCORE_SCALE * _score_candidates(model, text, candidates)
    priors = np.array([max(place.confidence, MIN_PRIOR) for place in candidates])
    [posteriors] = softmax(scores[None] + np.log(priors))
    best = posteriors.argmax()
    if posteriors[best] < MIN_POSTERIOR or scores[best] - np.delete(scores, best).max() < MIN_SCORE_MARGIN:
        return None
    return replace(candidates[best], confidence=float(posteriors[best] * min(1.0, priors.sum())))


def _score_candidates(model: PoiModel, text: str, candidates: Sequence[Place]) -> Array:
    corpus, grid = model.corpus, model.scorer.grid
    names = PostBatch([strip_name_suffix(place.name) for place in candidates], corpus.vocabulary)
    context = PostBatch([text], corpus.vocabulary).bags
    context.counts = filter_entries(context.counts, ~np.isin(context.counts.indices, names.matches.entities))
    [model_venue_scores], [model_cell_scores] = model.scorer.compute_log_scores(context)

    points = to_cartesian(np.array([(place.lat, place.lon) for place in candidates]))
    venue_scores, cell_scores = np.full(len(candidates), np.nan), np.zeros(len(candidates))
    name_overlaps = names.bags.counts @ binarize(corpus.name_matches)
    for index, point in enumerate(points):
        distances_m = compute_chord_distances_m(corpus.venues.points, point)
        if distances_m.min() <= ACCURACY_RADIUS_M:
            cell_scores[index] = model_cell_scores[grid.venue_cells[distances_m.argmin()]]
        similarities = name_overlaps[[index]].toarray()[0] * (distances_m <= MAX_MATCH_DISTANCE_M)
        if similarities.any():
            venue_scores[index] = model_venue_scores[similarities.argmax()]
    # A candidate that is not in the model gets the mean score, so that being in the model is no advantage.
    mean_score = 0.0 if np.isnan(venue_scores).all() else np.nanmean(venue_scores)
    return cell_scores + np.nan_to_num(venue_scores, nan=mean_score)
