import shutil

import pypdfium2
import pytest
from fpdf import FPDF
from PIL import Image

from placelens.engine.reading.articles import pdf_ocr

LINES = ["A water main burst on Tuesday in the 3100 block of North", "Broad Street, and crews closed the road."]
requires_tesseract = pytest.mark.skipif(not shutil.which("tesseract"), reason="Tesseract is not installed.")


def create_pdf(lines, image=None):
    pdf = FPDF(unit="pt", format=(400, 200))
    pdf.set_font("helvetica", size=12)
    pdf.add_page()
    for index, line in enumerate(lines):
        pdf.text(30, 80 + 15 * index, line)
    if image:
        pdf.add_page()
        pdf.image(image, 0, 0, 400, 200)
        pdf.add_page()
    return bytes(pdf.output())


def create_scan(lines):
    """Return a PDF of a text page, a scan of `lines` and a blank page."""
    return create_pdf(["Fire on Quay Street."], pypdfium2.PdfDocument(create_pdf(lines))[0].render(3).to_pil())


@requires_tesseract
def test_scanned_page_is_read_by_ocr(read_document):
    document = read_document("a.pdf", create_scan(LINES))
    assert (document.text, document.problems) == (f"Fire on Quay Street.\n\n{' '.join(LINES)}", [])
    assert document.page_starts[1] == document.text.index("A water main")


@requires_tesseract
def test_scan_is_read_in_its_language_or_names_the_missing_data(read_document):
    lines = ["Die Straße in Düsseldorf war nach einem Rohrbruch", "in der Nähe der Schule den ganzen Tag gesperrt."]
    document = read_document("a.pdf", create_scan(lines))
    if "deu" in pdf_ocr._list_models(shutil.which("tesseract")):
        assert " ".join(lines) in document.text
    else:
        assert "Install its deu language data" in document.problems[0]


@requires_tesseract
def test_picture_without_text_is_reported(read_document):
    document = read_document("a.pdf", create_pdf(["Leeds"], Image.new("L", (20, 10), 200)))
    assert document.problems == ["Page 2 is a scan or picture in which OCR found no legible text."]


def test_scan_without_tesseract_is_reported_with_the_remedy(read_document, monkeypatch):
    monkeypatch.setattr(shutil, "which", lambda *_, **__: None)
    document = read_document("a.pdf", create_scan(LINES))
    assert (document.text, len(document.page_starts)) == ("Fire on Quay Street.", 3)
    assert document.problems == ["Page 2 is a scan or picture. To read it by OCR, install Tesseract and run again."]
