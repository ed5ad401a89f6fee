"""Classifies a mention by its parts and the words that link them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache

from ..core.records import Kind, Part
from ..languages import Language, build_alternation, list_languages


def classify_mention(text: str, parts: Sequence[Part]) -> Kind:
    """Return the most precise kind that `parts` specify. `text` is the mention's text, in any language."""
    labels = [part.label for part in parts]
    street_count = labels.count("street")
    if not labels:
        return "area"
    if labels[0] == "offset":
        return "offset"
    if (street_count and "number" in labels) or (street_count > 1 and labels[0] != "venue"):
        return classify_street_parts(text, parts)
    if "venue" in labels and labels[0] != "street":
        return "venue"
    if street_count:
        return "street"
    if "offset" in labels:
        return "offset"
    if "postcode" in labels:
        return "postcode"
    return "natural" if labels[0] == "natural" else "area"


def classify_street_parts(text: str, parts: Sequence[Part]) -> Kind:
    """Return the kind that the number and street parts specify, ignoring any venue."""
    labels = [part.label for part in parts]
    if "number" in labels:
        trigger, pattern = _compile_block_patterns()
        text = text.lower()
        return "block" if trigger.search(text) and pattern.search(text) else "address"
    if labels.count("street") < 2:
        return "street"
    # Only the words between the parts count: "Entre Ríos" is a street name.
    for part in parts:
        text = text.replace(part.text, " ", 1)
    return "segment" if _compile_segment_pattern().search(text.lower()) else "intersection"


def build_block_word_pattern(language: Language) -> str:
    """Return a pattern for a block word that does not begin a street name, as it does in "12 Block Island Road"."""
    name_words = language.get_alternation("addresses.block_name_words")
    block_word = language.get_alternation("addresses.block_words")
    return rf"(?:(?<=00\s){block_word}\b|{block_word}\b(?!\s+{name_words}\b))"


@cache
def _compile_block_patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Return a fast pattern that every block matches, and the exact one. Both take lower-case text."""
    block_words = [word for language in list_languages() for word in language.get_list("addresses.block_words")]
    patterns = [r"\b\d+(?:xx|00s)\b"]
    for language in list_languages():
        if not language.get_list("addresses.block_words"):
            continue
        numbers = (*language.get_list("addresses.first_block_words"), *language.get_list("numerals.hundreds"))
        block_word = build_block_word_pattern(language)
        patterns.append(rf"(?:\d|\bxx|\b{build_alternation(numbers)})[\s-]*{block_word}")
        patterns.append(rf"\b{block_word} \d+00\b")
        patterns.append(rf"\b{block_word} {language.get_alternation('addresses.block_prepositions')}\b")
    return re.compile(build_alternation(["xx", "00s", *block_words])), re.compile("|".join(patterns))


@cache
def _compile_segment_pattern() -> re.Pattern[str]:
    keys = ("addresses.segment_links", "addresses.segment_end_links")
    links = [link for language in list_languages() for key in keys for link in language.get_list(key)]
    return re.compile(rf"\b{build_alternation(links)}\b")
