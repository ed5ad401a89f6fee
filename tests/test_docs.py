import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
MANUAL_PAGES = sorted(ROOT.glob("docs/**/*.md"))


def list_links(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in links]


def list_anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", [*sorted(ROOT.glob("*.md")), *MANUAL_PAGES], ids=lambda page: page.name)
def test_links_resolve(page):
    for target, anchor in list_links(page):
        assert target.exists()
        assert not anchor or anchor in list_anchors(target)


def test_index_links_to_every_page():
    index = ROOT / "docs" / "README.md"
    assert {index, *(target for target, _ in list_links(index))} == set(MANUAL_PAGES)
