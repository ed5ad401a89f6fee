"""Removes the elements of an HTML tree that a browser does not display, or displays as deleted."""

from __future__ import annotations

import re

from lxml.html import HtmlElement

_HIDDEN_TAGS = frozenset(
    "head title script style template noscript iframe object audio video canvas datalist desc metadata rp rt "  # noqa: SIM905
    "del s strike".split()
)
_HIDING_DECLARATION = re.compile(
    r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)|mso-hide\s*:\s*all"
    r"|text-decoration(?:-line)?\s*:[^;]*line-through|(?:left|top|text-indent)\s*:\s*-\d{4})",
    re.IGNORECASE,
)
# Containers use these for layout and for fade-in effects, so they hide only an element without children.
_LEAF_HIDING_DECLARATION = re.compile(
    r"(?<![\w-])(?:(?:font-size|opacity)\s*:\s*0(?![.\d])|color\s*:\s*transparent)", re.IGNORECASE
)
_SHOWING_DECLARATION = re.compile(r"(?<![\w-])(?:display\s*:\s*(?!none)\w|visibility\s*:\s*visible)", re.IGNORECASE)
# The style sheets of the common frameworks are rarely saved with a page.
_FRAMEWORK_SELECTORS = frozenset([".hidden", ".d-none", ".sr-only", ".visually-hidden", ".screen-reader-text"])
_RESPONSIVE_CLASS = re.compile(r"\b(?:sm|md|lg|xl)[:-](?:block|flex|inline|grid|table)")
_COMMENT = re.compile(r"/\*.*?(?:\*/|$)", re.DOTALL)
_BRACE = re.compile(r"([{}])")
_SIMPLE_SELECTOR = re.compile(r"\w*[.#][\w-]+")


def remove_hidden_elements(root: HtmlElement) -> None:
    hiding_selectors = _find_hiding_selectors(root)
    for element in [element for element in root.iterdescendants() if _is_hidden(element, hiding_selectors)]:
        element.drop_tree()


def _is_hidden(element: HtmlElement, hiding_selectors: set[str]) -> bool:
    tag = element.tag
    if tag in _HIDDEN_TAGS or not isinstance(tag, str):
        return True
    if tag == "option":
        return element.get("selected") is None
    if tag == "dialog" and element.get("open") is None:
        return True
    if not element.attrib or tag == "body":
        return False
    if element.get("hidden", "until-found") != "until-found":
        return True
    if style := element.get("style"):
        if _HIDING_DECLARATION.search(style) or (not len(element) and _LEAF_HIDING_DECLARATION.search(style)):
            return True
        if _SHOWING_DECLARATION.search(style):
            return False
    classes = element.get("class", "")
    selectors = [f"#{element.get('id')}", *(f".{name}" for name in classes.split())]
    is_selected = any(selector in hiding_selectors or tag + selector in hiding_selectors for selector in selectors)
    return is_selected and not _RESPONSIVE_CLASS.search(classes)


def _find_hiding_selectors(root: HtmlElement) -> set[str]:
    """Return the class and id selectors that the page's style sheets hide unconditionally."""
    hiding = set(_FRAMEWORK_SELECTORS)
    showing: set[str] = set()
    for style in root.iter("style"):
        if "print" in style.get("media", "") or next(style.iterancestors("noscript"), None) is not None:
            continue
        open_rules: list[str] = []
        pieces = _BRACE.split(_COMMENT.sub("", style.text or ""))
        for text, brace in zip(pieces[::2], pieces[1::2], strict=False):
            if brace == "{":
                open_rules.append(text.rpartition(";")[2])
            elif open_rules:
                selectors = filter(_SIMPLE_SELECTOR.fullmatch, map(str.strip, open_rules.pop().split(",")))
                if _SHOWING_DECLARATION.search(text):
                    showing.update(selectors)
                # A rule inside @media applies to some screens only.
                elif not open_rules and _HIDING_DECLARATION.search(text):
                    hiding.update(selectors)
    return hiding - showing
