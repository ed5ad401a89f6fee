"""Splits HTML into blocks of visible text."""

from __future__ import annotations

import re
from typing import NamedTuple

from lxml import etree
from lxml.html import HtmlElement, HTMLParser, document_fromstring

from .visibility import remove_hidden_elements

_BLOCK_TAGS = frozenset(
    """address article aside blockquote body button caption center dd details dialog div dl dt fieldset figcaption
    figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr html legend li main menu nav ol option p pre section summary
    svg table text textarea tr ul""".split()  # noqa: SIM905
)
# In XHTML these are empty elements. An HTML parser would take the rest of the page for their content.
_SELF_CLOSING_TAG = re.compile(r"<(title|script|style|textarea|iframe|a)(\s[^<>]*[\"'\s]|\s?)/>")
_CELL_TAGS = ("td", "th")
_SPACED_TAGS = ("a", "span", "time", "label")
_TEXT_INPUT_TYPES = ("text", "search")
# Source whitespace collapses, so the breaks that markup creates are marked with characters that HTML cannot hold.
_LINE_BREAK, _CELL_BREAK = "\x01", "\x02"


class Block(NamedTuple):
    text: str
    element: HtmlElement
    """The innermost block-level element around the text."""
    link_length: int
    """The number of characters inside links."""


def parse_html(markup: str) -> HtmlElement:
    parser = HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # libxml2 discards whatever follows the closing tags, which a browser displays.
    for closing_tag in ("</body>", "</html>", "</BODY>", "</HTML>"):
        markup = markup.replace(closing_tag, "")
    markup = _SELF_CLOSING_TAG.sub(r"<\1\2></\1>", markup)
    return document_fromstring(f"{markup}<p></p>".encode(errors="replace"), parser)


def extract_visible_text(markup: str, separator: str = "\n") -> str:
    """Return all visible text of `markup`, with `separator` between blocks."""
    return separator.join(block.text for block in split_blocks(parse_html(markup)))


def split_blocks(root: HtmlElement) -> list[Block]:
    """Return the visible blocks of `root`, from which hidden elements are removed in place."""
    remove_hidden_elements(root)
    blocks: list[Block] = []
    open_blocks = [root]
    pieces: list[str] = []
    link_depth = link_length = preformatted_depth = 0
    for event, element in etree.iterwalk(root, events=("start", "end")):
        tag, is_start = element.tag, event == "start"
        if tag in _BLOCK_TAGS:
            if pieces and (block_text := _collapse_whitespace("".join(pieces))):
                blocks.append(Block(block_text, open_blocks[-1], link_length))
            pieces, link_length = [], 0
            if is_start:
                open_blocks.append(element)
            else:
                open_blocks.pop()
            preformatted_depth += (1 if is_start else -1) * (tag == "pre")
        elif tag == "a" and element.get("href") is not None:
            link_depth += 1 if is_start else -1
        elif is_start and tag in _CELL_TAGS:
            pieces.append(_CELL_BREAK)
        elif is_start and tag == "br":
            pieces.append(_LINE_BREAK)
        elif is_start and tag == "input" and element.get("type", "text").lower() in _TEXT_INPUT_TYPES:
            pieces.append(f" {element.get('value', '')} ")
        if text := element.text if is_start else element.tail:
            # Style sheets separate adjacent labels, links and note marks, which would otherwise form one word.
            is_label = tag in _SPACED_TAGS and text[0].isupper()
            if is_start and (is_label or (tag == "sup" and text.isdigit())) and pieces and pieces[-1][-1].isalnum():
                pieces.append(" ")
            pieces.append(text.replace("\n", _LINE_BREAK) if preformatted_depth else text)
            link_length += len(text.strip()) if link_depth else 0
    return blocks


def _collapse_whitespace(text: str) -> str:
    text = " ".join(text.split())
    if _LINE_BREAK not in text and _CELL_BREAK not in text:
        return text
    lines = ("\t".join(filter(None, map(str.strip, line.split(_CELL_BREAK)))) for line in text.split(_LINE_BREAK))
    return "\n".join(lines).strip()
