"""The output rows, defined once for QGIS, the command line and the Python API."""

from __future__ import annotations

import hashlib
import json
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import fields
from functools import lru_cache
from operator import attrgetter
from typing import Any

from .records import Document, MappedDocument, Mention, Place, Placement

Row = dict[str, Any]
Columns = dict[str, type]

CONTEXT_MARGIN = 400
"""Characters of a sentence kept on each side of a mention. Text with no full stops is one unbounded sentence."""
MIN_REPRINT_CHARACTERS = 140
"""Shorter texts are often equal by chance, as two reports of one pothole are."""

MENTION_COLUMNS: Columns = {
    "doc_id": str, "source": str, "mention": str, "context": str, "char_start": int, "char_end": int, "kind": str,
}  # fmt: skip
PLACE_COLUMNS: Columns = {
    "place": str, "place_id": str, "place_type": str, "town": str, "admin1": str, "country": str, "precision": str,
    "radius_m": float, "confidence": float, "geocoder": str, "lat": float, "lon": float, "admin2": str,
    "country_code": str, "is_fallback": bool,
}  # fmt: skip
_REVIEW_COLUMNS: Columns = {
    "role": str,
    "is_dateline": bool,
    "page": int,
    "context_start": int,
    "runners_up": str,
    "review_state": str,
    "language": str,
}
_SHAPE_COLUMNS: Columns = {"place": str, "place_id": str, "place_type": str, "mentions": int, "documents": int}

COLUMNS: dict[str, Columns] = {
    "POINTS": {
        **MENTION_COLUMNS, "is_primary": bool, **PLACE_COLUMNS, "caveat": str, "text_key": str, **_REVIEW_COLUMNS,
    },
    "POLYGONS": _SHAPE_COLUMNS,
    "LINES": _SHAPE_COLUMNS,
    "UNMATCHED": {**MENTION_COLUMNS, "reason": str, **_REVIEW_COLUMNS},
    "DOCUMENTS": {
        "doc_id": str, "source": str, "status": str, "mentions": int, "placed": int, "unmatched": int,
        "primary_place": str, "primary_precision": str, "problem": str, "text": str, "language": str,
    },
}  # fmt: skip
SHAPE_TABLES = ("POLYGONS", "LINES")
"""These aggregate many documents, and so carry no document's attributes."""
EXTRACT_COLUMNS: Columns = {**MENTION_COLUMNS, "parts": str, "confidence": float, "language": str}
RANKING_COLUMNS: Columns = {"rank": int, "venue_key": str, "venue_name": str, "probability": float, "entities": str}
COVERAGE_COLUMNS: Columns = {
    "mentions": float, "documents": float, "rate_10k": float, "rate_km2": float, "uncovered": bool,
}  # fmt: skip

# A GeoPackage or a database reserves these.
_RESERVED_NAMES = ("fid", "geom", "geometry", "ogc_fid")
_HASH_BLOCK_CHARACTERS = 100_000
_ENCODED_PLACE_CACHE_SIZE = 8192
_PLACE_FIELDS = [field.name for field in fields(Place) if field.name not in ("confidence", "shape")]
_get_place_values = attrgetter(*_PLACE_FIELDS)
_encode_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


def build_mention_row(document: Document, mention: Mention) -> Row:
    start = min(mention.start, max(mention.sentence_start, mention.start - CONTEXT_MARGIN))
    end = max(mention.end, min(mention.sentence_end, mention.end + CONTEXT_MARGIN))
    return {
        "doc_id": document.doc_id,
        "source": document.source,
        "mention": mention.text,
        "context": document.text[start:end],
        "char_start": mention.start,
        "char_end": mention.end,
        "kind": mention.kind,
        "page": bisect_right(document.page_starts, mention.start) or None,
        "context_start": start,
        "language": document.language or None,
    }


def build_extract_row(document: Document, mention: Mention) -> Row:
    parts = [{"label": part.label, "text": part.text, "start": part.start, "end": part.end} for part in mention.parts]
    return {
        **build_mention_row(document, mention),
        "parts": _encode_json(parts),
        "confidence": round(mention.confidence, 3),
    }


