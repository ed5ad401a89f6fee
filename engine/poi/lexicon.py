"""The multi-word nouns and background word frequencies of a language, from `resources/lexicon/<code>`."""

from __future__ import annotations

from typing import NamedTuple

from ..core.errors import InstallationError
from ..core.paths import RESOURCES_DIRECTORY
from ..languages import DEFAULT_LANGUAGE_CODE, Language

LEXICON_DIRECTORY = RESOURCES_DIRECTORY / "lexicon"
PHRASES_FILE_NAME, FREQUENCIES_FILE_NAME = "phrases.txt", "frequencies.txt"
MIN_BACKGROUND_FREQUENCY = 5e-6
"""Approximately the relative frequency of the rarest listed words."""


class Lexicon(NamedTuple):
    phrases: list[str]
    word_counts: dict[str, int]
    """Occurrences in general text."""


def read_lexicon(language: Language) -> Lexicon:
    """Return an empty lexicon for a language that ships none."""
    directory = LEXICON_DIRECTORY / language.code
    if language.code != DEFAULT_LANGUAGE_CODE and not directory.exists():
        return Lexicon([], {})
    try:
        phrases = (directory / PHRASES_FILE_NAME).read_text("utf-8").splitlines()
        frequency_lines = (directory / FREQUENCIES_FILE_NAME).read_text("utf-8").splitlines()
    except OSError as error:
        raise InstallationError(f"The lexicon cannot be read ({error}). Install the plugin again.") from error
    return Lexicon(phrases, {word: int(count) for word, count in map(str.split, frequency_lines)})
