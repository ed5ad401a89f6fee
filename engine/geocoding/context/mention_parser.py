"""Parses a mention into the toponyms, the offset and the role that geocoding needs."""

from __future__ import annotations

from dataclasses import dataclass

from ...core.records import TOPONYM_LABELS, Mention, Part, Role
from ...languages import Language
from ...text.normalization import normalize_cached
from ..candidates.candidate import Toponym, ToponymUsage
from ..candidates.embedded_toponyms import EmbeddedToponymExtractor
from ..candidates.hierarchy import COUNTY_TYPES, DIVISION_TYPES, is_contained_in, is_large_region
from ..candidates.joint_resolution import MAX_CODE_LENGTH
from ..candidates.toponyms import ToponymParser, restrict_to_vicinity
from ..offsets.offset_parser import Offset, parse_offset
from .lexical_cues import (
    find_county_noun,
    find_following_abbreviation,
    get_part_names,
    is_called_district,
    list_parts_before_proximity,
)
from .roles import classify_role, is_locative

_STREET_LEVEL_LABELS = ("venue", "number", "street")
_CONTAINER_TYPES = DIVISION_TYPES | COUNTY_TYPES
_MAX_PART_LENGTH = 200
_MIN_LISTED_PROMINENCE = 4


@dataclass(slots=True)
class ParsedMention:
    mention: Mention
    role: Role
    is_locative: bool = False
    is_street_level: bool = False
    """It has a street or a venue that is not a user-defined place."""
    area: Toponym | None = None
    """Its areas, natural features and postcode. With an offset, those of the anchor."""
    is_district: bool = False
    may_be_cross_street: bool = False
    """Its only area follows a street and a word such as "near"."""
    postcode: Toponym | None = None
    landmark: Toponym | None = None
    """The world gazetteer's entries for its venue."""
    embedded_toponym: Toponym | None = None
    """The place in the name of its venue or county road, if it has no `area`."""
    offset: Offset | None = None
    is_offset_from_street: bool = False
    offset_target: Toponym | None = None
    """The place that the offset locates: Kersey in "Kersey, ten miles east of Greeley"."""


