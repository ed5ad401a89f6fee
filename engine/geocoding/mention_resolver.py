"""Places each mention of a window as precisely as the data allows, or gives the reason why it cannot."""

from __future__ import annotations

from functools import cached_property

from ..addresses.street_names import parse_street
from ..core.records import Mention, Place, Placement
from ..geometry.geodesy import compute_distance_m
from ..text.normalization import normalize_cached
from .candidates.candidate import Toponym
from .candidates.hierarchy import NEAR_M, is_large_region
from .context.mention_parser import ParsedMention
from .context.windows import ContextWindow
from .disambiguation.disambiguator import Resolution
from .disambiguation.geographic_focus import FocusEstimator
from .local.region_classifier import LocalResult
from .local.region_set import RegionSet, RegionSetClassifier
from .offsets.displacement import apply_offset
from .place_factory import PlaceFactory
from .toponym_placer import (
    LIKELY,
    MAX_RUNNERS_UP,
    MIN_CONFIDENCE,
    MIN_STATED_CONFIDENCE,
    ToponymPlacer,
    limit_confidence,
)

MIN_LOCAL_CONFIDENCE = 0.3
# The geographic focus is a street's fallback only if it is confident. A venue is less often there than a street is.
_MIN_FOCUS_CONFIDENCE = 0.7
_VENUE_IN_FOCUS_RATE, _VENUE_IN_FOCUS_LOCAL_BONUS = 0.8, 0.12

FOCUS_FALLBACK = "The place is in no gazetteer, so this is where the text is set."
NO_LOCAL_GAZETTEER = "Streets and venues need a local gazetteer."
AREA_FALLBACK = "The point stands for the whole area around it."
NO_TOWN = "The mention names no town, and the text does not make one clear."
UNMEASURED_OFFSET = "The offset cannot be measured, so this is the place that it starts from."


