"""Builds a street-level gazetteer of a town, a county or an extent from Geofabrik and TIGER/Line."""

from __future__ import annotations

from dataclasses import dataclass
from math import cos, radians, sqrt
from pathlib import Path
from typing import NamedTuple, cast

import shapely

from ..core import download_plan
from ..core.download_plan import DownloadPlan, PlannedFile
from ..core.errors import InputError, ServiceError
from ..core.feedback import NULL_FEEDBACK, Feedback, ScaledFeedback
from ..core.records import Document, Extent, Place
from ..core.service_terms import validate_url
from ..core.settings import Settings
from ..downloads import geofabrik, tiger
from ..downloads.cache import delete_expired_files, fetch_file, get_cache_path, plan_file, track_downloads
from ..downloads.verification import verify_pbf
from ..gazetteer.build.builder import open_builder
from ..gazetteer.build.layer_importer import LayerImporter
from ..gazetteer.build.osm_importer import import_osm
from ..gazetteer.build.output_guard import check_gazetteer_output
from ..gazetteer.reverse_geocoder import get_shared_reverse_geocoder
from ..geometry.geodesy import METERS_PER_DEGREE
from .gazetteer_building import GazetteerCounts, finish_gazetteer
from .mapping import geocode_documents

MAX_AREA_KM2 = 100_000
_TOWN_RADIUS_FACTOR = 1.15
"""A town's radius contains only 90% of it."""
_MIN_TOWN_RADIUS_M = 3000
_BOUNDARY_ERROR_FRACTION = 0.08
"""Of a simplified boundary, relative to the square root of its area."""
_MIN_UNREPORTED_COVERAGE = 0.99
_DOWNLOADED, _TIGER_IMPORTED, _OSM_IMPORTED = 0.45, 0.5, 0.85


@dataclass(frozen=True)
class RegionRequest:
    """Exactly one of `place` and `extent` is required. An empty `tiger_url` omits the US address ranges."""

    place: str = ""
    extent: Extent | None = None
    index_url: str = download_plan.GEOFABRIK_INDEX_URL
    tiger_url: str = download_plan.TIGER_URL


class _Region(NamedTuple):
    name: str
    extent: Extent
    core: shapely.Geometry
    """What the extract must cover. A town's extent is an estimate, which may cross a border that the town does not."""


def plan_region(request: RegionRequest, feedback: Feedback = NULL_FEEDBACK) -> DownloadPlan:
    """Return the files that `download_region` needs, the extract last. The place's name is not sent anywhere."""
    index_url = validate_url(request.index_url, "Geofabrik index")
    tiger_url = request.tiger_url.strip() and validate_url(request.tiger_url, "TIGER/Line")
    region = _resolve_region(request, feedback)
    extract = geofabrik.choose_extract(geofabrik.fetch_index(index_url, feedback), region.core)
    if extract is None:
        raise InputError(f"No extract in {index_url} covers {region.name}.")
    if (coverage := extract.compute_coverage(region.core)) < _MIN_UNREPORTED_COVERAGE:
        feedback.info(f'The extract "{extract.name}" covers {coverage:.0%} of the area.')
    extract_file = plan_file(f"OpenStreetMap extract of {extract.name}", extract.url)
    counties = (
        tiger.find_counties(get_shared_reverse_geocoder().world, shapely.box(*region.extent)) if tiger_url else []
    )
    county_files = tiger.plan_county_files(tiger_url, counties, feedback)
    terms = [download_plan.OSM_TERMS, *([download_plan.TIGER_TERMS] if county_files else [])]
    return DownloadPlan(region.name, region.extent, [*county_files, extract_file], " ".join(terms))


