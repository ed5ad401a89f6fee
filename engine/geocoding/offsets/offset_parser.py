"""Parses the words of an offset into distances and bearings."""

from __future__ import annotations

import re
from functools import cache, lru_cache
from typing import NamedTuple

from ...languages import Language, build_alternation, list_languages
from ...text.normalization import fold_text

MILE_M = 1609.344
COMPASS_POINTS = ("N", "NNE", "NE", "ENE", "E", "ESE", "SE", "SSE", "S", "SSW", "SW", "WSW", "W", "WNW", "NW", "NNW")
_MAX_DISTANCE_M = 5_000_000
# A travel time is converted at the straight-line speed of a drive or a walk.
_DRIVING_M_PER_HOUR, _WALKING_M_PER_HOUR = 70_000, 4000
_TIME_UNITS = {"hour": 1.0, "minute": 1 / 60}
_LENGTH_UNITS_M = {
    "mile": MILE_M, "kilometer": 1000.0, "meter": 1.0, "yard": 0.9144, "foot": 0.3048, "nautical": 1852.0,
    "block": 130.0,
}  # fmt: skip
_FRACTION_SIGNS = {"½": 0.5, "¼": 0.25, "¾": 0.75}
_TOKEN = re.compile(
    r"[0-9]{1,3}(?:[,.][0-9]{3})+(?![0-9])|[0-9]{1,3}/[1-9][0-9]?|[0-9]{0,6}[.,]?[0-9]{1,6}|[½¼¾]|[^\W\d_½¼¾]+"
    r"|(?<=[0-9])[-–](?=[0-9]+(?![0-9/]))"
)
_BRACKETS = re.compile(r"\([^()]*\)?")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(?:[,.][0-9]{3})+")
_OFFSET_CACHE_SIZE = 1024


class Leg(NamedTuple):
    distance_m: float
    bearing: float | None
    """Clockwise from north, or None for "two miles from"."""


class Offset(NamedTuple):
    legs: tuple[Leg, ...]
    is_travel_time: bool = False


class OffsetVocabulary(NamedTuple):
    """The `offsets` table of a language file."""

    units: dict[str, str]
    default_unit: str
    has_thousands_period: bool
    directions: dict[str, str]
    direction: re.Pattern[str]
    amounts: dict[str, float]
    factors: dict[str, float]
    fractions: dict[str, float]
    sum_words: frozenset[str]
    range_words: frozenset[str]
    anchor_words: frozenset[str]
    filler_words: frozenset[str]
    walking_words: frozenset[str]

    def parse_direction(self, word: str) -> str:
        """Return the compass letters of `word`, or an empty string if it is not a direction."""
        pieces = self.direction.findall(word)
        is_direction = len(pieces) <= len("NNE") and "".join(pieces) == word
        return "".join(self.directions[piece] for piece in pieces).upper() if is_direction else ""

    def is_amount(self, word: str) -> bool:
        is_numeral = word[-1] in "0123456789" or word in _FRACTION_SIGNS
        return is_numeral or word in self.amounts or word in self.factors or word in self.fractions


@cache
def load_vocabulary(language: Language) -> OffsetVocabulary:
    directions = language.get_synonyms("offsets.directions")
    return OffsetVocabulary(
        language.get_synonyms("offsets.units"),
        language.get_value("offsets.default_unit"),
        language.get_value("offsets.has_thousands_period"),
        directions,
        re.compile(build_alternation(directions)),
        language.get_value("offsets.amounts"),
        language.get_value("offsets.factors"),
        language.get_value("offsets.fractions"),
        *(language.get_words(f"offsets.{key}_words") for key in ("sum", "range", "anchor", "filler", "walking")),
    )


@lru_cache(_OFFSET_CACHE_SIZE)
def parse_offset(text: str, language: Language) -> Offset | None:
    """Parse `text` in `language` or, if that finds no direction, in the other languages if they agree on one.

    A range is read as its midpoint.
    """
    # Brackets hold a conversion to other units.
    words = [_normalize_token(token) for token in _TOKEN.findall(_BRACKETS.sub(" ", text))]
    offset = _parse_words(words, language)
    if offset and offset.legs[0].bearing is not None and _has_unit(words, language):
        return offset
    # The German vocabulary also has the "nord" of "10 km au nord-est", but the French one covers more words.
    known_counts = {other: _count_known_words(words, other) for other in list_languages() if _has_unit(words, other)}
    max_count = max(known_counts.values(), default=0)
    others = {_parse_words(words, other) for other, count in known_counts.items() if count == max_count}
    directed = [other for other in others if other and other.legs[0].bearing is not None]
    return directed[0] if len(directed) == 1 else offset


