"""The subcommands that build a local gazetteer."""

import argparse
from pathlib import Path

from ..engine.core.download_plan import GEOFABRIK_INDEX_URL, GEONAMES_URL, TIGER_URL
from ..engine.core.errors import InputError
from ..engine.core.records import Extent
from ..engine.core.service_terms import OSM_CREDIT, PUBLIC_OVERPASS_URL, validate_url
from .invocation import InputPath, Invocation
from .options import EXTENT_METAVAR, Commands, add_command, add_language_option

# Each role's option for field overrides, and its description.
_ROLES = {
    "streets": ("street_fields", "street centre lines"),
    "addresses": ("address_fields", "address points"),
    "venues": ("venue_fields", "schools, hospitals, parks, shops"),
    "areas": ("area_fields", "neighbourhoods, city limits, postcodes"),
    "places": ("place_fields", "your own places"),
    "aliases": ("alias_fields", "alias tables"),
}


def add_commands(commands: Commands) -> None:
    parser = add_command(
        commands,
        "build-gazetteer",
        _run_build,
        "build a local gazetteer from layers, OpenStreetMap or GeoNames",
        "--osm town.osm.pbf -o town.gpkg",
        "--streets centrelines.shp --areas 'city.gpkg|layername=wards' -o gazetteer.gpkg",
    )
    add = parser.add_argument
    for role, (fields_option, description) in _ROLES.items():
        add(f"--{role}", type=InputPath, action="extend", nargs="+", default=[], metavar="LAYER", help=description)
        add(f"--{fields_option.replace('_', '-')}", default="", metavar="FIELDS", help='overrides, as in "name=A+B"')
    add("--osm", type=InputPath, action="append", default=[], metavar="FILE", help="an OpenStreetMap extract")
    add("--geonames", type=InputPath, action="append", default=[], metavar="FILE", help="a GeoNames dump")
    add_language_option(parser)
    _add_output(parser)

    summary = "download the streets, addresses and venues of a town or county, as a local gazetteer"
    parser = add_command(commands, "download-region", _run_download_region, summary, "--place Aachen -o aachen.gpkg")
    area = parser.add_mutually_exclusive_group(required=True)
    area.add_argument("--place", default="", metavar="NAME", help="a town or county; the name is not sent anywhere")
    area.add_argument("--extent", nargs=4, type=float, metavar=EXTENT_METAVAR)
    parser.add_argument("--index-url", default=GEOFABRIK_INDEX_URL, metavar="URL", help="Geofabrik's index")
    parser.add_argument(
        "--tiger-url", default=TIGER_URL, metavar="URL", help="the root of the US Census Bureau's files"
    )
    _add_output(parser)

    summary = "download all of GeoNames for some countries or the world, as a gazetteer"
    parser = add_command(commands, "download-places", _run_download_places, summary, "--countries KE,UG -o places.gpkg")
    parser.add_argument("--countries", action="append", default=[], metavar="CODES", help="ISO codes; all by default")
    parser.add_argument("--geonames-url", default=GEONAMES_URL, metavar="URL", help="the parent of dump/ and zip/")
    _add_output(parser)

    summary = "build a local gazetteer for a small extent from an Overpass server"
    example = "--extent -0.75 52.65 -0.70 52.69 --accept-terms -o oakham.gpkg"
    parser = add_command(commands, "download-osm", _run_download_osm, summary, example)
    parser.add_argument("--extent", nargs=4, type=float, required=True, metavar=EXTENT_METAVAR)
    parser.add_argument("--server", default=PUBLIC_OVERPASS_URL, metavar="URL")
    parser.add_argument("--accept-terms", action="store_true", help="agree to send the extent, and to credit the data")
    _add_output(parser)


def _add_output(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="FILE.gpkg", help="the gazetteer")


def _run_build(options: argparse.Namespace, invocation: Invocation) -> None:
    from ..engine.operations.gazetteer_building import GazetteerSources, build_gazetteer

    invocation.check_files(("--output", options.output))
    sources = GazetteerSources(
        layers=[(role, invocation.resolve_input(path)) for role in _ROLES for path in getattr(options, role)],
        field_overrides={role: getattr(options, fields_option) for role, (fields_option, _) in _ROLES.items()},
        osm=options.osm,
        geonames=options.geonames,
        language=options.language,
    )
    build_gazetteer(sources, options.output, invocation)


def _run_download_region(options: argparse.Namespace, invocation: Invocation) -> None:
    from ..engine.operations.region_download import RegionRequest, download_region

    invocation.check_files(("--output", options.output))
    extent = Extent(*options.extent) if options.extent else None
    download_region(
        RegionRequest(options.place, extent, options.index_url, options.tiger_url), options.output, invocation
    )


def _run_download_places(options: argparse.Namespace, invocation: Invocation) -> None:
    from ..engine.operations.places_download import PlacesRequest, download_places

    invocation.check_files(("--output", options.output))
    download_places(PlacesRequest(options.countries, options.geonames_url), options.output, invocation)


def _run_download_osm(options: argparse.Namespace, invocation: Invocation) -> None:
    from ..engine.operations.gazetteer_building import download_osm

    url = validate_url(options.server, "Overpass")
    if not options.accept_terms:
        raise InputError(f"The extent is sent to the server, and maps must credit {OSM_CREDIT}. Add --accept-terms.")
    invocation.check_files(("--output", options.output))
    download_osm(url, Extent(*options.extent), options.output, invocation)
