"""Separates a web page's content from the site's menus, footers and teasers.

Article extractors keep the single best run of prose, and so lose a second article, a list of cards or a caption.
Here a block is content unless its markup or its links show it to be boilerplate.
"""

from __future__ import annotations

import re
from collections import Counter
from functools import cache

from lxml.html import HtmlElement

from .blocks import Block

_CONTENT_XPATH = "//main | //article | //*[@role='main' or @role='article' or @itemprop='articleBody']"
_BOILERPLATE_ROLES = ("navigation", "banner", "contentinfo", "search", "menu", "menubar", "toolbar")
_BOILERPLATE_NAME = re.compile(
    r"(?<![a-z])(?:(?:main|sub|top|site)?(?:nav|navbar|navigation|menu)|breadcrumbs?|cookies?|consent|share|sharing|"
    r"social|related|recommended|trending|popular|newsletter|subscribe|promo|ads?|advert\w*|sidebar|footer|masthead|"
    r"comments|commentlist|pagination|skip|toc|navbox|editsection|catlinks|tags)(?![a-z])"
)
# WordPress puts a post's categories and tags, and the page's layout options, into class names.
_DESCRIPTIVE_CLASS = re.compile(r"\b(?:category|tag|has|with|no)-\S*")
_MAX_BOILERPLATE_FRACTION = 0.5
"""An element with more of the page's prose than this is a layout wrapper, whatever its name."""
_MIN_LINK_FRACTION = 0.8
_MIN_INDEX_LINK_FRACTION = 0.7
_LABEL_TAGS = ("body", "div", "form", "option")
_MIN_CONTENT_FRACTION = 0.3
_MIN_SENTENCE_WORD_COUNT = 3
_MIN_PARAGRAPH_WORD_COUNT = 12
_SENTENCE_ENDINGS = (".", "!", "?", "…", '."', ".”", ":")


def split_boilerplate(root: HtmlElement, blocks: list[Block]) -> tuple[list[Block], list[Block]]:
    """Return the content blocks and the boilerplate blocks."""
    containers = set(root.xpath(_CONTENT_XPATH))
    prose_lengths: Counter[HtmlElement] = Counter()
    for block in blocks:
        for element in (block.element, *block.element.iterancestors()):
            prose_lengths[element] += len(block.text) - block.link_length
    headline_ancestors = {element for headline in root.iter("h1") for element in headline.iterancestors()}

    @cache
    def is_in_container(element: HtmlElement | None) -> bool:
        return element is not None and (element in containers or is_in_container(element.getparent()))

    @cache
    def is_in_boilerplate(element: HtmlElement | None) -> bool:
        if element is None:
            return False
        is_wrapper = element.tag in ("html", "body", "main") or element in headline_ancestors
        is_wrapper = is_wrapper or prose_lengths[element] > _MAX_BOILERPLATE_FRACTION * prose_lengths[root]
        is_site_section = element.tag in ("header", "footer") and not is_in_container(element)
        if element.tag in ("nav", "button") or (is_site_section and element.tag == "footer"):
            return True
        return is_in_boilerplate(element.getparent()) or (
            not is_wrapper and (is_site_section or _has_boilerplate_name(element))
        )

    candidates = [block for block in blocks if not is_in_boilerplate(block.element)]
    contained_length = sum(len(block.text) for block in candidates if is_in_container(block.element))
    has_container = contained_length > _MIN_CONTENT_FRACTION * sum(len(block.text) for block in candidates)
    link_length = sum(len(block.text) for block in candidates if _is_link(block))
    is_index_page = link_length > _MIN_INDEX_LINK_FRACTION * sum(len(block.text) for block in candidates)
    content: list[Block] = []
    introduction: Block | None = None
    for block in candidates:
        is_contained = is_in_container(block.element)
        if _is_link(block):
            is_content = is_contained or is_index_page or _is_link_in_content(block, introduction)
        else:
            can_introduce = is_contained or not has_container or _is_sentence(block)
            is_content = can_introduce or block.element.tag not in _LABEL_TAGS
            introduction = block if can_introduce else None
        if is_content:
            content.append(block)
    content_ids = set(map(id, content))
    return content, [block for block in blocks if id(block) not in content_ids]


def _has_boilerplate_name(element: HtmlElement) -> bool:
    names = _DESCRIPTIVE_CLASS.sub("", element.get("class", ""))
    # The id of a heading or a section is usually made from its words.
    if element.tag in ("div", "ul", "ol", "aside", "table"):
        names += f" {element.get('id', '')}"
    return element.get("role") in _BOILERPLATE_ROLES or bool(_BOILERPLATE_NAME.search(names.lower()))


def _is_link(block: Block) -> bool:
    return block.link_length >= _MIN_LINK_FRACTION * len(block.text)


def _is_link_in_content(block: Block, introduction: Block | None) -> bool:
    """Return whether a link is in a table, or follows content under the same parent."""
    if block.element.tag in ("tr", "h1"):
        return True
    return introduction is not None and introduction.element.getparent() in block.element.iterancestors()


def _is_sentence(block: Block) -> bool:
    word_count = len(block.text.split())
    has_sentence_ending = word_count >= _MIN_SENTENCE_WORD_COUNT and block.text.endswith(_SENTENCE_ENDINGS)
    return has_sentence_ending or word_count >= _MIN_PARAGRAPH_WORD_COUNT
