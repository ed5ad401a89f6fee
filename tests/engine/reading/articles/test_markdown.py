import pytest


def test_front_matter_gives_title_date_and_locations(read_document):
    front_matter = '---\ntitle: "Burst main"\ndate: 2024-03-01\nlayout: post\nplaces:\n  - Leeds\n---\n'
    document = read_document("a.md", f"{front_matter}# News\n\nAt **Broad** and [Lehigh](http://x.example/Paris).")
    assert document.text == "Burst main\n\nLeeds\n\nNews\n\nAt Broad and Lehigh."
    assert document.attributes == {"title": "Burst main", "date": "2024-03-01"}


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("<table><tr><td>Leeds</td><td>York</td></tr></table>", "Leeds\tYork"),
        ("Fire in ~~Denver~~ Leeds<!-- Boston -->.\n\n<div hidden>\n\nTucson\n\n</div>", "Fire in Leeds."),
        ("---\nUpdate: the road in Leeds is open.\n\n---\n\nYork", "the road in Leeds is open.\n\nYork"),
        ("---\nNote: Leeds.\n\nSnow in Hull.\n\n---", "Note: Leeds.\n\nSnow in Hull."),
    ],
)
def test_text_excludes_markup(read_document, source, expected):
    assert read_document("a.md", source).text == expected
