"""Joins a user's venues and tips, or derives the venues from geotagged posts."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ...core.errors import InputError
from ...geometry.geodesy import LatLon, compute_distance_m
from ..sparse_ops import Array, encode_one_hot
from ..venues import Venues, to_cartesian, to_lat_lons

MAX_SAME_VENUE_DISTANCE_M = 300
MIN_VENUE_COUNT, MIN_TIP_COUNT = 2, 10
INCOMPLETE_VENUE_REASON = "Venues left out for lack of a key or a position"
BLANK_TIP_REASON = "Tips left out as blank"
UNKNOWN_VENUE_REASON = "Tips left out because their venue is unknown"
DUPLICATE_TIP_REASON = "Tips left out as repeats"


class VenueRow(NamedTuple):
    key: str
    name: str
    position: LatLon | None


class TipRow(NamedTuple):
    venue_key: str
    text: str


class Dataset(NamedTuple):
    venues: Venues
    tip_texts: list[str]
    tip_venues: Array
    """The venue index of each tip."""


class _Venue(NamedTuple):
    key: str
    name: str
    first_position: LatLon


class DatasetBuilder:
    """Call `add_venues`, then `add_tips`, then `build_dataset`."""

    def __init__(self, are_posts: bool) -> None:
        """With `are_posts`, venue row `i` and tip row `i` come from the same geotagged post."""
        self._are_posts = are_posts
        self.skipped_counts: Counter[str] = Counter()
        """The number of skipped rows, by reason."""
        self._venues: list[_Venue] = []
        self._venues_by_key: dict[str, list[int]] = {}
        self._row_venues: list[int | None] = []
        self._row_positions: list[LatLon] = []
        self._tip_texts: list[str] = []
        self._tip_venues: list[int] = []
        self._first_unknown_key = ""

    def add_venues(self, rows: Iterable[VenueRow]) -> None:
        for row in rows:
            if row.key and row.position:
                self._row_venues.append(self._find_or_add_venue(row, row.position))
                self._row_positions.append(row.position)
            else:
                self._row_venues.append(None)
                self.skipped_counts[INCOMPLETE_VENUE_REASON] += 1

    def add_tips(self, rows: Iterable[TipRow]) -> None:
        texts_by_venue: list[set[str]] = [set() for _ in self._venues]
        for row_index, (key, text) in enumerate(rows):
            if self._are_posts:
                venue = self._row_venues[row_index]
            else:
                branches = self._venues_by_key.get(key) or self._venues_by_key.get(_normalize_key(key))
                venue = branches[0] if branches else None
            if not text.strip():
                self.skipped_counts[BLANK_TIP_REASON] += 1
            elif venue is None:
                self.skipped_counts[UNKNOWN_VENUE_REASON] += 1
                self._first_unknown_key = self._first_unknown_key or key
            elif text in texts_by_venue[venue]:
                # A duplicate of a held-out tip would make the calibration overconfident.
                self.skipped_counts[DUPLICATE_TIP_REASON] += 1
            else:
                texts_by_venue[venue].add(text)
                self._tip_texts.append(text)
                self._tip_venues.append(venue)

    def build_dataset(self) -> Dataset:
        """A venue's position is the mean of its rows' positions."""
        self._check_size()
        row_venues = np.array([venue for venue in self._row_venues if venue is not None])
        point_sums = encode_one_hot(row_venues, len(self._venues)).T @ to_cartesian(np.array(self._row_positions))
        ids, names = [venue.key for venue in self._venues], [venue.name for venue in self._venues]
        tip_venues = np.array(self._tip_venues, np.int32)
        return Dataset(Venues(ids, names, to_lat_lons(point_sums)), self._tip_texts, tip_venues)

    def _check_size(self) -> None:
        if len(self._venues) < MIN_VENUE_COUNT:
            raise InputError(
                f"A model needs at least {MIN_VENUE_COUNT} venues with a key and a position, and there are "
                f"{len(self._venues)}. Check VENUES and VENUE_ID."
            )
        if len(self._tip_texts) < MIN_TIP_COUNT:
            unknown_key, known_key = self._first_unknown_key, self._venues[0].key
            example = f' A tip has the venue "{unknown_key}", while a venue has the key "{known_key}".'
            raise InputError(
                f"A model needs at least {MIN_TIP_COUNT} tips of known venues, and there are {len(self._tip_texts)}."
                f"{example if unknown_key else ''} Check TIP_TEXT, and that TIP_VENUE holds the values of VENUE_ID."
            )

    def _find_or_add_venue(self, row: VenueRow, position: LatLon) -> int:
        """Distant posts with one venue key are taken to come from different branches of a chain."""
        branches = self._venues_by_key.setdefault(_normalize_key(row.key), [])
        for venue in branches:
            if compute_distance_m(*position, *self._venues[venue].first_position) <= MAX_SAME_VENUE_DISTANCE_M:
                return venue
        if branches and not self._are_posts:
            raise InputError(
                f'VENUES has two venues with the key "{row.key}", over {MAX_SAME_VENUE_DISTANCE_M} m apart, so their '
                "tips cannot be told apart. Choose a VENUE_ID that is different for each."
            )
        branches.append(len(self._venues))
        unique_key = row.key if len(branches) == 1 else f"{row.key} ({len(branches)})"
        self._venues.append(_Venue(unique_key, row.name, position))
        return branches[-1]


def _normalize_key(key: str) -> str:
    """Case is preserved, since some services' keys differ in case only."""
    return " ".join(unicodedata.normalize("NFKC", key).split())
