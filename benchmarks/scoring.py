"""Compares placements with labeled positions."""

from __future__ import annotations

import argparse
import math
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from statistics import fmean

from placelens.engine.core.records import Place, Placement
from placelens.engine.gazetteer.schema import Setting
from placelens.engine.gazetteer.world import open_world
from placelens.engine.geometry.geodesy import compute_distance_m
from placelens.training.world.corpus import Article

from .data_files import Record
from .span_metrics import MAX_MENTION_LENGTH

GeocodedArticle = tuple[Article, list[Placement]]

MAX_TOPONYM_ERROR_M = 161_000

# A corpus labels each of these with one arbitrary point, from which a correct place can be far.
_CONTINENT_SIZED_NAME = re.compile(
    r"(the )?((africa|asia|australia|canad|europe|russia|united states|((north|south) )?america).*"
    r"|china|e\.?u\.?|middle east.*|north africa|u\.? ?s\.?( ?a\.?)?|western europe)"
)
# The demonyms in the corpora that are not among WordNet's nationalities.
_OTHER_DEMONYMS = (
    "asian english iowan lankan lucian minnesotan ohioan ontarian ossetian siberian sicilian spanish african european"
)


def create_argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the directory that contains toponyms/ and cities/")
    parser.add_argument("--cache", type=Path, help="a directory that keeps the tagger's mentions between runs")
    return parser


def compute_error_m(place: Place | None, label: Record) -> float:
    """Return the distance from `place` to the `lat` and `lon` of `label`, or infinity without a place."""
    if place is None:
        return math.inf
    return compute_distance_m(place.lat, place.lon, float(label["lat"]), float(label["lon"]))


def compute_fraction(flags: Iterable[bool]) -> float:
    return round(fmean(list(flags) or [0]), 3)


def score_toponyms(geocoded_articles: Iterable[GeocodedArticle]) -> dict[str, float]:
    errors_m = [error_m for item in geocoded_articles for error_m in _compute_toponym_errors_m(*item)]
    return {
        "acc_161km": compute_fraction(error_m <= MAX_TOPONYM_ERROR_M for error_m in errors_m),
        "answered": compute_fraction(map(math.isfinite, errors_m)),
        "right_when_answered": compute_fraction(
            error_m <= MAX_TOPONYM_ERROR_M for error_m in filter(math.isfinite, errors_m)
        ),
        "n": len(errors_m),
    }


def score_primary_mentions(geocoded_articles: Iterable[GeocodedArticle]) -> dict[str, float]:
    errors_m = [
        compute_error_m(next((item.place for item in placements if item.is_primary), None), article.gold)
        for article, placements in geocoded_articles
    ]
    return {
        "within_250m": compute_fraction(error_m <= 250 for error_m in errors_m),
        "within_25km": compute_fraction(error_m <= 25_000 for error_m in errors_m),
        "n": len(errors_m),
    }


def _compute_toponym_errors_m(article: Article, placements: list[Placement]) -> Iterator[float]:
    """Yield, for each scored label, the error of the first placed mention that overlaps it."""
    labels = [span for span in article.gold["spans"] if span["lat"] is not None]
    placed = [item for item in placements if item.place and len(item.mention.text) <= MAX_MENTION_LENGTH]
    for label in labels:
        if _is_excluded(article.gold["text"][label["start"] : label["end"]].lower()):
            continue
        match = next((item for item in placed if _overlaps(item, label)), None)
        if match is None:
            yield math.inf
            continue
        accepted_labels = [label]
        if label.get("fclass") in (None, "A"):
            # "Paris, Texas" has one point, so its state is also correct if that point is at the first label.
            accepted_labels.append(next(other for other in labels if other["end"] > match.mention.start))
        yield min(compute_error_m(match.place, accepted) for accepted in accepted_labels)


def _overlaps(placement: Placement, label: Record) -> bool:
    return max(placement.mention.start, label["start"]) < min(placement.mention.end, label["end"])


def _is_excluded(name: str) -> bool:
    """Return whether the lowercase `name` is continent-sized, or a demonym, which is not a mention."""
    singular_word = re.sub(r"(?<=[hin])s$", "", name.rpartition(" ")[2])
    return bool(_CONTINENT_SIZED_NAME.fullmatch(name)) or singular_word in _load_demonyms()


@cache
def _load_demonyms() -> frozenset[str]:
    return frozenset(map(str.lower, [*open_world().get_setting(Setting.NATIONALITIES), *_OTHER_DEMONYMS.split()]))