class MentionResolver:
    def __init__(
        self,
        window: ContextWindow,
        resolutions: dict[Toponym, Resolution],
        place_factory: PlaceFactory,
        regions: RegionSet | None,
        are_spans_stated: bool = False,
    ) -> None:
        self._window, self._resolutions, self._place_factory = window, resolutions, place_factory
        self._are_spans_stated = are_spans_stated
        self.placer = ToponymPlacer(
            resolutions, place_factory, MIN_STATED_CONFIDENCE if are_spans_stated else MIN_CONFIDENCE
        )
        self._regions = regions

    @cached_property
    def _region_classifier(self) -> RegionSetClassifier | None:
        return self.create_region_classifier(self._regions) if self._regions else None

    def create_region_classifier(self, regions: RegionSet) -> RegionSetClassifier:
        return RegionSetClassifier(regions, self._window, self._resolutions, self._focus, self._place_factory)

    @cached_property
    def _focus(self) -> FocusEstimator:
        return FocusEstimator(self._window, self._resolutions)

    def resolve_mention(self, index: int, local: LocalResult | None = None) -> Placement:
        """Return the placement of the window's mention at `index`. `local` is its matches, if the caller has them."""
        parsed = self._window.parsed_mentions[index]
        mention = parsed.mention
        placement = self._resolve_street_level(index, local) if parsed.is_street_level else self._resolve_area(index)
        if placement.place and any(part.label == "offset" for part in mention.parts):
            self._apply_offset(placement, placement.place, parsed)
        placement.role, placement.is_dateline = parsed.role, parsed.role == "dateline"
        # A town that lies in the state written after it is a place, whatever the tagger's doubt.
        is_confirmed = not parsed.is_street_level and parsed.area is not None and parsed.area.is_qualified
        return placement if is_confirmed else limit_confidence(placement)

    def _resolve_area(self, index: int) -> Placement:
        parsed = self._window.parsed_mentions[index]
        placement = self.placer.place_toponym(parsed.mention, parsed.area)
        if not self._are_spans_stated or (placement.place and placement.place.confidence >= LIKELY):
            return placement
        # A place that no gazetteer has is probably where the text is set.
        resolution = self._resolutions.get(parsed.area) if parsed.area else None
        unlisted_probability = 1 - sum(resolution.probabilities) if resolution else 1.0
        focus = self._resolve_focus(index, unlisted_probability).place
        if focus is None or (placement.place and placement.place.confidence >= focus.confidence):
            return placement
        focus.is_fallback = True
        runners_up = list(filter(None, (placement.place, *placement.runners_up)))[:MAX_RUNNERS_UP]
        return Placement(parsed.mention, focus, FOCUS_FALLBACK, runners_up)

    def _resolve_street_level(self, index: int, local: LocalResult | None) -> Placement:
        parsed = self._window.parsed_mentions[index]
        if local is None and self._region_classifier:
            local = self._region_classifier.match_mention(index)
        matches, reason = local or ([], NO_LOCAL_GAZETTEER)
        if matched := select_local_match(parsed.mention, matches, parsed.area is not None):
            return matched
        landmark = self.placer.place_toponym(parsed.mention, parsed.landmark)
        if landmark.place:
            return landmark
        placement = self._resolve_container(index)
        name = parsed.embedded_toponym
        if placement.place and name and name.name == normalize_cached(parsed.mention.text):
            # The tagger took an area for a venue.
            return placement
        placement.reason = f"{reason} {AREA_FALLBACK if placement.place else placement.reason or NO_TOWN}"
        for place in filter(None, (placement.place, *placement.runners_up)):
            place.is_fallback = True
        placement.runners_up = (matches + landmark.runners_up + placement.runners_up)[:MAX_RUNNERS_UP]
        return placement

    def _resolve_container(self, index: int) -> Placement:
        """Return the area that a street or venue names, else the one in its name, else the geographic focus."""
        parsed = self._window.parsed_mentions[index]
        placement = self.placer.place_toponym(parsed.mention, parsed.area or parsed.embedded_toponym)
        # A neighborhood that no gazetteer has is still in the text's town.
        return placement if placement.place or (parsed.area and not parsed.is_district) else self._resolve_focus(index)

    def _resolve_focus(self, index: int, prior_probability: float = 1.0) -> Placement:
        parsed = self._window.parsed_mentions[index]
        mention = parsed.mention
        is_highway = mention.kind == "street" and parse_street(mention.text).is_route
        may_be_at_focus = self._are_spans_stated or not (is_highway or parsed.role == "destination")
        if may_be_at_focus and (focus := self._focus.estimate_focus(index)):
            confidence = prior_probability * focus.confidence
            if mention.kind == "venue":
                style = self._window.style
                confidence *= _VENUE_IN_FOCUS_RATE + _VENUE_IN_FOCUS_LOCAL_BONUS * (style.local - style.international)
            if confidence >= (MIN_STATED_CONFIDENCE if self._are_spans_stated else _MIN_FOCUS_CONFIDENCE):
                return Placement(mention, self._place_factory.create_place(focus.resolution.best, confidence))
        return Placement(mention, None)

    def _apply_offset(self, placement: Placement, anchor: Place, parsed: ParsedMention) -> None:
        """Move `placement`, unless `anchor` is only a container of the place that the offset is measured from."""
        if anchor.is_fallback:
            return
        is_anchor = anchor.precision != "street" if parsed.is_offset_from_street else anchor.precision == "area"
        if parsed.offset and is_anchor:
            point = apply_offset(anchor, parsed.offset)
            placement.place = self._find_offset_target(parsed, point) or point
            placement.runners_up = [apply_offset(other, parsed.offset) for other in placement.runners_up]
        elif anchor.precision == "area":
            anchor.is_fallback = True
        if placement.place and placement.place.is_fallback:
            placement.reason = UNMEASURED_OFFSET

    def _find_offset_target(self, parsed: ParsedMention, point: Place) -> Place | None:
        """Return the place that the mention says is at `point`, if a gazetteer has it there."""
        for candidate in parsed.offset_target.candidates if parsed.offset_target else ():
            entry = candidate.entry
            distance_m = compute_distance_m(entry.lat, entry.lon, point.lat, point.lon)
            if not is_large_region(entry) and distance_m < point.radius_m + NEAR_M:
                return self._place_factory.create_place(candidate, point.confidence)
        return None


def select_local_match(mention: Mention, matches: list[Place], has_area: bool) -> Placement | None:
    """Return the placement at the first of `matches`, if it is confident enough."""
    if not matches:
        return None
    # A whole street adds little to the town that the mention names, so it must be probable.
    threshold = LIKELY if has_area and matches[0].precision == "street" else MIN_LOCAL_CONFIDENCE
    if matches[0].confidence < threshold:
        return None
    return Placement(mention, matches[0], "", matches[1 : MAX_RUNNERS_UP + 1])
