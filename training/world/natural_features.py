"""Continents, seas, islands, ranges, lakes and rivers, from Natural Earth."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import shapely
from shapely.geometry.base import BaseGeometry

from placelens.engine.gazetteer.entry import Label

from .sources import Sources
from .staged_place import StagedPlace, create_entry
from .translations import get_natural_earth_names

LAYERS = ("geography_marine_polys", "geography_regions_polys", "geography_regions_points", "lakes")
PLACE_TYPES = {
    "range/mtn": "mountains", "pen/cape": "peninsula", "geoarea": "region", "island group": "islands",
    "alkaline lake": "lake", "reservoir": "lake", "generic": "sea",
}  # fmt: skip
# Natural Earth's fictitious entry, and the labels of landmasses that duplicate a country or a state.
EXCLUDED_NAMES = {"Null Island", "Alaska", "Australia", "Antarctica"}
ABBREVIATIONS = {"Mts.": "Mountains", "Pen.": "Peninsula", "Is.": "Islands", "I.": "Island", "L.": "Lake"}
SHORT_FORMS = {"Reservoir": "Res.", **{word: abbreviation for abbreviation, word in ABBREVIATIONS.items()}}
SEAS_WITH_BARE_NAMES = {"Mediterranean Sea", "Adriatic Sea", "Aegean Sea", "Baltic Sea", "Caspian Sea"}
# The maximum gap in degrees between two segments of one river.
MAX_RIVER_GAP_DEGREES = 1.0
MIN_TRANSLATED_RIVER_PROMINENCE = 1.5


def read_natural_features(sources: Sources) -> Iterator[StagedPlace]:
    for layer in LAYERS:
        for row, geometry in sources.read_features(layer):
            if row["name"] and row["name_en"] not in EXCLUDED_NAMES:
                yield _create_feature(row, shapely.make_valid(geometry, method="structure"))
    yield from _read_rivers(sources)


def _create_feature(row: dict[str, Any], geometry: BaseGeometry) -> StagedPlace:
    feature_class = row["featurecla"].lower()
    place_type = PLACE_TYPES.get(feature_class, feature_class)
    label = row["name"].title() if row["name"].isupper() else row["name"]
    label = " ".join(ABBREVIATIONS.get(word, word) for word in label.split())
    name = label if place_type == "lake" else row["name_en"] or label
    aliases, codes = [label], [row["name_en"]]
    if place_type == "lake" and not {"Lake", "Reservoir", "Sea", "Loch", "Lough"} & set(name.split()):
        name, aliases, codes = f"Lake {label}", [f"{label} Lake"], [label, *codes]
    aliases += [" ".join(SHORT_FORMS.get(word, word) for word in text.split()) for text in (name, *aliases)]
    if place_type == "ocean":
        aliases.append(name.removesuffix(" Ocean"))
    if name in SEAS_WITH_BARE_NAMES:
        aliases.append(name.removesuffix(" Sea"))
    if place_type in ("sea", "desert", "mountains"):
        codes.append(name.removesuffix(f" {place_type.title()}"))
    kind: Label = "area" if place_type in ("continent", "region") else "natural"
    entry = create_entry(geometry, name, place_type, kind, key=f"ne:{row['ne_id']}", prominence=_get_prominence(row))
    place = StagedPlace(entry, aliases, codes)
    # A translation that only repeats the bare name of a lake would make it a full name.
    place.add_translations({code: text for code, text in get_natural_earth_names(row).items() if text not in codes})
    return place


def _get_prominence(row: dict[str, Any]) -> float:
    """Natural Earth's scale rank runs from 0, for features on a world map, to about 10."""
    return float(max(0, 4.5 - row["scalerank"] / 2))


def _read_rivers(sources: Sources) -> Iterator[StagedPlace]:
    pieces: dict[str, list[tuple[dict[str, Any], BaseGeometry]]] = defaultdict(list)
    for row, line in sources.read_features("rivers_lake_centerlines"):
        if row["name"]:
            pieces[re.sub(r" (?:River|of the)\b.*", "", row["name_en"] or row["name"])].append((row, line))
    for name, segments in pieces.items():
        basins = shapely.union_all([line.envelope.buffer(MAX_RIVER_GAP_DEGREES / 2) for _, line in segments])
        for basin in shapely.get_parts(basins):
            rows, lines = zip(*((row, line) for row, line in segments if basin.intersects(line)), strict=True)
            course = shapely.union_all(lines)
            entry = create_entry(course, f"{name} River", "river", "natural", key=f"ne:{rows[0]['ne_id']}")
            river = StagedPlace(entry, [f"River {name}", f"{rows[0]['name']} River"], [name])
            river.update(prominence=max(map(_get_prominence, rows)))
            translations = get_natural_earth_names(rows[0])
            if river.entry.prominence >= MIN_TRANSLATED_RIVER_PROMINENCE:
                river.add_translations({code: text for code, text in translations.items() if text != name})
            yield river
