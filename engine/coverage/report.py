"""The coverage report: totals, a map, a chart, and the least-covered areas."""

from __future__ import annotations

import math
from collections.abc import Sequence
from pathlib import Path

import shapely
from markupsafe import Markup

from ..reports.bar_chart import render_bar_chart
from ..reports.page import Cell, format_value, render_element, render_svg, render_table, write_page
from .aggregation import TOTAL_TITLES, CoverageCounter
from .metrics import NO_RATE_COLOR, UNCOVERED_COLOR, AreaCoverage, ChoroplethClass

MEASURE_TITLES = {"rate_10k": "Documents per 10,000 residents", "documents": "Documents"}
_MAP_SIZE, _LEGEND_WIDTH, _LEGEND_ROW = 620, 230, 22
_MAX_LISTED_AREAS = 20


def write_report(
    path: Path, areas: Sequence[AreaCoverage], coverage: CoverageCounter, measure: str, classes: list[ChoroplethClass]
) -> None:
    """`measure` names the metric that areas are shaded and ranked by."""
    uncovered = sum(area.metrics.is_uncovered for area in areas)
    rated = [area for area in areas if area.metrics.get_value(measure) is not None]
    # Of two areas with no news, the one with more residents ranks first.
    rated.sort(key=lambda area: (area.metrics.get_value(measure), -(area.population or 0), area.name))
    top_areas = [
        (area.name, area.metrics.get_value(measure) or 0)
        for area in rated[::-1][:_MAX_LISTED_AREAS]
        if not area.metrics.is_uncovered
    ]
    totals: list[list[Cell]] = [[title, coverage.totals[key]] for key, title in TOTAL_TITLES.items()]
    body = [
        render_element("p", f"{uncovered:,} of {len(areas):,} areas have no counted mention."),
        *(render_element("p", warning) for warning in coverage.warnings),
        _render_map(areas, measure, classes),
        render_element("h2", "Least covered"),
        _render_area_table(rated[:_MAX_LISTED_AREAS], measure),
        render_element("h2", f"Most covered: {MEASURE_TITLES[measure].lower()}"),
        render_bar_chart(top_areas, "The most covered areas"),
        *_render_groups(coverage, len(areas)),
        render_element("h2", "Where the mentions went"),
        render_table(["", "Mentions"], [*totals, ["All", coverage.totals.total()]]),
        render_element(
            "p",
            "A mention counts for an area only if it is precise enough to lie within it. One on a border is shared "
            "equally between the areas that meet there, which is why counts can have fractions. An area with no "
            "mentions is uncovered in these texts, and may be covered in others.",
        ),
    ]
    write_page(path, "News coverage by area", *body)


def _render_area_table(areas: Sequence[AreaCoverage], measure: str) -> Markup:
    rows = [
        [
            area.name,
            area.metrics.mentions,
            area.metrics.documents,
            area.population,
            area.metrics.documents_per_10k_residents,
        ]
        for area in areas
    ]
    headings = ["Area", "Mentions", "Documents", "Residents", "Per 10,000 residents"]
    width = len(headings) if measure == "rate_10k" else headings.index("Residents")
    return render_table(headings[:width], [row[:width] for row in rows])


def _render_groups(coverage: CoverageCounter, area_count: int) -> list[Markup]:
    if not any(coverage.by_group):
        return []
    rows: list[list[Cell]] = [
        [
            group or "(none)",
            sum(count.mentions for count in counts.values()),
            len({document for count in counts.values() for document in count.document_weights}),
            len(counts),
            area_count - len(counts),
        ]
        for group, counts in sorted(coverage.by_group.items())
    ]
    return [
        render_element("h2", "By group"),
        render_table(["Group", "Mentions", "Documents", "Areas covered", "Uncovered"], rows),
    ]


def _render_map(areas: Sequence[AreaCoverage], measure: str, classes: list[ChoroplethClass]) -> Markup:
    west, south, east, north = shapely.total_bounds([area.shape for area in areas])
    longitude_scale = math.cos(math.radians((south + north) / 2))
    scale = _MAP_SIZE / max((east - west) * longitude_scale, north - south)
    shapes, legend = [], {"No documents": UNCOVERED_COLOR, **{item.label: item.color for item in classes}}
    for area in areas:
        value = area.metrics.get_value(measure)
        if area.metrics.is_uncovered:
            color = UNCOVERED_COLOR
        elif value is None:
            color = legend["No population figure"] = NO_RATE_COLOR
        else:
            color = next(item.color for item in classes if value <= item.upper_bound)
        pixels = shapely.transform(
            area.shape, lambda points: (points - (west, north)) * (scale * longitude_scale, -scale)
        )
        tooltip = render_element("title", f"{area.name}: {format_value(value)}")
        shapes.append(
            render_element("path", tooltip, d=_format_svg_path(pixels), fill=color, fill_rule="evenodd", stroke="#555")
        )
    width = round((east - west) * longitude_scale * scale) + _LEGEND_ROW
    labels = [render_element("text", MEASURE_TITLES[measure], x=width, y=_LEGEND_ROW / 2, font_weight="bold")]
    for row, (label, color) in enumerate(legend.items(), 1):
        labels += [
            render_element("rect", x=width, y=row * _LEGEND_ROW, width=16, height=16, fill=color, stroke="#999"),
            render_element("text", label, x=width + _LEGEND_ROW, y=row * _LEGEND_ROW + 12),
        ]
    height = max(round((north - south) * scale), (len(legend) + 1) * _LEGEND_ROW)
    outlines = render_element("g", *shapes, stroke_width=0.4)
    return render_svg(width + _LEGEND_WIDTH, height, f"Map: {MEASURE_TITLES[measure]}", [outlines, *labels])


def _format_svg_path(pixels: shapely.Geometry | None) -> str:
    rings = shapely.get_rings(shapely.get_parts(shapely.simplify(pixels, 0.3)))
    return "".join("M" + " ".join(f"{x:.1f},{y:.1f}" for x, y in ring.coords) + "Z" for ring in rings)