def build_place_row(place: Place) -> Row:
    return {
        "place": place.name,
        "place_id": place.place_id,
        "place_type": place.place_type,
        "town": place.town or None,
        "admin1": place.admin1 or None,
        "country": place.country or None,
        "precision": place.precision,
        "radius_m": round(place.radius_m),
        "confidence": round(place.confidence, 3),
        "geocoder": place.geocoder,
        "lat": round(place.lat, 6),
        "lon": round(place.lon, 6),
        "admin2": place.admin2 or None,
        "country_code": place.country_code or None,
        "is_fallback": place.is_fallback,
    }


def _encode_runner_up(place: Place) -> str:
    """The same candidates recur throughout a run, each time with another confidence."""
    return f'{_encode_place(_get_place_values(place))},"confidence":{place.confidence:.3f}}}'


@lru_cache(_ENCODED_PLACE_CACHE_SIZE)
def _encode_place(values: tuple[Any, ...]) -> str:
    """Return a JSON object without its confidence and its closing brace."""
    row = build_place_row(Place(confidence=0, **dict(zip(_PLACE_FIELDS, values))))
    del row["confidence"]
    return _encode_json(row)[:-1]


def parse_place_row(row: Row) -> Place:
    """The reverse of `build_place_row`, for a row of POINTS or one of its `runners_up`."""
    values = {column: row.get(column) or value_type() for column, value_type in PLACE_COLUMNS.items()}
    return Place(name=values.pop("place"), **values)


def build_placement_row(document: Document, placement: Placement) -> Row:
    """Return a row of POINTS if the mention was placed, else of UNMATCHED."""
    row = build_mention_row(document, placement.mention)
    row.update(role=placement.role, is_dateline=placement.is_dateline, review_state=placement.review_state or None)
    if placement.mention.kind == "inferred":
        row.update(mention=None, char_start=None, char_end=None)
    if placement.runners_up:
        row["runners_up"] = f"[{','.join(map(_encode_runner_up, placement.runners_up))}]"
    if placement.place is None:
        row["reason"] = placement.reason
    else:
        row.update(build_place_row(placement.place), is_primary=placement.is_primary, caveat=placement.reason or None)
    return row


def build_problem_row(document: Document, problem: str) -> Row:
    """Return a row of UNMATCHED for a file or page that was not read."""
    return {
        "doc_id": document.doc_id,
        "source": document.source,
        "reason": problem,
        "language": document.language or None,
    }


def build_document_row(mapped: MappedDocument) -> Row:
    document = mapped.document
    placed = sum(placement.place is not None for placement in mapped.placements)
    row: Row = {
        "doc_id": document.doc_id,
        "source": document.source,
        "status": mapped.status,
        "mentions": len(mapped.placements),
        "placed": placed,
        "unmatched": len(mapped.placements) - placed,
        "problem": " ".join(document.problems) or None,
        "text": document.text,
        "language": document.language or None,
    }
    if place := mapped.primary_place:
        row.update(primary_place=place.name, primary_precision=place.precision, lat=place.lat, lon=place.lon)
    return row


def compute_text_key(text: str) -> str | None:
    """Return a digest that ignores spacing and letter case, or None if `text` is too short to identify a reprint."""
    if len(text) < MIN_REPRINT_CHARACTERS:
        return None
    digest = hashlib.blake2b(digest_size=8)
    # Folding the case of a very long text at once would take several times its size in memory.
    for start in range(0, len(text), _HASH_BLOCK_CHARACTERS):
        digest.update(text[start : start + _HASH_BLOCK_CHARACTERS].casefold().encode().translate(None, b" \t\r\n"))
    return digest.hexdigest()


def deduplicate_field_names(requested: Sequence[str], columns: Columns) -> list[str]:
    """Return names for input attributes that collide with no output column or each other, ignoring case."""
    used = {*columns, *_RESERVED_NAMES}
    # An attribute that needs no new name keeps its own, even if another would be renamed to it.
    reserved = {name.casefold() for name in requested}
    names = []
    for original in requested:
        name = original
        while name.casefold() in used or (name != original and name.casefold() in reserved):
            name = f"input_{name}"
        used.add(name.casefold())
        names.append(name)
    return names
