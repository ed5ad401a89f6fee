import pytest

SRT = """1
00:00:01,000 --> 00:00:02,000
<i>A fire on North Broad</i>

2
00:00:02,000 --> 00:00:03,000
Street in São Paulo.
Crews & police came.
"""
VTT = """WEBVTT

Denver
00:01.000 --> 00:02.000 align:start
<v Host>A fire on<00:00:01.500><c> North Broad</c>

NOTE check with Denver

00:02.000 --> 00:03.000
A fire on North Broad
Street in São Paulo.

00:03.000 --> 00:04.000
Crews &amp; police came.
"""


@pytest.mark.parametrize(("name", "content"), [("a.srt", SRT), ("a.vtt", VTT)])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_cues_are_joined_into_sentences(read_document, name, content, encoding):
    document = read_document(name, content.replace("\n", "\r\n").encode(encoding))
    assert (document.text, document.problems) == (
        "A fire on North Broad Street in São Paulo.\nCrews & police came.",
        [],
    )
