"""Recognizes the values that people and programs write for "no value", in any supported language."""

from __future__ import annotations

from functools import cache

from ..languages import list_languages


def is_null_value(text: str) -> bool:
    """Return whether `text` is blank or means "no value" in any field, as "N/A" does."""
    value = text.strip().casefold()
    return not value or value in _load_values("cells.null_values")


def is_placeholder(text: str) -> bool:
    """Return whether `text` is a null value or a non-answer such as "other". "NA" is one, though it is also a code."""
    return is_null_value(text) or text.strip().casefold() in _load_values("cells.placeholders")


@cache
def _load_values(key: str) -> frozenset[str]:
    return frozenset(value.casefold() for language in list_languages() for value in language.get_list(key))