def download_region(request: RegionRequest, output: Path, feedback: Feedback = NULL_FEEDBACK) -> GazetteerCounts:
    check_gazetteer_output(output)
    delete_expired_files()
    plan = plan_region(request, feedback)
    extent = cast(Extent, plan.extent)
    for line in plan.describe():
        feedback.info(line)
    county_paths: dict[str, Path] = {}
    for file, file_feedback in track_downloads(plan.files, ScaledFeedback(feedback, 0, _DOWNLOADED)):
        if file is plan.files[-1]:
            extract_path = fetch_file(file.url, verify_pbf, file_feedback)
        elif path := _fetch_address_ranges(file, file_feedback):
            county_paths[file.title] = path
    with open_builder(output) as builder:
        builder.name = plan.name
        importer = LayerImporter(builder, {}, feedback.info)
        for index, (title, path) in enumerate(county_paths.items(), 1):
            builder.attributions.append(download_plan.TIGER_CREDIT)
            importer.import_layer("streets", tiger.open_range_table(path, title, extent))
            ScaledFeedback(feedback, _DOWNLOADED, _TIGER_IMPORTED).report_progress(index / len(county_paths))
        feedback.info(f"Reading the {plan.files[-1].title}.")
        try:
            import_osm(builder, extract_path, ScaledFeedback(feedback, _TIGER_IMPORTED, _OSM_IMPORTED), extent)
        except InputError:
            # Without a published checksum, damage shows only now, and must not be reused.
            extract_path.unlink()
            raise
        return finish_gazetteer(builder, ScaledFeedback(feedback, _OSM_IMPORTED, 1))


def _fetch_address_ranges(file: PlannedFile, feedback: Feedback) -> Path | None:
    try:
        return tiger.fetch_county_file(file, feedback)
    except ServiceError as error:
        raise ServiceError(
            f"{error} Alternatively, download that file in a browser and save it as {get_cache_path(file.url)},"
            " or leave TIGER_URL empty to build without address ranges."
        ) from error


def _resolve_region(request: RegionRequest, feedback: Feedback) -> _Region:
    if bool(request.place.strip()) == (request.extent is not None):
        raise InputError("Give either PLACE, the name of a town or county, or EXTENT, but not both.")
    if request.extent is None:
        region = _get_place_region(_geocode_place(request.place, feedback))
    else:
        west, south, east, north = extent = Extent(*request.extent)
        if not (-180 <= west < east <= 180 and -90 <= south < north <= 90):
            raise InputError(f"EXTENT={tuple(extent)} is not west, south, east and north, in degrees.")
        town = get_shared_reverse_geocoder().find_town((south + north) / 2, (west + east) / 2)
        name = ", ".join(filter(None, (town.town or town.name, town.admin1, town.country))) if town else "the extent"
        region = _Region(name, extent, shapely.box(*extent))
    west, south, east, north = region.extent
    area_km2 = (east - west) * (north - south) * cos(radians((south + north) / 2)) * (METERS_PER_DEGREE / 1000) ** 2
    if area_km2 > MAX_AREA_KM2:
        raise InputError(
            f"The area around {region.name} spans {area_km2:,.0f} km², and the limit is {MAX_AREA_KM2:,} km²."
            " Give a town, a county or a smaller EXTENT."
        )
    return region


def _geocode_place(name: str, feedback: Feedback) -> Place:
    [mapped] = geocode_documents([Document("1", "", name)], Settings())
    placement = mapped.placements[0] if mapped.placements else None
    alternatives = "; ".join(dict.fromkeys(place.name for place in placement.runners_up)) if placement else ""
    if placement and placement.place and not placement.is_fallback:
        if alternatives:
            feedback.info(f'"{name}" is taken to be {placement.place.name}. Other matches: {alternatives}.')
        return placement.place
    if placement and not placement.place and alternatives:
        raise InputError(f'PLACE="{name}" is ambiguous. Add its state or country, as in: {alternatives}.')
    raise InputError(f'PLACE="{name}" is not in the world gazetteer. Check its spelling, or give an EXTENT instead.')


def _get_place_region(place: Place) -> _Region:
    boundary = shapely.from_wkb(place.shape) if place.shape else None
    if boundary is not None and boundary.area:
        error_degrees = _BOUNDARY_ERROR_FRACTION * sqrt(boundary.area)
        core = boundary.buffer(-error_degrees) or boundary.point_on_surface()
        return _Region(place.name, Extent(*boundary.envelope.buffer(error_degrees / 2).bounds), core)
    height = max(_MIN_TOWN_RADIUS_M, _TOWN_RADIUS_FACTOR * place.radius_m) / METERS_PER_DEGREE
    width = height / cos(radians(place.lat))
    extent = Extent(place.lon - width, place.lat - height, place.lon + width, place.lat + height)
    return _Region(place.name, extent, shapely.Point(place.lon, place.lat))
