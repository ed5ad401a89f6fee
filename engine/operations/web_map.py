"""Writes a result as one interactive HTML file."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import shapely

from ..core.feedback import NULL_FEEDBACK, Feedback
from ..core.gazetteer_info import read_gazetteer_info
from ..core.input_table import TableSource
from ..core.paths import replace_atomically
from ..gazetteer.reverse_geocoder import get_shared_reverse_geocoder
from ..layers.table_files import open_table
from ..web_map.background import encode_streets, encode_world
from ..web_map.features import encode_points, encode_shapes
from ..web_map.page import render_page, validate_tile_url

_WORLD_CREDIT = "Places: GeoNames, geoBoundaries (CC BY 4.0), Natural Earth"


@dataclass(frozen=True)
class WebMapOptions:
    title: str = ""
    gazetteers: Sequence[Path] = ()
    """Local gazetteers, whose streets are drawn."""
    tile_url: str = ""
    """A template with {z}, {x} and {y}. The tiles replace the embedded background."""
    attribution: str = ""
    """A credit to show in addition to those of the gazetteers."""


def write_web_map(
    points: TableSource,
    polygons: TableSource | None,
    lines: TableSource | None,
    output: Path,
    options: WebMapOptions,
    feedback: Feedback = NULL_FEEDBACK,
) -> int:
    """Return the number of mentions on the map."""
    validate_tile_url(options.tile_url)
    data = encode_points(open_table(points, ["doc_id"], feedback, default_layer="points"))
    shapes = [
        feature
        for name, source in (("polygons", polygons), ("lines", lines))
        if source is not None
        for feature in encode_shapes(open_table(source, ["documents"], NULL_FEEDBACK, default_layer=name), name.upper())
    ]
    # Smaller areas are drawn last, so that they can be clicked.
    data["shapes"] = sorted(shapes, key=lambda feature: -shapely.geometry.shape(feature["geometry"]).area)
    positions = shapely.points([(lon, lat) for *_, lat, lon in data["places"]] or [(0, 0)])
    if data["places"]:
        west, south, east, north = shapely.total_bounds(positions).tolist()
        data["bounds"] = [[south, west], [north, east]]
    gazetteer_infos = [read_gazetteer_info(path) for path in options.gazetteers]
    if not options.tile_url:
        data |= encode_world(get_shared_reverse_geocoder().world, positions)
        data["streets"] = encode_streets([info.path for info in gazetteer_infos if info.has_streets], positions)
    credits = [options.attribution, _WORLD_CREDIT, *(info.attribution for info in gazetteer_infos)]
    data["attribution"] = "; ".join(dict.fromkeys(filter(None, credits)))

    with replace_atomically(output) as temporary_path:
        page = render_page(options.title or "Places in the texts", data, options.tile_url)
        temporary_path.write_text(page, encoding="utf-8", errors="replace", newline="\n")
    feedback.info(f"The web map has {len(data['mentions']):,} mentions, in {output.stat().st_size / 1e6:.1f} MB.")
    return len(data["mentions"])
