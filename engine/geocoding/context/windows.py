"""Splits a document into windows whose toponyms are resolved together, so that cost is linear in its length."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from ...languages import Language
from ..candidates.candidate import Toponym
from .implicit_toponyms import ImplicitToponym, ImplicitToponymExtractor
from .mention_parser import ParsedMention
from .style_features import Style, compute_style

MAX_SHORT_TEXT_LENGTH = 400
_MAX_TOPONYMS, _MAX_MENTIONS, _MAX_IMPLICIT_TOPONYMS = 40, 200, 25
_MAX_IMPLICIT_DISTANCE = 5000
"""In characters from the nearest mention."""
# The weight of one occurrence as evidence of the geographic focus.
_ROLE_WEIGHTS = {"dateline": 3.0, "scene": 1.0, "other": 1.0, "residence": 0.4, "destination": 0.15}
_USAGE_WEIGHTS = {
    "area": 0.8, "natural": 0.0, "venue": 0.3, "partial": 0.2, "untagged": 0.5, "civic": 0.8, "embedded": 0.2,
    "unmarked": 0.05,
}  # fmt: skip
_HINT_WEIGHT = 2.0


@dataclass(slots=True)
class Occurrences:
    """How one toponym occurs in a window."""

    weight: float = 0.0
    spans: list[tuple[int, int]] = field(default_factory=list)
    mention_count: int = 0
    locative_count: int = 0
    is_town_expected: bool = False
    """It occurs in a dateline or after a street."""
    is_district: bool = False
    is_lower_case: bool = False
    """It is written in lower case in a text that has capitals."""
    span_confidence: float = 1.0
    """The tagger's highest confidence in one of its mentions."""


@dataclass(slots=True)
class ContextWindow:
    parsed_mentions: list[ParsedMention]
    language: Language
    hint: Toponym | None = None
    dateline: Toponym | None = None
    """The document's first, which later windows inherit."""
    implicit_toponyms: list[ImplicitToponym] = field(default_factory=list)
    style: Style = field(default_factory=Style)
    is_short: bool = True
    """The text is a cell, a note or a post."""
    is_cell: bool = False
    """The text is one mention and little else."""
    occurrences: dict[Toponym, Occurrences] = field(default_factory=dict)
    """For each toponym that has candidates."""
    span: range = range(0)
    """The window's offsets in the text."""


def build_cell_window(parsed: ParsedMention, language: Language, hint: Toponym | None) -> ContextWindow:
    window = ContextWindow([parsed], language, hint, is_cell=True)
    window.implicit_toponyms = list(_list_venue_toponyms(parsed))
    _count_occurrences(window, has_capitals=False)
    return window


def build_windows(
    text: str,
    parsed_mentions: list[ParsedMention],
    language: Language,
    hint: Toponym | None,
    extractor: ImplicitToponymExtractor,
) -> Iterator[ContextWindow]:
    dateline, start, has_capitals = None, 0, not text.islower()
    for group in _group_mentions(parsed_mentions):
        end = len(text) if not group or group[-1] is parsed_mentions[-1] else group[-1].mention.end
        implicit = list(_extract_implicit_toponyms(group, text, range(start, end), language, extractor))
        style = compute_style(text, start, language)
        window = ContextWindow(group, language, hint, dateline, implicit, style, len(text) < MAX_SHORT_TEXT_LENGTH)
        window.span = range(start, end)
        _unify_senses(window)
        _count_occurrences(window, has_capitals)
        yield window
        dateline = dateline or next((parsed.area for parsed in group if parsed.role == "dateline"), None)
        start = end


