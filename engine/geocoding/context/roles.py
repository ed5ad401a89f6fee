"""Classifies why a text mentions a place."""

from __future__ import annotations

import re
from functools import cache
from typing import NamedTuple

from ...core.records import AREAL_KINDS, Mention, Role
from ...languages import Language

_LOOK_BEHIND = 56
_LOCATIVE_LOOK_BEHIND = 24
_EVENT_WINDOW = 200
_SENTENCE_BREAK = re.compile(r"(?:^|[\n.!?:|)”\"]|\d{4}|[AP]M)\s*$")
_DATELINE_END = re.compile(
    r"\.?(?:, (?:[A-Z][a-z]+\.? \d{1,2}|\d{1,2}\.?(?: [\w.]+){0,2}))?"
    r" ?(?:\([^()\n]{1,30}\)\.? ?[-–—―:]?|[–—―]|--|- |:\s)"
)


class _Cues(NamedTuple):
    residence_before: re.Pattern[str]
    residence_after: re.Pattern[str]
    destination_before: re.Pattern[str]
    institution: re.Pattern[str]
    event: re.Pattern[str]
    locative: re.Pattern[str]


@cache
def _compile_cues(language: Language) -> _Cues:
    preposition, article = (language.get_alternation(f"roles.{key}") for key in ("locative_prepositions", "articles"))
    return _Cues(
        re.compile(rf"{language.get_pattern('roles.residence_before_pattern')}$"),
        re.compile(language.get_pattern("roles.residence_after_pattern")),
        re.compile(rf"{language.get_pattern('roles.destination_before_pattern')}$"),
        re.compile(language.get_pattern("roles.institution_pattern"), re.IGNORECASE),
        re.compile(rf"\W{language.get_pattern('roles.event_pattern')}"),
        re.compile(rf"(?<!\w){preposition} (?:{article} ?)?#?$", re.IGNORECASE),
    )


def classify_role(mention: Mention, text: str, language: Language) -> Role:
    """Return the role that the adjacent words give `mention`. A street with no other cue is a scene."""
    cues = _compile_cues(language)
    before = text[max(0, mention.start - _LOOK_BEHIND) : mention.start]
    if mention.kind == "area" and _is_dateline(mention, text, before):
        return "dateline"
    if mention.kind in ("venue", "area") and cues.destination_before.search(before):
        return "destination"
    if cues.residence_before.search(before) or cues.residence_after.match(text, mention.end):
        return "residence"
    if mention.kind not in ("venue", *AREAL_KINDS) or mention.kind == "offset":
        return "scene"
    if is_locative(mention, text, language) and has_event_word(mention, text, language):
        return "scene"
    return "destination" if mention.kind == "venue" and cues.institution.search(mention.text) else "other"


def is_locative(mention: Mention, text: str, language: Language) -> bool:
    """Return whether a preposition locates something at `mention`, as opposed to "Washington said"."""
    start = max(0, mention.start - _LOCATIVE_LOOK_BEHIND)
    return bool(_compile_cues(language).locative.search(text, start, mention.start))


def has_event_word(mention: Mention, text: str, language: Language) -> bool:
    """Return whether the sentence reports an event near `mention`."""
    before = text[max(mention.sentence_start, mention.start - _EVENT_WINDOW) : mention.start]
    after = text[mention.end : min(mention.sentence_end, mention.end + _EVENT_WINDOW // 4)]
    # This is several times faster than a case-insensitive search from each word boundary.
    return bool(_compile_cues(language).event.search(f" {before}|{after}".lower()))


def _is_dateline(mention: Mention, text: str, before: str) -> bool:
    end = _DATELINE_END.match(text, mention.end)
    if not end or not _SENTENCE_BREAK.search(before):
        return False
    is_upper_case = mention.text.partition(",")[0].isupper()
    return is_upper_case or (end[0].rstrip()[-1] not in ":)" and before.rstrip(" ")[-1:] in ("", "\n", "."))
