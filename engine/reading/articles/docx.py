"""DOCX: the body, tables, text boxes, notes, headers and footers, as they stand with all changes accepted."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterator
from io import BytesIO
from typing import Any
from zipfile import ZipFile

from docx2python import docx2python
from docx2python.iterators import iter_paragraphs
from lxml import etree

from ...text.line_wrapping import unwrap_lines
from ..dates import parse_iso_date
from ..inputs import InputFile, ReadOptions
from ..office_package import open_package, parse_xml, report_unread_parts
from ..reader_results import Article

# docx2python writes pictures, note marks and links into the text in these forms.
_LIBRARY_MARKUP = re.compile(
    r"----(?:media/\S+?|(?:foot|end)note\d+)----|----Image alt text---->[^<]*<"
    r'|<a href="[^"]*">|</a>|^(?:foot|end)note\d+\)\t'
)
_CONTENT_PART = re.compile(r"word/(?:document|header|footer|footnotes|endnotes)\d*\.xml")
_RELATIONSHIPS_NAMESPACE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_HIDING_PROPERTIES = ("vanish", "strike", "dstrike")
_FALSE = ("0", "false", "off")
_MAX_STYLE_DEPTH = 20


def read_file(file: InputFile, options: ReadOptions) -> Iterator[Article]:
    with open_package(file) as package:
        report_unread_parts(file, package)
        visible_copy = _copy_visible_content(package)
    with warnings.catch_warnings(), docx2python(visible_copy, duplicate_merged_cells=False) as content:
        warnings.simplefilter("ignore")
        # Each section has a header and a footer, which mostly repeat.
        margins = dict.fromkeys([*iter_paragraphs(content.header), *iter_paragraphs(content.footer)])
        parts = (content.body, content.footnotes, content.endnotes)
        paragraphs = [paragraph for part in parts for paragraph in iter_paragraphs(part)] + list(margins)
        properties = content.core_properties
    text = "\n\n".join(filter(None, (_LIBRARY_MARKUP.sub("", paragraph).strip() for paragraph in paragraphs)))
    yield Article(unwrap_lines(text), properties.get("title"), creation_date=parse_iso_date(properties.get("created")))


def _copy_visible_content(package: ZipFile) -> BytesIO:
    """Return the package without pictures, hidden text and tracked deletions, all of which docx2python would read."""
    names = package.namelist()
    styles = parse_xml(package.read("word/styles.xml")).findall("{*}style") if "word/styles.xml" in names else []
    styles_by_id = {_get_attribute(style, "styleId"): style for style in styles}
    roots = {name: parse_xml(package.read(name)) for name in names if _CONTENT_PART.fullmatch(name)}
    for root in roots.values():
        _remove_hidden_content(root, styles_by_id)
    for tag in ("footnote", "endnote"):
        references = (element for root in roots.values() for element in root.iter(f"{{*}}{tag}Reference"))
        referenced_ids = {_get_attribute(reference, "id") for reference in references}
        for note in [note for root in roots.values() for note in root.findall(f"{{*}}{tag}")]:
            if _get_attribute(note, "id") not in referenced_ids:
                note.getparent().remove(note)
    copy = BytesIO()
    with ZipFile(copy, "w") as target:
        for name in names:
            if name in roots:
                # docx2python requires the prefix r, which a document without relationships need not declare.
                prefixes = [*filter(None, roots[name].nsmap), "r"]
                etree.cleanup_namespaces(roots[name], {"r": _RELATIONSHIPS_NAMESPACE}, prefixes)
                target.writestr(name, etree.tostring(roots[name]))
            elif name.endswith((".xml", ".rels")):
                target.writestr(name, package.read(name))
    return copy


def _remove_hidden_content(root: Any, styles_by_id: dict[str | None, Any]) -> None:
    hidden = [row for row in root.iter("{*}tr") if row.find("{*}trPr/{*}del") is not None]
    # A Fallback repeats a text box for old versions of Word.
    hidden += root.iter("{*}del", "{*}moveFrom", "{*}Fallback")
    hidden += (run for run in root.iter("{*}r") if _is_hidden_run(run, styles_by_id))
    for element in hidden:
        element.getparent().remove(element)
    # docx2python drops non-breaking hyphens, which would turn Wilkes-Barre into one word.
    for hyphen in root.iter("{*}noBreakHyphen"):
        hyphen.tag, hyphen.text = hyphen.tag.replace("noBreakHyphen", "t"), "-"


def _is_hidden_run(run: Any, styles_by_id: dict[str | None, Any]) -> bool:
    paragraph = next(run.iterancestors("{*}p"), run)
    sources = [run]
    for reference in (run.find("{*}rPr/{*}rStyle"), paragraph.find("{*}pPr/{*}pStyle")):
        while reference is not None and len(sources) < _MAX_STYLE_DEPTH:
            if (style := styles_by_id.get(_get_attribute(reference, "val"))) is None:
                break
            sources.append(style)
            reference = style.find("{*}basedOn")
    values: dict[str, bool] = {}
    for source in sources:
        for setting in source.iterfind("{*}rPr/*"):
            if (name := setting.tag.rpartition("}")[2]) in _HIDING_PROPERTIES:
                values.setdefault(name, _get_attribute(setting, "val") not in _FALSE)
    return any(values.values())


def _get_attribute(element: Any, name: str) -> str | None:
    return element.get(f"{{{etree.QName(element).namespace}}}{name}")
