"""Place names in the supported languages, and the languages and scripts of each country."""

import gettext
import unicodedata
from collections import defaultdict
from functools import cache
from typing import Any
from xml.etree import ElementTree

from babel.core import get_global
from babel.languages import get_official_languages

from .sources import Sources

LANGUAGES = ("en", "de", "es", "fr", "it", "nl", "pt")
# The first word of the Unicode character names of each ISO 15924 script that differs from its CLDR name.
_SCRIPT_PREFIXES = {
    "Arab": "ARABIC", "Armn": "ARMENIAN", "Beng": "BENGALI", "Cyrl": "CYRILLIC", "Deva": "DEVANAGARI",
    "Ethi": "ETHIOPIC", "Geor": "GEORGIAN", "Grek": "GREEK", "Hans": "CJK", "Hant": "CJK", "Hebr": "HEBREW",
    "Jpan": "CJK", "Khmr": "KHMER", "Kore": "HANGUL", "Laoo": "LAO", "Mymr": "MYANMAR", "Sinh": "SINHALA",
    "Taml": "TAMIL", "Thaa": "THAANA", "Thai": "THAI", "Tibt": "TIBETAN",
}  # fmt: skip


@cache
def get_local_languages(country_code: str) -> tuple[str, ...]:
    """Return the country's official languages, without script subtags."""
    return tuple(dict.fromkeys(tag.partition("_")[0] for tag in get_official_languages(country_code, de_facto=True)))


@cache
def _get_script_prefixes(country_code: str) -> tuple[str, ...]:
    subtags = get_global("likely_subtags")
    scripts = {subtags[language].split("_")[1] for language in get_local_languages(country_code) if language in subtags}
    return tuple(_SCRIPT_PREFIXES[script] for script in sorted(scripts) if script in _SCRIPT_PREFIXES)


def is_in_local_script(name: str, country_code: str) -> bool:
    """Return whether `name` starts with a letter of a non-Latin script that is official in the country."""
    return bool(name) and unicodedata.name(name[0], "").startswith(_get_script_prefixes(country_code))


def get_natural_earth_names(row: dict[str, Any]) -> dict[str, str]:
    return {language: row.get(f"name_{language}") or "" for language in LANGUAGES if language != "en"}


class Translations:
    """Each method returns one name for each supported or local language that has one."""

    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._get_catalog = cache(self._read_catalog)
        self._get_subdivisions = cache(self._read_subdivisions)

    def get_geonames_names(self, key: int | str, country_code: str) -> dict[str, str]:
        """`key` is a town's GeoNames id, or a province's code such as "IT.09"."""
        names = {code: self._get_catalog(code).gettext(str(key)) for code in _list_languages(country_code)}
        return {language: name for language, name in names.items() if name != str(key)}

    def get_subdivision_names(self, iso_code: str) -> dict[str, str]:
        """`iso_code` is from ISO 3166-2."""
        key = iso_code.replace("-", "").lower()
        return {code: self._get_subdivisions(code)[key] for code in _list_languages(iso_code[:2])}

    def _read_catalog(self, language: str) -> gettext.NullTranslations:
        return gettext.translation("geonames", self._sources.locales, [language], fallback=True)

    def _read_subdivisions(self, language: str) -> defaultdict[str, str]:
        path = self._sources.cldr / "subdivisions" / f"{language}.xml"
        elements = ElementTree.parse(path).iter("subdivision") if path.exists() else ()
        # CLDR distinguishes equal names with a superscript digit.
        return defaultdict(str, {element.attrib["type"]: (element.text or "").rstrip("¹²³") for element in elements})


def _list_languages(country_code: str) -> tuple[str, ...]:
    return (*LANGUAGES, *get_local_languages(country_code))
