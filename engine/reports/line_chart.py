"""A line chart as inline SVG."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from markupsafe import Markup

from .page import format_value, render_element, render_svg

Points = Sequence[tuple[float, float]]

_LEFT, _TOP, _PLOT_WIDTH, _PLOT_HEIGHT, _BOTTOM, _LEGEND_WIDTH = 60, 12, 520, 260, 46, 190
_LEGEND_ROW = 20
_MAX_MARKED_POINTS = 12
# Okabe and Ito's colors, which color-blind readers can tell apart.
_COLORS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_GRID_COLOR = "#e3e3e3"


class Axis(NamedTuple):
    title: str
    ticks: Sequence[float] = (0, 0.2, 0.4, 0.6, 0.8, 1)
    """In ascending order. The first and last are the ends of the axis."""
    is_logarithmic: bool = False

    def normalize_value(self, value: float) -> float:
        values = self.ticks[0], min(max(value, self.ticks[0]), self.ticks[-1]), self.ticks[-1]
        start, current, end = map(math.log, values) if self.is_logarithmic else values
        return (current - start) / (end - start)


def render_line_chart(lines: Mapping[str, Points], x_axis: Axis, y_axis: Axis) -> Markup:
    def compute_x(value: float) -> float:
        return round(_LEFT + _PLOT_WIDTH * x_axis.normalize_value(value), 1)

    def compute_y(value: float) -> float:
        return round(_TOP + _PLOT_HEIGHT * (1 - y_axis.normalize_value(value)), 1)

    right, bottom = _LEFT + _PLOT_WIDTH, _TOP + _PLOT_HEIGHT
    rotation = f"translate(14 {_TOP + _PLOT_HEIGHT / 2}) rotate(-90)"
    shapes = [
        render_element("text", x_axis.title, x=_LEFT + _PLOT_WIDTH / 2, y=bottom + _BOTTOM - 8, text_anchor="middle"),
        render_element("text", y_axis.title, transform=rotation, text_anchor="middle"),
    ]
    for tick in x_axis.ticks:
        shapes.append(render_element("path", d=f"M{compute_x(tick)} {_TOP}V{bottom}", stroke=_GRID_COLOR))
        shapes.append(
            render_element("text", format_value(tick), x=compute_x(tick), y=bottom + 17, text_anchor="middle")
        )
    for tick in y_axis.ticks:
        shapes.append(render_element("path", d=f"M{_LEFT} {compute_y(tick)}H{right}", stroke=_GRID_COLOR))
        shapes.append(render_element("text", format_value(tick), x=_LEFT - 7, y=compute_y(tick) + 4, text_anchor="end"))
    for index, (name, points) in enumerate(lines.items()):
        color, legend_y = _COLORS[index % len(_COLORS)], _TOP + 8 + index * _LEGEND_ROW
        vertices = [(compute_x(x), compute_y(y)) for x, y in points]
        coordinates = " ".join(f"{x},{y}" for x, y in vertices)
        shapes.append(render_element("polyline", points=coordinates, fill="none", stroke=color, stroke_width=2))
        if len(vertices) <= _MAX_MARKED_POINTS:
            shapes += [render_element("circle", cx=x, cy=y, r=3, fill=color) for x, y in vertices]
        shapes.append(render_element("path", d=f"M{right + 16} {legend_y}h18", stroke=color, stroke_width=3))
        shapes.append(render_element("text", name, x=right + 40, y=legend_y + 4))
    return render_svg(right + _LEGEND_WIDTH, bottom + _BOTTOM, f"{y_axis.title}, by {x_axis.title}", shapes)
