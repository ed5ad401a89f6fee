"""Groups segments and address points into streets. Distant streets of the same name stay separate."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from ...addresses.address_locale import AddressLocale
from ...addresses.street_names import StreetName, parse_street
from ..local_schema import Cell, get_grid_cell
from .staging_database import AddressPoint, StreetSegment

_NEIGHBOR_OFFSETS = [(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1)]


@dataclass
class AssembledStreet:
    name: StreetName
    cells: set[Cell]
    segments: list[StreetSegment] = field(default_factory=list)
    addresses: list[AddressPoint] = field(default_factory=list)


def assemble_streets(
    segments: list[StreetSegment], addresses: list[AddressPoint], locale: AddressLocale
) -> list[AssembledStreet]:
    """Return the streets of one street key. Addresses without a nearby segment form streets of their own."""
    streets = _merge_adjacent(
        AssembledStreet(parse_street(segment.name, locale), set(map(get_grid_cell, get_vertices(segment))), [segment])
        for segment in segments
    )
    streets_by_cell: dict[Cell, list[AssembledStreet]] = defaultdict(list)
    for street in streets if addresses else ():
        for cell in {neighbor for own_cell in street.cells for neighbor in _list_neighbors(own_cell)}:
            streets_by_cell[cell].append(street)
    unassigned = []
    for address in addresses:
        name, cell = parse_street(address.name, locale), get_grid_cell(complex(address.lon, address.lat))
        compatible = [street for street in streets_by_cell.get(cell, ()) if _is_compatible(name, street.name)]
        identical = [street for street in compatible if street.name == name]
        if identical or len(compatible) == 1:
            (identical or compatible)[0].addresses.append(address)
        # A venue's address is too unreliable to create a street that competes with the one it probably means.
        elif not address.is_venue or not (
            cell in streets_by_cell or any(_is_compatible(name, street.name) for street in streets)
        ):
            unassigned.append(AssembledStreet(name, {cell}, addresses=[address]))
    return streets + _merge_adjacent(unassigned)


def get_vertices(segment: StreetSegment) -> list[complex]:
    return np.frombuffer(segment.vertices, complex).tolist()


def _is_compatible(first: StreetName, second: StreetName) -> bool:
    """Return whether two names with one key differ only in parts that one of them omits."""
    pairs = (first.type, second.type), (first.prefix, second.prefix), (first.suffix, second.suffix)
    return all(one == other or not (one and other) for one, other in pairs)


def _merge_adjacent(parts: Iterable[AssembledStreet]) -> list[AssembledStreet]:
    """Merge the parts that have one name and lie in adjacent grid cells, so at most about 1 km apart."""
    pending: dict[tuple[str, Cell], list[AssembledStreet]] = defaultdict(list)
    for part in parts:
        for cell in part.cells:
            pending[part.name.identity, cell].append(part)
    streets = []
    merged_ids = set()
    for identity, start_cell in list(pending):
        if (identity, start_cell) not in pending:
            continue
        street = AssembledStreet(pending[identity, start_cell][0].name, set())
        frontier = [start_cell]
        while frontier:
            cell = frontier.pop()
            if (identity, cell) in pending:
                street.cells.add(cell)
                frontier += _list_neighbors(cell)
            for part in pending.pop((identity, cell), ()):
                if id(part) not in merged_ids:
                    merged_ids.add(id(part))
                    street.segments += part.segments
                    street.addresses += part.addresses
                    frontier += part.cells
        streets.append(street)
    return streets


def _list_neighbors(cell: Cell) -> list[Cell]:
    """Return `cell` and the eight cells around it."""
    return [(cell[0] + x, cell[1] + y) for x, y in _NEIGHBOR_OFFSETS]
