"""RTF: the body, then text boxes, footnotes, headers and footers, without hidden or deleted text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from striprtf.striprtf import remove_pict_groups, rtf_to_text

from ...core.errors import InputError
from ..dates import parse_iso_date
from ..decoding import join_surrogates, read_text
from ..inputs import InputFile, ReadOptions
from ..office_package import describe_unread_content
from ..reader_results import Article

_TITLE = re.compile(r"\{\\title ([^{}]*)\}")
_CREATED = re.compile(r"\\creatim ?\\yr(\d+) ?\\mo(\d+) ?\\dy(\d+)")
_TOKEN = re.compile(r"\\([a-zA-Z]+)(-?\d+)? ?|\\'..|\\.|[{}]|[^\\{}]+", re.DOTALL)
_HIDING_WORDS = frozenset(["v", "deleted", "strike", "striked", "mvfrom"])
_STRUCTURE_WORDS = ("f", "uc", "cell", "row", "par")
_APPENDED_DESTINATION = re.compile(r"shptxt|footnote|(?:header|footer)[lrf]?")
# striprtf would append a link's URL. The others are second copies of a shape, and earlier versions of a format.
_DROPPED_DESTINATIONS = ("fldinst", "shprslt", "nonshppict", "oldcprops", "stylesheet", "listtable", "defchp")


class _Group(NamedTuple):
    output: list[str]
    hiding_words: frozenset[str] = frozenset()
    is_dropped: bool = False


def read_file(file: InputFile, options: ReadOptions) -> Iterator[Article]:
    source = read_text(file, options.encoding).strip("\0 \n")
    if not source.startswith("{\\rtf"):
        raise InputError("The file is not RTF, despite its name. Give it the extension of its real format.")
    if not source.endswith("}"):
        file.problems.append("The file is truncated, so its end is missing. Copy it again.")
    if "\\annotation" in source:
        file.problems.append(describe_unread_content(["comments"]))
    title, created = _TITLE.search(source), _CREATED.search(source)
    yield Article(
        _convert_to_text(_rewrite_visible_content(remove_pict_groups(source))),
        _convert_to_text(f"{{{title[1]}}}") if title else None,
        creation_date=parse_iso_date("-".join(created.groups())) if created else None,
    )


def _convert_to_text(source: str) -> str:
    return join_surrogates(rtf_to_text(source, errors="replace")).strip()


def _rewrite_visible_content(source: str) -> str:
    """Remove the hidden text that striprtf would read, and move the destinations that it would skip to the end."""
    body: list[str] = []
    appendices: list[list[str]] = []
    stack: list[_Group] = []
    group = _Group(body)
    for match in _TOKEN.finditer(source):
        lexeme, word = match[0], match[1]
        if lexeme == "{":
            stack.append(group)
            group.output.append(lexeme)
        elif lexeme == "}":
            if len(stack) <= 1:
                break
            group = stack.pop()
            group.output.append(lexeme)
        elif word in _HIDING_WORDS:
            is_set = match[2] != "0"
            group = group._replace(hiding_words=group.hiding_words | {word} if is_set else group.hiding_words - {word})
        elif word == "plain":
            group = group._replace(hiding_words=frozenset())
        elif word in _DROPPED_DESTINATIONS:
            group = _Group([], is_dropped=True)
        elif word and _APPENDED_DESTINATION.fullmatch(word):
            is_dropped = group.is_dropped or bool(group.hiding_words)
            group = _Group([], is_dropped=is_dropped)
            appendices += [] if is_dropped else [group.output]
        elif not group.hiding_words or word in _STRUCTURE_WORDS:
            # A removed lexeme may have delimited the control word before it.
            group.output.append(f"{lexeme} " if word and not lexeme.endswith(" ") else lexeme)
    closing_braces = "}" * sum(outer.output is body for outer in stack[1:])
    distinct_appendices = dict.fromkeys("".join(appendix) for appendix in appendices)
    return "".join(body) + closing_braces + "".join(f"\\par\\par {{{text}}}" for text in distinct_appendices) + "}"
