"""A report's page and its tables. Every string is escaped unless it is `Markup`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path

from markupsafe import Markup

from ..core.paths import replace_atomically

_HEAD = Markup("""<meta charset="utf-8"><title>{title}</title><style>
body {{ font: 15px/1.5 system-ui, sans-serif; color: #222; background: #fff; max-width: 56rem; margin: 2rem auto;
       padding: 0 1rem }}
h2 {{ font-size: 1.15rem; margin-top: 2rem }}
table {{ border-collapse: collapse }}
th, td {{ padding: .25rem .8rem; border-bottom: 1px solid #ddd; text-align: left }}
.number {{ text-align: right; font-variant-numeric: tabular-nums }}
svg {{ max-width: 100%; height: auto; font: 12px system-ui, sans-serif }}
</style>""")

Cell = str | int | float | None


def render_element(tag: str, /, *children: str, **attributes: str | float) -> Markup:
    """`stroke_width=1` gives `stroke-width="1"`, and `class_` gives `class`."""
    pairs = (Markup(' {}="{}"').format(key.rstrip("_").replace("_", "-"), value) for key, value in attributes.items())
    return Markup("<{0}{1}>{2}</{0}>").format(tag, Markup("").join(pairs), Markup("").join(children))


def render_svg(width: float, height: float, description: str, shapes: Sequence[Markup]) -> Markup:
    box = f"0 0 {width} {height}"
    return render_element("svg", *shapes, width=width, height=height, viewBox=box, role="img", aria_label=description)


def format_value(value: Cell) -> str:
    if value is None:
        return "–"
    return value if isinstance(value, str) else f"{value:,.2f}".rstrip("0").rstrip(".")


def render_table(headings: Sequence[str], rows: Iterable[Sequence[Cell]]) -> Markup:
    """The first column labels each row; the others are numeric."""

    def render_row(tag: str, cells: Sequence[Cell]) -> Markup:
        label, *values = map(format_value, cells)
        value_cells = (render_element(tag, value, class_="number") for value in values)
        return render_element("tr", render_element(tag, label), *value_cells)

    return render_element("table", render_row("th", headings), *(render_row("td", row) for row in rows))


def write_page(path: Path, title: str, *sections: str) -> None:
    head = render_element("head", _HEAD.format(title=title))
    page = render_element("html", head, render_element("body", render_element("h1", title), *sections), lang="en")
    with replace_atomically(path) as temporary_path:
        temporary_path.write_text(f"<!DOCTYPE html>\n{page}\n", encoding="utf-8", errors="replace")
