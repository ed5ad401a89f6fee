"""A bar chart as inline SVG."""

from __future__ import annotations

from collections.abc import Sequence
from textwrap import shorten

from markupsafe import Markup

from .page import format_value, render_element, render_svg

_LABEL_WIDTH, _BAR_WIDTH, _VALUE_WIDTH, _ROW_HEIGHT = 220, 480, 70, 22
_LABEL_CHARACTERS = 34
_COLOR = "#3182bd"


def render_bar_chart(bars: Sequence[tuple[str, float]], description: str) -> Markup:
    max_value = max((value for _, value in bars), default=0) or 1
    shapes = []
    for index, (label, value) in enumerate(bars):
        top, length = index * _ROW_HEIGHT, round(_BAR_WIDTH * value / max_value, 1)
        baseline = top + _ROW_HEIGHT - 7
        name = shorten(label, _LABEL_CHARACTERS, placeholder="…")
        shapes += [
            render_element("text", name, x=_LABEL_WIDTH - 8, y=baseline, text_anchor="end"),
            render_element("rect", x=_LABEL_WIDTH, y=top + 3, width=length, height=_ROW_HEIGHT - 6, fill=_COLOR),
            render_element("text", format_value(value), x=_LABEL_WIDTH + length + 6, y=baseline),
        ]
    return render_svg(_LABEL_WIDTH + _BAR_WIDTH + _VALUE_WIDTH, len(bars) * _ROW_HEIGHT, description, shapes)
