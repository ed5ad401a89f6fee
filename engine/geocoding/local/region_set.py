"""Combines the regions, and the street matches, of several local gazetteers."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ...addresses.address_locale import AddressLocale
from ...addresses.address_parser import parse_location
from ...core.records import Mention, Place
from ...gazetteer.entry import Entry
from ...gazetteer.reader import Gazetteer
from ...gazetteer.reverse_geocoder import ReverseGeocoder
from ...geometry.geodesy import compute_distance_m
from ..candidates.candidate import Toponym
from ..context.windows import ContextWindow
from ..disambiguation.disambiguator import Resolution
from ..disambiguation.geographic_focus import FocusEstimator
from ..place_factory import PlaceFactory
from .region_classifier import NOT_IN_LOCAL_GAZETTEER, LocalResult, RegionClassifier
from .region_membership import RegionMembership

_SAME_PLACE_M = 300
_WHOLE_STREET_WEIGHT = 0.1
"""Of a gazetteer that has only the street, relative to one that has the address, intersection or venue."""


class RegionSet:
    def __init__(self, gazetteers: Sequence[Gazetteer], reverse_geocoder: ReverseGeocoder) -> None:
        self.memberships = [RegionMembership(gazetteer, reverse_geocoder) for gazetteer in gazetteers]
        self._id_suffixes = [f"@{gazetteer.path.stem}" if len(gazetteers) > 1 else "" for gazetteer in gazetteers]
        locales = {membership.matcher.locale for membership in self.memberships}
        self._shared_locale = locales.pop() if len(locales) == 1 else None

    def contains_entry(self, entry: Entry) -> bool:
        return any(membership.contains_entry(entry) for membership in self.memberships)

    def is_near(self, entry: Entry) -> bool:
        return any(membership.is_near(entry) for membership in self.memberships)

    def select_locale(self, text: str) -> AddressLocale:
        """Return the locale of the gazetteer that best matches the location `text`."""
        if self._shared_locale:
            return self._shared_locale
        matchers = [membership.matcher for membership in self.memberships]
        mentions = [parse_location(text, matcher.locale) for matcher in matchers]
        weights = [
            _get_weight(matcher.match(mention)) if mention else 0.0
            for matcher, mention in zip(matchers, mentions, strict=True)
        ]
        return matchers[weights.index(max(weights))].locale

    def search_streets(self, text: str, limit: int) -> tuple[list[Place], list[Place]]:
        """Return `RegionMembership.search_streets` of all gazetteers."""
        locations: list[Place] = []
        streets: list[Place] = []
        for index, membership in enumerate(self.memberships):
            own_locations, own_streets = membership.search_streets(text, limit)
            locations += self.qualify_ids(own_locations, index)
            streets += self.qualify_ids(own_streets, index)
        return locations, streets

    def qualify_ids(self, places: list[Place], index: int) -> list[Place]:
        """Append the name of gazetteer `index` to each `place_id`, which is unique only within one file."""
        for place in places:
            place.place_id += self._id_suffixes[index]
        return places


class RegionSetClassifier:
    """Runs one `RegionClassifier` for each gazetteer."""

    def __init__(
        self,
        regions: RegionSet,
        window: ContextWindow,
        resolutions: Mapping[Toponym, Resolution],
        focus: FocusEstimator,
        place_factory: PlaceFactory,
    ) -> None:
        self._regions = regions
        self._classifiers = [
            RegionClassifier(membership, window, resolutions, focus, place_factory)
            for membership in regions.memberships
        ]

    def match_mention(self, index: int) -> LocalResult:
        return self._combine_results([classifier.match_mention(index) for classifier in self._classifiers])

    def match_cell(self, mention: Mention) -> LocalResult:
        return self._combine_results([classifier.match_cell(mention) for classifier in self._classifiers])

    def _combine_results(self, results: list[LocalResult]) -> LocalResult:
        if len(results) == 1:
            return results[0]
        reasons = [reason for _, reason in results]
        match_lists = [self._regions.qualify_ids(matches, number) for number, (matches, _) in enumerate(results)]
        reason = NOT_IN_LOCAL_GAZETTEER if NOT_IN_LOCAL_GAZETTEER in reasons else reasons[0]
        return _merge_matches([matches for matches in match_lists if matches]), reason


def _merge_matches(match_lists: list[list[Place]]) -> list[Place]:
    """Each list is conditional on its own gazetteer, so lists that disagree share the probability."""
    if len(match_lists) < 2:
        return match_lists[0] if match_lists else []
    distinct: list[list[Place]] = []
    for matches in sorted(match_lists, key=_get_weight, reverse=True):
        if not any(_is_same_place(matches[0], other[0]) for other in distinct):
            distinct.append(matches)
    weights = list(map(_get_weight, distinct))
    for matches, weight in zip(distinct, weights, strict=True):
        for place in matches:
            place.confidence *= weight / sum(weights) if weight else 0.0
    return sorted((place for matches in distinct for place in matches), key=lambda place: -place.confidence)


def _get_weight(matches: Sequence[Place]) -> float:
    if not matches:
        return 0.0
    return matches[0].confidence * (_WHOLE_STREET_WEIGHT if matches[0].precision == "street" else 1)


def _is_same_place(first: Place, second: Place) -> bool:
    distance_m = compute_distance_m(first.lat, first.lon, second.lat, second.lon)
    return distance_m < max(_SAME_PLACE_M, first.radius_m, second.radius_m)
