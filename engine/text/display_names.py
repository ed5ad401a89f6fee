"""Restores mixed case to names that a source stores in capitals."""

from __future__ import annotations

import re
from functools import cache

from ..languages import Language, get_language

_WORD = re.compile(r"[^\W\d_]+(?:'S\b)?")


def format_display_name(name: str, language: Language | None = None) -> str:
    """Return `name` with single spaces and, if it is all capitals, in mixed case: "N 52nd St NW"."""
    upper_case_words, lower_case_words = _load_case_exceptions(language or get_language())

    def convert_case(match: re.Match[str]) -> str:
        word = match[0]
        is_ordinal_suffix = name[match.start() - 1 : match.start()].isdigit() and len(word) > 1
        if is_ordinal_suffix or (match.start() and word.lower() in lower_case_words):
            return word.lower()
        is_route_code = len(word) == 2 and name.startswith(word) and name[2:].lstrip(" -").isdigit()
        return word if is_route_code or word.lower() in upper_case_words else word.capitalize()

    return " ".join((_WORD.sub(convert_case, name) if name.isupper() else name).split())


@cache
def _load_case_exceptions(language: Language) -> tuple[frozenset[str], frozenset[str]]:
    return language.get_words("names.upper_case_words"), language.get_words("names.lower_case_words")
