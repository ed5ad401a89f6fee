import pytest

BODY = '&lt;p&gt;A main broke in São Paulo today.&lt;/p&gt;&lt;p style="display:none"&gt;Denver&lt;/p&gt;'
RSS = f"""<?xml version="1.0"?><rss version="2.0"><channel><title>News</title><item><title>Flood</title>
    <link>https://example.org/1</link><pubDate>Fri, 01 Mar 2024 09:30:00 +0100</pubDate>
    <description>{BODY}</description></item><item><title>Snow in York</title></item></channel></rss>"""
ATOM = f"""<feed xmlns="http://www.w3.org/2005/Atom"><entry><title>Flood</title><link href="https://example.org/1"/>
    <updated>2024-03-01T09:30:00+01:00</updated><summary>A main broke in…</summary>
    <content type="html">{BODY}</content></entry><entry><title>Snow in York</title></entry></feed>"""


@pytest.mark.parametrize(("name", "content"), [("a.rss", RSS), ("a.atom", ATOM), ("a.xml", RSS)])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_each_entry_is_a_document(read_documents, name, content, encoding):
    first, second = read_documents(name, content.encode(encoding), text_fields=["body"])
    assert (first.text, second.text, first.problems) == (
        "Flood\n\nA main broke in São Paulo today.",
        "Snow in York",
        [],
    )
    assert [first.attributes[key] for key in ("title", "date", "link")] == [
        "Flood",
        "2024-03-01T09:30:00+01:00",
        "https://example.org/1",
    ]


def test_truncated_feed_and_other_xml_are_reported(read_documents):
    assert "not well-formed" in read_documents("a.rss", RSS[:-40])[0].problems[0]
    assert "not an RSS or Atom feed" in read_documents("a.xml", "<notes>Leeds</notes>")[0].problems[0]
