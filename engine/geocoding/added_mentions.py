"""Places the toponyms that stand outside the tagger's mentions."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..core.records import Kind, Mention, Part, Placement
from ..languages import Language, build_alternation
from ..text.normalization import normalize_cached
from ..text.sentences import find_enclosing_sentence
from .context.roles import classify_role
from .context.windows import ContextWindow
from .toponym_placer import ToponymPlacer, limit_confidence

# The tagger saw no place in an untagged name, so the gazetteer and the context must leave little doubt.
_MIN_UNTAGGED_CONFIDENCE = 0.7
_UNTAGGED_SPAN_CONFIDENCE = 0.6


def place_untagged_names(window: ContextWindow, placer: ToponymPlacer, text: str) -> Iterator[Placement]:
    """Yield a placement for each whole name that the tagger missed, where it is very probably a place."""
    for toponym, start, end, form in window.implicit_toponyms:
        if form == "untagged":
            mention = _create_mention(text, start, end, "area", _UNTAGGED_SPAN_CONFIDENCE, window.language)
            placement = placer.place_toponym(mention, toponym)
            if placement.place and placement.place.confidence >= _MIN_UNTAGGED_CONFIDENCE:
                placement.role = classify_role(mention, text, window.language)
                yield limit_confidence(placement)


def place_embedded_names(
    window: ContextWindow, placer: ToponymPlacer, text: str, placements: list[Placement]
) -> Iterator[Placement]:
    """Yield a placement for each toponym inside another name, outside the window's own placed mentions."""
    spans = {(start, end): toponym for toponym, start, end, form in window.implicit_toponyms if form != "implied"}
    # By one sense per discourse, a toponym is also meant wherever else its name is written.
    toponyms = {text[start:end]: toponym for (start, end), toponym in spans.items()}
    for parsed in window.parsed_mentions:
        names = (part.text for part in parsed.mention.parts if part.text[:1].isupper())
        toponyms |= {name: parsed.area for name in names if parsed.area and normalize_cached(name) == parsed.area.name}
    pattern = re.compile(rf"(?<!\w){build_alternation(toponyms)}(?!\w)")
    for match in pattern.finditer(text, window.span.start, window.span.stop):
        if toponym := toponyms.get(match[0]):
            spans.setdefault(match.span(), toponym)
    taken = {offset for item in placements if item.place for offset in range(item.mention.start, item.mention.end)}
    for (start, end), toponym in spans.items():
        if taken.isdisjoint(range(start, end)):
            mention = _create_mention(text, start, end, "embedded", 1.0, window.language)
            if (placement := placer.place_toponym(mention, toponym)).place:
                taken.update(range(start, end))
                yield placement


def _create_mention(text: str, start: int, end: int, kind: Kind, confidence: float, language: Language) -> Mention:
    name, sentence = text[start:end], find_enclosing_sentence(text, start, end, language)
    return Mention(start, end, name, [Part("area", start, end, name)], kind, confidence, *sentence)
