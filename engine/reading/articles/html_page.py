"""HTML: the visible content of a page. Its menus and footers are reported, not mapped."""

from __future__ import annotations

from collections.abc import Iterator
from copy import deepcopy

from trafilatura import extract_metadata

from ..dates import parse_iso_date
from ..decoding import read_declared_encoding, read_text
from ..inputs import InputFile, ReadOptions
from ..markup.blocks import Block, parse_html, split_blocks
from ..markup.boilerplate import split_boilerplate
from ..reader_results import Article, format_excerpt

# The extensive search takes any year in the text for the date of publication.
_DATE_CONFIG = {"extensive_search": False, "original_date": True}


def read_file(file: InputFile, options: ReadOptions) -> Iterator[Article]:
    root = parse_html(read_text(file, options.encoding or read_declared_encoding(file)))
    metadata = extract_metadata(deepcopy(root), date_config=dict(_DATE_CONFIG), extensive=False)
    content, boilerplate = split_boilerplate(root, split_blocks(root))
    if boilerplate:
        excerpt = format_excerpt([block.text for block in boilerplate])
        file.problems.append(f"The page's menus, footers and related links were not mapped: {excerpt}.")
    if not content:
        file.problems.append("The page has no article text. If scripts load it, print the page to PDF.")
    yield Article("\n".join(map(_format_block, content)), metadata.title, parse_iso_date(metadata.date))


def _format_block(block: Block) -> str:
    return f"- {block.text}" if block.element.tag == "li" else block.text
