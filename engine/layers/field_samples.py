"""Selects a layer's fields by the pattern of their names and by a sample of their values."""

from __future__ import annotations

import re
from collections.abc import Callable
from itertools import chain

from ..addresses.street_vocabulary import get_street_vocabulary
from ..text.name_tokens import tokenize_name
from .field_patterns import normalize_field_name

FieldMapping = dict[str, list[str]]
"""The fields of each field role. Their values are joined with spaces, except that each alias is a separate name."""
Columns = dict[str, list[str]]
"""The sampled values of each field, including blanks."""
ValueTest = Callable[[str], object]

MAJORITY_FRACTION = 0.6
MINORITY_FRACTION = 0.3
_MIN_DISTINCT_FRACTION = 0.8
_MIN_UNIFORM_FRACTION = 0.95

HOUSE_NUMBER = re.compile(r"-?[0-9]+(?:\.0+)?(?: ?[-/] ?[0-9]+)?[ -]?(?:[A-Za-z]|1/2)?")


class FieldSamples:
    def __init__(self, columns: Columns) -> None:
        self.columns = columns
        self._values = {name: [value for value in values if value] for name, values in columns.items()}

    def compute_fraction(self, name: str, test: ValueTest) -> float:
        """Return the fraction of the non-blank values of field `name` that pass `test`."""
        values = self._values[name]
        return sum(bool(test(value)) for value in values) / len(values) if values else 0.0

    def find_all(self, *patterns: str, test: ValueTest | None = None) -> list[str]:
        """Return the fields that match `patterns` and whose values mostly pass `test`, then any blank ones."""
        matches = [
            name for pattern in patterns for name in self.columns if re.fullmatch(pattern, normalize_field_name(name))
        ]
        passing = [
            name
            for name in dict.fromkeys(matches)
            if not test or self.compute_fraction(name, test) >= MAJORITY_FRACTION
        ]
        return sorted(dict.fromkeys([*passing, *filter(self.is_blank, matches)]), key=self.is_blank)

    def find_first(self, *patterns: str, test: ValueTest | None = None) -> list[str]:
        """Return the first result of `find_all`, as a list of at most one field."""
        return self.find_all(*patterns, test=test)[:1]

    def find_text_fields(self, *patterns: str) -> list[str]:
        """Return the non-blank text fields that match `patterns`. For each pattern, the most varied comes first."""
        ranked = [
            sorted(self.find_all(pattern, test=has_letters), key=self.count_distinct, reverse=True)
            for pattern in patterns
        ]
        return self.drop_blank(list(dict.fromkeys(chain(*ranked))))

    def drop_blank(self, names: list[str]) -> list[str]:
        return [name for name in names if not self.is_blank(name)]

    def is_blank(self, name: str) -> bool:
        return not self._values[name]

    def count_distinct(self, name: str) -> int:
        return len(set(self._values[name]))

    def is_enumeration(self, name: str, test: ValueTest) -> bool:
        """Return whether nearly all values pass `test`, and more than one distinct value does."""
        passing_values = set(filter(test, self._values[name]))
        return len(passing_values) > 1 and self.compute_fraction(name, test) >= _MIN_UNIFORM_FRACTION

    def is_distinct(self, name: str) -> bool:
        return self.count_distinct(name) >= _MIN_DISTINCT_FRACTION * len(self._values[name])

    def is_contained_in(self, part: str, whole: str) -> bool:
        """Return whether field `whole` already has the words of field `part`, as a full street name has its type."""
        pairs = [pair for pair in zip(self.columns[part], self.columns[whole], strict=True) if all(pair)]
        if not pairs:
            return self.compute_fraction(whole, has_street_type) >= MAJORITY_FRACTION
        contained_count = sum(_expand_tokens(value) <= _expand_tokens(whole_value) for value, whole_value in pairs)
        return contained_count >= MAJORITY_FRACTION * len(pairs)


def has_letters(value: str) -> bool:
    return any(character.isalpha() for character in value)


def has_street_type(value: str) -> bool:
    """Return whether a word after the first is an unambiguous street type."""
    return not get_street_vocabulary().unambiguous_types.keys().isdisjoint(tokenize_name(value)[1:])


def _expand_tokens(value: str) -> set[str]:
    vocabulary = get_street_vocabulary()
    return {vocabulary.types.get(token) or vocabulary.directions.get(token, token) for token in tokenize_name(value)}
