"""Parses a component in a language whose street type is the last word of the name: "12 Main St Dayton OH"."""

from __future__ import annotations

from itertools import pairwise

from .cell_grammar import CellGrammar, Span
from .locality_parser import find_locality_spans, find_town_boundary

MAX_STREET_WORD_COUNT = 7
_MIN_UNAMBIGUOUS_NUMBER_LENGTH = 2


def find_trailing_type_spans(text: str, start: int, end: int, is_strict: bool, grammar: CellGrammar) -> list[Span]:
    """Return the number, streets and locality in `text[start:end]`, or nothing if it is not a street location."""
    spans = []
    number = grammar.leading_number.match(text, start, end)
    if number and number.lastgroup and not _is_numbered_street(text[number.end() : end], grammar):
        spans.append(Span("number", *number.span(number.lastgroup)))
        start = number.end()
    links = [link.span() for link in grammar.street_link.finditer(text, start, end)]
    bounds = [(left[1], right[0]) for left, right in pairwise([(0, start), *links, (end, 0)]) if left[1] < right[0]]
    if not bounds:
        return []
    street_end, town_start = find_town_boundary(text, *bounds[-1], grammar)
    bounds[-1] = (bounds[-1][0], street_end)
    names = [text[left:right] for left, right in bounds]
    number_text = number[0].strip() if number and spans else ""
    if is_strict and (
        any(is_prose(name, text, grammar) for name in names)
        or not _is_street_location(number_text, names, text[town_start:end], grammar)
    ):
        return []
    if number_text and not _is_house_number(number_text, names[0], grammar):
        return []
    streets = [Span("street", *bound) for bound in bounds]
    has_venue_link = len(names) > 1 and text[slice(*links[0])].strip().lower() in grammar.venue_links
    if not spans and has_venue_link and not grammar.is_street_name(names[0]):
        streets[0] = streets[0]._replace(label="venue")
    return [*spans, *streets, *find_locality_spans(text, town_start, end, grammar)]


def is_prose(name: str, cell: str, grammar: CellGrammar) -> bool:
    """Return whether `name` has too many words, or has lower-case words although `cell` capitalizes its names."""
    words = name.split()
    has_common_word = any(word.islower() and word.isalpha() and word not in grammar.lower_case_words for word in words)
    return len(words) > MAX_STREET_WORD_COUNT or (has_common_word and not cell.islower())


def _is_numbered_street(text_after_number: str, grammar: CellGrammar) -> bool:
    """Return whether the preceding number is a street name, as in "191 ST AT JAMAICA AVE" and "5 & MAIN"."""
    link = grammar.street_link.search(text_after_number)
    name = text_after_number[: link.start() if link else None].lower().strip(". ")
    return not name or name in grammar.streets.type_words


def _is_street_location(number: str, names: list[str], locality: str, grammar: CellGrammar) -> bool:
    last_word = (locality or names[-1]).split()[-1].lower()
    is_address = number[:1].isdigit() and (locality or last_word in grammar.streets.types)
    if last_word in grammar.venue_nouns and not is_address:
        return False
    if number or len(names) > 1:
        return bool(number) or any(grammar.is_street_name(name) or _ends_in_ordinal(name, grammar) for name in names)
    # Without a number, the words after the type can also end a venue name: "Spruce Street Harbor".
    is_postal = grammar.admin1_code.search(f" {last_word}") or grammar.trailing_postcode.search(locality)
    return grammar.is_street_name(names[0]) and (not locality or bool(is_postal))


def _is_house_number(number: str, name: str, grammar: CellGrammar) -> bool:
    """Return True for "2200 Chestnut", and False for "7 Eleven", "Three Rivers" and "10 miles"."""
    words = name.lower().split()
    if words[-1] in grammar.streets.types or grammar.is_street_name(name):
        return True
    # "1012 AB Amsterdam" begins with a postcode.
    postcode = grammar.leading_postcode.match(f"{number} {name}")
    if (
        postcode
        and len(postcode[1]) > len(number)
        and not name.isupper()
        and words[0] not in grammar.streets.directions
    ):
        return False
    is_unambiguous = len(number) >= _MIN_UNAMBIGUOUS_NUMBER_LENGTH and not number.isalpha()
    return is_unambiguous and words[0] not in grammar.distance_units and not name.isdigit()


def _ends_in_ordinal(name: str, grammar: CellGrammar) -> bool:
    word = name.split()[-1].lower()
    return word.rpartition("-")[2] in grammar.ordinal_words or bool(grammar.ordinal_numeral.fullmatch(word))
