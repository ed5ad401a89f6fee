"""Classifies a column by its name, in any supported language.

The vocabulary is JSON, not part of the TOML language files, because the dock reads it on Python 3.9. Its names are in
lower case, without accents or spaces. Where two languages share a name, the first one defines it.
"""

from __future__ import annotations

import json
import re
import unicodedata
from functools import cache, lru_cache
from typing import Any, NamedTuple

from .paths import RESOURCES_DIRECTORY

ADDRESS_ROLES = ("location", "street", "house_number", "district", "town", "region", "postcode", "country")
TEXT_ROLES = ("text", "title")
_ROLES = (*TEXT_ROLES, "date", *ADDRESS_ROLES, "number", "author", "metadata")
_ACCOUNT_KEYS = ("user", "author", "account")
_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])")
_TOKEN = re.compile(r"[^\W\d_]+|\d+")


class ColumnName(NamedTuple):
    role: str = ""
    """Empty if the name is not in the vocabulary."""
    language: str = ""
    qualifier: str = ""
    """The other words of the name: "pickup" in `pickup_city`."""


@cache
def load_vocabulary() -> dict[str, dict[str, Any]]:
    """Return the names of each role, and the address order, by language code."""
    return json.loads((RESOURCES_DIRECTORY / "column_names.json").read_text(encoding="utf-8"))


@lru_cache(maxsize=4096)
def classify_column_name(name: str) -> ColumnName:
    index, fillers = _build_index()
    parent, separator, _ = name.partition(".")
    # In an export of posts, user.location and user.description describe the account, not the post.
    if separator and parent.casefold() in _ACCOUNT_KEYS:
        return ColumnName("account")
    all_tokens = _tokenize(name)
    digits = [token for token in all_tokens if token.isdigit()]
    tokens = [token for token in all_tokens if not token.isdigit()]
    tokens = [token for token in tokens if token not in fillers] or tokens
    # The head noun is last in Germanic languages and first in Romance ones.
    for start, stop in ((0, None), (-2, None), (-1, None), (0, 2), (0, 1)):
        if match := index.get("".join(tokens[start:stop])):
            other_tokens = tokens[:start] + (tokens[stop:] if stop else [])
            # address1 and address2 are lines of one address; city1 and city2 are different towns.
            return match._replace(qualifier=" ".join(other_tokens + ([] if match.role == "street" else digits)))
    return ColumnName()


def _tokenize(name: str) -> list[str]:
    decomposed = unicodedata.normalize("NFKD", _CAMEL_CASE_BOUNDARY.sub(" ", name).casefold())
    return _TOKEN.findall("".join(character for character in decomposed if not unicodedata.combining(character)))


@cache
def _build_index() -> tuple[dict[str, ColumnName], frozenset[str]]:
    index: dict[str, ColumnName] = {}
    for language, names in load_vocabulary().items():
        for role in _ROLES:
            for name in names[role].split():
                index.setdefault(name, ColumnName(role, language))
    return index, frozenset(word for names in load_vocabulary().values() for word in names["filler"].split())
