"""The base class of the providers that geopy has a client for."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any
from urllib.parse import urlencode, urlsplit

from geopy.adapters import BaseSyncAdapter

from ..core.records import Extent
from ..core.service_terms import USER_AGENT
from ..geometry.geodesy import LatLon
from .http_client import PARSE_ERRORS, HttpClient, QueryError
from .provider import RESULT_LANGUAGE, ProviderResult, filter_valid_records


class _HttpClientAdapter(BaseSyncAdapter):
    """Sends geopy's requests through `HttpClient`, which adds the key, the cache, rate limiting and retries."""

    def __init__(
        self, client: HttpClient, validate: Callable[[Any], Any], extra_parameters: dict[str, Any], **options: Any
    ) -> None:
        super().__init__(**options)
        self._client, self._validate, self._extra_query = client, validate, urlencode(extra_parameters)

    def get_json(self, url: str, *, timeout: float, headers: dict[str, str]) -> Any:
        return self._client.get_json(f"{url}&{self._extra_query}" if self._extra_query else url, self._validate)

    def get_text(self, url: str, *, timeout: float, headers: dict[str, str]) -> str:
        raise NotImplementedError("Nominatim, Photon and Pelias return only JSON.")


class GeopyProvider(ABC):
    geocoder_class: Any

    def __init__(self, client: HttpClient) -> None:
        self._client = client

    @abstractmethod
    def _parse_record(self, record: Any) -> ProviderResult: ...

    def _validate_response(self, response: Any) -> Any:
        """Return `response` without its malformed records. The default is for a GeoJSON feature collection."""
        return {"features": filter_valid_records(response["features"], self._parse_record)}

    def _geocode(self, text: str, extra_parameters: dict[str, Any], **options: Any) -> list[ProviderResult]:
        """`extra_parameters` are the query parameters that geopy has no option for."""
        url = urlsplit(self._client.settings.url)
        geocoder = self.geocoder_class(
            domain=url.netloc + url.path,
            scheme=url.scheme,
            user_agent=USER_AGENT,
            adapter_factory=partial(_HttpClientAdapter, self._client, self._validate_response, extra_parameters),
        )
        try:
            locations = geocoder.geocode(text, exactly_one=False, language=RESULT_LANGUAGE, **options)
        except PARSE_ERRORS as error:
            raise QueryError(f"the response is malformed ({type(error).__name__})") from None
        return [self._parse_record(location.raw) for location in locations or ()]


def get_corners(box: Extent | None) -> list[LatLon] | None:
    return [LatLon(box.south, box.west), LatLon(box.north, box.east)] if box else None


def get_center(box: Extent | None) -> LatLon | None:
    return LatLon((box.south + box.north) / 2, (box.west + box.east) / 2) if box else None
