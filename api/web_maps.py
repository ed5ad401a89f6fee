"""Writes a result as a web map."""

from collections.abc import Sequence
from pathlib import Path

from .arguments import FEEDBACK, FilePath, Table, check_output, create_table_source


def write_web_map(
    output: FilePath,
    points: Table,
    polygons: Table | None = None,
    lines: Table | None = None,
    *,
    title: str = "",
    gazetteer: FilePath | Sequence[FilePath] = (),
    tile_url: str = "",
    attribution: str = "",
) -> int:
    """Write one HTML file, with the streets of each `gazetteer`, and return the number of mentions in it."""
    from ..engine.operations import web_map

    gazetteers = list(map(Path, gazetteer)) if isinstance(gazetteer, list | tuple) else [Path(str(gazetteer))]
    return web_map.write_web_map(
        create_table_source(points, "points"),
        None if polygons is None else create_table_source(polygons, "polygons"),
        None if lines is None else create_table_source(lines, "lines"),
        check_output("output", output, [points, polygons, lines, *gazetteers]),
        web_map.WebMapOptions(title, gazetteers, tile_url, attribution),
        FEEDBACK,
    )
