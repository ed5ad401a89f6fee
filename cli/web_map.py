"""The subcommand `web-map`."""

import argparse
from pathlib import Path

from .invocation import InputPath, Invocation
from .options import Commands, add_command


def add_commands(commands: Commands) -> None:
    summary = "write a result as one interactive HTML file"
    example = "--points stories.gpkg --polygons stories.gpkg --title 'Storm reports' -o map.html"
    add = add_command(commands, "web-map", _run_web_map, summary, example).add_argument
    add("--points", type=InputPath, required=True, metavar="LAYER", help="the points of a Placelens run")
    add("--polygons", type=InputPath, metavar="LAYER", help="its areas, or a coverage layer")
    add("--lines", type=InputPath, metavar="LAYER", help="its streets")
    add(
        "--gazetteer", type=InputPath, action="append", default=[], metavar="FILE", help="draw this gazetteer's streets"
    )
    add("--title", default="", metavar="TEXT")
    add("--tile-url", default="", metavar="URL", help="load tiles from this address, with {z}, {x} and {y}")
    add("--attribution", default="", metavar="TEXT", help="a credit for the tiles or the texts")
    add("-o", "--output", required=True, type=Path, metavar="FILE.html", help="the web map")


def _run_web_map(options: argparse.Namespace, invocation: Invocation) -> None:
    from ..engine.operations.web_map import WebMapOptions, write_web_map

    invocation.check_files(("--output", options.output))
    map_options = WebMapOptions(options.title, options.gazetteer, options.tile_url, options.attribution)
    points = invocation.resolve_input(options.points, "geojson")
    write_web_map(points, options.polygons, options.lines, options.output, map_options, invocation)
