import textwrap

import pytest

STORY = (
    "A water main burst on Tuesday in the 3100 block of North Broad Street, and crews closed the road as far as "
    "Lehigh Avenue. The café at 12 Rua Augusta in São Paulo sent “good wishes” to its twin on West Allegheny Avenue."
)


@pytest.mark.parametrize("width", [30, 45, 60, 72, 80, 120])
@pytest.mark.parametrize("story", [STORY, STORY.upper()], ids=["prose", "capitals"])
def test_wrapped_lines_are_rejoined(read_document, story, width):
    document = read_document("a.txt", f"Burst main\n\n{textwrap.fill(story, width)}\n\n{textwrap.fill(story, width)}")
    assert document.text == f"Burst main\n\n{story}\n\n{story}"
