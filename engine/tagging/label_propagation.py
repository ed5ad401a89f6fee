"""Tags the other occurrences, in one text, of an area name that was tagged with high confidence.

The network reads one sentence at a time, so it misses "a Chiefland man" even after "in Chiefland" has occurred.
"""

from __future__ import annotations

import re
from functools import cache

from ..core.records import Mention, Part
from ..languages import Language, get_language
from ..text.sentences import find_enclosing_sentence

MIN_SOURCE_CONFIDENCE = 0.8
PROPAGATED_CONFIDENCE = 0.75
MIN_NAME_LENGTH = 4
_LOOKBEHIND_LENGTH = 30

_CAPITAL = "[A-ZÀ-ÖØ-Þ]"
_CAPITALIZED_WORD = rf"{_CAPITAL}(?:\.(?= {_CAPITAL})|[\w-]+)"


class _NamePatterns:
    def __init__(self, language: Language) -> None:
        article = language.get_alternation("propagation.articles")
        speech_verb = language.get_alternation("propagation.speech_verbs")
        self.capitalized_phrase = re.compile(rf"\b(?!{article} ){_CAPITALIZED_WORD}(?: {_CAPITALIZED_WORD})*")
        self.longer_name_prefix = re.compile(rf"{_CAPITAL}\w+ {language.get_alternation('propagation.name_links')} $")
        self.person_suffix = re.compile(rf" {speech_verb}\b|, \d\d,")
        self.person_prefixes = tuple(f"{verb} " for verb in language.get_list("propagation.speech_verbs")[:1])


_compile_name_patterns = cache(_NamePatterns)


def propagate_labels(text: str, mentions: list[Mention], language: Language | None = None) -> list[Mention]:
    """Return `mentions` and the other occurrences of their area names, except names that `text` uses for a person."""
    source_mentions = (mention for mention in mentions if mention.confidence >= MIN_SOURCE_CONFIDENCE)
    areas = (part for mention in source_mentions for part in mention.parts if part.label == "area")
    area_names = {part.text.lower() for part in areas if len(part.text) >= MIN_NAME_LENGTH}
    if not area_names:
        return mentions
    language = language or get_language()
    patterns = _compile_name_patterns(language)
    occurrences, person_names = [], set()
    gap_starts = [0, *(mention.end for mention in mentions)]
    gap_ends = [*(mention.start for mention in mentions), len(text)]
    for start, end in zip(gap_starts, gap_ends, strict=True):
        for phrase in patterns.capitalized_phrase.finditer(text, start, end):
            name = phrase[0].lower()
            if name not in area_names:
                person_names.add(name.rpartition(" ")[2])
            elif patterns.person_suffix.match(text, phrase.end()) or text.endswith(
                patterns.person_prefixes, 0, phrase.start()
            ):
                person_names.add(name)
            elif not _is_in_longer_name(text, *phrase.span(), patterns):
                occurrences.append(phrase)
    added = [
        _create_mention(text, *phrase.span(), language)
        for phrase in occurrences
        if phrase[0].lower() not in person_names
    ]
    return sorted([*mentions, *added], key=lambda mention: mention.start)


def _is_in_longer_name(text: str, start: int, end: int, patterns: _NamePatterns) -> bool:
    precedes_capital = text[end : end + 1] == " " and text[end + 1 : end + 2].isupper()
    return precedes_capital or bool(patterns.longer_name_prefix.search(text, max(0, start - _LOOKBEHIND_LENGTH), start))


def _create_mention(text: str, start: int, end: int, language: Language) -> Mention:
    name = text[start:end]
    parts = [Part("area", start, end, name)]
    sentence = find_enclosing_sentence(text, start, end, language)
    return Mention(start, end, name, parts, "area", PROPAGATED_CONFIDENCE, *sentence)
