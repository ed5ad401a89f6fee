"""EPUB: the visible text of the chapters, in reading order."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from urllib.parse import unquote

from ...core.errors import InputError
from ..dates import parse_iso_date
from ..decoding import read_declared_encoding, read_text
from ..inputs import InputFile, ReadOptions
from ..markup.blocks import extract_visible_text
from ..office_package import open_package, parse_xml
from ..reader_results import Article

_ENCRYPTION_PART = "META-INF/encryption.xml"


def read_file(file: InputFile, options: ReadOptions) -> Iterator[Article]:
    chapters = []
    with open_package(file) as package:
        names = set(package.namelist())
        root_path = parse_xml(package.read("META-INF/container.xml")).find(".//{*}rootfile").get("full-path")
        root = parse_xml(package.read(root_path))
        # Books without DRM also have this part, for their obfuscated fonts.
        encryption = parse_xml(package.read(_ENCRYPTION_PART) if _ENCRYPTION_PART in names else b"<encryption/>")
        encrypted_names = {unquote(reference.get("URI", "")) for reference in encryption.iter("{*}CipherReference")}
        links = {item.get("id"): unquote(item.get("href")) for item in root.iterfind("{*}manifest/{*}item")}
        style_sheets = b"\n".join(package.read(name) for name in sorted(names) if name.endswith(".css")).decode(
            "latin-1"
        )
        for reference in root.iterfind("{*}spine/{*}itemref"):
            link = links.get(reference.get("idref"), "")
            name = posixpath.normpath(posixpath.join(posixpath.dirname(root_path), link))
            if name in encrypted_names:
                raise InputError("The book is encrypted with DRM. Use a copy without it.")
            if name in names:
                chapter = file.create_member(name, package.read(name))
                markup = read_text(chapter, read_declared_encoding(chapter))
                chapters.append(extract_visible_text(f"{markup}<style>{style_sheets}</style>", "\n\n"))
                file.problems += chapter.problems
            else:
                file.problems.append(f"The chapter {link} is missing from the file. Download the book again.")
    date = parse_iso_date(root.findtext("{*}metadata/{*}date"))
    yield Article("\n\n".join(filter(None, chapters)), root.findtext("{*}metadata/{*}title"), date)
