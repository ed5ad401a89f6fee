import io
import textwrap
from datetime import datetime, timezone
from pathlib import Path

import pypdfium2
import pytest
from fpdf import FPDF

LEFT = (
    "A water main burst on Tuesday in the 3100 block of North Broad Street, and crews closed the road as far as "
    "Lehigh Avenue. Buses went by way of West"
)
RIGHT = "Allegheny Avenue until the evening, when the water had drained and the lanes to City Hall were open again."


def create_pdf():
    pdf = FPDF(unit="pt", format="letter")
    pdf.set_font("helvetica", size=10)
    return pdf


def draw_lines(pdf, lines, x=72, y=150):
    for index, line in enumerate(lines):
        pdf.text(x, y + 12 * index, line)


@pytest.fixture
def read_pdf(read_document):
    return lambda pdf, length=None: read_document("a.pdf", bytes(pdf.output()[:length]))


@pytest.mark.parametrize("order", ["column by column", "line by line", "right first"])
def test_columns_are_read_in_order_however_they_were_drawn(read_pdf, order):
    pdf = create_pdf()
    pdf.add_page()
    pdf.set_font(size=18)
    pdf.text(72, 120, "Burst main closes a busy road for the whole day")
    pdf.set_font(size=10)
    lines = [
        (x, 150 + 12 * index, line)
        for x, text in ((72, LEFT), (300, RIGHT))
        for index, line in enumerate(textwrap.wrap(text, 40))
    ]
    keys = {"column by column": lambda at: at[0], "line by line": lambda at: at[1], "right first": lambda at: -at[0]}
    for line in sorted(lines, key=keys[order]):
        pdf.text(*line)
    assert read_pdf(pdf).text == f"Burst main closes a busy road for the whole day\n\n{LEFT} {RIGHT}"


def test_sentence_spans_pages_and_running_head_is_read_once(read_pdf):
    pdf = create_pdf()
    pdf.set_title("Burst main")
    pdf.set_creation_date(datetime(2024, 3, 1, 12, tzinfo=timezone.utc))
    for number, text in enumerate([LEFT, RIGHT, "Repairs end on Friday."], start=1):
        pdf.add_page()
        pdf.text(72, 40, f"Dayton Bulletin, page {number}")
        draw_lines(pdf, textwrap.wrap(text, 40))
        pdf.text(300, 760, str(number))
    document = read_pdf(pdf)
    assert document.text == f"Dayton Bulletin, page 1\n\n{LEFT} {RIGHT}\n\nRepairs end on Friday."
    assert document.page_starts == [0, document.text.index("Allegheny"), document.text.index("Repairs")]
    assert (document.attributes, document.problems) == ({"title": "Burst main", "date": "2024-03-01"}, [])


@pytest.mark.parametrize("numbers", [(1200, 1300, 1400), (101, 102, 103), (1, 2, 3)])
@pytest.mark.parametrize("template", ["{} Market Street", "Market Street {}"])
def test_addresses_at_the_top_of_each_page_are_not_running_heads(read_pdf, numbers, template):
    pdf = create_pdf()
    for number in numbers:
        pdf.add_page()
        pdf.text(72, 40, template.format(number))
        pdf.text(72, 400, "Closed.")
    assert read_pdf(pdf).text.count("Market Street") == 3


def test_hyphenated_words_are_rejoined_and_true_hyphens_kept(read_pdf):
    pdf = create_pdf()
    pdf.add_page()
    lines = [
        "The convoy left the depot in Phila-",
        "delphia and went north to Wilkes-",
        "Barre, far from the old Stoke-",
    ]
    draw_lines(pdf, [*lines, "on-Trent works, by way of the I-", "95 bridge."])
    assert read_pdf(pdf).text == (
        "The convoy left the depot in Philadelphia and went north to Wilkes-Barre, far from the old Stoke-on-Trent "
        "works, by way of the I-95 bridge."
    )


def test_table_is_read_row_by_row(read_pdf):
    pdf = create_pdf()
    pdf.add_page()
    for index, (place, town) in enumerate([("410 Elm Street", "Dayton"), ("9 Mill Lane", "Leeds")]):
        pdf.text(72, 150 + 12 * index, place)
        pdf.text(300, 150 + 12 * index, town)
    assert read_pdf(pdf).text == "410 Elm Street\tDayton\n9 Mill Lane\tLeeds"


@pytest.mark.parametrize("angle", [90, 180, 270])
def test_rotated_text_is_read_upright(read_pdf, angle):
    pdf = create_pdf()
    pdf.add_page()
    with pdf.rotation(angle, 306, 396):
        draw_lines(pdf, textwrap.wrap(f"{LEFT} {RIGHT}", 50), x=150, y=300)
    assert read_pdf(pdf).text == f"{LEFT} {RIGHT}"


def test_encrypted_and_truncated_files_name_the_cause(read_pdf):
    pdf = create_pdf()
    pdf.add_page()
    draw_lines(pdf, ["Fire on Quay Street."])
    assert "truncated" in read_pdf(pdf, length=-20).problems[0]
    locked = create_pdf()
    locked.add_page()
    locked.set_encryption(owner_password="a", user_password="b")
    assert "encrypted" in read_pdf(locked).problems[0]


@pytest.mark.parametrize("page_rotation", [0, 90])
def test_white_covered_and_off_page_text_is_reported_without_its_words(read_document, page_rotation):
    pdf = create_pdf()
    pdf.add_page()
    draw_lines(pdf, ["Fire on Quay Street, says a source in", "Tucson", "and crews - left."])
    pdf.rect(70, 153, 60, 12, style="F")
    pdf.text(-200, 300, "Omaha")
    pdf.set_text_color(255)
    pdf.text(72, 400, "Denver")
    pdf_document, buffer = pypdfium2.PdfDocument(bytes(pdf.output())), io.BytesIO()
    pdf_document[0].set_rotation(page_rotation)
    pdf_document.save(buffer)
    document = read_document("a.pdf", buffer.getvalue())
    assert " ".join(document.text.split()) == "Fire on Quay Street, says a source in and crews - left."
    assert document.problems == ["Page 1 has invisible or redacted text, which was not read."]


def test_comment_is_reported_without_its_words(read_pdf):
    pdf = create_pdf()
    pdf.add_page()
    draw_lines(pdf, ["Fire on Quay Street."])
    pdf.text_annotation(300, 300, "Check with Denver")
    document = read_pdf(pdf)
    assert (document.text, "Denver" in str(vars(document))) == ("Fire on Quay Street.", False)
    assert "comments were not read" in document.problems[0]


def test_form_field_without_a_stored_appearance_is_read(read_document):
    form = (Path(__file__).parents[1] / "samples/filled-form.pdf").read_bytes().replace(b"/AP<<", b"/XX<<")
    form = form.replace(b"/Fields[6 0 R]", b"/Fields[6 0 R]/DA(/Helv 11 Tf 0 g)")
    assert read_document("a.pdf", form).text.split() == ["Place", "of", "incident:", "Dayton,", "Ohio"]
