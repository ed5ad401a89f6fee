"""Queries the chosen service for mentions that are unmatched offline, or matched only to their town."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any

from ..addresses.address_locale import DEFAULT_LOCALE, AddressLocale
from ..core import paths
from ..core.errors import InputError, ServiceError
from ..core.records import TOPONYM_LABELS, Extent, Mention, Place, Placement, is_town_only
from ..core.service_terms import TITLES, ServiceEndpoints, get_terms
from ..geometry.geodesy import compute_destination
from .cache import ServiceCache
from .google import Google
from .http_client import HttpClient, ServerSettings
from .intersections import find_intersections
from .nominatim import Nominatim
from .pelias import Pelias
from .photon import Photon
from .provider import Provider, ProviderResult, Query
from .query_matching import StructuredQuery, build_structured_query, format_query_text
from .result_selection import compute_search_radius_m, select_place

_PROVIDER_CLASSES: dict[str, Callable[[HttpClient], Provider]] = {
    "nominatim": Nominatim, "photon": Photon, "pelias": Pelias, "google": Google,
}  # fmt: skip
_EXCLUDED_KINDS = ("coordinates", "offset", "inferred")
_MAX_MENTION_LENGTH = 200
_GOOGLE_REQUESTS_PER_SECOND = 10.0
_GOOGLE_KEY_PATTERN = re.compile(r"AIza[\w-]{35}")
_MEMORY_CACHE_SIZE = 4_096
_MAX_SEARCH_RADIUS_M = 1_000_000
_MAX_TOWN_RADIUS_M = 50_000
_DROPPED_AREAS_FACTOR = 0.8
_BOX_DECIMALS = 4


class OnlineGeocoder:
    """`options` is `Settings.service`."""

    def __init__(
        self,
        options: dict[str, Any],
        area: Extent | None = None,
        keep_to_area: bool = False,
        log: Callable[[str], None] = lambda message: None,
    ) -> None:
        endpoints = ServiceEndpoints.from_options(options, has_key=bool(options.get("key")))
        if options.get("accept_terms") is not True:
            raise InputError(f"Read these terms, then set accept_terms=True. {get_terms(endpoints)}")
        settings = {name: _build_server_settings(name, endpoints, options) for name in endpoints.urls}
        self._provider_names = list(settings)
        self._area, self._keep_to_area, self._log = area, keep_to_area, log
        self._cache = ServiceCache(paths.get_data_directory() / "service-cache.sqlite")
        try:
            self._clients = {name: HttpClient(settings[name], self._cache) for name in settings}
        except InputError:
            self._cache.close()
            raise
        self._providers = {name: _PROVIDER_CLASSES[name](client) for name, client in self._clients.items()}
        self._search_cached = lru_cache(_MEMORY_CACHE_SIZE)(self._search)
        self._last_failures: dict[str, str] = {}
        self.placed_count = self.not_found_count = self.failed_count = 0

    def refine_placement(self, placement: Placement, locale: AddressLocale = DEFAULT_LOCALE) -> Placement:
        """Return `placement` with the service's more precise place, or else with the reason why there is none."""
        mention, fallback = placement.mention, placement.place
        if mention.kind in _EXCLUDED_KINDS or (fallback and not is_town_only(mention.kind, fallback.precision)):
            return placement
        title = TITLES[self._get_provider_name(mention.kind)]
        try:
            place = self.geocode_mention(mention, fallback, locale)
        except (ServiceError, InputError) as error:
            self.failed_count += 1
            reason = f"{title} failed: {str(error).rstrip('.')}."
            if title not in self._last_failures:
                self._log(reason)
            self._last_failures[title] = reason
            return replace(placement, reason=reason, service_failed=True)
        if place is None:
            self.not_found_count += 1
            return replace(placement, reason=f"{placement.reason.rstrip('.')}. {title} found no match.".lstrip(". "))
        self.placed_count += 1
        return replace(placement, place=place, reason="", runners_up=[fallback] if fallback else placement.runners_up)

    def geocode_mention(
        self, mention: Mention, fallback: Place | None, locale: AddressLocale = DEFAULT_LOCALE
    ) -> Place | None:
        """Return the match in or near `fallback`, or None. A ban or an outage raises `ServiceError`."""
        query = build_structured_query(mention, locale)
        if not 0 < len(query.text) <= _MAX_MENTION_LENGTH:
            return None
        place = self._find_place(query, fallback)
        if fallback and _is_imprecise(place, query) and self._can_drop_areas(query, fallback):
            # Nominatim matches only if its data agrees with every named area. The bounding box can replace them.
            retried = self._find_place(query._replace(areas=()), fallback)
            if retried and (place is None or not _is_imprecise(retried, query)):
                return replace(retried, confidence=round(retried.confidence * _DROPPED_AREAS_FACTOR, 3))
        return place

    def format_summary(self) -> list[str]:
        request_count = sum(client.request_count for client in self._clients.values())
        lines = [
            f"Online: {self.placed_count:,} mentions placed and {self.not_found_count:,} not found, "
            f"in {request_count:,} requests."
        ]
        if self.failed_count:
            lines.append(f"{self.failed_count:,} mentions got no response. {' '.join(self._last_failures.values())}")
        return lines

    def close(self) -> None:
        for client in self._clients.values():
            client.close()
        self._cache.close()

    def _find_place(self, structured: StructuredQuery, fallback: Place | None) -> Place | None:
        box = _compute_search_box(fallback) if fallback else _clamp_box(self._area)
        is_bounded = box is not None and (fallback is not None or self._keep_to_area)
        query = Query(
            format_query_text(structured), box, is_bounded, include_geometry=structured.kind in TOPONYM_LABELS
        )
        results = self._search_cached(structured._replace(text=""), query)
        in_area = [item for item in results if self._area and self._area.contains(item.place.lat, item.place.lon)]
        place = select_place(structured, in_area, fallback, is_in_area=True)
        if place is None and not (self._area and self._keep_to_area):
            place = select_place(structured, results, fallback, is_in_area=False)
        return place

    def _get_provider_name(self, kind: str) -> str:
        return self._provider_names[0 if kind in TOPONYM_LABELS else -1]

    def _can_drop_areas(self, query: StructuredQuery, town: Place) -> bool:
        is_nominatim = self._get_provider_name(query.kind) == "nominatim"
        return is_nominatim and bool(query.areas) and town.radius_m < _MAX_TOWN_RADIUS_M

    def _search(self, structured: StructuredQuery, query: Query) -> list[ProviderResult]:
        provider = self._providers[self._get_provider_name(structured.kind)]
        if isinstance(provider, Nominatim) and structured.kind == "intersection" and len(structured.streets) > 1:
            return find_intersections(provider, structured, query)
        return provider.search(query)