def _has_unit(words: list[str], language: Language) -> bool:
    return not load_vocabulary(language).units.keys().isdisjoint(words)


def _count_known_words(words: list[str], language: Language) -> int:
    vocabulary = load_vocabulary(language)
    return sum(word in vocabulary.filler_words or bool(vocabulary.parse_direction(word)) for word in words)


def _parse_words(words: list[str], language: Language) -> Offset | None:
    vocabulary = load_vocabulary(language)
    groups: list[list[str]] = [[]]
    has_direction = False
    for word in words:
        if has_direction and vocabulary.is_amount(word):
            groups.append([])
            has_direction = False
        groups[-1].append(word)
        is_after_amount = any(vocabulary.is_amount(other) or other in vocabulary.units for other in groups[-1])
        has_direction = has_direction or (is_after_amount and bool(vocabulary.parse_direction(word)))
    units = [vocabulary.units[word] for word in words if word in vocabulary.units]
    default_unit = units[0] if units else vocabulary.default_unit
    legs = [leg for group in groups if (leg := _parse_leg(group, default_unit, vocabulary))]
    if not legs or sum(leg.distance_m for leg in legs) >= _MAX_DISTANCE_M:
        return None
    return Offset((legs[0], *(leg for leg in legs[1:] if leg.bearing is not None)), default_unit in _TIME_UNITS)


def _parse_leg(words: list[str], default_unit: str, vocabulary: OffsetVocabulary) -> Leg | None:
    unit_index = next((index for index, word in enumerate(words) if word in vocabulary.units), len(words))
    unit = vocabulary.units[words[unit_index]] if unit_index < len(words) else default_unit
    bounds: list[list[str]] = [[]]
    for word in words[:unit_index]:
        if word in vocabulary.range_words or word in "-–":
            bounds.append([])
        else:
            bounds[-1].append(word)
    amounts = [amount for bound in bounds if (amount := _parse_amount(bound, unit, vocabulary))]
    if not unit or (not amounts and unit_index == len(words)):
        return None
    after_unit = words[unit_index + 1 :]
    amount = sum(amounts) / len(amounts) if amounts else 1.0
    if after_unit and after_unit[0] in vocabulary.sum_words:
        # "A mile and a half".
        amount += sum(1 / vocabulary.fractions[word] for word in after_unit[:3] if word in vocabulary.fractions)
    speed = _DRIVING_M_PER_HOUR if vocabulary.walking_words.isdisjoint(words) else _WALKING_M_PER_HOUR
    unit_m = speed * _TIME_UNITS[unit] if unit in _TIME_UNITS else _LENGTH_UNITS_M[unit]
    # A lone letter may be a word, as the "s" of "an hour's drive" is.
    directions = [word for word in after_unit or words if vocabulary.parse_direction(word)]
    point = "".join(map(vocabulary.parse_direction, [word for word in directions if len(word) > 1] or directions))
    bearing = COMPASS_POINTS.index(point) * 360 / len(COMPASS_POINTS) if point in COMPASS_POINTS else None
    return Leg(amount * unit_m, bearing)


def _parse_amount(words: list[str], unit: str, vocabulary: OffsetVocabulary) -> float:
    total = term = 0.0
    for word in words:
        if word in vocabulary.factors:
            total, term = 0.0, (total + term or 1.0) * vocabulary.factors[word]
        elif word in vocabulary.fractions:
            term = (term or 1.0) / vocabulary.fractions[word]
        elif word in vocabulary.sum_words:
            total, term = total + term, 0.0
        else:
            term += (
                vocabulary.amounts.get(word)
                or _FRACTION_SIGNS.get(word)
                or _parse_numeral(word, unit == "meter" or vocabulary.has_thousands_period)
            )
    return total + term


def _parse_numeral(word: str, has_thousands_period: bool) -> float:
    if word[-1] not in "0123456789":
        return 0.0
    if "/" in word:
        numerator, denominator = word.split("/")
        return int(numerator) / int(denominator)
    if _THOUSANDS.fullmatch(word) and ("," in word or has_thousands_period or word.count(".") > 1):
        return float(re.sub(r"[,.]", "", word))
    return float(word.replace(",", "."))


def _normalize_token(token: str) -> str:
    return token.lower() if token.isascii() or token in _FRACTION_SIGNS else fold_text(token.lower()) or token
