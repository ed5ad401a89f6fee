"""Formats the names of addresses, blocks and segments in a locale."""

from __future__ import annotations

from ..languages import get_language
from .address_locale import AddressLocale


def format_address(number: str, street: str, locale: AddressLocale) -> str:
    return f"{number} {street}" if locale.number_precedes_street else f"{street} {number}"


def format_block(number: str, street: str, locale: AddressLocale) -> str:
    return _get_template("addresses.block_template", locale).format(number=number, street=street)


def format_segment(street: str, start: str, end: str, locale: AddressLocale) -> str:
    return _get_template("addresses.segment_template", locale).format(street=street, start=start, end=end)


def _get_template(key: str, locale: AddressLocale) -> str:
    return locale.language.get_value(key) or get_language().get_value(key)
