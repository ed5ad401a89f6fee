"""Parses a component in which no street type marks the end of the name: "Calle Mayor 5", "3 rue Carnot 59250 Halluin".

The house number, the postcode or a linking word marks it instead.
"""

from __future__ import annotations

import re
from itertools import pairwise

from ..text.normalization import fold_text
from .cell_grammar import CellGrammar, Span
from .locality_parser import find_locality_spans
from .trailing_type_parser import MAX_STREET_WORD_COUNT

_YEAR_LENGTH = 4
_TOKEN = re.compile(r"\S+")
_MAX_NAME_WORD_COUNT = MAX_STREET_WORD_COUNT + 3
"""Prepositions and titles lengthen these names."""


def find_leading_type_spans(text: str, start: int, end: int, is_strict: bool, grammar: CellGrammar) -> list[Span]:
    """Return the number, streets and locality in `text[start:end]`, or nothing if it is not a street location."""
    if grammar.leading_postcode.match(text, start, end) and not _find_leading_number(text, start, end, grammar):
        return []
    spans = []
    if number := _find_leading_number(text, start, end, grammar):
        spans.append(Span("number", *number.span("number")))
        start = number.end()
    street_end, town_start = _find_town_boundary(text, start, end, grammar)
    if not spans and (number := find_trailing_number(text, start, street_end, grammar)):
        spans.append(Span("number", *number.span("number")))
        remainder = text[number.end() : street_end]
        if remainder.strip() and not grammar.street_link.match(remainder):
            town_start = street_end - len(remainder.lstrip())
        else:
            spans += split_streets(text, number.end(), street_end, grammar, is_corner=False)
        street_end = number.start()
    is_corner = not is_strict
    streets = split_streets(text, start, street_end, grammar, is_corner and not spans)
    names = [text[street.start : street.end] for street in streets]
    if not names or any(len(name.split()) > _MAX_NAME_WORD_COUNT for name in names):
        return []
    if not (is_corner or any(map(grammar.is_street_name, names)) or _is_untyped_location(text, spans, names, grammar)):
        return []
    return [*sorted(spans + streets, key=lambda span: span.start), *find_locality_spans(text, town_start, end, grammar)]


def split_streets(text: str, start: int, end: int, grammar: CellGrammar, is_corner: bool) -> list[Span]:
    """Split at each link. An ambiguous link counts only before a street type, or as the missing link of a corner."""
    # A link directly after a type is part of the name: "Av. Entre Ríos".
    links = [
        link
        for link in grammar.street_link.finditer(text, start, end)
        if fold_text(text[start : link.start()]).strip(". ") not in grammar.streets.types
    ]
    last_link_end = links[-1].end() if links else start
    is_open_segment = bool(links) and links[-1][0].strip().lower() in grammar.segment_links
    ambiguous_links = list(grammar.ambiguous_street_link.finditer(text, last_link_end, end))
    typed_links = [link for link in ambiguous_links if grammar.is_street_name(text[link.end() : end])]
    links += typed_links or (ambiguous_links[:1] if is_open_segment or (is_corner and not links) else [])
    bounds = pairwise([(0, start), *(link.span() for link in links), (end, 0)])
    return [Span("street", left[1], right[0]) for left, right in bounds if text[left[1] : right[0]].strip()]


def _find_leading_number(text: str, start: int, end: int, grammar: CellGrammar) -> re.Match[str] | None:
    number = grammar.leading_number.match(text, start, end)
    if not (number and number["number"]):
        return None
    # English writers put the number first in any country. But "100 Via Del Mar" is more likely a US address.
    is_allowed = grammar.locale.country_code or grammar.streets.type_joins_name
    if not grammar.number_precedes_street and (
        not is_allowed or find_trailing_number(text, number.end(), end, grammar)
    ):
        return None
    return number if grammar.parse_street(text[number.end() : end]).type else None


def find_trailing_number(text: str, start: int, end: int, grammar: CellGrammar) -> re.Match[str] | None:
    """Return the first number that follows a complete name, which excludes the day in "Rua 24 de Outubro 100"."""
    for number in grammar.trailing_number.finditer(text, start, end):
        name = text[start : number.start()]
        words = grammar.locale.tokenize_name(grammar.street_link.split(name)[-1])
        remainder = text[number.end() : end]
        if (
            not words
            or (words[-1] in grammar.streets.stop_words and len(words[-1]) > 1)
            or grammar.parse_street(name + number[0]).is_route
        ):
            continue
        # These numbers are part of the name: "Calle 72", "rue du 8 Mai 1945".
        if words[-1] in grammar.streets.type_words and (len(words) == 1 or grammar.streets.type_precedes_name):
            continue
        if words[-1] in grammar.months and grammar.number_precedes_street and len(number["number"]) == _YEAR_LENGTH:
            continue
        next_words = fold_text(remainder).split()
        if not next_words or grammar.street_link.match(remainder):
            return number
        if grammar.is_street_name(name) and next_words[0] not in grammar.streets.stop_words:
            return number
    return None


def _find_town_boundary(text: str, start: int, end: int, grammar: CellGrammar) -> tuple[int, int]:
    """Return the end of the street and the start of the locality, which begins at a postcode or after a town link."""
    for postcode in reversed(list(grammar.leading_postcode.finditer(text, start, end))):
        if postcode.start() > start and (
            grammar.number_precedes_street or any(map(str.isdigit, text[start : postcode.start()]))
        ):
            return len(text[: postcode.start()].rstrip()), postcode.start()
    tokens = list(_TOKEN.finditer(text, start, end))
    for index in range(1, len(tokens) - 1):
        previous, link, town = tokens[index - 1 : index + 2]
        if link[0] in grammar.town_links and town[0][0].isupper() and previous[0].lower() not in grammar.streets.types:
            return previous.end(), town.start()
    return end, end


def _is_untyped_location(text: str, spans: list[Span], names: list[str], grammar: CellGrammar) -> bool:
    """Return whether names without an unambiguous type are streets, given the number or the link beside them."""
    if len(names) > 1:
        return all(grammar.parse_street(name).type for name in names)
    if not spans or grammar.locale.tokenize_name(names[0])[-1:] == []:
        return False
    # "Salamanca 63" is an address if a local gazetteer's country writes addresses so, or if a postcode follows.
    is_local_style = bool(grammar.locale.country_code) and not grammar.number_precedes_street
    has_postcode = bool(grammar.leading_postcode.search(text, spans[0].end))
    name = grammar.parse_street(names[0])
    is_venue = not name.type and not grammar.venue_nouns.keys().isdisjoint(grammar.locale.tokenize_name(names[0]))
    return bool(name.type) or ((is_local_style or has_postcode) and not is_venue)
