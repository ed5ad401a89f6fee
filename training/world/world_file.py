"""Writes staged places as the compressed world gazetteer."""

import lzma
import math
from collections.abc import Mapping
from pathlib import Path

import shapely
from shapely.geometry.base import BaseGeometry

from placelens.engine.core.paths import replace_atomically
from placelens.engine.gazetteer.entry import NameType
from placelens.engine.gazetteer.postcodes import write_postcodes
from placelens.engine.gazetteer.schema import Setting
from placelens.engine.gazetteer.world import WORLD_COLUMNS, get_tile
from placelens.engine.gazetteer.writer import GazetteerWriter, write_gazetteer
from placelens.engine.text.normalization import normalize_name

from .countries import get_country_names
from .staged_place import StagedPlace
from .translations import get_local_languages

# Positions are rounded to binary fractions, whose trailing zero bytes compress well. The steps are 110 m and 14 m.
POSITION_STEP, VENUE_POSITION_STEP = 2**-10, 2**-13
# An outline may deviate from its source by this fraction of the place's width.
OUTLINE_TOLERANCE = 0.012
MAX_TOLERANCE_DEGREES = 0.03


def write_world(
    places: list[StagedPlace], postcodes: list[StagedPlace], settings: Mapping[Setting, object], path: Path
) -> None:
    for place in places:
        entry = place.entry
        step = VENUE_POSITION_STEP if entry.label == "venue" else POSITION_STEP
        lat, lon = (round(degrees / step) * step for degrees in (entry.lat, entry.lon))
        place.update(
            lat=lat, lon=lon, radius_m=_round_size(entry.radius_m), population=int(_round_size(entry.population))
        )
    places.sort(key=lambda place: (get_tile(place.entry.lat, place.entry.lon), *_get_sort_key(place)))
    country_codes = {name: code for code, name in get_country_names().items()}
    with write_gazetteer(path) as writer:
        writer.connection.executescript(WORLD_COLUMNS)
        for place in places:
            country_code = country_codes.get(place.entry.country or place.entry.name, "")
            _write_place(writer, place, {"en", *get_local_languages(country_code)})
        write_postcodes(writer.connection, [(country_codes[item.entry.country], item.entry) for item in postcodes])
        for setting, value in settings.items():
            writer.set_setting(setting, value)
        # Decompression restores these rows, which would be a quarter of the download.
        writer.connection.execute("DELETE FROM names WHERE standing = ?", (int(NameType.MAIN),))
        writer.connection.commit()
        writer.connection.execute("VACUUM")


def _get_sort_key(place: StagedPlace) -> tuple[str, ...]:
    """Rows with equal containers compress better when adjacent."""
    entry = place.entry
    return entry.place_type, entry.country, entry.admin1, entry.county, entry.key, entry.name


def _write_place(writer: GazetteerWriter, place: StagedPlace, native_languages: set[str]) -> None:
    shape = _simplify_outline(place.outline).wkb if place.outline else None
    fid = writer.add_entry(place.entry, filter(None, [*place.aliases, *place.translations]), shape, place.codes)
    writer.connection.execute("UPDATE places SET prominence = ? WHERE fid = ?", (place.entry.prominence, fid))
    languages: dict[str, set[str]] = {}
    for name, codes in place.translations.items():
        languages.setdefault(normalize_name(name), set()).update(codes)
    # A town's untagged aliases include its exonyms. Other places' aliases are English or native.
    native_names = set() if place.entry.place_type == "town" else set(map(normalize_name, filter(None, place.aliases)))
    for name, codes in languages.items():
        is_exonym = codes.isdisjoint(native_languages) and name not in native_names
        writer.connection.execute(
            "UPDATE names SET languages = ?, standing = ? WHERE name = ? AND fid = ? AND standing = ?",
            (" ".join(sorted(codes)), NameType.EXONYM if is_exonym else NameType.ALIAS, name, fid, NameType.ALIAS),
        )


def _round_size(number: float) -> float:
    return float(f"{number:.2g}")


def _simplify_outline(outline: BaseGeometry) -> BaseGeometry:
    tolerance = min(MAX_TOLERANCE_DEGREES, OUTLINE_TOLERANCE * math.sqrt(outline.area))
    parts = shapely.get_parts(outline)
    min_area = min(4 * tolerance**2, max(part.area for part in parts))
    visible = shapely.union_all([shapely.make_valid(part) for part in parts if part.area >= min_area])
    return shapely.set_precision(visible.simplify(tolerance), 2 ** math.floor(math.log2(tolerance)))


def compress_world(path: Path, compressed_path: Path) -> None:
    filters = [{"id": lzma.FILTER_LZMA2, "preset": 9 | lzma.PRESET_EXTREME, "pb": 0, "lc": 4}]
    with replace_atomically(compressed_path) as temporary_path:
        temporary_path.write_bytes(lzma.compress(path.read_bytes(), filters=filters))
