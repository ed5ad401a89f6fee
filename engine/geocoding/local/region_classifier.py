"""Classifies whether a window's streets and venues are in the local gazetteer's region, and matches them if so."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from copy import copy
from functools import cached_property
from math import exp, log

from ...core.records import Mention, Place
from ...text.normalization import normalize_cached
from ..candidates.candidate import Candidate, Toponym
from ..candidates.hierarchy import is_large_region
from ..context.mention_parser import ParsedMention
from ..context.windows import ContextWindow
from ..disambiguation.disambiguator import Resolution
from ..disambiguation.geographic_focus import FocusEstimator
from ..place_factory import PlaceFactory
from .region_membership import RegionMembership

# Log-odds that a mention is in the region, before its own match is counted.
_CELL_LOG_ODDS, _SHORT_TEXT_LOG_ODDS, _ARTICLE_LOG_ODDS = 5.0, 2.5, 0.2
_VOTE_RATIO_WEIGHT = 2.0
_ADMIN1_LOG_ODDS = 1.0
_NAMED_TOWN_LOG_ODDS = 2.5
_UNKNOWN_TOWN_LOG_ODDS, _UNKNOWN_TOWN_IN_CELL_LOG_ODDS = -1.5, -8.0
# Any town has a Main Street, but few have a given intersection, or a given number on a given street.
_MATCH_LOG_ODDS = {"address": 1.5, "block": 1.5, "intersection": 2.5, "segment": 2.5, "venue": 0.7, "street": -0.3}
_MAX_MATCH_LOG_ODDS = max(_MATCH_LOG_ODDS.values())
_NO_MATCH_LOG_ODDS = {"address": -1.5, "block": -1.5, "intersection": -1.5, "segment": -1.5, "street": -0.7}
_MAX_OTHER_MATCHES_LOG_ODDS = 2.5
_MAX_MATCH_AGAINST_TOWN_LOG_ODDS = 1.5
# Added to the votes on both sides, so that a few weak votes have little effect.
_VOTE_SMOOTHING = 0.3
_UNKNOWN_NAME_VOTE = 0.3
_MIN_REGION_PROBABILITY = 0.6
_MIN_MATCH_CONFIDENCE = 0.5
_CROSS_STREET_PROBABILITY = 0.75

OUTSIDE_REGION = "It may lie outside the local gazetteer's region."
NOT_IN_LOCAL_GAZETTEER = "It is not in the local gazetteer."

LocalResult = tuple[list[Place], str]
"""A mention's matches, best first, and the reason to give if none is good enough."""


