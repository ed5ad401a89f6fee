"""Language and country data, loaded from `resources/languages` and `resources/countries`."""

from ..core.language_codes import list_language_codes
from .country import Country
from .data_tables import build_alternation, build_synonym_map
from .language import Language
from .registry import (
    DEFAULT_LANGUAGE_CODE,
    get_country,
    get_language,
    list_countries,
    list_languages,
    resolve_language,
)

__all__ = [
    "DEFAULT_LANGUAGE_CODE",
    "Country",
    "Language",
    "build_alternation",
    "build_synonym_map",
    "get_country",
    "get_language",
    "list_countries",
    "list_language_codes",
    "list_languages",
    "resolve_language",
]
