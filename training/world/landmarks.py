"""The model-written list of landmarks, natural features, informal regions and city districts."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

from placelens.engine.gazetteer.entry import Entry, Label

from .countries import get_country_names
from .staged_place import NameIndex, StagedPlace

LANDMARKS_DIRECTORY = Path(__file__).parent / "data" / "landmarks"
NATURAL_TYPES = frozenset(
    [
        "peak",
        "range",
        "pass",
        "island",
        "peninsula",
        "cape",
        "lake",
        "waterfall",
        "river",
        "valley",
        "desert",
        "forest",
        "glacier",
        "cave",
        "beach",
        "sea",
        "strait",
        "canal",
    ]
)
AREA_TYPES = {"region": "region", "district": "neighbourhood", "town": "town"}
"""A row of type "town" repeats a known town in order to add aliases to it."""
PLACE_TYPES = {"range": "mountains", "worship": "place of worship", **AREA_TYPES}
MAX_VENUE_RADIUS_M = 3000
MIN_RADIUS_M = 150
"""The positions were written from memory, so none is trusted more closely."""
DUPLICATE_MARGIN_M = 3000
# A town and a division that have a landmark's name are the same place only if the landmark is of one of these types.
_SAME_AS_TOWN, _SAME_AS_DIVISION = {"neighbourhood", "town"}, {"region", "island", "peninsula"}
_TAGGED_ALIAS = re.compile(r"([a-z]{2,3}):(.+)")


def merge_landmarks(known: NameIndex) -> Iterator[StagedPlace]:
    """Yield the landmarks that `known` lacks. The others add their names and prominence to the known place."""
    for landmark in _read_landmarks():
        entry = landmark.entry
        candidates = known.find_nearby([entry.name, *landmark.aliases], entry, DUPLICATE_MARGIN_M)
        if duplicate := next((place for place in candidates if _is_same_kind(entry, place.entry)), None):
            duplicate.aliases += [entry.name, *landmark.aliases]
            for name, languages in landmark.translations.items():
                duplicate.translations.setdefault(name, set()).update(languages)
            duplicate.update(prominence=max(entry.prominence, duplicate.entry.prominence))
            if entry.place_type == "neighbourhood" and duplicate.entry.place_type == "village":
                duplicate.update(place_type=entry.place_type)
        else:
            known.add_place(landmark)
            yield landmark


def _is_same_kind(landmark: Entry, other: Entry) -> bool:
    if other.place_type in ("town", "village", "neighbourhood"):
        return landmark.place_type in _SAME_AS_TOWN
    if other.label == "area":
        return landmark.place_type in _SAME_AS_DIVISION or landmark.place_type == other.place_type
    is_river = landmark.place_type == "river", other.place_type == "river"
    return (landmark.label == other.label or landmark.place_type == "region") and is_river[0] == is_river[1]


def _read_landmarks() -> Iterator[StagedPlace]:
    keys: set[str] = set()
    for path in sorted(LANDMARKS_DIRECTORY.glob("*.psv")):
        with path.open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file, delimiter="|", quoting=csv.QUOTE_NONE):
                landmark = _parse_landmark(row)
                # The key becomes the output's `place_id`, so homonyms within a country need distinct keys.
                if landmark.entry.key in keys:
                    landmark.update(key=f"{landmark.entry.key}@{row['lat']},{row['lon']}")
                keys.add(landmark.entry.key)
                yield landmark


def _parse_landmark(row: dict[str, str]) -> StagedPlace:
    radius_m, country_code = max(MIN_RADIUS_M, float(row["radius_m"])), row["country"]
    label: Label = "venue"
    if row["type"] in AREA_TYPES:
        label = "area"
    elif row["type"] in NATURAL_TYPES or (row["type"] == "park" and radius_m > MAX_VENUE_RADIUS_M):
        label = "natural"
    landmark = StagedPlace(
        Entry(
            row["name"],
            label,
            PLACE_TYPES.get(row["type"], row["type"]),
            float(row["lat"]),
            float(row["lon"]),
            radius_m,
            country=get_country_names()[country_code] if country_code else "",
            key=f"landmark:{row['name']}" + (f", {country_code}" if country_code else ""),
            prominence=float(row["prominence"]),
        )
    )
    for alias in filter(None, row["aliases"].split(";")):
        if match := _TAGGED_ALIAS.fullmatch(alias):
            landmark.add_translations({match[1]: match[2]})
        else:
            landmark.aliases.append(alias)
    return landmark
