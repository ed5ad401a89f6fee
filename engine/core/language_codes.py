"""The codes of the supported languages. QGIS needs them without loading the language files."""

from __future__ import annotations

from functools import cache

from .errors import InputError
from .paths import RESOURCES_DIRECTORY

LANGUAGES_DIRECTORY = RESOURCES_DIRECTORY / "languages"


@cache
def list_language_codes() -> tuple[str, ...]:
    """Return the ISO 639-1 code of every language that has a file."""
    return tuple(sorted(path.stem for path in LANGUAGES_DIRECTORY.glob("??.toml")))


def parse_language_code(text: str) -> str:
    """Return the code of a supported language, given as "de", "DE" or "de-AT"."""
    code = text.strip().lower().replace("_", "-").partition("-")[0]
    if code not in list_language_codes():
        raise InputError(
            f"language (LANGUAGE) is {text!r}; expected one of {', '.join(list_language_codes())},"
            " or no value to detect the language."
        )
    return code
