"""Typed access, by "table.key", to the values of a language file or a country file."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

NEVER_MATCHES = "(?!)"


def build_alternation(phrases: Iterable[str]) -> str:
    """Return a non-capturing regular expression for any of `phrases`, longest first. A space matches any whitespace."""
    ordered = sorted(set(phrases), key=lambda phrase: (-len(phrase), phrase))
    escaped = (r"\s+".join(map(re.escape, phrase.split(" "))) for phrase in ordered)
    return f"(?:{'|'.join(escaped)})" if ordered else NEVER_MATCHES


def build_synonym_map(groups: str) -> dict[str, str]:
    """Map each word of each comma-separated group to the group's first word: "street st, road rd"."""
    return {word: words[0] for words in map(str.split, groups.split(",")) for word in words}


@dataclass(frozen=True, eq=False)
class DataTables:
    """The tables of one TOML file.

    Instances hash by identity, so `functools.cache` on a function that takes one compiles its patterns once per file.
    The getters convert on every call: use them inside such a function, not in a loop.
    """

    code: str
    values: Mapping[str, Any] = field(repr=False)
    """Every value by "table.key". The registry has filled in the keys that the file omits."""

    def get_value(self, key: str) -> Any:
        """Return the TOML value of `key` unchanged: a number, a Boolean, a template or an inline table."""
        return self.values[key]

    def get_list(self, key: str) -> tuple[str, ...]:
        """Return the items of an array, or the whitespace-separated words of a string, in file order."""
        value = self.values[key]
        return tuple(value.split() if isinstance(value, str) else value)

    def get_words(self, key: str) -> frozenset[str]:
        """Return the items of `get_list` as a set."""
        return frozenset(self.get_list(key))

    def get_synonyms(self, key: str) -> dict[str, str]:
        """Return the `build_synonym_map` of the string at `key`."""
        return build_synonym_map(self.values[key])

    def get_alternation(self, key: str) -> str:
        """Return a regular expression that matches any item of `get_list` literally, and nothing if there is none."""
        return build_alternation(self.get_list(key))

    def get_pattern(self, key: str) -> str:
        """Return the regular expression stored at `key` as a non-capturing group. An empty one matches nothing."""
        return f"(?:{self.values[key]})" if self.values[key] else NEVER_MATCHES
