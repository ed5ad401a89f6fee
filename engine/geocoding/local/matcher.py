"""Matches a mention against a local gazetteer, trying other labels for its parts if the given ones match nothing."""

from __future__ import annotations

from dataclasses import replace

from ...addresses.address_parser import MAX_CELL_LENGTH, is_parenthetical_intersection, parse_streets
from ...addresses.cell_grammar import get_cell_grammar
from ...addresses.venue_names import parse_venue
from ...core.errors import InputError
from ...core.records import Mention, Part, Place
from ...gazetteer.local_locale import read_locale
from ...gazetteer.local_schema import LOCAL_VERSION
from ...gazetteer.reader import Gazetteer
from ...gazetteer.schema import Setting
from ...text.normalization import normalize_name
from .area_prior import apply_area_prior
from .intersections import find_intersections
from .match_ranking import MIN_STRONG_WEIGHT, LocalMatch, get_max_weight, rank_matches, scale_weights
from .part_matcher import PartMatcher
from .region import Region
from .street_index import StreetIndex
from .street_matches import create_street_match
from .venue_index import VenueIndex

_TIE_RATIO = 0.9
_MIN_RELABELED_WEIGHT = 0.5
_MIN_EXACT_STREET_WEIGHT = 0.9
_MIN_MAIN_TOWN_FRACTION = 0.5
"""The name of a town that holds this fraction of the gazetteer does not distinguish its venues."""
_RELABELING_WEIGHT = 0.5
"""The likelihood that a part has the wrong label or was not split."""


