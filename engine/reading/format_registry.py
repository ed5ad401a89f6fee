"""Maps a file extension to its reader: a module with `read_file(file, options) -> Iterator[Item]`."""

from __future__ import annotations

from collections.abc import Iterator
from importlib import import_module
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from ..core.errors import InputError
from . import limits
from .inputs import InputFile, ReadOptions
from .reader_results import Item


class Format(NamedTuple):
    name: str
    suffixes: str
    package: Literal["articles", "tables", "containers"]
    module: str
    is_isolated: bool = True
    """Whether the parser can crash, hang or exhaust memory, and so runs in a subprocess."""
    is_sequential: bool = False
    """Whether the reader never seeks, so that it can read a compressed member as a stream."""


FORMATS = (
    Format("TXT", ".txt .text .log", "articles", "plain_text", is_isolated=False),
    Format("Markdown", ".md .markdown", "articles", "markdown"),
    Format("HTML", ".html .htm .xhtml", "articles", "html_page"),
    Format("PDF", ".pdf", "articles", "pdf"),
    Format("DOCX", ".docx .docm", "articles", "docx"),
    Format("ODT", ".odt", "articles", "odt"),
    Format("RTF", ".rtf", "articles", "rtf"),
    Format("PPTX", ".pptx .pptm", "articles", "pptx"),
    Format("EPUB", ".epub", "articles", "epub"),
    Format("SRT", ".srt", "articles", "subtitles"),
    Format("VTT", ".vtt", "articles", "subtitles"),
    Format("EML", ".eml", "containers", "eml"),
    Format("MSG", ".msg", "containers", "msg"),
    Format("MBOX", ".mbox", "containers", "mbox", is_sequential=True),
    Format("CSV", ".csv", "tables", "delimited", is_isolated=False, is_sequential=True),
    Format("TSV", ".tsv .tab", "tables", "delimited", is_isolated=False, is_sequential=True),
    Format("XLSX", ".xlsx .xlsm", "tables", "xlsx"),
    Format("XLS", ".xls", "tables", "xls"),
    Format("ODS", ".ods", "tables", "ods"),
    Format("JSON", ".json .geojson", "tables", "json_document", is_sequential=True),
    Format("JSON Lines", ".jsonl .ndjson", "tables", "json_lines", is_isolated=False, is_sequential=True),
    Format("Parquet", ".parquet", "tables", "parquet"),
    Format("RSS or Atom", ".rss .atom .xml", "tables", "feed"),
    Format("ZIP", ".zip", "containers", "zip_archive"),
    Format("gzip", ".gz", "containers", "gzip_file"),
)
_FORMAT_BY_SUFFIX = {"": FORMATS[0]} | {suffix: entry for entry in FORMATS for suffix in entry.suffixes.split()}


def find_format(source: str) -> Format | None:
    return _FORMAT_BY_SUFFIX.get(PurePosixPath(source).suffix.lower())


def read_items(file: InputFile, options: ReadOptions) -> Iterator[Item]:
    file_format = find_format(file.source)
    if file_format is None:
        names = ", ".join(entry.name for entry in FORMATS)
        raise InputError(f"Files of the type {file.suffix} are not supported. Save it as one of: {names}.")
    if file.size == 0:
        raise InputError("The file is empty.")
    is_article = file_format.package == "articles"
    limits.check_size(file.size, limits.MAX_DOCUMENT_BYTES if is_article else limits.MAX_TABLE_BYTES)
    if not (is_article and options.tables_only):
        yield from import_module(f".{file_format.package}.{file_format.module}", __package__).read_file(file, options)
