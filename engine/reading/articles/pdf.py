"""PDF: the visible text in reading order, with filled form fields, and the offset at which each page starts."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import closing
from typing import IO

import pypdfium2 as pdfium
import pypdfium2.raw as pdfium_c

from ...core.errors import InputError
from ..dates import parse_iso_date
from ..inputs import InputFile, ReadOptions
from ..office_package import describe_unread_content
from ..reader_results import Article
from .pdf_layout import Page, join_pages
from .pdf_ocr import OcrReader
from .pdf_words import extract_page

_DATE = re.compile(r"(?:D:)?(\d{4})(\d\d)(\d\d)")
_DRAWN_SUBTYPES = (pdfium_c.FPDF_ANNOT_FREETEXT, pdfium_c.FPDF_ANNOT_WIDGET)
_TRAILER_BYTES = 4096
_MIN_SCAN_AREA_FRACTION = 0.5
_MAX_STAMP_CHARACTERS = 100
"""Scanners and fax machines add about this much real text to the image of a page."""


def read_file(file: InputFile, options: ReadOptions) -> Iterator[Article]:
    with file.open_binary() as stream:
        with closing(_open_pdf(stream)) as pdf:
            ocr = OcrReader(file, options.language)
            pages = [_read_page(pdf, index, ocr, file.problems) for index in range(len(pdf))]
            title, created = pdf.get_metadata_value("Title"), _DATE.match(pdf.get_metadata_value("CreationDate"))
            if pdf.get_formtype() == pdfium_c.FORMTYPE_XFA_FULL:
                file.problems.append("The file is a dynamic XFA form, whose fields cannot be read. Print it to PDF.")
            if pdf.count_attachments():
                file.problems.append(describe_unread_content(["embedded files"]))
        stream.seek(max(0, file.size - _TRAILER_BYTES))
        if b"%%EOF" not in stream.read():
            file.problems.append("The file is truncated, so text may be missing. Copy or download it again.")
    text, page_starts = join_pages(pages)
    creation_date = parse_iso_date("-".join(created.groups())) if created else None
    yield Article(text, title or None, creation_date=creation_date, page_starts=page_starts)


def _open_pdf(stream: IO[bytes]) -> pdfium.PdfDocument:
    try:
        pdf = pdfium.PdfDocument(stream)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium_c.FPDF_ERR_PASSWORD, pdfium_c.FPDF_ERR_SECURITY):
            raise InputError("The PDF is encrypted. Save a copy without a password.") from error
        raise
    # This generates the appearance of each form field that has only a value.
    pdf.init_forms()
    return pdf


def _read_page(pdf: pdfium.PdfDocument, index: int, ocr: OcrReader, problems: list[str]) -> Page:
    try:
        _flatten_annotations(pdf, index, problems)
        with closing(pdf[index]) as pdf_page:
            display_rotation = pdf_page.get_rotation()
            pdf_page.set_rotation(0)
            page, hidden_word_count = extract_page(pdf_page)
            pdf_page.set_rotation(display_rotation)
            if hidden_word_count:
                problems.append(f"Page {index + 1} has invisible or redacted text, which was not read.")
            return (ocr.read_page(pdf_page, index + 1) or page) if _is_scan(pdf_page, page) else page
    except pdfium.PdfiumError:
        problems.append(f"Page {index + 1} is damaged. Copy or download the file again.")
        return Page([], 0.0)


def _flatten_annotations(pdf: pdfium.PdfDocument, index: int, problems: list[str]) -> None:
    """Merge form fields and text boxes into the page's content, in memory. The page must then be loaded again."""
    with closing(pdf[index]) as page:
        subtypes = set()
        for annotation_index in range(pdfium_c.FPDFPage_GetAnnotCount(page)):
            annotation = pdfium_c.FPDFPage_GetAnnot(page, annotation_index)
            subtypes.add(subtype := pdfium_c.FPDFAnnot_GetSubtype(annotation))
            is_drawn = subtype in _DRAWN_SUBTYPES and pdfium_c.FPDFAnnot_HasKey(annotation, b"AP")
            # The length counts bytes of UTF-16, with the terminator.
            has_text = pdfium_c.FPDFAnnot_GetStringValue(annotation, b"Contents", None, 0) > 2
            if has_text and not is_drawn and subtype != pdfium_c.FPDF_ANNOT_LINK:
                problems.append(describe_unread_content(["comments"]))
            pdfium_c.FPDFPage_CloseAnnot(annotation)
        if subtypes - {pdfium_c.FPDF_ANNOT_LINK}:
            pdfium_c.FPDFPage_Flatten(page, pdfium_c.FLAT_NORMALDISPLAY)


def _is_scan(pdf_page: pdfium.PdfPage, page: Page) -> bool:
    if sum(len(run.text) for run in page.runs) > _MAX_STAMP_CHARACTERS:
        return False
    bounds = [image.get_bounds() for image in pdf_page.get_objects([pdfium_c.FPDF_PAGEOBJ_IMAGE])]
    image_area = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
    page_area = pdf_page.get_width() * pdf_page.get_height()
    return bool(bounds) and (not page.runs or image_area > _MIN_SCAN_AREA_FRACTION * page_area)
