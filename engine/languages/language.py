"""The words and patterns of one language."""

from __future__ import annotations

from dataclasses import dataclass

from .data_tables import DataTables


@dataclass(frozen=True, eq=False)
class Language(DataTables):
    """The contents of `resources/languages/<code>.toml`, where `code` is an ISO 639-1 code."""

    @property
    def name(self) -> str:
        """The language's name in English."""
        return self.values["language.name"]

    @property
    def stemmer_name(self) -> str:
        """The name of the language's Snowball algorithm."""
        return self.values["language.stemmer"]
