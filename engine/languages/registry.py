"""Loads each language file and country file on first use, once per process."""

from __future__ import annotations

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from ..core.language_codes import LANGUAGES_DIRECTORY, list_language_codes, parse_language_code
from ..core.paths import RESOURCES_DIRECTORY
from .country import Country
from .language import Language

DEFAULT_LANGUAGE_CODE = "en"
"""Its file declares every key that a language file may have."""
_COUNTRIES_DIRECTORY = RESOURCES_DIRECTORY / "countries"
_COUNTRY_DEFAULTS_PATH = _COUNTRIES_DIRECTORY / "default.toml"


def list_languages() -> tuple[Language, ...]:
    """Return every language that has a file."""
    return tuple(map(get_language, list_language_codes()))


def get_language(code: str = DEFAULT_LANGUAGE_CODE) -> Language:
    """Return the one `Language` of an ISO 639-1 code. A key that its file omits has an empty value."""
    return _load_language(code)


def resolve_language(code: str) -> Language:
    """Return the language of a document whose code is `code`: the default one if `code` is empty or unsupported."""
    return get_language(code if code in list_language_codes() else DEFAULT_LANGUAGE_CODE)


@cache
def list_countries() -> tuple[Country, ...]:
    """Return every country that has a file."""
    return tuple(get_country(path.stem) for path in sorted(_COUNTRIES_DIRECTORY.glob("??.toml")))


def get_country(code: str = "") -> Country:
    """Return the one `Country` of an ISO 3166-1 alpha-2 code. `default.toml` supplies what its file, if any, omits."""
    return _load_country(code.upper())


@cache
def _load_language(code: str) -> Language:
    path = LANGUAGES_DIRECTORY / f"{parse_language_code(code)}.toml"
    if code == DEFAULT_LANGUAGE_CODE:
        return Language(code, _read_values(path))
    empty_values = {key: type(value)() for key, value in get_language().values.items()}
    return Language(code, _override_values(empty_values, path))


@cache
def _load_country(code: str) -> Country:
    if not code:
        return Country(code, _read_values(_COUNTRY_DEFAULTS_PATH))
    defaults = dict(get_country().values)
    path = _COUNTRIES_DIRECTORY / f"{code.lower()}.toml"
    return Country(code, _override_values(defaults, path) if code.isalpha() and path.is_file() else defaults)


def _override_values(defaults: dict[str, Any], path: Path) -> dict[str, Any]:
    values = _read_values(path)
    if unknown_keys := sorted(values.keys() - defaults.keys()):
        raise ValueError(f"{path} has unknown keys: {', '.join(unknown_keys)}.")
    return defaults | values


def _read_values(path: Path) -> dict[str, Any]:
    tables = tomllib.loads(path.read_text(encoding="utf-8"))
    return {f"{table_name}.{key}": value for table_name, table in tables.items() for key, value in table.items()}
