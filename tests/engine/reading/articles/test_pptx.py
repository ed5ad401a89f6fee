import io

from pptx import Presentation


def test_visible_slides_are_pages_with_groups_tables_and_notes(read_document):
    presentation, buffer = Presentation(), io.BytesIO()
    first, hidden, last = (presentation.slides.add_slide(presentation.slide_layouts[5]) for _ in range(3))
    first.shapes.title.text, hidden.shapes.title.text, last.shapes.title.text = "Flood in Leeds", "Denver", "York"
    hidden.element.set("show", "0")
    first.shapes.add_group_shape().shapes.add_textbox(0, 0, 9, 9).text = "Quay Street"
    row = first.shapes.add_table(1, 2, 0, 0, 9, 9).table.rows[0]
    row.cells[0].text, row.cells[1].text = "Hull", "closed"
    hidden_shape = last.shapes.add_textbox(0, 0, 9, 9)
    hidden_shape.text = "Denver"
    hidden_shape.element.find(".//{*}cNvPr").set("hidden", "1")
    last.notes_slide.notes_text_frame.text = "Mention Ripon."
    presentation.save(buffer)
    document = read_document("a.pptx", buffer.getvalue())
    assert document.text == "Flood in Leeds\n\nQuay Street\n\nHull\tclosed\n\nYork\n\nMention Ripon."
    assert document.page_starts == [0, *[document.text.index("York")] * 2]
    assert [problem[:17] for problem in document.problems] == ["Slide 2 is hidden"]
