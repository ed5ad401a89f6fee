"""RSS and Atom: each entry's title and content as one document."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import UTC, datetime
from io import BytesIO
from typing import Any
from xml.sax import SAXParseException  # nosec B406

import feedparser

from ...core.errors import InputError
from .. import limits
from ..dates import parse_iso_date
from ..decoding import read_declared_encoding, read_text
from ..inputs import InputFile, ReadOptions
from ..markup.blocks import extract_visible_text
from ..reader_results import Row, Table

_COLUMNS = ["title", "text", "published", "link"]


def read_file(file: InputFile, options: ReadOptions) -> Iterator[Table]:
    limits.check_size(file.size, limits.MAX_DOCUMENT_BYTES)
    source = read_text(file, options.encoding or read_declared_encoding(file))
    # feedparser would fetch a string that looks like a URL, so it gets a stream. Its sanitizer unhides text.
    feed = feedparser.parse(
        BytesIO(source.strip().encode()),
        response_headers={"content-type": "application/xml; charset=utf-8"},
        sanitize_html=False,
        resolve_relative_uris=False,
    )
    if not feed.get("version"):
        raise InputError("The file is not an RSS or Atom feed, the only kinds of XML that are supported.")
    if isinstance(error := feed.get("bozo_exception"), SAXParseException):
        file.problems.append(f"The feed is not well-formed XML ({error.getMessage()}), so text may be missing.")
    entries = enumerate(feed.entries, start=1)
    rows = (Row(number, _read_entry(entry), number / len(feed.entries)) for number, entry in entries)
    yield Table(_COLUMNS, rows, text_column="text")


def _read_entry(entry: Any) -> dict[str, Any]:
    title, summary = (_read_content(entry.get(key)) for key in ("title_detail", "summary_detail"))
    body = "\n\n".join(map(_read_content, entry.get("content", [])))
    # A summary is often the start of the content, cut off with an ellipsis.
    is_summary_repeated = " ".join(summary.rstrip(".…[] ").split()) in " ".join(body.split())
    text = "\n\n".join(filter(None, [title, "" if is_summary_repeated else summary, body]))
    key = "published" if "published" in entry else "updated"
    parsed_date = entry.get(f"{key}_parsed")
    date = parse_iso_date(entry.get(key)) or (
        parsed_date and datetime(*parsed_date[:6]).replace(tzinfo=UTC).isoformat()
    )
    return {"title": title, "text": text, "published": date, "link": entry.get("link")}


def _read_content(content: Any) -> str:
    if not content:
        return ""
    return extract_visible_text(content.value) if "html" in content.type else content.value.strip()
