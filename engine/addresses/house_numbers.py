"""Parses house numbers: 221B, 4700-10 (a range of houses) and 89-40 (one house, in Queens)."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from .address_locale import DEFAULT_LOCALE, AddressLocale

_NUMBER = re.compile(r"(?<![0-9])([0-9]{1,7})(?:\s*[-–]\s*([0-9]{1,7}))?(?![0-9])(?: ?([a-z])\b)?")
_FRACTION = re.compile(r"[0-9] [13]/[24]$")
"""In "244 1/2" the slash does not follow a unit number."""
_MASK = "xx"
_MASKED_DIGIT = re.compile(r"(?<=[0-9x])x(?=x*\b)")
_THOUSANDS_SEPARATOR = re.compile(r"(?<=[0-9])(?:[, ]|\.(?!000))(?=[0-9]{3}$)")


class HouseNumber(NamedTuple):
    first: int
    second: str = ""
    """The digits after a hyphen."""
    letter: str = ""

    @property
    def joined(self) -> int:
        """The value if the hyphen is part of the number: 89-40 is 8940."""
        return int(f"{self.first}{self.second:0>2}") if self.second else self.first

    @property
    def last(self) -> int:
        """The upper bound if the hyphen marks a range: 4700-10 ends at 4710."""
        first_digits = str(self.first)
        return int(first_digits[: max(0, len(first_digits) - len(self.second))] + self.second)

    @property
    def is_span(self) -> bool:
        """Whether the hyphen can mark a range, which ascends and keeps its parity."""
        return bool(self.second) and self.last > self.first and (self.last - self.first) % 2 == 0


@lru_cache(maxsize=1 << 14)
def parse_house_number(text: str, locale: AddressLocale = DEFAULT_LOCALE) -> HouseNumber | None:
    text = text.strip().lower()
    if text.isalpha() and (text == _MASK or text in locale.language.get_list("addresses.first_block_words")):
        return HouseNumber(0)
    if "/" in text and locale.country.get_value("source_data.unit_precedes_number") and not _FRACTION.search(text):
        text = text.rpartition("/")[2]
    if text.endswith(_MASK):
        text = _MASKED_DIGIT.sub("0", text)
    match = _NUMBER.search(_THOUSANDS_SEPARATOR.sub("", text)) or _NUMBER.search(" ".join(locale.tokenize_name(text)))
    return HouseNumber(int(match[1]), match[2] or "", match[3] or "") if match else None
