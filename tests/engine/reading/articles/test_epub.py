import io
import zipfile

PARTS = {
    "META-INF/container.xml": '<container><rootfiles><rootfile full-path="book/package.opf"/></rootfiles></container>',
    "book/package.opf": """<package xmlns:dc="http://purl.org/dc/elements/1.1/">
        <metadata><dc:title>Tour</dc:title><dc:date>2024-03-01</dc:date></metadata>
        <manifest><item id="a" href="a.xhtml"/><item id="b" href="part%20b.xhtml"/></manifest>
        <spine><itemref idref="b"/><itemref idref="a"/></spine></package>""",
    "book/a.xhtml": '<html><head><title/></head><body><p>Then York.</p><p class="cut">Denver</p></body></html>',
    "book/part b.xhtml": '<?xml version="1.0" encoding="UTF-8"?><html><body><p>First São Paulo.</p></body></html>',
    "book/style.css": "p.cut {display: none}",
}


def create_epub(parts):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def test_chapters_are_read_in_spine_order(read_document):
    document = read_document("a.epub", create_epub(PARTS))
    assert (document.text, document.problems) == ("First São Paulo.\n\nThen York.", [])
    assert document.attributes == {"title": "Tour", "date": "2024-03-01"}


def test_encrypted_chapter_is_reported(read_document):
    encryption = {"META-INF/encryption.xml": '<encryption><CipherReference URI="book/a.xhtml"/></encryption>'}
    assert "DRM" in read_document("a.epub", create_epub(PARTS | encryption)).problems[0]
