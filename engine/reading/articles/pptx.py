"""PPTX: the visible shapes and the speaker notes of each visible slide. A slide counts as a page."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from pptx import Presentation

from ..dates import parse_iso_date
from ..inputs import InputFile, ReadOptions
from ..office_package import open_package, report_unread_parts
from ..reader_results import Article


def read_file(file: InputFile, options: ReadOptions) -> Iterator[Article]:
    with open_package(file) as package:
        report_unread_parts(file, package)
    with file.open_binary() as stream:
        presentation = Presentation(stream)
    pages = []
    for number, slide in enumerate(presentation.slides, start=1):
        paragraphs = []
        if slide.element.get("show") in ("0", "false"):
            file.problems.append(f"Slide {number} is hidden, and was not read. To map it, make it visible.")
        else:
            # The title is not always the first shape in the drawing order.
            shapes = sorted(slide.shapes, key=lambda shape: shape != slide.shapes.title)
            if slide.has_notes_slide and (notes := slide.notes_slide.notes_placeholder) is not None:
                shapes.append(notes)
            paragraphs = [text for shape in shapes for text in _iter_paragraphs(shape.element)]
        pages.append("".join(f"{paragraph}\n\n" for paragraph in paragraphs))
    text = "".join(pages).rstrip()
    page_starts = [min(offset, len(text)) for offset in accumulate(map(len, pages[:-1]), initial=0)]
    properties = presentation.core_properties
    yield Article(text, properties.title, creation_date=parse_iso_date(properties.created), page_starts=page_starts)


def _iter_paragraphs(element: Any) -> Iterator[str]:
    properties = element.find("*/{*}cNvPr")
    if element.tag.endswith("}Fallback") or (properties is not None and properties.get("hidden") in ("1", "true")):
        return
    if element.tag.endswith("}tr"):
        texts = ["\t".join(" ".join(_iter_paragraphs(cell)) for cell in element)]
    elif element.tag.endswith("}p"):
        texts = ["".join(map(_get_run_text, element))]
    else:
        texts = [text for child in element.iterchildren("*") for text in _iter_paragraphs(child)]
    yield from filter(None, map(str.strip, texts))


def _get_run_text(run: Any) -> str:
    properties = run.find("{*}rPr")
    if properties is not None and properties.get("strike", "noStrike") != "noStrike":
        return ""
    return "\n" if run.tag.endswith("}br") else run.findtext("{*}t", "")
