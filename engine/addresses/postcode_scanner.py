"""Finds the postcodes that are recognizable without context, which the tagger misses in text that has none."""

from __future__ import annotations

import re
from bisect import bisect_left
from functools import cache

from ..core.records import Mention, Part
from ..languages import Language, list_countries
from ..text.sentences import find_enclosing_sentence

_CONFIDENCE = 0.9
_TRIGGER = re.compile("[A-Z][A-Z]?[0-9][A-Z0-9]? [0-9]")
"""The start of every standalone postcode. A pattern that starts with a character set skips other text quickly."""


def add_postcode_mentions(text: str, mentions: list[Mention], language: Language) -> list[Mention]:
    """Return the sorted `mentions`, and a mention for each standalone postcode that overlaps none of them."""
    added = []
    pattern = _compile_standalone_postcodes()
    for match in filter(None, (pattern.match(text, trigger.start()) for trigger in _TRIGGER.finditer(text))):
        start, end = match.span()
        previous_index = bisect_left(mentions, end, key=lambda mention: mention.start) - 1
        if previous_index < 0 or mentions[previous_index].end <= start:
            sentence = find_enclosing_sentence(text, start, end, language)
            parts = [Part("postcode", start, end, match[0])]
            added.append(Mention(start, end, match[0], parts, "postcode", _CONFIDENCE, *sentence))
    return sorted([*mentions, *added], key=lambda mention: mention.start) if added else mentions


@cache
def _compile_standalone_postcodes() -> re.Pattern[str]:
    key = "addresses.standalone_postcode_pattern"
    patterns = [country.get_pattern(key) for country in list_countries() if country.get_value(key)]
    return re.compile(rf"(?<![\w/-])(?:{'|'.join(patterns)})(?![\w/-])")
