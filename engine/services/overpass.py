"""Downloads from an Overpass server the part of OpenStreetMap that a gazetteer is built from."""

from __future__ import annotations

import re
from collections.abc import Callable
from http import HTTPStatus
from pathlib import Path

import requests

from ..core.errors import InputError, ServiceError
from ..core.records import Extent
from ..core.service_terms import validate_url
from ..geometry.geodesy import compute_distance_m
from .http_session import open_session

MAX_AREA_KM2 = 5_000
MAX_RESPONSE_BYTES = 4_000_000_000
_SERVER_TIMEOUT_SECONDS = 600
# The server's default of 512 MiB is too little for a dense city. A larger request waits longer for a slot.
_SERVER_MEMORY_BYTES = 1 << 30
_CONNECT_TIMEOUT_SECONDS = 30
_CHUNK_BYTES = 1 << 20
_REPORT_INTERVAL_BYTES = 25_000_000
_TAIL_BYTES = 4096
_REMARK = re.compile(rb"<remark>(.*?)</remark>", re.DOTALL)
_NAMED_KEYS = (
    "amenity|shop|leisure|tourism|office|building|railway|aeroway|healthcare|historic|man_made|craft|landuse|natural"
    "|waterway|military|club|emergency|public_transport|place"
)
# Countries and provinces are in the world gazetteer, and their boundaries would dominate the download.
_SELECTIONS = (
    'way["highway"]["name"]',
    'way["highway"]["ref"]',
    'node["highway"="motorway_junction"]',
    'nwr["addr:housenumber"]',
    'way["addr:interpolation"]',
    f'nwr["name"][~"^({_NAMED_KEYS})$"~"."]["place"!~"^(ocean|sea|continent|country|state|region|archipelago)$"]',
    'relation["boundary"="administrative"]["admin_level"~"^([6-9]|1[01])$"]',
    'relation["boundary"="postal_code"]',
)
_DEFAULT_REMEDY = "Check the SERVER URL, which usually ends in /api/interpreter."
_REMEDY_BY_STATUS: dict[int, str] = {
    HTTPStatus.TOO_MANY_REQUESTS: "It received too many requests from this client. Try again in a few minutes.",
    HTTPStatus.GATEWAY_TIMEOUT: "It is too busy. Try again later, or choose a smaller extent or another server.",
    HTTPStatus.FORBIDDEN: "It denies access. Choose another SERVER.",
    HTTPStatus.NOT_ACCEPTABLE: "It blocks this client, or a proxy removed the User-Agent. Choose another SERVER.",
    HTTPStatus.BAD_REQUEST: "It rejected the query. Choose another SERVER.",
}


def build_query(extent: Extent) -> str:
    center_lat = (extent.south + extent.north) / 2
    width_m = compute_distance_m(center_lat, 0, center_lat, 1) * (extent.east - extent.west)
    area_km2 = width_m * compute_distance_m(extent.south, 0, extent.north, 0) / 1e6
    if not area_km2 > 0:
        raise InputError("EXTENT has no area. Draw a box around the region.")
    if area_km2 > MAX_AREA_KM2:
        raise InputError(
            f"EXTENT covers {area_km2:,.0f} km², over the limit of {MAX_AREA_KM2:,} km². Choose a smaller one, or "
            "build the gazetteer from a regional .pbf extract."
        )
    box = ",".join(f"{side:.6f}" for side in (extent.south, extent.west, extent.north, extent.east))
    selections = "".join(f"{selection}({box});" for selection in _SELECTIONS)
    return (
        f"[out:xml][timeout:{_SERVER_TIMEOUT_SECONDS}][maxsize:{_SERVER_MEMORY_BYTES}];({selections});(._;>;);out body;"
    )


def download_extract(url: str, extent: Extent, target: Path, report: Callable[[str], None]) -> None:
    """Write OSM XML to `target`. The file is complete unless an error is raised."""
    url, query = validate_url(url, "Overpass"), build_query(extent)
    report("Querying the Overpass server. The response may take some minutes.")
    timeout = (_CONNECT_TIMEOUT_SECONDS, _SERVER_TIMEOUT_SECONDS + _CONNECT_TIMEOUT_SECONDS)
    try:
        with (
            open_session(url) as session,
            session.post(url, data={"data": query}, timeout=timeout, stream=True, allow_redirects=False) as response,
        ):
            if response.status_code != HTTPStatus.OK:
                remedy = _REMEDY_BY_STATUS.get(response.status_code, _DEFAULT_REMEDY)
                raise ServiceError(f"The Overpass server returned HTTP {response.status_code}. {remedy}")
            tail = _save_response(response, target, report)
    except requests.exceptions.SSLError:
        raise ServiceError(
            "The Overpass server's certificate is not trusted. Check the SERVER URL and proxy."
        ) from None
    except requests.RequestException as error:
        raise ServiceError(
            f"The Overpass server could not be reached, or closed the connection ({type(error).__name__}). "
            "Check the connection and QGIS's proxy, and try again."
        ) from None
    # A server that runs out of time or memory still returns HTTP 200, with partial data and a remark.
    if remark := _REMARK.search(tail):
        cause = remark[1].decode(errors="replace").strip(" .\n")
        raise ServiceError(
            f"The Overpass server aborted the query ({cause}). Choose a smaller extent, or try again later."
        )
    if not tail.rstrip().endswith(b"</osm>"):
        raise ServiceError("The response is truncated, or not OpenStreetMap data. Check the SERVER URL and try again.")


def _save_response(response: requests.Response, target: Path, report: Callable[[str], None]) -> bytes:
    size, tail = 0, b""
    with target.open("wb") as file:
        for chunk in response.iter_content(_CHUNK_BYTES):
            if (size + len(chunk)) // _REPORT_INTERVAL_BYTES > size // _REPORT_INTERVAL_BYTES:
                report(f"Downloaded {(size + len(chunk)) / 1e6:,.0f} MB.")
            size += file.write(chunk)
            if size > MAX_RESPONSE_BYTES:
                raise InputError(
                    f"The download is over the limit of {MAX_RESPONSE_BYTES:,} bytes. Choose a smaller extent."
                )
            tail = (tail + chunk)[-_TAIL_BYTES:]
    return tail
