"""ODT: the body, tables, text boxes, notes, headers and footers, as they stand with all changes accepted."""

from __future__ import annotations

from collections.abc import Iterator

from ...text.line_wrapping import unwrap_lines
from ..dates import parse_iso_date
from ..inputs import InputFile, ReadOptions
from ..office_package import open_package, parse_xml
from ..open_document import OpenDocument, qualify_name
from ..reader_results import Article


def read_file(file: InputFile, options: ReadOptions) -> Iterator[Article]:
    with open_package(file) as package:
        document = OpenDocument(file, package)
        content = parse_xml(package.read("content.xml"))
        metadata = parse_xml(package.read("meta.xml") if "meta.xml" in package.namelist() else b"<meta/>")
    # The content's automatic styles reuse the names of those in the headers and footers, so these are read first.
    sections = document.styles_root.iterfind("{*}master-styles/{*}master-page/*")
    visible_sections = [section for section in sections if section.get(qualify_name("style", "display")) != "false"]
    margins = dict.fromkeys(document.iter_paragraphs(visible_sections))
    document.add_styles(content)
    text = "\n\n".join([*document.iter_paragraphs(content.find("{*}body")), *margins])
    creation_date = parse_iso_date(metadata.findtext(".//{*}creation-date"))
    yield Article(unwrap_lines(text), metadata.findtext(".//{*}title"), creation_date=creation_date)
