"""Builds local gazetteers."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ..engine.core.download_plan import GEOFABRIK_INDEX_URL, GEONAMES_URL, TIGER_URL
from ..engine.core.records import Extent
from ..engine.core.service_terms import PUBLIC_OVERPASS_URL, validate_url
from .arguments import FEEDBACK, FilePath, Table, check_output, create_table_source

if TYPE_CHECKING:
    from ..engine.operations.gazetteer_building import GazetteerCounts

type Tables = Table | Sequence[Table]


def build_gazetteer(
    output: FilePath,
    *,
    streets: Tables = (),
    addresses: Tables = (),
    venues: Tables = (),
    areas: Tables = (),
    places: Tables = (),
    aliases: Tables = (),
    osm: FilePath | None = None,
    geonames: FilePath | None = None,
    fields: Mapping[str, str] | None = None,
    language: str | None = None,
) -> GazetteerCounts:
    """Build the local gazetteer `output`. `fields` overrides detection, as in `{"streets": "name=ST_NAME+ST_TYPE"}`."""
    from ..engine.operations import gazetteer_building

    by_role = {
        "streets": streets, "addresses": addresses, "venues": venues, "areas": areas, "places": places,
        "aliases": aliases,
    }  # fmt: skip
    tables = [
        (role, table)
        for role, value in by_role.items()
        for table in (value if isinstance(value, list | tuple) else [value])
    ]
    path = check_output("output", output, [osm, geonames, *(table for _, table in tables)])
    sources = gazetteer_building.GazetteerSources(
        layers=[(role, create_table_source(table, role)) for role, table in tables],
        field_overrides=fields or {},
        osm=[Path(osm)] if osm else [],
        geonames=[Path(geonames)] if geonames else [],
        language=language,
    )
    return gazetteer_building.build_gazetteer(sources, path, FEEDBACK)


def download_osm(output: FilePath, extent: Sequence[float], *, server: str = PUBLIC_OVERPASS_URL) -> GazetteerCounts:
    """Build `output` from an Overpass server's data for `extent`: west, south, east, north. Only `extent` is sent."""
    from ..engine.operations import gazetteer_building

    path = check_output("output", output, [])
    return gazetteer_building.download_osm(validate_url(server, "Overpass"), Extent(*extent), path, FEEDBACK)


def download_region(
    output: FilePath,
    place: str = "",
    *,
    extent: Sequence[float] | None = None,
    index_url: str = GEOFABRIK_INDEX_URL,
    tiger_url: str = TIGER_URL,
) -> GazetteerCounts:
    """Download the streets of a town or county named `place`, or of `extent`, and build the gazetteer `output`."""
    from ..engine.operations import region_download

    request = region_download.RegionRequest(place, Extent(*extent) if extent else None, index_url, tiger_url)
    return region_download.download_region(request, check_output("output", output, []), FEEDBACK)


def download_places(
    output: FilePath, countries: str | Sequence[str] = (), *, geonames_url: str = GEONAMES_URL
) -> GazetteerCounts:
    """Download GeoNames for the ISO codes `countries`, or for the world, and build the gazetteer `output`."""
    from ..engine.operations import places_download

    request = places_download.PlacesRequest([countries] if isinstance(countries, str) else countries, geonames_url)
    return places_download.download_places(request, check_output("output", output, []), FEEDBACK)
