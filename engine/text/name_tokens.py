"""Splits a street or venue name into normalized tokens, with numerals as digits."""

from __future__ import annotations

import re
from functools import cache

from ..languages import Language, get_language
from .normalization import NORMALIZER_VERSION, WORD_PATTERN, fold_text

_MIN_COMPOUND_NUMBER = 20


class _TokenRules:
    def __init__(self, language: Language) -> None:
        numerals = language.get_synonyms("numerals.cardinals") | language.get_synonyms("numerals.ordinals")
        self.number_values = {word: int(digits) for word, digits in numerals.items() if word != digits}
        self.hundreds = language.get_words("numerals.hundreds")
        self.conjunction = language.get_value("names.conjunction")
        self.min_value_before_conjunction = language.get_value("numerals.min_value_before_conjunction")
        self.numeral = re.compile(f"0*([0-9]+){language.get_alternation('numerals.ordinal_suffixes')}?")
        self.has_elision = bool(language.get_list("names.elided_words"))
        self.elision = re.compile(rf"\b({language.get_alternation('names.elided_words')})['’`´]", re.IGNORECASE)
        self.spelling_rules = [(re.compile(old), new) for old, new in language.get_value("names.spelling_rules")]


_load_token_rules = cache(_TokenRules)


def tokenize_name(
    text: str, language: Language | None = None, normalizer_version: int = NORMALIZER_VERSION
) -> list[str]:
    """Return the folded words of `text`. Spelled and ordinal numbers become digits: "Twenty-First" is "21"."""
    rules = _load_token_rules(language or get_language())
    if rules.has_elision:
        text = rules.elision.sub(r"\1 ", text)
    tokens: list[str] = []
    spelled_value = 0
    for word in WORD_PATTERN.findall(fold_text(text, normalizer_version)):
        if word in rules.number_values:
            value = rules.number_values[word]
            is_compound = spelled_value >= _MIN_COMPOUND_NUMBER and spelled_value % (10 if value < 10 else 100) == 0
            spelled_value = int(tokens.pop()) + value if is_compound else value
            tokens.append(str(spelled_value))
        elif spelled_value and word in rules.hundreds:
            spelled_value *= 100
            tokens[-1] = str(spelled_value)
        elif not (word == rules.conjunction and 0 < rules.min_value_before_conjunction <= spelled_value):
            spelled_value = 0
            numeral = word[0].isdigit() and rules.numeral.fullmatch(word)
            tokens.append(numeral[1] if numeral else word)
    return tokens


def normalize_spelling(token: str, language: Language) -> str:
    """Return the form that `token` shares with its spelling variants, such as "Muehle" with "Mühle"."""
    for pattern, replacement in _load_token_rules(language).spelling_rules:
        token = pattern.sub(replacement, token)
    return token
