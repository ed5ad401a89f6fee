"""Finds where the street ends and the town, admin-1 code and postcode begin, with or without commas."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .cell_grammar import CellGrammar, Span

_TOKEN = re.compile(r"\S+")
_BARE_UNIT = re.compile(r"(?:[a-z]?-?[0-9]{1,3}-?[a-z]?|[a-z])(?:\s+|$)", re.IGNORECASE)
_MAX_ROUTE_WORD_COUNT = 4


def find_locality_spans(text: str, start: int, end: int, grammar: CellGrammar) -> Iterator[Span]:
    """Yield the town, admin-1 code and postcode in the component `text[start:end]`."""
    component = text[start:end]
    if not component or (start and _BARE_UNIT.fullmatch(component)):
        return
    if postcode := grammar.leading_postcode.match(text, start, end):
        yield Span("postcode", *postcode.span(1))
        yield from find_locality_spans(text, postcode.end(), end, grammar)
    elif postcode := grammar.trailing_postcode.search(component):
        yield from find_locality_spans(text, start, start + len(component[: postcode.start(1)].rstrip()), grammar)
        yield Span("postcode", start + postcode.start(1), start + postcode.end(1))
    elif admin1_code := grammar.admin1_code.search(component):
        yield from find_locality_spans(text, start, start + admin1_code.start(), grammar)
        yield Span("area", start + admin1_code.start(1), end)
    else:
        yield Span("area", start, end)


def find_town_boundary(text: str, start: int, end: int, grammar: CellGrammar) -> tuple[int, int]:
    """Return the end of the street and the start of the town in "Main St NW Springfield IL 62701".

    Applies to languages in which the street type is the last word of the name.
    """
    words = [word.replace(".", "").rstrip(",") or word for word in text[start:end].lower().split()]
    word_count = max(_count_typed_street_words(words, grammar), _count_route_words(words, grammar))
    word_count = word_count or _count_untyped_street_words(words, grammar)
    while word_count < len(words) and _continues_street(words[word_count], word_count + 1 == len(words), grammar):
        word_count += 1
    if word_count >= len(words):
        return end, end
    tokens = list(_TOKEN.finditer(text, start, end))
    town_index = word_count + (words[word_count] in grammar.town_links and word_count + 1 < len(words))
    unit = _BARE_UNIT.match(text, tokens[town_index].start(), end)
    return tokens[word_count - 1].end(), unit.end() if unit else tokens[town_index].start()


def _count_typed_street_words(words: list[str], grammar: CellGrammar) -> int:
    """Return the number of words up to the street type, or 0 if there is none."""
    streets = grammar.streets
    # In "S St Bernard St" the second word begins the name.
    has_type_like_prefix = (
        words[0] in streets.directions
        and tuple(words[1:2]) == grammar.types_in_town_names[:1]
        and not streets.type_words.isdisjoint(words[2:])
    )
    lettered_type_index = int(len(words[0]) == 1 and words[0] in streets.directions)
    word_count = 0
    for index, word in enumerate(words):
        is_in_town = word_count and word in grammar.types_in_town_names and len(words) > word_count + 1
        # In "Place de la République" the article is no abbreviation of "Lane".
        is_article = word in grammar.particles and words[index - 1] in grammar.particles
        is_type = word in streets.type_words and index > has_type_like_prefix and not (is_in_town or is_article)
        is_letter = len(word) == 1 and index == lettered_type_index + 1 and words[index - 1] in streets.lettered_types
        if is_type or is_letter or word in streets.standalone_names:
            word_count = index + 1
    return word_count


def _count_route_words(words: list[str], grammar: CellGrammar) -> int:
    """Return the number of words up to the number of a route such as "County Road 12", or 0 if there is none."""
    for index, word in enumerate(words[:_MAX_ROUTE_WORD_COUNT]):
        if word[-1].isdigit() and grammar.parse_street(" ".join(words[: index + 1])).is_route:
            return index + 1
    return 0


def _count_untyped_street_words(words: list[str], grammar: CellGrammar) -> int:
    """Return the number of street words, as shown by a town link, a numbered street, an admin-1 code or a postcode."""
    if link_indexes := [index for index in range(1, len(words) - 1) if words[index] in grammar.town_links]:
        return link_indexes[0]
    name_index = int(words[0] in grammar.streets.directions and len(words) > 1)
    if words[name_index][0].isdigit():
        return name_index + 1
    text = " ".join(words)
    spans = list(find_locality_spans(text, 0, len(text), grammar))
    word_count = len(text[: spans[0].end].split()) if spans else len(words)
    has_admin1_code = len(spans) > 1 and spans[1].label == "area"
    if has_admin1_code and word_count > 1:
        word_count -= 1 + (word_count > 2 and words[word_count - 2] in grammar.town_prefixes)
    return word_count


def _continues_street(word: str, is_last: bool, grammar: CellGrammar) -> bool:
    if word in grammar.streets.directions:
        return is_last or len(word) <= 2
    is_type = word in grammar.streets.types or bool(grammar.street_extension.fullmatch(word))
    return word in grammar.streets.traffic_directions or (is_last and is_type)
