"""The conventions that follow a country and not a language."""

from __future__ import annotations

from dataclasses import dataclass

from .data_tables import DataTables


@dataclass(frozen=True, eq=False)
class Country(DataTables):
    """The contents of `resources/countries/<code>.toml`. `code` is ISO 3166-1 alpha-2 in upper case, or empty."""

    @property
    def language_codes(self) -> tuple[str, ...]:
        """The ISO 639-1 codes of the country's languages, most used first. Not all have a language file."""
        return self.get_list("country.languages")
