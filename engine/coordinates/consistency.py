"""Checks a coordinate literal against the places named in its sentence."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..core.records import Mention, Place, Placement
from ..geometry.geodesy import compute_distance_m
from .scanner import move_place

_MIN_TOLERANCE_M = 100_000
_TOLERANCE_RADII = 2
_MIN_NAMED_CONFIDENCE = 0.5
# A name within this many characters describes the literal. A more distant one may be another location in the document.
_MAX_ADJACENT_GAP = 12
_CORRECTED_CONFIDENCE, _CONTRADICTED_CONFIDENCE = 0.85, 0.5


def reconcile_literal(literal: Placement, placements: Sequence[Placement]) -> Placement:
    """Return `literal`, corrected if one change of sign or order fits a named place, or doubtful if none does."""
    place, mention = literal.place, literal.mention
    named = [
        (item.mention, item.place)
        for item in placements
        if item.place
        and item.place.confidence >= _MIN_NAMED_CONFIDENCE
        and mention.sentence_start <= item.mention.start < mention.sentence_end
    ]
    if place is None or not named or any(_is_near(place.lat, place.lon, other) for _, other in named):
        return literal
    variants = {
        "sign of the latitude": (-place.lat, place.lon),
        "sign of the longitude": (place.lat, -place.lon),
        "order of latitude and longitude": (place.lon, place.lat),
    }
    corrections = {
        change: other
        for change, (lat, lon) in variants.items()
        for _, other in named
        if abs(lat) <= 90 and _is_near(lat, lon, other)
    }
    if len(corrections) == 1:
        [(change, other)] = corrections.items()
        return replace(
            literal,
            place=move_place(place, *variants[change], _CORRECTED_CONFIDENCE),
            reason=f"The {change} was changed to agree with {other.name}.",
            runners_up=[replace(place, confidence=round(1 - _CORRECTED_CONFIDENCE, 2))],
        )
    for other_mention, other in named:
        if _measure_gap(mention, other_mention) <= _MAX_ADJACENT_GAP:
            doubtful = replace(place, confidence=min(place.confidence, _CONTRADICTED_CONFIDENCE))
            return replace(literal, place=doubtful, reason=f"The coordinates are far from {other.name}.")
    return literal


def _is_near(lat: float, lon: float, place: Place) -> bool:
    return compute_distance_m(lat, lon, place.lat, place.lon) <= max(
        _MIN_TOLERANCE_M, _TOLERANCE_RADII * place.radius_m
    )


def _measure_gap(first: Mention, second: Mention) -> int:
    return max(first.start - second.end, second.start - first.end)
