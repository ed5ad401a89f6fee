"""How near an article's primary mention lies to its scene: python -m placelens.benchmarks.news DATA GAZETTEER"""

from __future__ import annotations

from pathlib import Path
from statistics import fmean

from placelens.engine.core.records import Placement
from placelens.engine.geocoding.geocoder import Geocoder
from placelens.training.world.corpus import read_articles

from .scoring import GeocodedArticle, compute_error_m, create_argument_parser, score_primary_mentions

STREET_LEVEL_KINDS = ("address", "block", "intersection", "segment", "street")
_SAME_TOWN_M = 25_000


def is_local_street(placement: Placement) -> bool:
    place = placement.place
    return place is not None and place.geocoder == "local" and place.precision != "area"


def report_fallbacks(placed: list[GeocodedArticle]) -> None:
    """Report the accuracy of the areas that primary streets fall back to."""
    outcomes = [
        (compute_error_m(place, article.gold), place)
        for article, placements in placed
        for placement in placements
        if placement.is_primary and placement.mention.kind in STREET_LEVEL_KINDS and (place := placement.place)
    ]
    right = [(error, place) for error, place in outcomes if error < max(_SAME_TOWN_M, place.radius_m)]
    print(
        f"{len(outcomes)} primary streets fell back to an area:"
        f" confidence {fmean(place.confidence for _, place in outcomes):.3f}, right {len(right) / len(outcomes):.3f},"
        f" of those within their radius {fmean(error <= place.radius_m for error, place in right):.3f}"
    )


def main() -> None:
    parser = create_argument_parser(__doc__)
    parser.add_argument("gazetteer", type=Path, help="Philadelphia's, from buildgazetteer")
    arguments = parser.parse_args()
    geocoder = Geocoder(arguments.gazetteer)
    for city in ("philadelphia", "us-other"):
        gold = arguments.data / "cities" / city / "news.jsonl.gz"
        articles = read_articles(gold, arguments.cache)
        placed = [(article, geocoder.geocode_mentions(article.document, article.mentions)) for article in articles]
        local_fraction = fmean(any(map(is_local_street, placements)) for _, placements in placed)
        print(
            city,
            score_primary_mentions(placed),
            f"street-level point in Philadelphia: {local_fraction:.3f}",
        )
    report_fallbacks(placed)


if __name__ == "__main__":
    main()
