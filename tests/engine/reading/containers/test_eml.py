import textwrap
from email.message import EmailMessage

import pytest

STORY = "A water main burst on Tuesday in the 3100 block of North Broad Street, and crews closed the road in São Paulo."


def create_message(subject, body, subtype="plain"):
    message = EmailMessage()
    message["Subject"], message["Date"] = subject, "Fri, 01 Mar 2024 09:30:00 +0100"
    message.set_content(body, subtype=subtype)
    return message


@pytest.mark.parametrize(("subtype", "body"), [("plain", textwrap.fill(STORY)), ("html", f"<p>{STORY}</p>")])
def test_subject_and_body_are_one_document(read_document, subtype, body):
    document = read_document("a.eml", create_message("Flood in Zürich", body, subtype).as_bytes())
    assert (document.text, document.problems) == (f"Flood in Zürich\n\n{STORY}", [])
    assert document.attributes == {"title": "Flood in Zürich", "date": "2024-03-01T09:30:00+01:00"}


@pytest.mark.parametrize(
    ("plain", "html"),
    [("", STORY), ("Open this in a browser.", STORY), (STORY, "<img src=a.png>"), (f"Denver {STORY}", STORY)],
)
def test_displayed_alternative_is_read(read_document, plain, html):
    message = create_message("News", plain)
    message.add_alternative(f'<span style="display:none">Denver</span>{html}', subtype="html")
    assert read_document("a.eml", message.as_bytes()).text == f"News\n\n{STORY}"


def test_nested_attachments_are_read_or_reported(read_documents):
    forwarded = create_message("Original", "Snow in York.")
    forwarded.add_attachment("id,text\n1,Fog in Hull.", subtype="csv", filename="C:\\Users\\ana\\calls.csv")
    forwarded.add_attachment(b"x", maintype="application", subtype="octet-stream", filename="map.shp")
    message = create_message("Forward", "See below.")
    message.add_attachment(forwarded)
    documents = read_documents("a.eml", message.as_bytes())
    assert [(document.source, document.text) for document in documents] == [
        ("a.eml", "Forward\n\nSee below."),
        ("a.eml/message.eml", "Original\n\nSnow in York."),
        ("a.eml/message.eml/calls.csv", "Fog in Hull."),
        ("a.eml/message.eml/map.shp", ""),
    ]
    assert "not supported" in documents[-1].problems[0]
