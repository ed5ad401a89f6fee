import pytest

MAILBOX = """From a@example.org Fri Mar  1 09:30:00 2024
Subject: Flood

>From Leeds to York.
From here on it is dry.

From - Fri Mar  1 09:31:00 2024
X-Mozilla-Status: 0009
Subject: Denver

Denver

From - Fri Mar  1 09:32:00 2024
X-Mozilla-Status: 0001
Subject: Snow

In Hull.
"""


@pytest.mark.parametrize("line_ending", ["\n", "\r\n"])
def test_each_message_is_a_document_unless_deleted(read_documents, line_ending):
    first, last = read_documents("inbox.mbox", MAILBOX.replace("\n", line_ending))
    assert (first.source, first.text) == (
        "inbox.mbox/inbox-1.eml",
        "Flood\n\nFrom Leeds to York.\nFrom here on it is dry.",
    )
    assert (last.text, last.problems) == ("Snow\n\nIn Hull.", ["Messages marked as deleted were not read (1)."])
