"""Reads and writes the corrections file, and exports reviewed documents as training data."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any, get_args

from .corrections import Correction, Corrections, NameRule, Verdict, confirm_place, get_name_key
from .errors import InputError
from .paths import replace_atomically
from .records import Document, Extent, Kind, Place, Placement, Precision

FORMAT_NAME = "placelens-corrections"
FORMAT_VERSION = 2
"""Version 2 adds `name_rules`."""
MAX_FILE_BYTES = 200_000_000

_NUMBER = (int, float)
_KeyTable = dict[str, tuple[str, Any]]
"""The attribute and the JSON type of each stored key. Stored keys never change."""
_CORRECTION_KEYS: _KeyTable = {
    "start": ("start", int),
    "end": ("end", int),
    "verdict": ("verdict", str),
    "kind": ("kind", str),
    "sentence_start": ("sentence_start", int),
    "sentence_end": ("sentence_end", int),
}
_PLACE_KEYS: _KeyTable = {
    "place_id": ("place_id", str),
    "name": ("name", str),
    "place_type": ("place_type", str),
    "lat": ("lat", _NUMBER),
    "lon": ("lon", _NUMBER),
    "precision": ("precision", str),
    "radius_m": ("radius_m", _NUMBER),
    "confidence": ("confidence", _NUMBER),
    "geocoder": ("geocoder", str),
    "town": ("town", str),
    "admin1": ("admin1", str),
    "country": ("country", str),
    "admin2": ("admin2", str),
    "country_code": ("country_code", str),
    "is_fallback": ("is_fallback", bool),
}
_PLACE_DEFAULTS = {"admin2": "", "country_code": "", "is_fallback": False}
"""For the keys that a version 1 file lacks."""


def load_corrections(path: Path) -> Corrections:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path} is over {MAX_FILE_BYTES:,} bytes, too large for a corrections file.")
        content = json.loads(path.read_bytes())
        if content["format"] != FORMAT_NAME:
            raise ValueError(f"format is {content['format']!r}")
        if content["version"] > FORMAT_VERSION:
            raise InputError(f"{path} was written by a newer Placelens. Upgrade Placelens to use it.")
        return _decode_corrections(content)
    except OSError as error:
        raise InputError(f"Cannot read the corrections in {path}: {error.strerror}. Check the path.") from error
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise InputError(
            f"{path} is not a Placelens corrections file, or it is corrupt or truncated ({error}). "
            "Choose another file, or restore this one from a backup."
        ) from error


def save_corrections(corrections: Corrections, path: Path) -> None:
    entries = [
        {
            "doc_id": doc_id,
            "text_sha256": digest,
            **_encode_record(correction, _CORRECTION_KEYS),
            "place": correction.place and _encode_record(correction.place, _PLACE_KEYS),
        }
        for (doc_id, digest), document_corrections in corrections.documents.items()
        for correction in document_corrections
    ]
    rules = [
        {"name": rule.name, "area": list(rule.area), "place": _encode_record(rule.place, _PLACE_KEYS)}
        for name in sorted(corrections.name_rules)
        for rule in corrections.name_rules[name]
    ]
    records: list[dict[str, Any]] = [*entries, *rules]
    used_ids = {record["place"]["place_id"] for record in records if record["place"]}
    content = {
        "format": FORMAT_NAME,
        "version": FORMAT_VERSION,
        "ignored_names": sorted(corrections.ignored_names),
        "name_rules": rules,
        "corrections": entries,
        "shapes": {place_id: shape.hex() for place_id, shape in corrections.shapes.items() if place_id in used_ids},
    }
    _write_json_lines(path, [content])


def write_training_data(path: Path, examples: Iterable[tuple[Document, list[Placement]]]) -> None:
    """Write each text with all its mentions, since a tagger would learn that an omitted mention is not a place."""
    _write_json_lines(
        path,
        (
            {
                "id": document.doc_id,
                "text": document.text,
                "spans": [
                    {"start": placement.mention.start, "end": placement.mention.end, "label": "mention"}
                    for placement in placements
                    if placement.mention.kind != "inferred"
                ],
            }
            for document, placements in examples
        ),
    )


def _write_json_lines(path: Path, records: Iterable[dict[str, Any]]) -> None:
    try:
        with replace_atomically(path) as temporary_path, temporary_path.open("w", encoding="utf-8") as file:
            file.writelines(json.dumps(record) + "\n" for record in records)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Free some space, or choose another file.") from error


def _encode_record(record: object, keys: _KeyTable) -> dict[str, Any]:
    return {key: getattr(record, attribute) for key, (attribute, _) in keys.items()}


def _decode_record(entry: dict[str, Any], keys: _KeyTable) -> dict[str, Any]:
    return {attribute: _get_value(entry, key, value_type) for key, (attribute, value_type) in keys.items()}


def _get_value(entry: dict[str, Any], key: str, expected_type: Any) -> Any:
    if not isinstance(entry[key], expected_type):
        raise TypeError(f"{key} has the type {type(entry[key]).__name__}")
    return entry[key]


def _decode_corrections(content: dict[str, Any]) -> Corrections:
    corrections = Corrections(
        ignored_names=set(map(get_name_key, _get_value(content, "ignored_names", list))),
        shapes={place_id: bytes.fromhex(shape) for place_id, shape in content["shapes"].items()},
    )
    for entry in content["corrections"]:
        key = _get_value(entry, "doc_id", str), _get_value(entry, "text_sha256", str)
        corrections.documents.setdefault(key, []).append(_decode_correction(entry))
    for entry in content.get("name_rules", []):
        area = Extent(*map(float, _get_value(entry, "area", list)))
        rule = NameRule(get_name_key(entry["name"]), _decode_place(entry["place"]), area)
        corrections.name_rules.setdefault(rule.name, []).append(rule)
    return corrections


def _decode_correction(entry: dict[str, Any]) -> Correction:
    place = None if entry["place"] is None else _decode_place(entry["place"])
    correction = Correction(**_decode_record(entry, _CORRECTION_KEYS), place=place)
    offsets = [0, correction.sentence_start, correction.start, correction.end, correction.sentence_end]
    if offsets != sorted(offsets):
        raise ValueError(f"the offsets {offsets[1:]} are not in ascending order")
    if correction.verdict not in get_args(Verdict) or correction.kind not in get_args(Kind):
        raise ValueError(f"verdict={correction.verdict!r} or kind={correction.kind!r} is unknown")
    if (correction.verdict == "placed") != (place is not None):
        raise ValueError(f"verdict={correction.verdict!r} is inconsistent with its place")
    return correction


def _decode_place(entry: dict[str, Any]) -> Place:
    place = confirm_place(Place(**_decode_record({**_PLACE_DEFAULTS, **entry}, _PLACE_KEYS)))
    if not (abs(place.lat) <= 90 and abs(place.lon) <= 180 and math.isfinite(place.radius_m) and place.radius_m >= 0):
        raise ValueError(f"lat={place.lat}, lon={place.lon} or radius_m={place.radius_m} is out of range")
    if place.precision not in get_args(Precision):
        raise ValueError(f"precision={place.precision!r} is unknown")
    return place
