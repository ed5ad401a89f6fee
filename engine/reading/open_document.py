"""The visible text of OpenDocument XML, for ODT and ODS."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import Any
from zipfile import ZipFile

from ..core.errors import InputError
from .inputs import InputFile
from .office_package import describe_unread_content, parse_xml

_SKIPPED_TAGS = frozenset(["tracked-changes", "annotation", "note-citation", "desc", "title", "binary-data", "forms"])
_WHITESPACE_TAGS = {"s": " ", "tab": "\t", "line-break": "\n"}
_PARAGRAPH_TAGS = ("p", "h")
_XML_WHITESPACE = re.compile(r"[ \t\r\n]+")
_MAX_STYLE_DEPTH = 20


@cache
def qualify_name(prefix: str, name: str) -> str:
    return f"{{urn:oasis:names:tc:opendocument:xmlns:{prefix}:1.0}}{name}"


def get_local_name(element: Any) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


class OpenDocument:
    """Extracts text, given the styles that hide it."""

    def __init__(self, file: InputFile, package: ZipFile) -> None:
        names = package.namelist()
        if "META-INF/manifest.xml" in names and b":encryption-data" in package.read("META-INF/manifest.xml"):
            raise InputError("The file is encrypted. Save a copy without a password.")
        if any(name.endswith("/content.xml") for name in names):
            file.problems.append(describe_unread_content(["charts", "embedded files"]))
        self._file = file
        self._parent_styles: dict[str, str] = {}
        self._hiding_styles: dict[str, bool] = {}
        self.styles_root = parse_xml(package.read("styles.xml") if "styles.xml" in names else b"<styles/>")
        self.add_styles(self.styles_root)

    def add_styles(self, root: Any) -> None:
        for style in root.iter(qualify_name("style", "style")):
            name = style.get(qualify_name("style", "name"))
            self._parent_styles[name] = style.get(qualify_name("style", "parent-style-name"))
            self._hiding_styles.pop(name, None)
            for properties in style:
                display = properties.get(
                    qualify_name("text", "display"), properties.get(qualify_name("table", "display"))
                )
                line_through = properties.get(qualify_name("style", "text-line-through-style"))
                if display or line_through:
                    self._hiding_styles[name] = display in ("none", "false") or line_through not in (None, "none")

    def is_hidden_style(self, name: str | None, default: bool = False) -> bool:
        for _ in range(_MAX_STYLE_DEPTH):
            if name is None or name in self._hiding_styles:
                break
            name = self._parent_styles.get(name)
        return self._hiding_styles.get(name or "", default)

    def iter_paragraphs(self, element: Any) -> Iterator[str]:
        """Yield the non-blank paragraphs under `element`. A note or text box follows the paragraph that anchors it."""
        for child in element:
            if self._is_skipped(child):
                continue
            if get_local_name(child) not in _PARAGRAPH_TAGS:
                yield from self.iter_paragraphs(child)
            elif not any(
                field.get(qualify_name("text", "is-hidden")) == "true" for field in child.iter("{*}hidden-paragraph")
            ):
                anchored: list[Any] = []
                if text := "".join(self._iter_inline_text(child, anchored, is_hidden=False)).strip():
                    yield text
                yield from self.iter_paragraphs(anchored)

    def _iter_inline_text(self, element: Any, anchored: list[Any], is_hidden: bool) -> Iterator[str]:
        is_hidden = self.is_hidden_style(element.get(qualify_name("text", "style-name")), is_hidden)
        if element.text and not is_hidden:
            yield _XML_WHITESPACE.sub(" ", element.text)
        for child in element:
            name = get_local_name(child)
            if name in _WHITESPACE_TAGS:
                yield _WHITESPACE_TAGS[name]
            elif name == "note" or child.tag.startswith(qualify_name("drawing", "")):
                anchored += [] if is_hidden else [child]
            elif not self._is_skipped(child):
                yield from self._iter_inline_text(child, anchored, is_hidden)
            if child.tail and not is_hidden:
                yield _XML_WHITESPACE.sub(" ", child.tail)

    def _is_skipped(self, element: Any) -> bool:
        name = get_local_name(element)
        if name == "annotation":
            self._file.problems.append(describe_unread_content(["comments"]))
        is_hidden = element.get(qualify_name("text", "is-hidden")) == "true"
        # text:title is a visible field, unlike svg:title.
        is_metadata = name in _SKIPPED_TAGS and element.tag != qualify_name("text", "title")
        return not name or is_metadata or is_hidden or element.get(qualify_name("text", "display")) == "none"
