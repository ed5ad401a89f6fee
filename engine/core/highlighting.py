"""Renders a mapped document as HTML, for notebooks."""

from __future__ import annotations

from html import escape
from typing import Any

MAX_CHARACTERS = 20_000
_PLACED_COLOR, _DOUBTFUL_COLOR, _UNMATCHED_COLOR = "#b7e4c7", "#ffe8a3", "#e0e0e0"


def render_highlighted_text(text: str, placements: list[Any], doubtful_threshold: float) -> str:
    """Return up to `MAX_CHARACTERS` of `text`, with each mention marked and its place or reason as a tooltip."""
    pieces, offset = [], 0
    for placement in placements:
        mention, place = placement.mention, placement.place
        if not offset <= mention.start < mention.end <= MAX_CHARACTERS:
            continue
        color, tooltip = _UNMATCHED_COLOR, placement.reason
        if place:
            color = _DOUBTFUL_COLOR if place.confidence < doubtful_threshold else _PLACED_COLOR
            tooltip = f"{place.name} ({place.precision}, confidence {place.confidence:.2f})"
        pieces += [
            escape(text[offset : mention.start]),
            f'<mark style="background:{color};color:#000" title="{escape(tooltip)}">{escape(mention.text)}</mark>',
        ]
        offset = mention.end
    pieces.append(escape(text[offset:MAX_CHARACTERS]) + ("…" if len(text) > MAX_CHARACTERS else ""))
    # Jupyter would otherwise typeset the text between two dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore" style="white-space:pre-wrap">{"".join(pieces)}</div>'