class MentionParser:
    """Parses the mentions of one text."""

    def __init__(
        self, parser: ToponymParser, embedded_extractor: EmbeddedToponymExtractor, text: str, language: Language
    ) -> None:
        self._parser, self._embedded_extractor = parser, embedded_extractor
        self._text, self._language = text, language

    def parse_mentions(self, mentions: list[Mention], is_cell: bool) -> list[ParsedMention]:
        followers = [*mentions[1:], None]
        return [self._parse_mention(*pair, is_cell) for pair in zip(mentions, followers, strict=False)]

    def _parse_mention(self, mention: Mention, following: Mention | None, is_cell: bool) -> ParsedMention:
        text, language = self._text, self._language
        if is_cell:
            parsed = ParsedMention(mention, "scene")
        else:
            parsed = ParsedMention(
                mention, classify_role(mention, text, language), is_locative(mention, text, language)
            )
        parts = mention.parts or [Part("area", mention.start, mention.end, mention.text)]
        parts = [part for part in parts if len(part.text) <= _MAX_PART_LENGTH]
        areas = [part for part in parts if part.label in TOPONYM_LABELS]
        if offset := next((part for part in parts if part.label == "offset"), None):
            areas = self._parse_offset(parsed, offset, parts, areas)
        if areas:
            parsed.area = self._qualify_from_context(areas, mention, following) or self._parse_areas(areas)
            # An unknown river or lake need not be near a town of its name.
            if parsed.area and not parsed.area.candidates and parsed.area.usage == "area" and not is_cell:
                parsed.area = self._embedded_extractor.extract_from_area(parsed.area.name) or parsed.area
            parsed.is_district = not is_cell and is_called_district(areas[0], text, language)
        if finer := [part for part in parts if part.label in _STREET_LEVEL_LABELS]:
            if len(areas) == 1 and len(areas[0].text) <= MAX_CODE_LENGTH and parsed.area and parsed.area.candidates:
                parsed.area = self._parser.parse_names((parsed.area.name,), "area", True)
            is_street_and_area = [part.label for part in parts] == ["street", "area"]
            parsed.may_be_cross_street = is_street_and_area and bool(list_parts_before_proximity(parts, text, language))
            parsed.postcode = self._parse_areas([part for part in areas if part.label == "postcode"])
            self._parse_street_level(parsed, finer, get_part_names(areas, text, language))
        return parsed

    def _parse_offset(self, parsed: ParsedMention, offset: Part, parts: list[Part], areas: list[Part]) -> list[Part]:
        """Set the offset of `parsed`, and return the areas of its anchor."""
        parsed.offset = parse_offset(offset.text, self._language)
        anchor = next((part for part in parts if part.start > offset.start), parts[0])
        parsed.is_offset_from_street = anchor.label in _STREET_LEVEL_LABELS
        before = [part for part in areas if part.start < offset.start]
        after = areas[len(before) :]
        target = self._parse_areas(before) if after else None
        if target and target.candidates and target.candidates[0].entry.place_type in _CONTAINER_TYPES:
            # The names before the offset contain the anchor: "Colorado, Larimer Co., 20 mi N Fort Collins".
            return [*after, *reversed(before)]
        parsed.offset_target = target
        return after or before

    def _parse_areas(self, parts: list[Part]) -> Toponym | None:
        if not (names := get_part_names(parts, self._text, self._language)):
            return None
        usage = _get_usage(parts)
        toponym = self._parser.parse_names(names, usage, "." in parts[-1].text)
        if len(parts) > 1 and not (toponym.is_confirmed and toponym.is_complete) and usage != "natural":
            located_parts = list_parts_before_proximity(parts, self._text, self._language)
            if (located := self._parse_areas(located_parts)) and located.candidates:
                return restrict_to_vicinity(located, self._parse_areas(parts[len(located_parts) :]))
        return toponym

    def _qualify_from_context(self, parts: list[Part], mention: Mention, following: Mention | None) -> Toponym | None:
        """Return the toponym with a county noun or a container that stands just after the mention, if that fits."""
        text = self._text
        noun = find_county_noun(parts[0], text, self._language) if len(parts) == 1 else ""
        is_followed = noun or text.startswith(", ", mention.end)
        if not (is_followed and (names := get_part_names(parts, text, self._language))):
            return None
        if noun:
            county = self._parser.parse_names((f"{names[0]} {noun}",))
            if county.candidates:
                return county
        is_adjacent = following and following.kind == "area" and text[mention.end : following.start] == ", "
        container = following.text if following and is_adjacent else find_following_abbreviation(text, mention.end)
        if not (container_name := normalize_cached(container)):
            return None
        containers = self._parser.parse_names((container_name,)).candidates
        divisions = [item.entry for item in containers if item.entry.place_type in _CONTAINER_TYPES]
        candidates = self._parser.parse_names(names).candidates if divisions else ()
        # A GeoNames gazetteer has further candidates, which are looked up only with their container.
        is_possible = self._parser.has_geonames or any(
            is_contained_in(item.entry, division) for division in divisions for item in candidates
        )
        if not (divisions and is_possible):
            return None
        toponym = self._parser.parse_names((*names, container_name), _get_usage(parts), "." in container)
        if not (toponym.is_complete and toponym.name in names):
            return None
        best = toponym.candidates[0]
        # Two mentions are a list if they are merely near each other, or if both are well known and the match is not.
        max_prominence = max((item.entry.prominence for item in candidates), default=0)
        is_list = is_adjacent and max_prominence >= _MIN_LISTED_PROMINENCE and not best.entry.population
        return toponym if best.fit.inside_count >= len(names) and best.match_type == "exact" and not is_list else None

    def _parse_street_level(self, parsed: ParsedMention, parts: list[Part], area_names: tuple[str, ...]) -> None:
        mention, first = parsed.mention, parts[0]
        whole_name = mention.text[first.start - mention.start : parts[-1].end - mention.start]
        # Few places are named as an address or an intersection, so no variant of such a name is tried.
        is_name = len(parts) == 1 or self._parser.is_venue_name(normalize_cached(whole_name))
        venue_names = [part.text for part in parts if part.label == "venue"]
        for name in dict.fromkeys([whole_name, *venue_names] if is_name else venue_names):
            if venue := self._parser.parse_venue(normalize_cached(name), area_names, name.isupper()):
                if venue.candidates[0].entry.is_user_defined:
                    parsed.area = venue
                    return
                parsed.landmark = parsed.landmark or venue
        parsed.is_street_level = True
        if first.label == "venue":
            parsed.area = parsed.area or self._parse_venue_suffix(first.text)
            embedded = self._embedded_extractor.extract_from_venue(first.text, self._language)
        elif (
            len(mention.parts) == 1
            and " " not in first.text
            and parsed.landmark is None
            and len(mention.text) < len(self._text)
        ):
            # The tagger takes some towns for streets.
            embedded = self._embedded_extractor.find_area_toponym(normalize_cached(first.text), "embedded")
        else:
            embedded = self._find_county(first.text)
        if parsed.area is None:
            parsed.embedded_toponym = embedded
        elif embedded and parsed.area.candidates and is_large_region(parsed.area.candidates[0].entry):
            # "Paris City Hall, Texas" names its town as clearly as "City Hall, Paris, Texas".
            is_certain = embedded.usage == "civic" or embedded.name == normalize_cached(first.text)
            if is_certain and (town := self._parser.parse_names((embedded.name, *area_names))).is_confirmed:
                parsed.area = town

    def _find_county(self, street: str) -> Toponym | None:
        """Return the county in a name such as "Otter Tail County Road 80"."""
        embedded = self._embedded_extractor.extract_from_name(street, self._language) if street.count(" ") > 2 else None
        return embedded.toponym if embedded and embedded.toponym.candidates[0].entry.place_type == "county" else None

    def _parse_venue_suffix(self, venue: str) -> Toponym | None:
        """Return the town and state that were left inside the name of a venue."""
        names = tuple(filter(None, map(normalize_cached, venue.split(",")[1:])))
        toponym = self._parser.parse_names(names, "area", len(names) == 1) if names else None
        return toponym if toponym and toponym.candidates else None


def _get_usage(parts: list[Part]) -> ToponymUsage:
    return "natural" if parts[0].label == "natural" else "area"
