"""Chooses an OpenStreetMap extract from Geofabrik's index."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urljoin

import shapely
from shapely.geometry import shape

from ..core.errors import ServiceError
from ..core.feedback import Feedback, ScaledFeedback
from .cache import fetch_file, get_cache_path, is_cached
from .verification import VerificationError

_MIN_RELATIVE_COVERAGE = 0.95
"""A parent extract covers slightly more sea than its child, which does not justify a much larger download."""


class Extract(NamedTuple):
    name: str
    url: str
    boundary: shapely.Geometry

    def compute_coverage(self, area: shapely.Geometry) -> float:
        """Return the fraction of `area`, a polygon or a point, that the extract covers."""
        if not self.boundary.intersects(area):
            return 0.0
        return shapely.make_valid(self.boundary).intersection(area).area / area.area if area.area else 1.0


def fetch_index(index_url: str, feedback: Feedback) -> list[Extract]:
    """The extracts' URLs change, so the cached index is used only if the server fails."""
    try:
        path = fetch_file(index_url, _verify_index, ScaledFeedback(feedback, 0, 0), refresh=True)
    except ServiceError as error:
        if not is_cached(index_url):
            raise
        feedback.info(f"{error} The index of an earlier run is used instead.")
        path = get_cache_path(index_url)
    return _parse_index(path, index_url)


def choose_extract(extracts: Sequence[Extract], area: shapely.Geometry) -> Extract | None:
    """Return the smallest extract that covers `area` or, if none does, nearly as much of it as any."""
    coverages = [extract.compute_coverage(area) for extract in extracts]
    min_coverage = _MIN_RELATIVE_COVERAGE * max(coverages)
    candidates = [
        extract for extract, coverage in zip(extracts, coverages, strict=True) if 0 < coverage >= min_coverage
    ]
    return min(candidates, key=lambda extract: extract.boundary.area, default=None)


def _verify_index(path: Path, urls: Sequence[str], feedback: Feedback) -> None:
    try:
        extracts = _parse_index(path, urls[-1])
    except (ValueError, LookupError, TypeError, AttributeError, shapely.errors.ShapelyError) as error:
        raise VerificationError(f"it is not a Geofabrik index ({type(error).__name__}: {error})") from error
    if not extracts:
        raise VerificationError("it lists no extract with a geometry and a PBF file")


def _parse_index(path: Path, index_url: str) -> list[Extract]:
    extracts = []
    for feature in json.loads(path.read_bytes())["features"]:
        properties = feature["properties"]
        if feature.get("geometry") and (url := properties.get("urls", {}).get("pbf")):
            name = properties.get("name") or properties["id"]
            extracts.append(Extract(name, urljoin(index_url, url), shape(feature["geometry"])))
    return extracts
