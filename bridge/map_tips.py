"""The HTML map tips of the output layers. Attribute values are escaped by QGIS expressions, at display time."""

from __future__ import annotations

from .shape_counts import DOCUMENT_COUNT_EXPRESSION, MENTION_COUNT_EXPRESSION
from .source_links import SOURCE_FILE_EXPRESSION
from .translation import tr

_HIGHLIGHT_STYLE = "background-color: #ffe680; color: black"
_URL_RESERVED_CHARACTERS = '%#?"&<>'


def build_point_tip() -> str:
    details = tr("{precision}, within {radius} m, confidence {confidence}").format(
        precision=f"[% {_escape_field('precision')} %]",
        radius='[% format_number("radius_m", 0) %]',
        confidence='[% format_number("confidence", 2) %]',
    )
    return (
        f'<div style="max-width: 340px; font-family: sans-serif"><b>[% {_escape_field("place")} %]</b>'
        f"<p>[% {_build_context_expression()} %]</p>"
        f"<small>{details}<br>[% {_build_link_expression()} %]</small></div>"
    )


def build_shape_tip() -> str:
    counts = tr("Mentions: {mentions}, documents: {documents}").format(
        mentions=f"[% {MENTION_COUNT_EXPRESSION} %]", documents=f"[% {DOCUMENT_COUNT_EXPRESSION} %]"
    )
    return f"<b>[% {_escape_field('place')} %]</b><br>{counts}"


def build_document_tip() -> str:
    return f"<b>[% {_escape_field('doc_id')} %]</b><br>[% {_escape_field('primary_place')} %]"


def _escape_field(field: str) -> str:
    return _escape_expression(f'"{field}"')


def _escape_expression(expression: str) -> str:
    """Return an expression for the value of `expression` as HTML text."""
    return f"replace(coalesce({expression}, ''), array('&', '<', '>'), array('&amp;', '&lt;', '&gt;'))"


def _build_context_expression() -> str:
    """Return an expression for `context` as HTML. It highlights this mention, and not others with the same text."""
    offset = '("char_start" - "context_start")'
    # Qt counts UTF-16 code units, so after an emoji the mention starts later than its offset.
    start = f'{offset} + strpos(substr("context", {offset} + 1), "mention") - 1'
    before = _escape_expression('left("context", @start)')
    after = _escape_expression('substr("context", @start + length("mention") + 1)')
    html = f"{before} || '<span style=\"{_HIGHLIGHT_STYLE}\">' || {_escape_field('mention')} || '</span>' || {after}"
    return f"if(\"mention\" IS NULL, {_escape_field('context')}, with_variable('start', {start}, {html}))"


def _build_link_expression() -> str:
    """Return an expression for a link to the source file or, if there is no such file, for `source` as text."""
    characters = ", ".join(f"'{character}'" for character in _URL_RESERVED_CHARACTERS)
    escapes = ", ".join(f"'%{ord(character):02X}'" for character in _URL_RESERVED_CHARACTERS)
    url = f"'file:///' || regexp_replace(replace(@file, array({characters}), array({escapes})), '^/', '')"
    link = f"'<a href=\"' || {url} || '\">' || {_escape_expression('file_name(@file)')} || '</a>'"
    return f"with_variable('file', {SOURCE_FILE_EXPRESSION}, if(@file IS NULL, {_escape_field('source')}, {link}))"
