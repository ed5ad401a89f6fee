"""Parses a location cell by rule, which is more reliable and much faster than tagging it."""

from __future__ import annotations

import re

from ..core.records import Kind, Mention, Part
from .address_locale import DEFAULT_LOCALE, AddressLocale
from .cell_grammar import CellGrammar, Span, get_cell_grammar
from .cell_locales import find_alternative_locales
from .leading_type_parser import find_leading_type_spans, find_trailing_number
from .locality_parser import find_locality_spans
from .mention_kinds import classify_mention
from .trailing_type_parser import find_trailing_type_spans, is_prose

MAX_CELL_LENGTH = 300
_MAX_STREET_COMPONENT_COUNT = 3
_CONFIDENCE = 0.99
_DASH_SEPARATOR = re.compile(r" [-–] (?![0-9]{1,4}\b)")
"""As in "Rua Augusta, 1500 - Consolação", but not in the range "10 - 20"."""
_MAX_HOUSE_NUMBER_LENGTH = 4

_Component = tuple[int, int]
"""The start and end of the text between two commas, semicolons or parentheses."""


def parse_location(text: str, locale: AddressLocale = DEFAULT_LOCALE) -> Mention | None:
    """Return the address, block, intersection, segment or street in a cell, with any venue, town and postcode.

    Returns None if `text` can be anything else. `locale` is tried first, then those whose street types occur in `text`.
    """
    if len(text) > MAX_CELL_LENGTH:
        return None
    grammar = get_cell_grammar(locale)
    mention = _parse_cell(text, grammar, is_strict=True)
    if mention and (not grammar.has_trailing_types or _is_conclusive(mention, grammar)):
        return mention
    parses = [(mention, grammar)] if mention else []
    for other_grammar in map(get_cell_grammar, find_alternative_locales(text, locale)):
        other = _parse_cell(text, other_grammar, is_strict=True)
        if other and _is_plausible_alternative(other, other_grammar):
            parses.append((other, other_grammar))
    return max(parses, key=lambda parse: _score_parse(*parse))[0] if parses else None


def parse_streets(text: str, locale: AddressLocale = DEFAULT_LOCALE) -> Mention | None:
    """Like `parse_location`, but accepts any name as a street name: "Broad and Lehigh", "Broadway"."""
    return _parse_cell(text, get_cell_grammar(locale), is_strict=False) if len(text) <= MAX_CELL_LENGTH else None


def parse_names(text: str, locale: AddressLocale = DEFAULT_LOCALE) -> list[Mention]:
    """Return the parses of a cell of names: the first name as a venue, then as an area, then the cell as one venue.

    A second name in parentheses can also be a cross street or a landmark on the first.
    """
    if len(text) > MAX_CELL_LENGTH:
        return []
    grammar = get_cell_grammar(locale)
    components = _split_components(text, grammar)
    if not components:
        return []
    qualifiers = [span for component in components[1:] for span in find_locality_spans(text, *component, grammar)]
    areas = [*find_locality_spans(text, *components[0], grammar), *qualifiers]
    if not areas:
        return []
    if areas[0].label == "postcode":
        return [_create_mention(text, areas, "postcode")]
    mentions = [
        _create_mention(text, [Span("venue", *components[0]), *qualifiers], "venue"),
        _create_mention(text, areas, "area"),
    ]
    if qualifiers:
        mentions.append(_create_mention(text, [Span("venue", components[0][0], components[-1][1])], "venue"))
    if len(components) == 2:
        intersection = _create_mention(text, [Span("street", *component) for component in components], "intersection")
        mentions += [intersection] if is_parenthetical_intersection(intersection) else []
    return mentions


def is_parenthetical_intersection(mention: Mention) -> bool:
    """Return whether `mention` is a street and a second name in parentheses, as in "Galicia (Mercado Central)"."""
    if "(" not in mention.text or [part.label for part in mention.parts] != ["street", "street"]:
        return False
    first, second = mention.parts
    return mention.text[first.end - mention.start : second.start - mention.start].strip() == "("


def _parse_cell(text: str, grammar: CellGrammar, is_strict: bool) -> Mention | None:
    # Ignored text is replaced with spaces, so that offsets still index the cell.
    masked = grammar.ignored.sub(lambda match: " " * len(match[0]), text)
    if corner := grammar.corner.match(masked):
        masked = " " * corner.end() + masked[corner.end() :]
        is_strict = is_strict and grammar.has_trailing_types
    if not grammar.has_trailing_types:
        masked = _DASH_SEPARATOR.sub(" ; ", masked)
    masked, components = _join_number_components(masked, grammar)
    street_index, street_spans = _find_street_component(masked, components, grammar, is_strict)
    if not street_spans:
        return None
    if is_strict and street_index and is_prose(text[slice(*components[0])], text, grammar):
        return None
    spans = [Span("venue", *components[0]), *street_spans] if street_index else street_spans
    for component in components[street_index + 1 :]:
        spans += _find_following_spans(masked, component, spans[-1].label, grammar)
    mention = _create_mention(text, spans, "street")
    mention.kind = classify_mention(mention.text, mention.parts)
    # A lone street directly before an admin-1 code is more likely a town: "Federal Way, WA".
    is_town = mention.kind == "street" and len(spans) > 1 and grammar.admin1_code.fullmatch(f" {mention.parts[1].text}")
    return None if is_strict and is_town else mention


