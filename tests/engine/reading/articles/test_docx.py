import io
import zipfile
from datetime import datetime

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import OxmlElement


def serialize_docx(source):
    buffer = io.BytesIO()
    source.save(buffer)
    return buffer.getvalue()


def test_paragraphs_tables_and_header_are_read(read_document):
    source = docx.Document()
    source.core_properties.title, source.core_properties.created = "Burst main", datetime(2024, 3, 1, 9, 30)
    source.sections[0].header.paragraphs[0].text = "Leeds office"
    paragraph = source.add_paragraph("At North ")
    paragraph.add_run("Broad").bold = True
    paragraph.add_run(" Street & <Wilkes").element.append(OxmlElement("w:noBreakHyphen"))
    paragraph.add_run("Barre> ---- closed ----")
    source.add_table(1, 2).rows[0].cells[1].text = "Dayton"
    document = read_document("a.docx", serialize_docx(source))
    assert document.text == "At North Broad Street & <Wilkes-Barre> ---- closed ----\n\nDayton\n\nLeeds office"
    assert (document.attributes, document.problems) == (
        {"title": "Burst main", "date": "2024-03-01T09:30:00+00:00"},
        [],
    )


def test_text_hidden_by_a_style_is_omitted_and_comments_are_reported(read_document):
    source = docx.Document()
    source.styles.add_style("Secret", WD_STYLE_TYPE.PARAGRAPH).font.hidden = True
    source.styles.add_style("Derived", WD_STYLE_TYPE.PARAGRAPH).base_style = source.styles["Secret"]
    source.add_paragraph("Denver", "Derived").add_run("Leeds").font.hidden = False
    source.add_paragraph().add_run("Boston").font.strike = True
    source.add_comment(source.add_paragraph().add_run("York"), "Tucson")
    document = read_document("a.docx", serialize_docx(source))
    assert document.text == "Leeds\n\nYork"
    assert "comments were not read" in document.problems[0]


def test_document_without_relationships_namespace_is_read(read_document):
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    body = f'<w:document xmlns:w="{namespace}"><w:body><w:p><w:r><w:t>Leeds</w:t></w:r></w:p></w:body></w:document>'
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(serialize_docx(docx.Document()))) as source, zipfile.ZipFile(buffer, "w") as target:
        for name in source.namelist():
            target.writestr(name, body if name == "word/document.xml" else source.read(name))
    assert read_document("a.docx", buffer.getvalue()).text == "Leeds"
