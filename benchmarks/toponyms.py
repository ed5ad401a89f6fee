"""How often place names reach the right town: python -m placelens.benchmarks.toponyms DATA"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from statistics import fmean

from placelens.engine.geocoding.disambiguation.ranker import Ranker, load_ranker
from placelens.engine.geocoding.geocoder import Geocoder
from placelens.engine.geometry.geodesy import compute_distance_m
from placelens.engine.pipeline.location_strings import geocode_spans
from placelens.training.world.corpus import (
    EVALUATION_CORPORA,
    FULLY_LABELED_CORPORA,
    TRAINING_CORPORA,
    Article,
    read_corpora,
)
from placelens.training.world.corpus_labels import label_article
from placelens.training.world.fit import fit_ranker, generate_query_examples

from .scoring import MAX_TOPONYM_ERROR_M, GeocodedArticle, create_argument_parser, score_toponyms

_FOLD_COUNT = 5
_CONFIDENCE_BANDS = (0.0, 0.6, 0.8, 0.9, 0.97, 1.01)
_MODES = ("end to end", "embedded names", "gold spans")


def generate_folds(articles: list[Article]) -> Iterator[tuple[Ranker, list[Article]]]:
    """Yield each fold with a ranker fitted on the others. The articles of one LGL newspaper share a fold."""
    geocoder = Geocoder()
    windows = [list(label_article(article, geocoder)) for article in articles]
    queries = generate_query_examples()
    groups = [item.gold["source"] if item.corpus == "lgl" else (item.corpus, item.gold["id"]) for item in articles]
    folds = {group: index % _FOLD_COUNT for index, group in enumerate(dict.fromkeys(groups))}
    for fold in range(_FOLD_COUNT):
        training = [
            window for group, items in zip(groups, windows, strict=True) if folds[group] != fold for window in items
        ]
        held_out = [article for group, article in zip(groups, articles, strict=True) if folds[group] == fold]
        yield fit_ranker(training, queries), held_out


def geocode_articles(articles: list[Article], ranker: Ranker, results: dict[str, list[GeocodedArticle]]) -> None:
    """Append to `results` the placements of each mode."""
    geocoder, embedded_geocoder = Geocoder(ranker=ranker), Geocoder(ranker=ranker, embedded_names=True)
    for article in articles:
        document = article.document
        mentions = geocoder.repair_mentions(document, article.mentions)
        results["end to end"].append((article, geocoder.geocode_mentions(document, mentions)))
        if article.corpus in FULLY_LABELED_CORPORA:
            spans = sorted((span["start"], span["end"]) for span in article.gold["spans"])
            results["embedded names"].append((article, embedded_geocoder.geocode_mentions(document, article.mentions)))
            results["gold spans"].append((article, geocode_spans(document, spans, geocoder)))


def report_calibration(placed: list[GeocodedArticle]) -> None:
    """Report on the areas and natural features in the fully labeled corpora. One without a label counts as wrong."""
    outcomes = []
    for article, placements in placed:
        for placement in placements if article.corpus in FULLY_LABELED_CORPORA else ():
            place, mention = placement.place, placement.mention
            if place and not place.is_fallback and mention.kind in ("area", "natural"):
                spans = [
                    span
                    for span in article.gold["spans"]
                    if span["start"] < mention.end and mention.start < span["end"]
                ]
                errors_m = [
                    compute_distance_m(place.lat, place.lon, span["lat"], span["lon"])
                    for span in spans
                    if span["lat"] is not None
                ]
                if errors_m or not spans:
                    outcomes.append(
                        (
                            place.confidence,
                            any(error_m <= max(MAX_TOPONYM_ERROR_M, place.radius_m) for error_m in errors_m),
                        )
                    )
    for low, high in pairwise(_CONFIDENCE_BANDS):
        if band := [outcome for outcome in outcomes if low <= outcome[0] < high]:
            confidence, accuracy = (fmean(column) for column in zip(*band, strict=True))
            print(f"confidence from {low:.2f}: {len(band)} mentions, mean {confidence:.3f}, right {accuracy:.3f}")


def main() -> None:
    arguments = create_argument_parser(__doc__).parse_args()
    results: dict[str, list[GeocodedArticle]] = {mode: [] for mode in _MODES}
    for ranker, held_out in generate_folds(read_corpora(arguments.data, TRAINING_CORPORA, arguments.cache)):
        geocode_articles(held_out, ranker, results)
    geocode_articles(read_corpora(arguments.data, EVALUATION_CORPORA, arguments.cache), load_ranker(), results)
    for mode, placed in results.items():
        for corpus in dict.fromkeys(article.corpus for article, _ in placed):
            print(mode, corpus, score_toponyms(item for item in placed if item[0].corpus == corpus))
    report_calibration(results["end to end"])


if __name__ == "__main__":
    main()
