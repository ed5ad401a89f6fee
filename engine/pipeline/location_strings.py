"""Geocodes cells that are each one location. Rules parse most of them, and the tagger gets only the rest."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from math import inf

from ..coordinates import mask_literal, parse_coordinates, reconcile_literal
from ..core.records import DOUBTFUL_THRESHOLD, Document, MappedDocument, Mention, Placement
from ..core.settings import Settings
from ..geocoding.candidates.hierarchy import DIVISION_TYPES
from ..geocoding.geocoder import Geocoder
from ..geocoding.toponym_placer import LIKELY
from ..languages import resolve_language
from ..text.null_values import is_placeholder
from .cell_parses import CellParser, is_numeric_value, parse_cell_address, parse_span
from .interpreter_settings import configure_batch
from .model_cache import load_tagger
from .town_relabeling import relabel_towns

BLANK_CELL = "The cell is blank."
NO_LOCATION = "No location was recognised in the cell."
_MIN_PROSE_WORD_COUNT = 3


@configure_batch()
def geocode_location_strings(
    cells: list[Document],
    geocoder: Geocoder,
    settings: Settings,
    complete_coordinates: Callable[[Placement], Placement],
) -> list[MappedDocument]:
    """Return for each cell its best placement, or else a problem."""
    results = [MappedDocument(cell, []) for cell in cells]
    literals, named = [], []
    for mapped in results:
        cell = mapped.document
        if not cell.text[:1].isdigit() and all(map(is_placeholder, cell.text.split(","))):
            mapped.document = replace(cell, problems=cell.problems or [BLANK_CELL])
        elif literal := parse_coordinates(cell.text, resolve_language(cell.language)):
            literals.append((mapped, literal))
        elif not is_numeric_value(cell.text):
            named.append(mapped)
    # In this order, consecutive points mostly read the same rows of tiles.
    for mapped, literal in sorted(literals, key=lambda item: item[1].mention.text):
        mapped.placements = _geocode_literal(mapped.document, literal, geocoder, complete_coordinates)
    if geocoder.has_local_gazetteer:
        named = _geocode_addresses(named, geocoder)
    for mapped in named:
        mapped.placements = list(_geocode_parses(mapped.document, geocoder, *mapped.placements))
    prose = [mapped for mapped in named if _may_be_prose(mapped)]
    if documents := [mapped.document for mapped in prose]:
        tagged = load_tagger(settings).tag(
            [cell.text for cell in documents], [resolve_language(cell.language) for cell in documents]
        )
        for mapped, mentions in zip(prose, tagged, strict=True):
            mapped.placements += _geocode_prose(mapped, mentions, geocoder)
    return [_select_placement(mapped) for mapped in results]


@configure_batch()
def geocode_spans(document: Document, spans: Sequence[tuple[int, int]], geocoder: Geocoder) -> list[Placement]:
    """Return one placement for each of the sorted `spans`, each resolved in the context of the whole document."""
    mentions = [parse_span(document, start, end, geocoder) for start, end in spans]
    placements = geocoder.geocode_mentions(document, mentions, are_spans_stated=True)
    for placement, mention in zip(placements, mentions, strict=True):
        if placement.mention is not mention:
            placement.mention = replace(mention, kind=placement.mention.kind)
    return placements


def _geocode_literal(
    cell: Document, literal: Placement, geocoder: Geocoder, complete_coordinates: Callable[[Placement], Placement]
) -> list[Placement]:
    """Return the coordinates in `cell`, checked against the rest of it. An exact address replaces doubtful ones."""
    is_whole = len(literal.mention.text) == len(cell.text)
    remainder = "" if is_whole else mask_literal(cell.text, literal, resolve_language(cell.language))
    if not any(map(str.isalpha, remainder)):
        return [complete_coordinates(literal)]
    named = [item for item in _geocode_parses(replace(cell, text=remainder), geocoder) if _is_complete(item)]
    literal = complete_coordinates(reconcile_literal(literal, named))
    is_doubtful = literal.place is not None and literal.place.confidence < DOUBTFUL_THRESHOLD
    return [literal, *filter(_is_exact, named)] if is_doubtful else [literal]


def _geocode_addresses(results: list[MappedDocument], geocoder: Geocoder) -> list[MappedDocument]:
    """Give each cell that is an address its placement, and return the results that other parses may improve.

    Most rows end here, and one step for all rows is faster than all steps for each row.
    """
    cells = [mapped.document for mapped in results]
    addresses = [parse_cell_address(cell.text, cell.language, geocoder.get_address_locale(cell)) for cell in cells]
    for mapped, address in zip(results, addresses, strict=True):
        if address:
            mapped.placements = [geocoder.geocode_cell(mapped.document, address)]
    return [mapped for mapped in results if not (mapped.placements and _is_final(mapped.placements[0]))]


def _geocode_parses(cell: Document, geocoder: Geocoder, as_address: Placement | None = None) -> Iterator[Placement]:
    """Yield a placement for each parse of `cell`, likeliest first, until no later one could be better."""
    locale = geocoder.get_address_locale(cell)
    if not geocoder.has_local_gazetteer and not any(map(str.isdigit, cell.text)):
        # Most such cells are "Town, State", which needs no address grammar.
        for mention in CellParser(cell.text, cell.language, locale).parse_names()[:1]:
            if _is_complete(placement := geocoder.geocode_cell(cell, mention)):
                yield placement
                return
    address = parse_cell_address(cell.text, cell.language, locale)
    is_street_found = False
    if address:
        placement = as_address or geocoder.geocode_cell(cell, address)
        if not _is_exact(placement) and (relabeled := relabel_towns(cell, address, locale, geocoder)):
            address, placement = relabeled, geocoder.geocode_cell(cell, relabeled)
        yield placement
        if _is_final(placement):
            return
        is_street_found = _is_complete(placement)
    parser = CellParser(cell.text, cell.language, locale)
    if geocoder.has_local_gazetteer:
        for mention in parser.parse_without_notes(geocoder.is_place_name):
            if _is_exact(placement := geocoder.geocode_cell(cell, mention)):
                yield placement
                return
    # A lone street may be a town, as "Federal Way" is.
    if address and address.kind != "street":
        return
    for mention in parser.parse_names():
        if mention.kind == "venue" and is_street_found:
            return
        yield (placement := geocoder.geocode_cell(cell, mention))
        if (place := placement.place) and not place.is_fallback:
            if place.precision == "venue" and len(mention.parts) > 1:
                return
            # A local venue may share its name with a distant village, but not with a county.
            if not geocoder.has_local_gazetteer or (place.place_type == "county" and " " in mention.text):
                return


def _geocode_prose(mapped: MappedDocument, mentions: list[Mention], geocoder: Geocoder) -> list[Placement]:
    """Return the primary placement of a tagged cell, if it is finer than every placement that the rules gave."""
    radius_m = min((item.place.radius_m for item in mapped.placements if item.place), default=inf)
    for placement in geocoder.geocode_mentions(mapped.document, mentions):
        if placement.is_primary and (place := placement.place) and place.radius_m < radius_m:
            # The rest of the cell probably names a place inside a country or a province.
            place.is_fallback |= place.place_type in DIVISION_TYPES
            return [placement]
    return []


def _may_be_prose(mapped: MappedDocument) -> bool:
    if not any(map(str.isalpha, mapped.document.text)):
        return False
    if not mapped.placements:
        return True
    if any(map(_is_complete, mapped.placements)):
        return False
    mention = mapped.placements[0].mention
    if mention.kind in ("address", "block", "segment"):
        return False
    if mention.kind == "intersection":
        # To the rules, "Fire at 12 Elm St" is the intersection of two streets.
        return (
            not mention.parts[0].text[0].isdigit()
            and mapped.document.text[mention.parts[0].end : mention.parts[1].start].strip().isalpha()
        )
    is_placed = any(placement.place for placement in mapped.placements)
    return any(len(part.text.split()) >= _MIN_PROSE_WORD_COUNT - (not is_placed) for part in mention.parts)


def _select_placement(mapped: MappedDocument) -> MappedDocument:
    cell = mapped.document
    if not mapped.placements:
        return MappedDocument(replace(cell, problems=cell.problems or [NO_LOCATION]), [])
    best = max(mapped.placements, key=_get_sort_key) if len(mapped.placements) > 1 else mapped.placements[0]
    if best.place and best.place.precision == "venue" and best.mention.kind in ("area", "postcode"):
        best.mention.kind = best.mention.parts[0].label = "venue"
    best.role, best.is_dateline, best.is_incidental = "scene", False, False
    mapped.placements = [best]
    return mapped


def _get_sort_key(placement: Placement) -> tuple[bool, bool, float, int]:
    place, mention = placement.place, placement.mention
    # "Tesco, Oakham" in Oakham's own data outranks any distant village that is called Tesco.
    confidence = place.confidence if place else 0
    is_qualified_match = _is_exact(placement) and confidence >= LIKELY and len(mention.parts) > 1
    return _is_complete(placement), is_qualified_match, confidence, len(placement.runners_up)


def _is_final(placement: Placement) -> bool:
    """Return whether no other parse could improve on `placement`, which is that of an address parse."""
    return _is_exact(placement) and placement.mention.kind != "street"


def _is_exact(placement: Placement) -> bool:
    return placement.place is not None and placement.place.precision not in ("street", "area")


def _is_complete(placement: Placement) -> bool:
    return placement.place is not None and not placement.is_fallback
