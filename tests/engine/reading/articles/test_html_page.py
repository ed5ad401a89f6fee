import pytest

STORY = "A water main burst on Tuesday in the 3100 block of North Broad Street, and crews closed the road."
LINKS = '<ul><li><a href="/p">Paris</a></li><li><a href="/o">Oslo</a></li></ul>'


@pytest.mark.parametrize("menu", ["<nav>{}</nav>", '<div class="main-menu">{}</div>', "<div>{}</div>"])
@pytest.mark.parametrize("container", ["article", "div"])
def test_article_is_mapped_and_boilerplate_is_reported(read_document, menu, container):
    page = f"""<html><head><title>Burst main</title><script>city = "Lima"</script>
        <meta property="article:published_time" content="2024-03-01T10:00:00Z"></head><body>{menu.format(LINKS)}
        <{container}><h1>Burst main</h1><p>{STORY}</p><p>Fire on <a href="/q">Quay</a>\n  Street.</p></{container}>
        <footer>Offices in Quito</footer></body></html>"""
    document = read_document("a.html", page)
    assert document.text == f"Burst main\n{STORY}\nFire on Quay Street."
    assert document.attributes == {"title": "Burst main", "date": "2024-03-01"}
    assert '"Paris | Oslo | Offices in Quito"' in document.problems[0]


@pytest.mark.parametrize(
    "page",
    [
        '<div><a href="/1"><h3>Fire on Quay Street in Leeds</h3></a></div><p>More.</p>',
        f"<article><p>{STORY}</p></article><section><h2>Shelters</h2><ul><li>Leeds</li></ul></section>",
        f'<main><div><p>{STORY}</p></div><div><a href="/1">Leeds</a></div></main>',
    ],
)
def test_cards_sections_and_links_beside_the_article_are_content(read_document, page):
    document = read_document("a.html", page)
    assert ("Leeds" in document.text, document.problems) == (True, [])


def test_layout_wrapper_with_a_boilerplate_name_is_content(read_document):
    document = read_document("a.html", f'<div class="page sidebar-left"><p>{STORY}</p></div>')
    assert (document.text, document.problems) == (STORY, [])


@pytest.mark.parametrize(
    "hidden",
    [
        "<span hidden>Denver</span>",
        '<span style="color: red; DISPLAY: none">Denver</span>',
        '<span style="font-size:0px">Denver</span>',
        '<span class="a secret">Denver</span>',
        "<del>Denver</del>",
        '<input type="hidden" value="Denver">',
        "<template><b>Denver</b></template>",
    ],
)
def test_hidden_text_reaches_no_output(read_document, hidden):
    style = ".secret, .wide {display: none} @media (min-width: 40em) {.wide {display: block} .small {display: none}}"
    page = f'<style>{style}</style><p class="small">Fire in {hidden} <b class="wide">Leeds</b>.</p>'
    document = read_document("a.html", page)
    assert (document.text, document.problems) == ("Fire in Leeds.", [])


def test_page_is_decoded_as_it_declares(read_document):
    page = '<html><head><meta charset="windows-1251"></head><body><p>Snow in Москва.</p></body></html>'
    document = read_document("a.htm", page.encode("cp1251"))
    assert (document.text, document.problems) == ("Snow in Москва.", [])
