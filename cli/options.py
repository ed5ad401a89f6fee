"""The options that several subcommands share."""

import argparse
import os
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any

from ..engine.core.language_codes import list_language_codes
from ..engine.core.service_terms import TITLES
from ..engine.core.settings import Settings
from .invocation import InputPath, Invocation

type Commands = argparse._SubParsersAction[Any]
type Command = Callable[[argparse.Namespace, Invocation], None]

EXTENT_METAVAR = ("WEST", "SOUTH", "EAST", "NORTH")
SERVICE_KEY_VARIABLE = "PLACELENS_SERVICE_KEY"


def add_command(commands: Commands, name: str, run: Command, summary: str, *examples: str) -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = commands.add_parser(
        name,
        help=summary,
        description=f"{summary[0].upper()}{summary[1:]}.",
        epilog="examples:\n" + "\n".join(f"  placelens {name} {example}" for example in examples),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.set_defaults(run=run)
    return parser


def add_table_input(parser: argparse.ArgumentParser, field_help: str) -> None:
    add = parser.add_argument
    add("path", type=InputPath, metavar="PATH", help="a table or vector layer, or - for standard input")
    add("--field", "--fields", action="append", required=True, metavar="NAME", help=f"{field_help}; may be repeated")
    add("--input-format", metavar="EXTENSION", help="the format of standard input; csv by default")


def add_layer_output(parser: argparse.ArgumentParser, description: str, **other_outputs: str) -> None:
    add = parser.add_argument
    formats = ".gpkg (with every other output as a layer), .geojson, .csv, .parquet, or - for standard output"
    add("-o", "--output", required=True, type=Path, metavar="FILE", help=f"{description}: {formats}")
    add("--format", choices=("geojson", "csv"), default="geojson", help="the format of standard output")
    for name, text in other_outputs.items():
        add(f"--{name.replace('_', '-')}", type=Path, metavar="FILE", help=f"also write {text}")


def add_language_option(parser: argparse.ArgumentParser) -> None:
    codes = ", ".join(list_language_codes())
    parser.add_argument("--language", metavar="CODE", help=f"one of {codes}; detected by default")


def add_tagger_options(parser: argparse.ArgumentParser) -> None:
    add_language_option(parser)
    add = parser.add_argument
    add("--model", type=InputPath, metavar="DIRECTORY", help="your own tagger model")
    add("--fast", action="store_true", help="tag faster, and a little less accurately")


def add_geocoder_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--hint-field", default="", metavar="NAME", help="a column that names each row's town or outlet")
    add("--date-field", default="", metavar="NAME", help="the column that dates each row; detected where obvious")
    add(
        "--gazetteer",
        action="append",
        type=InputPath,
        metavar="FILE",
        help="a built or downloaded gazetteer; may be repeated",
    )
    add("--area", nargs=4, type=float, metavar=EXTENT_METAVAR, help="where to prefer matches")
    add("--keep-to-area", action="store_true", help="place nothing outside the area")
    add("--embedded-names", action="store_true", help="also map place names inside the names of organizations")
    add("--poi-model", type=InputPath, metavar="FILE", help="a PoI model, for short posts that name no place")
    add("--corrections", type=InputPath, metavar="FILE", help="corrections from a review")
    add_tagger_options(parser)
    add = parser.add_argument_group("online service", f"A key is read from {SERVICE_KEY_VARIABLE}.").add_argument
    add("--service", choices=list(TITLES), help="ask this service about what the offline data cannot place")
    add("--service-url", metavar="URL", help="its server")
    add("--service-rate", type=float, metavar="NUMBER", help="requests a second")
    add("--accept-terms", action="store_true", help="accept its terms, which a run without this option prints")


def create_settings(options: argparse.Namespace) -> Settings:
    """Each field of `Settings` is read from the option of the same name."""
    values = {field.name: value for field in fields(Settings) if (value := getattr(options, field.name, None))}
    if "service" in values:
        service = {
            "url": options.service_url,
            "rate": options.service_rate,
            "key": os.environ.get(SERVICE_KEY_VARIABLE),
        }
        values["service"] = {"name": options.service, "accept_terms": options.accept_terms}
        values["service"] |= {name: value for name, value in service.items() if value}
    return Settings(**values)