def _split_components(text: str, grammar: CellGrammar) -> list[_Component]:
    return [match.span() for match in grammar.component.finditer(text)]


def _join_number_components(text: str, grammar: CellGrammar) -> tuple[str, list[_Component]]:
    """Split `text`, but replace the comma in "12, High Street" and "Calle Mayor, 5" with a space."""
    components = _split_components(text, grammar)
    for index in range(min(len(components) - 1, _MAX_STREET_COMPONENT_COUNT)):
        (start, end), (next_start, next_end) = components[index : index + 2]
        is_leading_number = index == 0 and _is_leading_number(text[start:end], grammar)
        is_trailing_number = not grammar.number_precedes_street and _is_trailing_number(
            text[next_start:next_end], grammar
        )
        if is_leading_number or (is_trailing_number and not find_trailing_number(text, start, end, grammar)):
            components[index : index + 2] = [(start, next_end)]
            return text[:end] + " " * (next_start - end) + text[next_start:], components
    return text, components


def _is_leading_number(component: str, grammar: CellGrammar) -> bool:
    number = grammar.leading_number.fullmatch(f"{component} ")
    return component.isdigit() or bool(number and number["number"] and component[0].isdigit())


def _is_trailing_number(component: str, grammar: CellGrammar) -> bool:
    """Return whether `component` begins with a house number and not with a postcode."""
    is_bare_postcode = len(component) > _MAX_HOUSE_NUMBER_LENGTH and grammar.trailing_postcode.match(component)
    is_postcode = is_bare_postcode or grammar.leading_postcode.match(component)
    return bool(grammar.trailing_number.match(component)) and not is_postcode


def _find_street_component(
    text: str, components: list[_Component], grammar: CellGrammar, is_strict: bool
) -> tuple[int, list[Span]]:
    """Return the index and the spans of the first component with a house number, or else of the first with a street."""
    unnumbered: tuple[int, list[Span]] = 0, []
    for index, (start, end) in enumerate(components[:_MAX_STREET_COMPONENT_COUNT]):
        component = text[start:end]
        # After a town, "PA 19122" is a state and a postcode, not a state route.
        starts_with_code = index and grammar.admin1_code.fullmatch(f" {component.split()[0]}")
        if starts_with_code and grammar.trailing_postcode.search(component):
            break
        spans = _find_street_spans(text, start, end, is_strict, grammar)
        if any(span.label == "number" for span in spans):
            return index, spans
        if spans and not unnumbered[1]:
            unnumbered = index, spans
    return unnumbered


def _find_street_spans(text: str, start: int, end: int, is_strict: bool, grammar: CellGrammar) -> list[Span]:
    is_trailing_type = grammar.has_trailing_types and grammar.number_precedes_street
    find_spans = find_trailing_type_spans if is_trailing_type else find_leading_type_spans
    return find_spans(text, start, end, is_strict, grammar)


def _find_following_spans(text: str, component: _Component, previous_label: str, grammar: CellGrammar) -> list[Span]:
    """Return the spans of a component after the street: further streets, a building name, or the locality."""
    start, end = component
    follows_street = previous_label in ("street", "number")
    if follows_street and not text[start:end].isalpha():
        link = grammar.street_link.match(text[start:end])
        street_start = start + link.end() if link else start
        if spans := _find_street_spans(text, street_start, end, not link, grammar):
            return [span for span in spans if span.label != "number"]
        if grammar.building.fullmatch(text, start, end):
            return [Span("venue", start, end)]
    return list(find_locality_spans(text, start, end, grammar))


def _is_conclusive(mention: Mention, grammar: CellGrammar) -> bool:
    """Return whether a typed street ends the cell, or the cell ends in a state of the locale."""
    is_typed = grammar.is_street_name(_get_first_street(mention))
    if is_typed and mention.parts[-1].label == "street":
        return True
    # "Via Roma, 20121 Milano (MI)" only seems to be a venue in Michigan.
    if not is_typed and mention.parts[0].label == "venue":
        return False
    return any(part.label == "area" and grammar.admin1_code.fullmatch(f" {part.text}") for part in mention.parts)


def _is_plausible_alternative(mention: Mention, grammar: CellGrammar) -> bool:
    """Return False for a list of areas such as "Savanne / Chemin Grenier", in which only a later name has a type."""
    street = _get_first_street(mention)
    return mention.kind == "address" or street.endswith("-") or bool(grammar.parse_street(street).type)


def _score_parse(mention: Mention, grammar: CellGrammar) -> tuple[bool, bool, int, int]:
    """Return the sort key of a parse: the more of the text's structure it explains, the higher."""
    labels = [part.label for part in mention.parts]
    postcode_length = sum(len(part.text) for part in mention.parts if part.label == "postcode")
    is_typed = bool(grammar.parse_street(_get_first_street(mention)).type)
    return is_typed, "number" in labels, postcode_length, labels.count("street")


def _get_first_street(mention: Mention) -> str:
    return next((part.text for part in mention.parts if part.label == "street"), "")


def _create_mention(text: str, spans: list[Span], kind: Kind) -> Mention:
    parts = [Part(label, start, end, text[start:end]) for label, start, end in spans]
    start, end = parts[0].start, parts[-1].end
    return Mention(start, end, text[start:end], parts, kind, _CONFIDENCE, 0, len(text))
