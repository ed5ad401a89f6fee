"""Markdown, as the text of the rendered page."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token

from ...core.column_names import ADDRESS_ROLES, TEXT_ROLES, classify_column_name
from ...core.column_roles import SENTENCE_WORD_COUNT, count_words
from ...text.line_wrapping import unwrap_lines
from ..dates import parse_iso_date
from ..decoding import read_text
from ..inputs import InputFile, ReadOptions
from ..markup.blocks import extract_visible_text
from ..reader_results import Article

_DELIMITED_BLOCK = re.compile(r"(---|\+\+\+) *\n(.*?)\n\1 *(?:\n|$)", re.DOTALL)
_SETTING = re.compile(r"([\w.-]+) *[:=](.*)")
_CONTINUATION_PREFIXES = (" ", "\t", "- ", "#", "[", "]")
_MARKUP_TOKEN_TYPES = ("html_block", "html_inline", "s_open")
# The parser's tokens take many times the memory of their text.
_CHUNK_CHARACTERS = 200_000


def read_file(file: InputFile, options: ReadOptions) -> Iterator[Article]:
    settings, body = _split_front_matter(read_text(file, options.encoding))
    parser = MarkdownIt("commonmark", {"breaks": True, "xhtmlOut": False}).enable(["table", "strikethrough"])
    title = settings.get("title")
    blocks = []
    for chunk in _split_chunks(body):
        tokens = parser.parse(chunk)
        headings = (inline for start, inline in pairwise(tokens) if start.type == "heading_open" and start.tag == "h1")
        title = title or next(
            (extract_visible_text(parser.renderInline(heading.content)) for heading in headings), None
        )
        if any(child.type in _MARKUP_TOKEN_TYPES for token in tokens for child in token.children or [token]):
            blocks.append(extract_visible_text(parser.renderer.render(tokens, parser.options, {}), "\n\n"))
        else:
            blocks += (_get_text(token).strip() for token in tokens)
    front_texts = [value for key, value in settings.items() if _is_text_setting(key, value) and value not in blocks]
    text = "\n\n".join(filter(None, front_texts + blocks))
    yield Article(unwrap_lines(text), title, parse_iso_date(settings.get("date")))


def _split_front_matter(source: str) -> tuple[dict[str, str], str]:
    """Return the settings of the YAML or TOML front matter, and the body. Prose between two rules is body."""
    match = _DELIMITED_BLOCK.match(source)
    settings: dict[str, str] = {}
    key = ""
    for line in match[2].splitlines() if match else []:
        if setting := _SETTING.fullmatch(line):
            key = setting[1].lower()
            settings[key] = setting[2].strip(" \"'|>")
        elif key and line.startswith(_CONTINUATION_PREFIXES):
            settings[key] = f"{settings[key]}\n{line.strip(' -')}".strip()
        elif line.strip():
            return {}, source
    return settings, source[match.end() :] if match and settings else source


def _is_text_setting(key: str, value: str) -> bool:
    role = classify_column_name(key).role
    return role in TEXT_ROLES or role in ADDRESS_ROLES or (not role and count_words(value) >= SENTENCE_WORD_COUNT // 2)


def _split_chunks(source: str) -> Iterator[str]:
    start = 0
    while (end := source.find("\n\n", start + _CHUNK_CHARACTERS)) != -1:
        yield source[start:end]
        start = end
    yield source[start:]


def _get_text(token: Token) -> str:
    if token.children:
        return "".join(map(_get_text, token.children))
    return "\n" if token.type in ("softbreak", "hardbreak") else token.content