class RegionClassifier:
    def __init__(
        self,
        membership: RegionMembership,
        window: ContextWindow,
        resolutions: Mapping[Toponym, Resolution],
        focus: FocusEstimator,
        place_factory: PlaceFactory,
    ) -> None:
        self._membership, self._window, self._resolutions = membership, window, resolutions
        self._focus, self._place_factory = focus, place_factory
        self._matches: dict[int, list[Place]] = {}
        self._probabilities: dict[Toponym, tuple[float, float]] = {}
        self._cell_probabilities: dict[float, float] = {}

    def match_mention(self, index: int) -> LocalResult:
        """Return the matches of the window's mention at `index`."""
        probability = self._compute_region_probability(index, lambda: self._sum_match_log_odds(index))
        if probability < _MIN_REGION_PROBABILITY and self._is_cross_street(index):
            probability = _CROSS_STREET_PROBABILITY
        if probability < _MIN_REGION_PROBABILITY:
            return [], OUTSIDE_REGION
        return self._complete_matches([copy(match) for match in self._get_matches(index)], probability)

    def match_cell(self, mention: Mention) -> LocalResult:
        """Return the matches of any cell that has the same areas and postcode as the window's only mention."""
        if self._get_cell_probability(_MAX_MATCH_LOG_ODDS) < _MIN_REGION_PROBABILITY:
            return [], OUTSIDE_REGION
        matches = self._membership.matcher.match(mention, self._cell_area)
        log_odds = _get_match_log_odds(mention, matches) if self._is_cell_without_town else None
        probability = self._get_cell_probability(max(0.0, log_odds or 0.0))
        return self._complete_matches(matches, probability)

    @cached_property
    def _cell_area(self) -> Place | None:
        return self._find_nearby_area(0)

    @cached_property
    def _is_cell_without_town(self) -> bool:
        return self._window.parsed_mentions[0].area not in self._resolutions

    def _get_cell_probability(self, match_log_odds: float) -> float:
        if match_log_odds not in self._cell_probabilities:
            self._cell_probabilities[match_log_odds] = self._compute_region_probability(0, lambda: match_log_odds)
        return self._cell_probabilities[match_log_odds]

    def _complete_matches(self, matches: list[Place], probability: float) -> LocalResult:
        if probability < _MIN_REGION_PROBABILITY:
            return [], OUTSIDE_REGION
        for match in matches:
            self._place_factory.complete_local_match(match, match.confidence * probability)
        return matches, NOT_IN_LOCAL_GAZETTEER

    def _is_cross_street(self, index: int) -> bool:
        """Return whether the mention's area is a street that crosses its street here: "20th Street near Berks"."""
        if not self._window.parsed_mentions[index].may_be_cross_street:
            return False
        return any(item.precision == "intersection" for item in self._get_matches(index)[:1])

    def _compute_region_probability(self, index: int, get_match_log_odds: Callable[[], float]) -> float:
        """`get_match_log_odds` matches streets, so it is called only where the toponyms do not decide."""
        window = self._window
        parsed = window.parsed_mentions[index]
        toponym, adjustment = parsed.area, 0.0
        if toponym is None and window.is_cell and not (window.hint or _starts_with_town(parsed)):
            return 1.0
        if toponym is None:
            return _compute_sigmoid(self._compute_context_log_odds(index, get_match_log_odds))
        resolution = self._resolutions.get(toponym)
        inside, outside = self._split_probability(resolution) if resolution else (0.0, 0.0)
        if resolution is None or is_large_region(resolution.best.entry):
            if outside > inside:
                return 0.0
            if toponym.unresolved_names and not any(map(self._membership.is_misspelled_town, toponym.unresolved_names)):
                adjustment = _UNKNOWN_TOWN_IN_CELL_LOG_ODDS if window.is_cell else _UNKNOWN_TOWN_LOG_ODDS
            return _compute_sigmoid(self._compute_context_log_odds(index, get_match_log_odds) + adjustment)
        # The remainder is the probability of a neighborhood that no gazetteer has.
        unlisted = 0.0 if toponym.is_qualified or window.is_cell else max(0.0, 1 - inside - outside)
        inside *= exp(_NAMED_TOWN_LOG_ODDS)
        if unlisted <= inside:
            return inside / (inside + outside) if inside else 0.0
        context_log_odds = self._compute_context_log_odds(index, get_match_log_odds)
        unlisted_inside = unlisted * _compute_sigmoid(context_log_odds + _UNKNOWN_TOWN_LOG_ODDS)
        return (inside + unlisted_inside) / (inside + unlisted + outside)

    def _compute_context_log_odds(self, index: int, get_match_log_odds: Callable[[], float]) -> float:
        inside, outside, admin1_probability = _VOTE_SMOOTHING, _VOTE_SMOOTHING + self._unknown_name_votes, 0.0
        for resolution, weight in self._focus.list_votes(index):
            inside_probability, outside_probability = self._split_probability(resolution)
            entry = resolution.best.entry
            if not is_large_region(entry):
                inside += weight * inside_probability
            elif entry.place_type != "country":
                admin1_probability = max(admin1_probability, inside_probability)
            outside += weight * outside_probability
        vote_log_odds = _VOTE_RATIO_WEIGHT * log(inside / outside)
        if outside <= inside + _VOTE_SMOOTHING:
            window = self._window
            base = _CELL_LOG_ODDS if window.is_cell else _SHORT_TEXT_LOG_ODDS if window.is_short else _ARTICLE_LOG_ODDS
            return base + vote_log_odds + _ADMIN1_LOG_ODDS * admin1_probability + get_match_log_odds()
        # That a street also exists here is little reason to overrule a town that the text names.
        log_odds = _ARTICLE_LOG_ODDS + vote_log_odds
        if log_odds + _MAX_MATCH_AGAINST_TOWN_LOG_ODDS < 0:
            return log_odds
        return log_odds + min(get_match_log_odds() / 2, _MAX_MATCH_AGAINST_TOWN_LOG_ODDS)

    def _sum_match_log_odds(self, index: int) -> float:
        own = self._match_log_odds.get(self._window.parsed_mentions[index].mention.text, 0.0)
        others = sum(self._match_log_odds.values()) - own
        return max(0.0, own) + max(-_MAX_OTHER_MATCHES_LOG_ODDS, min(_MAX_OTHER_MATCHES_LOG_ODDS, others))

    @cached_property
    def _unknown_name_votes(self) -> float:
        """An unknown name is more often a small town of another region than a neighborhood of this one."""
        areas = [parsed.area for parsed in self._window.parsed_mentions if parsed.mention.kind == "area"]
        return _UNKNOWN_NAME_VOTE * len({area.name for area in areas if area and not area.candidates})

    @cached_property
    def _match_log_odds(self) -> dict[str, float]:
        """By mention text: the evidence of each street or venue without a town that is, or is not, in the gazetteer."""
        log_odds = {}
        for index, parsed in enumerate(self._window.parsed_mentions):
            if parsed.is_street_level and parsed.area not in self._resolutions:
                own = _get_match_log_odds(parsed.mention, self._get_matches(index))
                if own is not None:
                    log_odds[parsed.mention.text] = own
        return log_odds

    def _split_probability(self, resolution: Resolution) -> tuple[float, float]:
        """Return the probabilities that a toponym is a place inside the region, and one outside it."""
        if resolution.toponym not in self._probabilities:
            pairs = zip(resolution.toponym.candidates, resolution.probabilities, strict=True)
            inside = sum(value for candidate, value in pairs if self._membership.contains_entry(candidate.entry))
            self._probabilities[resolution.toponym] = inside, max(0.0, sum(resolution.probabilities) - inside)
        return self._probabilities[resolution.toponym]

    def _get_matches(self, index: int) -> list[Place]:
        if index not in self._matches:
            mention = self._window.parsed_mentions[index].mention
            self._matches[index] = self._membership.matcher.match(mention, self._find_nearby_area(index))
        return self._matches[index]

    def _find_nearby_area(self, index: int) -> Place | None:
        """Return the smallest area in the region that the mention names or, if it names none, that the text does."""
        parsed = self._window.parsed_mentions[index]
        toponyms = [toponym for toponym in (parsed.area, parsed.postcode) if toponym] or [
            vote.resolution.toponym for vote in self._focus.list_votes(index) if vote.weight >= 1
        ]
        candidates = [
            candidate
            for candidate in map(self._find_inside, toponyms)
            if candidate and not is_large_region(candidate.entry)
        ]
        if not candidates:
            return None
        return self._place_factory.create_place(min(candidates, key=lambda candidate: candidate.entry.radius_m), 1.0)

    def _find_inside(self, toponym: Toponym) -> Candidate | None:
        resolution = self._resolutions.get(toponym)
        candidates = (resolution.best, *toponym.candidates) if resolution else toponym.candidates
        return next((candidate for candidate in candidates if self._membership.contains_entry(candidate.entry)), None)


def _get_match_log_odds(mention: Mention, matches: list[Place]) -> float | None:
    """Return the evidence that `matches` give for the region, or None if they are inconclusive."""
    best = matches[0] if matches else None
    if best and best.confidence >= _MIN_MATCH_CONFIDENCE and (best.precision != "street" or mention.kind == "street"):
        return _MATCH_LOG_ODDS.get(best.precision, 0.0)
    return _NO_MATCH_LOG_ODDS.get(mention.kind, 0.0) if best is None or best.precision == "street" else None


def _starts_with_town(parsed: ParsedMention) -> bool:
    """As in "Camden, 100 Market St", where the town is parsed as the name of a building."""
    parts, embedded = parsed.mention.parts, parsed.embedded_toponym
    return len(parts) > 1 and embedded is not None and embedded.name == normalize_cached(parts[0].text)


def _compute_sigmoid(log_odds: float) -> float:
    return 1 / (1 + exp(-log_odds))
