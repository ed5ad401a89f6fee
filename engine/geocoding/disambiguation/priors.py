"""Prior log-odds from the user's settings. No corpus has such settings, so these weights are not fitted."""

from __future__ import annotations

from math import log, radians, sin
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ...core.records import Extent
from ...gazetteer.entry import Entry
from ...gazetteer.reverse_geocoder import ReverseGeocoder
from ..candidates.candidate import Candidate
from ..candidates.hierarchy import is_large_region
from .candidate_features import FloatArray

PRIOR_WEIGHTS = np.array([1.0, 0.5], np.float32)
"""How a prior enters the rank score and the listed score."""
HINT_WEIGHTS = np.array([0.2, 0.3, 0.0, 0.0, 0.2, 0.6, 0.3, 0.3, 0.5], np.float32)
"""For each relation between a candidate and the hint, in the order of `RELATION_BASE_RATES`."""
HINT_LOG_ODDS = 4.0
"""For the hint's own candidates, since the user states that it is a place."""

# Enough for a small town in the area to outrank a foreign capital.
_IN_AREA_LOG_ODDS, _IN_KEPT_AREA_LOG_ODDS = 7.0, 10.0
# A country outside the area loses only this much, or "China" would be a village in Texas.
_COUNTRY_PENALTY = 2.0
_USER_DEFINED_LOG_ODDS = 20.0
# For a candidate from the local gazetteer, inside its region, or near its region.
_LOCAL_ENTRY_LOG_ODDS, _IN_REGION_LOG_ODDS, _NEAR_REGION_LOG_ODDS = 7.0, 3.5, 2.5
# The weight of the toponyms outside the region that cancels the regional prior.
_REGION_PRESUMPTION = 1.0
# A text that is set elsewhere may still mention the region.
_MIN_REGIONAL_WEIGHT = -0.1
_MIN_AREA_FRACTION = 1e-9


class Regions(Protocol):
    """The regions of the local gazetteers."""

    def contains_entry(self, entry: Entry) -> bool: ...

    def is_near(self, entry: Entry) -> bool: ...


class PriorLogOdds(NamedTuple):
    rank: float
    listed: float
    regional: float
    """Applies only as far as the rest of the document may be about the local gazetteer's region."""


class SpatialPriors:
    def __init__(
        self,
        area: Extent | None,
        keep_to_area: bool,
        regions: Regions | None,
        reverse_geocoder: ReverseGeocoder,
    ) -> None:
        self._area, self._regions = area, regions
        self._in_area_log_odds = _IN_KEPT_AREA_LOG_ODDS if keep_to_area else _IN_AREA_LOG_ODDS
        # A candidate's lying in the area confirms it only as far as chance would have put it outside.
        self._max_listed_log_odds = -log(_compute_globe_fraction(area)) if area else 0.0
        town = reverse_geocoder.find_town((area.south + area.north) / 2, (area.west + area.east) / 2) if area else None
        self._container_names = (town.admin1, town.country) if town else ()

    def compute_log_odds(self, candidate: Candidate) -> PriorLogOdds:
        area = self._compute_area_log_odds(candidate.entry)
        user_defined = _USER_DEFINED_LOG_ODDS * candidate.entry.is_user_defined
        listed = min(area / 2, self._max_listed_log_odds)
        return PriorLogOdds(area + user_defined, listed + user_defined, self._compute_regional_log_odds(candidate))

    def _compute_area_log_odds(self, entry: Entry) -> float:
        if self._area is None:
            return 0.0
        if self._area.contains(entry.lat, entry.lon) or (
            is_large_region(entry) and entry.name in self._container_names
        ):
            return self._in_area_log_odds
        return self._in_area_log_odds - _COUNTRY_PENALTY if entry.place_type == "country" else 0.0

    def _compute_regional_log_odds(self, candidate: Candidate) -> float:
        if self._regions is None or candidate.entry.place_type == "country":
            return 0.0
        if self._regions.contains_entry(candidate.entry):
            return _LOCAL_ENTRY_LOG_ODDS if candidate.is_local else _IN_REGION_LOG_ODDS
        return _NEAR_REGION_LOG_ODDS * self._regions.is_near(candidate.entry)


def compute_regional_weights(
    probabilities: FloatArray, is_regional: NDArray[np.bool_], starts: NDArray[np.intp], weights: NDArray[np.float64]
) -> FloatArray:
    """Return for each toponym a factor that falls from 1 as the other toponyms put the text outside the region."""
    inside = np.add.reduceat(probabilities * is_regional, starts)
    outside = np.add.reduceat(probabilities, starts) - inside
    # A name that also has a candidate in the region is weaker evidence against it.
    outside /= 1 + np.maximum.reduceat(is_regional, starts)
    others_inside = weights @ inside - weights * inside + _REGION_PRESUMPTION
    others_outside = weights @ outside - weights * outside
    return np.maximum(_MIN_REGIONAL_WEIGHT, 2 * others_inside / (others_inside + others_outside) - 1).astype(np.float32)


def _compute_globe_fraction(area: Extent) -> float:
    latitude_fraction = (sin(radians(area.north)) - sin(radians(area.south))) / 2
    return max(_MIN_AREA_FRACTION, latitude_fraction * (area.east - area.west) / 360)