class LocalMatcher:
    def __init__(self, gazetteer: Gazetteer) -> None:
        version = gazetteer.get_setting(Setting.LOCAL_VERSION)
        if version is not None and version not in range(1, LOCAL_VERSION + 1):
            raise InputError(
                f"{gazetteer.path} has street index version {version}, from another version of Placelens;"
                f" expected at most {LOCAL_VERSION}. Build it again."
            )
        self._has_streets = version is not None
        self._gazetteer = gazetteer
        self.locale = read_locale(gazetteer)
        self._grammar = get_cell_grammar(self.locale)
        self.region = Region(gazetteer)
        main_towns = [town for town in self.region.towns if town.fraction >= _MIN_MAIN_TOWN_FRACTION]
        town_words = frozenset(word for town in main_towns for word in parse_venue(town.name, self.locale).words)
        self._streets = StreetIndex(gazetteer, self.locale)
        self._venues = VenueIndex(gazetteer, self.locale, town_words)
        self._parts = PartMatcher(self._streets, self._venues)

    def match(self, mention: Mention, near: Place | None = None) -> list[Place]:
        """Return the places that `mention` can refer to, best first, given that it is in the gazetteer's region.

        If the mention has an area or a postcode, `near` is that place, and matches far from it lose confidence.
        Otherwise `near` only breaks ties.
        """
        if not self._has_streets or len(mention.text) > MAX_CELL_LENGTH:
            return []
        localities = [part for part in mention.parts if part.label in ("area", "postcode")]
        if localities and all(map(self._is_unlisted_postcode, localities)):
            return []
        matches = self._find_matches(mention)
        # In "Calle Mayor (Madrid)" the second name is a cross street or a landmark only if it matches one.
        if is_parenthetical_intersection(mention) and not self._grammar.is_street_name(mention.parts[1].text):
            matches = [match for match in matches if match.precision != "street"]
        places = self._rank_near(matches, near, bool(localities))
        if len(places) > 1 and _is_tie(*places[:2]):
            # For 1200 North or 1200 South, the street is certain and the point is ambiguous.
            matches = self._parts.match_whole_street(self._parts.parse_street_parts(mention.parts)[:1])
            streets = self._rank_near(matches, near, bool(localities))
            return [street for street in streets[:1] if street.confidence > places[0].confidence] + places
        return places

    def suggest(self, text: str, limit: int) -> list[Place]:
        """Return up to `limit` streets whose names start with `text`."""
        streets = self._streets.find_by_prefix(text, limit) if self._has_streets else []
        return [
            place for street in streets for place in rank_matches([create_street_match(1.0, [street], self.locale)])
        ]

    def _is_unlisted_postcode(self, part: Part) -> bool:
        return part.label == "postcode" and self.region.lacks_postcode(part.text)

    def _rank_near(self, matches: list[LocalMatch], near: Place | None, is_stated: bool) -> list[Place]:
        if near is not None:
            apply_area_prior(matches, near, is_stated, self.region.covers(near.lat, near.lon))
        return rank_matches(matches)

    def _find_matches(self, mention: Mention) -> list[LocalMatch]:
        parts = [part for part in mention.parts if part.label in ("venue", "number", "street")]
        if not parts:
            return []
        matches = self._parts.match_parts(mention.text, parts)
        if len(parts) == 1 and (intersections := self._match_area_as_street(mention)):
            return intersections
        precise_weight = _get_max_precise_weight(matches)
        if precise_weight >= MIN_STRONG_WEIGHT or (precise_weight and _is_plain_address(parts)):
            return matches
        text = mention.text[parts[0].start - mention.start : parts[-1].end - mention.start]
        strategies = (
            self._match_as_venue,
            self._match_as_one_street,
            self._match_street_as_venue,
            self._match_reparsed,
        )
        alternatives: list[LocalMatch] = next(filter(None, (strategy(text, parts) for strategy in strategies)), [])
        return max(
            matches,
            scale_weights(alternatives, _RELABELING_WEIGHT),
            key=lambda items: (_get_max_precise_weight(items) >= MIN_STRONG_WEIGHT, get_max_weight(items)),
        )

    def _match_area_as_street(self, mention: Mention) -> list[LocalMatch]:
        """In "32nd Street near Dickinson" the cross street can be tagged as an area."""
        if [part.label for part in mention.parts[:2]] != ["street", "area"]:
            return []
        street, area = mention.parts[:2]
        link = mention.text[street.end - mention.start : area.start - mention.start].strip(", ").lower()
        if link not in self._grammar.cross_street_links:
            return []
        if self._gazetteer.find_by_name(normalize_name(area.text)):
            return []
        matches = find_intersections(self._streets.find_by_text(street.text), self._streets.find_by_text(area.text))
        return scale_weights(matches, _RELABELING_WEIGHT) if get_max_weight(matches) >= MIN_STRONG_WEIGHT else []

    def _match_as_venue(self, text: str, parts: list[Part]) -> list[LocalMatch]:
        if len(parts) == 1 and (parts[0].label == "venue" or self._streets.find_by_text(text)):
            return []
        venues = self._venues.find_venues(text)
        return venues if get_max_weight(venues) >= _MIN_RELABELED_WEIGHT else []

    def _match_as_one_street(self, text: str, parts: list[Part]) -> list[LocalMatch]:
        """Join the last two streets, as in "Lewis and Clark Drive"."""
        if [part.label for part in parts[-2:]] != ["street", "street"]:
            return []
        joined = replace(parts[-2], text=text[parts[-2].start - parts[0].start :])
        if self._is_known_street(joined.text):
            return self._parts.match_parts(text, [*parts[:-2], joined])
        return []

    def _match_street_as_venue(self, text: str, parts: list[Part]) -> list[LocalMatch]:
        """Relabel an unknown street as a venue, as in "City Hall at Broad Street"."""
        if len(parts) == 1 or any(part.label != "street" for part in parts):
            return []
        for index, part in enumerate(parts):
            if not self._is_known_street(part.text):
                relabeled_parts = [*parts[:index], replace(part, label="venue"), *parts[index + 1 :]]
                matches = self._parts.match_parts(text, relabeled_parts)
                if get_max_weight([match for match in matches if match.precision == "venue"]) >= _MIN_RELABELED_WEIGHT:
                    return matches
        return []

    def _match_reparsed(self, text: str, parts: list[Part]) -> list[LocalMatch]:
        reparsed = parse_streets(text, self.locale)
        if reparsed is None or _list_labeled_texts(reparsed.parts) == _list_labeled_texts(parts):
            return []
        if any(part.label in ("area", "postcode") for part in reparsed.parts):
            return []
        # "León y Castillo" is one street, although both names are also streets.
        is_one_street = reparsed.kind == "intersection" and self._is_known_street(text)
        whole_street = replace(reparsed.parts[0], end=len(text), text=text)
        matches = self._parts.match_parts(text, [whole_street] if is_one_street else reparsed.parts)
        # A whole street must match exactly, or every venue would match the street of its first word.
        return [match for match in matches if match.precision != "street" or match.weight >= _MIN_EXACT_STREET_WEIGHT]

    def _is_known_street(self, text: str) -> bool:
        return any(candidate.weight >= _MIN_RELABELED_WEIGHT for candidate in self._streets.find_by_text(text))


def _is_plain_address(parts: list[Part]) -> bool:
    return len(parts) == 2 and any(part.label == "number" for part in parts)


def _is_tie(best: Place, second: Place) -> bool:
    is_on_street = best.place_type in ("address", "block", "intersection")
    return is_on_street and second.confidence >= _TIE_RATIO * best.confidence


def _get_max_precise_weight(matches: list[LocalMatch]) -> float:
    return get_max_weight([match for match in matches if match.precision != "street"])


def _list_labeled_texts(parts: list[Part]) -> list[tuple[str, str]]:
    return [(part.label, part.text) for part in parts]
