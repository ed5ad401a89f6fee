"""Stores the locale in which a local gazetteer's street and venue keys were built."""

from __future__ import annotations

from ..addresses.address_locale import DEFAULT_LOCALE, AddressLocale
from ..core.errors import InputError
from ..languages import list_language_codes
from .reader import Gazetteer
from .schema import Setting

_VERSION_1_LOCALE = AddressLocale(normalizer_version=1)


def encode_locale(locale: AddressLocale) -> dict[str, str]:
    return {"language": locale.language_code, "country": locale.country_code}


def read_locale(gazetteer: Gazetteer) -> AddressLocale:
    if gazetteer.get_setting(Setting.LOCAL_VERSION) == 1:
        return _VERSION_1_LOCALE
    match gazetteer.get_setting(Setting.ADDRESS_LOCALE):
        case None:
            return DEFAULT_LOCALE
        case {"language": str(language_code), "country": str(country_code)} if language_code in list_language_codes():
            return AddressLocale(language_code, country_code)
        case stored:
            raise InputError(
                f"{gazetteer.path} has the unsupported locale {stored!r}. Upgrade Placelens, or build it again."
            )