def _is_imprecise(place: Place | None, query: StructuredQuery) -> bool:
    return place is None or (place.precision == "street" and query.kind not in ("street", "segment"))


def _build_server_settings(name: str, endpoints: ServiceEndpoints, options: dict[str, Any]) -> ServerSettings:
    key = (options.get("key") or "").strip() if name == endpoints.key_recipient else ""
    if name != "google" and _GOOGLE_KEY_PATTERN.fullmatch(key):
        # It remains in the options after a change of service.
        key = ""
    if name == "google" and not key:
        raise InputError("Google Places needs an API key, with Places API (New) enabled for it.")
    if not (key.isascii() and key.isprintable()):
        raise InputError("The API key contains characters that are not printable ASCII. Enter it again.")
    rate = options.get("rate") or (_GOOGLE_REQUESTS_PER_SECOND if name == "google" else None)
    if rate is not None and not rate > 0:
        raise InputError(f"rate={rate!r} must be a positive number of requests per second.")
    key_parameter = options.get("key_parameter") or ("key" if name == "nominatim" else "api_key")
    return ServerSettings(endpoints.urls[name], key, key_parameter, rate)


def _compute_search_box(town: Place) -> Extent | None:
    radius_m = compute_search_radius_m(town)
    if radius_m > _MAX_SEARCH_RADIUS_M:
        return None
    north, east, south, west = (
        compute_destination(town.lat, town.lon, bearing, radius_m) for bearing in (0, 90, 180, 270)
    )
    return _clamp_box(Extent(west[1], south[0], east[1], north[0]))


def _clamp_box(box: Extent | None) -> Extent | None:
    """Return `box` within the valid range, or None if it is not finite, empty, global or across the antimeridian."""
    if box is None or not all(map(math.isfinite, box)):
        return None
    limits = (180, 90, 180, 90)
    box = Extent(
        *(round(max(-limit, min(limit, side)), _BOX_DECIMALS) for side, limit in zip(box, limits, strict=True))
    )
    return box if 0 < box.east - box.west < 360 and box.south < box.north else None
