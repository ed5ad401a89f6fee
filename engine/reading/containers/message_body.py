"""Chooses between the plain text and HTML versions of an e-mail's body."""

from __future__ import annotations

import re

_WORD = re.compile(r"\w+")
_STUB_RATIO = 3


def choose_body(plain_text: str, html_text: str) -> str:
    """Return the text that a mail program displays, which is the HTML's, unless that is only a stub."""
    plain_words, html_words = (_WORD.findall(text.casefold()) for text in (plain_text, html_text))
    if plain_words == html_words or not html_words:
        return plain_text
    if len(plain_words) > _STUB_RATIO * len(html_words) and not set(html_words) <= set(plain_words):
        return f"{plain_text}\n\n{html_text}"
    return html_text
