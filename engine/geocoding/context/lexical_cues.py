"""Lexical cues in and around a mention that constrain its toponyms."""

from __future__ import annotations

import re
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from ...core.records import Part
from ...languages import Language, build_alternation
from ...text.normalization import normalize_cached

_LOOK_BEHIND, _LOOK_AHEAD = 16, 80
_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
_HIERARCHY_SEPARATOR = re.compile(r"\s*[:/>]\s*")
_FOLLOWING_ABBREVIATION = re.compile(r", ((?:[A-Z]\. ?)?[A-Z][a-z]{0,4}\.|[A-Z]{2}\b)")


class _Cues(NamedTuple):
    county_nouns: dict[str, str]
    county_after: re.Pattern[str]
    conjunctions: tuple[str, ...]
    proximity: re.Pattern[str]
    district_after: re.Pattern[str]
    district_before: re.Pattern[str]
    possessive: re.Pattern[str]
    name_prefix: re.Pattern[str]


@cache
def _compile_cues(language: Language) -> _Cues:
    county_nouns = language.get_synonyms("toponyms.county_nouns")
    conjunction = language.get_alternation("toponyms.conjunctions")
    return _Cues(
        county_nouns,
        re.compile(
            rf"(?P<others>(?:(?:,|,? {conjunction}) [A-Z][\w.]*(?: [A-Z]\w*)?){{0,6}})"
            rf" (?P<noun>(?i:{build_alternation(county_nouns)}))\b"
        ),
        tuple(f" {word} " for word in language.get_list("toponyms.conjunctions")),
        re.compile(rf"\b{language.get_pattern('toponyms.proximity_pattern')}\b"),
        re.compile(language.get_pattern("toponyms.district_after_pattern")),
        re.compile(rf"{language.get_pattern('toponyms.district_before_pattern')}$"),
        re.compile(rf"{language.get_pattern('toponyms.possessive_pattern')} "),
        re.compile(rf"^{language.get_pattern('toponyms.name_prefix_pattern')}"),
    )


def get_part_names(parts: list[Part], text: str, language: Language) -> tuple[str, ...]:
    """Return the normalized names of `parts`, finest first where the separators show the order."""
    cues = _compile_cues(language)
    names = [_get_part_name(part, text, cues) for part in parts]
    if len(parts) > 1 and cues.possessive.match(text, parts[0].end):
        names.append(names.pop(0))
    elif (len(parts) > 1 and ":" in text[parts[0].end : parts[1].start]) or _is_path(parts, text):
        names.reverse()
    return tuple(filter(None, names))


def split_camel_case(text: str) -> str:
    return _CAMEL_CASE_BOUNDARY.sub(" ", text)


def find_county_noun(part: Part, text: str, language: Language) -> str:
    """Return the singular of the noun that follows `part`, or that it shares in "Bucks and Montgomery counties"."""
    cues = _compile_cues(language)
    match = cues.county_after.match(text, part.end, part.end + _LOOK_AHEAD)
    if not match:
        return ""
    singular = cues.county_nouns.get(match["noun"].lower(), "")
    if singular == match["noun"].lower():
        return "" if match["others"] else singular
    return singular if match["others"] or _ends_list(part, text, cues) else ""


def list_parts_before_proximity(parts: list[Part], text: str, language: Language) -> list[Part]:
    """Return the parts before a word such as "near", after which a name need not contain them, or an empty list."""
    proximity = _compile_cues(language).proximity
    for count, (part, following) in enumerate(pairwise(parts), start=1):
        if proximity.search(text, part.end, following.start):
            return parts[:count]
    return []


def is_called_district(part: Part, text: str, language: Language) -> bool:
    cues = _compile_cues(language)
    return bool(
        cues.district_after.match(text, part.end)
        or cues.district_before.search(text, max(0, part.start - _LOOK_BEHIND), part.start)
    )


def find_following_abbreviation(text: str, end: int) -> str:
    """Return, as written, an abbreviation after `end` that may be a state that the tagger left outside the mention."""
    match = _FOLLOWING_ABBREVIATION.match(text, end)
    return match[1] if match else ""


def _get_part_name(part: Part, text: str, cues: _Cues) -> str:
    """In "Bucks and Indiana counties" the last name is a county, but in "Indiana counties" it is a state."""
    name = cues.name_prefix.sub("", part.text)
    if text[part.start - 1 : part.start] == "#" or name.startswith("#"):
        name = split_camel_case(name)
    stem, _, noun = name.rpartition(" ")
    if stem and (singular := cues.county_nouns.get(noun.lower())) and singular != noun.lower():
        name = f"{stem} {singular}" if _ends_list(part, text, cues) else stem if noun.islower() else name
    return normalize_cached(name)


def _is_path(parts: list[Part], text: str) -> bool:
    """Return whether the parts are written as "Nepal / Bagmati / Bhaktapur"."""
    return len(parts) > 2 and all(_HIERARCHY_SEPARATOR.fullmatch(text, a.end, b.start) for a, b in pairwise(parts))


def _ends_list(part: Part, text: str, cues: _Cues) -> bool:
    return text.endswith(cues.conjunctions, 0, part.start)
