import pytest


def test_text_title_and_date_are_read(read_document):
    source = r"{\rtf1\ansi\ansicpg1252{\info{\title Caf\'e9}{\creatim\yr2024\mo3\dy1}}Fire in {\b S\'e3o} Paulo.\par}"
    document = read_document("a.rtf", source)
    assert (document.text, document.attributes) == ("Fire in São Paulo.", {"title": "Café", "date": "2024-03-01"})
    truncated = read_document("a.rtf", source[:-13])
    assert (truncated.text, "truncated" in truncated.problems[0]) == ("Fire in São", True)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (r"Fire in \v Denver \v0 Leeds{\deleted  K\u246?ln}.", "Fire in Leeds."),
        (r"\b\strike Denver\plain Leeds", "Leeds"),
        (r"Fire{\*\footnote In {\i York}.} today.{\v {\footnote Denver}}", "Fire today.\n\nIn York."),
        (r"{\header Hull}{\headerf Hull}Leeds", "Leeds\n\nHull"),
        (r"Leeds{\shp{\*\shpinst{\shptxt York}}{\shprslt{\*\do{\shptxt York again}}}}", "Leeds\n\nYork"),
        (r'{\field{\*\fldinst{HYPERLINK "http://x.example/Paris"}}{\fldrslt Leeds}}', "Leeds"),
    ],
)
def test_only_visible_text_is_read(read_document, body, expected):
    assert read_document("a.rtf", rf"{{\rtf1\ansi {body}}}").text == expected
