"""Opens the ZIP packages of Office Open XML, OpenDocument and EPUB."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from zipfile import ZipFile

from lxml import etree

from ..core.errors import InputError
from . import limits
from .inputs import InputFile

_COMPOUND_FILE_SIGNATURE = b"\xd0\xcf\x11\xe0"
# For each kind of content that no reader extracts: the name of its part, and what a non-empty part contains.
_UNREAD_PARTS = {
    "comments": (r"/(?:threadedC|modernC|c)omments?[\w-]*\.xml$", rb"<(?:\w+:)?(?:comment|threadedComment|cm)[ >]"),
    "charts": (r"/charts/chart\d*\.xml$", rb"<"),
    "diagrams": (r"/diagrams/data\d*\.xml$", rb"<a:t>"),
    "text boxes": (r"^xl/drawings/drawing\d*\.xml$", rb"<a:t>"),
    "embedded files": (r"/embeddings/oleObject|/afchunk", rb""),
}


@contextmanager
def open_package(file: InputFile) -> Iterator[ZipFile]:
    """Open `file` as a ZIP archive, unless it is encrypted or exceeds the limit on unpacked size."""
    if file.read_bytes(len(_COMPOUND_FILE_SIGNATURE)) == _COMPOUND_FILE_SIGNATURE:
        raise InputError(
            "The file is encrypted, or in the Office format from before 2007. "
            f"Save it again as {file.suffix}, without a password."
        )
    with file.open_binary() as stream, ZipFile(stream) as package:
        # zipfile never unpacks more than the size that an entry declares.
        unpacked_size = sum(entry.file_size for entry in package.infolist())
        limits.check_size(unpacked_size, limits.MAX_UNPACKED_BYTES, "The file unpacks to")
        yield package


def parse_xml(content: bytes) -> Any:
    return etree.fromstring(
        content, etree.XMLParser(resolve_entities=False, huge_tree=True, remove_comments=True, remove_pis=True)
    )


def report_unread_parts(file: InputFile, package: ZipFile) -> None:
    kinds = [
        kind
        for kind, (name_pattern, content_pattern) in _UNREAD_PARTS.items()
        if any(
            re.search(name_pattern, name) and re.search(content_pattern, package.read(name))
            for name in package.namelist()
        )
    ]
    if kinds:
        file.problems.append(describe_unread_content(kinds))


def describe_unread_content(kinds: list[str]) -> str:
    return f"The file's {' and '.join(kinds)} were not read. To map their text, copy it into the main content."