def _count_occurrences(window: ContextWindow, has_capitals: bool) -> None:
    def add_weight(toponym: Toponym | None, weight: float) -> Occurrences:
        has_candidates = toponym is not None and toponym.candidates
        occurrences = (
            window.occurrences.setdefault(toponym, Occurrences()) if toponym and has_candidates else Occurrences()
        )
        occurrences.weight += weight
        return occurrences

    destination_starts = set()
    for parsed in window.parsed_mentions:
        mention = parsed.mention
        if parsed.role == "destination":
            destination_starts.add(mention.start)
        if parsed.area:
            occurrences = add_weight(parsed.area, _ROLE_WEIGHTS[parsed.role])
            occurrences.is_lower_case = (occurrences.is_lower_case or not occurrences.spans) and (
                has_capitals and mention.text.islower()
            )
            previous_confidence = occurrences.span_confidence if occurrences.mention_count else 0.0
            occurrences.span_confidence = max(previous_confidence, mention.confidence)
            occurrences.spans.append((mention.start, mention.end))
            occurrences.mention_count += 1
            occurrences.locative_count += parsed.is_locative
            occurrences.is_town_expected |= parsed.is_street_level or parsed.role == "dateline"
            occurrences.is_district |= parsed.is_district and not parsed.area.is_qualified
    for toponym, start, end, _ in window.implicit_toponyms:
        weight = _USAGE_WEIGHTS[toponym.usage]
        is_destination = start in destination_starts
        add_weight(toponym, min(weight, _ROLE_WEIGHTS["destination"]) if is_destination else weight).spans.append(
            (start, end)
        )
    add_weight(window.dateline, _ROLE_WEIGHTS["other"])
    add_weight(window.hint, _HINT_WEIGHT)


def _group_mentions(parsed_mentions: list[ParsedMention]) -> Iterator[list[ParsedMention]]:
    group: list[ParsedMention] = []
    names: set[str] = set()
    for parsed in parsed_mentions:
        if len(group) == _MAX_MENTIONS or len(names) >= _MAX_TOPONYMS:
            yield group
            group, names = [], set()
        group.append(parsed)
        names.update(toponym.name for toponym in (parsed.area, parsed.embedded_toponym, parsed.landmark) if toponym)
    yield group


def _extract_implicit_toponyms(
    group: list[ParsedMention], text: str, span: range, language: Language, extractor: ImplicitToponymExtractor
) -> Iterator[ImplicitToponym]:
    start = max(span.start, group[0].mention.start - _MAX_IMPLICIT_DISTANCE) if group else span.start
    for parsed in group:
        yield from extractor.extract_toponyms(text, start, parsed.mention.start, language)
        yield from _list_venue_toponyms(parsed)
        start = max(start, parsed.mention.end)
    yield from extractor.extract_toponyms(text, start, min(span.stop, start + _MAX_IMPLICIT_DISTANCE), language)


def _list_venue_toponyms(parsed: ParsedMention) -> Iterator[ImplicitToponym]:
    for toponym in filter(None, (parsed.landmark, parsed.embedded_toponym)):
        yield ImplicitToponym(toponym, parsed.mention.start, parsed.mention.end, "implied")


def _unify_senses(window: ContextWindow) -> None:
    """Apply one sense per discourse: after "Paris, Texas", "Paris" and "Paris Police Department" are that town."""
    toponyms = [parsed.area for parsed in window.parsed_mentions if parsed.area and parsed.area.candidates]
    toponyms += filter(None, (window.dateline, window.hint))
    # The first toponym of a name stands, unless a later one is qualified.
    senses = {toponym.name: toponym for toponym in reversed(toponyms) if not toponym.unresolved_names}
    senses |= {toponym.name: toponym for toponym in reversed(toponyms) if toponym.is_confirmed}
    for parsed in window.parsed_mentions:
        if (toponym := parsed.area) and toponym.candidates and not toponym.unresolved_names:
            if toponym.is_qualified and toponym.candidates[0].entry != senses[toponym.name].candidates[0].entry:
                senses[toponym.name] = toponym
            parsed.area = senses[toponym.name]
    max_sense_count = len(senses) + _MAX_IMPLICIT_TOPONYMS
    landmarks: dict[Toponym, Toponym] = {}
    landmark_senses: dict[tuple[str, bool], Toponym] = {}
    unified = []
    # A name's most reliable usage applies to its other occurrences.
    for implicit in sorted(window.implicit_toponyms, key=lambda item: -_USAGE_WEIGHTS[item.toponym.usage]):
        toponym = implicit.toponym
        if toponym.usage == "venue":
            landmarks[toponym] = landmark_senses.setdefault((toponym.name, toponym.is_qualified), toponym)
            unified.append(implicit._replace(toponym=landmarks[toponym]))
        elif toponym.name in senses or len(senses) < max_sense_count:
            unified.append(implicit._replace(toponym=senses.setdefault(toponym.name, toponym)))
    window.implicit_toponyms = unified
    for parsed in window.parsed_mentions:
        parsed.embedded_toponym = parsed.embedded_toponym and senses.get(parsed.embedded_toponym.name)
        parsed.landmark = parsed.landmark and landmarks[parsed.landmark]
