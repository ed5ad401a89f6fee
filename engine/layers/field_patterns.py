"""The patterns of field names in the `[layer_fields]` tables. A layer's language is unknown, so all apply."""

from __future__ import annotations

import re
from functools import cache

from ..languages import get_language, list_languages
from ..text.normalization import fold_text


@cache
def get_field_patterns(key: str) -> tuple[str, ...]:
    """Return the patterns of `layer_fields.<key>` in order of preference."""
    languages = dict.fromkeys([get_language(), *list_languages()])
    return tuple(pattern for language in languages for pattern in language.get_list(f"layer_fields.{key}"))


def get_field_alternation(key: str) -> str:
    """Return a non-capturing group that matches any pattern of `layer_fields.<key>`."""
    return f"(?:{'|'.join(get_field_patterns(key))})"


def normalize_field_name(name: str) -> str:
    """Return the form that the patterns match: lower case, without separators or accents."""
    return re.sub(r"[\W_]+", "", fold_text(name))
