"""Labels the candidates of a corpus's toponyms with the places that its annotators chose."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from placelens.engine.geocoding.candidates.candidate import Toponym
from placelens.engine.geocoding.candidates.hierarchy import NEAR_M, compute_entry_distance_m
from placelens.engine.geocoding.context.windows import ContextWindow
from placelens.engine.geocoding.disambiguation.candidate_features import CandidateFeatures
from placelens.engine.geocoding.geocoder import Geocoder
from placelens.engine.geometry.geodesy import compute_distance_m
from placelens.engine.pipeline.cell_parses import parse_span
from placelens.engine.text.normalization import normalize_name

from .corpus import FULLY_LABELED_CORPORA, Article

Span = dict[str, Any]
Labels = NDArray[np.bool_]
"""True for each candidate that is meant. All false if the place meant is not among them."""

# The annotators' own spans are a second view of the same labels.
_GOLD_SPAN_WEIGHT = 0.3
# WikToR chose its places for having better-known homonyms.
_CORPUS_WEIGHTS = {"wiktor-en": 0.7}


class LabeledWindow(NamedTuple):
    window: ContextWindow
    features: list[CandidateFeatures]
    labels: dict[Toponym, Labels]
    weight: float


def label_article(article: Article, geocoder: Geocoder) -> Iterator[LabeledWindow]:
    document = article.document
    views = [(article.mentions, _CORPUS_WEIGHTS.get(article.corpus, 1.0))]
    if article.corpus in FULLY_LABELED_CORPORA:
        spans = sorted((span["start"], span["end"]) for span in article.gold["spans"])
        views.append(([parse_span(document, *span, geocoder) for span in spans], _GOLD_SPAN_WEIGHT))
    for mentions, weight in views:
        for window in geocoder.build_windows(document, mentions):
            if labels := _label_window(window, article):
                yield LabeledWindow(window, geocoder.disambiguator.list_features(window), labels, weight)


def _label_window(window: ContextWindow, article: Article) -> dict[Toponym, Labels]:
    labels = {}
    is_fully_labeled = article.corpus in FULLY_LABELED_CORPORA
    for toponym, occurrences in window.occurrences.items():
        if not (occurrences.mention_count or is_fully_labeled):
            continue
        spans = [
            span
            for span in article.gold["spans"]
            if any(span["start"] < end and start < span["end"] for start, end in occurrences.spans)
        ]
        names = {candidate.name for candidate in toponym.candidates}
        text = article.gold["text"]
        named = [span for span in spans if normalize_name(text[span["start"] : span["end"]]) in names]
        # A span with other words is another part of the mention, unless the mention is that one name.
        is_simple = toponym.is_complete and not toponym.is_qualified and not occurrences.is_town_expected
        spans = named or (spans if is_simple and toponym.usage != "venue" else [])
        if located := [span for span in spans if span["lat"] is not None]:
            labels[toponym] = _label_candidates(toponym, located[0])
        elif is_fully_labeled and (named or is_simple) and toponym.usage != "venue":
            labels[toponym] = np.zeros(len(toponym.candidates), bool)
    return labels


def _label_candidates(toponym: Toponym, span: Span) -> Labels:
    entries = [candidate.entry for candidate in toponym.candidates]
    has_key = np.array([entry.key == f"geonames:{span.get('geonames_id')}" for entry in entries])
    errors_m = [compute_distance_m(entry.lat, entry.lon, span["lat"], span["lon"]) for entry in entries]
    near = [
        (not is_same, error_m, entry)
        for is_same, error_m, entry in zip(has_key, errors_m, entries, strict=True)
        if is_same or error_m < NEAR_M + 2 * entry.radius_m
    ]
    if not near or has_key.any():
        return has_key
    _, _, nearest = min(near)
    return np.array([compute_entry_distance_m(entry, nearest) < NEAR_M for entry in entries])
