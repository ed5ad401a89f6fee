"""Maintains the invariant that a document with placed mentions has one primary placement."""

from __future__ import annotations

from collections.abc import Sequence

from .records import Placement


def assign_primary(placements: Sequence[Placement], preferred: Placement | None = None, is_taken: bool = False) -> None:
    """Set `is_primary` on `preferred`, else on the current primary, else on the most precise placement.

    Only a placement with a place qualifies, and an incidental one only as `preferred`. One in a dateline is the last
    choice. With `is_taken`, an earlier section of the document has the primary placement, and none of these is set.
    """
    if len(placements) == 1 and placements[0].place and not placements[0].is_incidental:
        placements[0].is_primary = not is_taken
        return
    ranked = [
        ((item is not preferred, not item.is_primary, item.is_dateline, item.place.radius_m, index), item)
        for index, item in enumerate(placements)
        if item.place and (item is preferred or not item.is_incidental)
    ]
    primary = min(ranked)[1] if ranked and not is_taken else None
    for placement in placements:
        placement.is_primary = placement is primary
