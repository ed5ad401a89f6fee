"""The HTTP client of one geocoding server, with caching, rate limiting, retries and a circuit breaker."""

from __future__ import annotations

import json
import time
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from typing import Any, NamedTuple, TypeVar
from urllib.parse import quote_plus, urlsplit

import requests
from geopy.adapters import get_retry_after

from ..core.errors import InputError, ServiceError
from ..core.service_terms import is_public_server
from .cache import ServiceCache
from .http_session import is_loopback_host, open_session

T = TypeVar("T")

TIMEOUT_SECONDS = 20.0
RETRY_DELAYS_SECONDS = (1.0, 4.0, 16.0)
MAX_RESPONSE_BYTES = 50_000_000
MAX_PUBLIC_REQUESTS = 1_000
PARSE_ERRORS = (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError)
"""What decoded JSON of an unexpected structure raises."""
_MAX_RETRY_AFTER_SECONDS = 120
_BACKOFF_FACTOR, _RECOVERY_FACTOR = 2, 0.95
_MIN_BACKOFF_INTERVAL_SECONDS, _MAX_BACKOFF_INTERVAL_SECONDS = 0.5, 10.0
_MAX_CONSECUTIVE_QUERY_ERRORS = 5
_CHUNK_BYTES = 1 << 16
_MAX_DETAIL_LENGTH = 300
_QUERY_ERROR_STATUSES = (HTTPStatus.BAD_REQUEST, HTTPStatus.REQUEST_URI_TOO_LONG, HTTPStatus.INTERNAL_SERVER_ERROR)


class ServerSettings(NamedTuple):
    url: str
    api_key: str
    key_parameter: str
    """The query parameter that carries `api_key` in GET requests."""
    requests_per_second: float | None
    """None means unlimited for a loopback address, and 1 otherwise."""


class QueryError(ServiceError):
    """A failure that may concern only one query."""


class _RetryableError(ServiceError):
    def __init__(self, message: str, retry_after_seconds: float | None = None) -> None:
        super().__init__(message)
        self.retry_after_seconds = retry_after_seconds or 0.0


class HttpClient:
    def __init__(self, settings: ServerSettings, cache: ServiceCache) -> None:
        self.settings = settings
        self.request_count = 0
        self._host = (urlsplit(settings.url).hostname or "").rstrip(".")
        self._is_public, is_loopback = is_public_server(settings.url), is_loopback_host(self._host)
        if settings.api_key and urlsplit(settings.url).scheme != "https" and not is_loopback:
            raise InputError(f"The API key would be sent unencrypted to {self._host}. Give an https:// URL.")
        rate = settings.requests_per_second
        interval = 1 / rate if rate else 0.0 if is_loopback else 1.0
        self._interval_seconds = self._min_interval_seconds = max(interval, 1.0) if self._is_public else interval
        self._fatal_error = ""
        self._query_error_count = 0
        self._cache = cache
        self._session = open_session(settings.url)

    def get_json(self, url: str, parse: Callable[[Any], T]) -> T:
        """Return `parse` of the decoded response, which is cached only if `parse` succeeds."""
        if (body := self._cache.get_response(url)) is not None:
            return self._parse_body(body, parse)
        parameters = {self.settings.key_parameter: self.settings.api_key} if self.settings.api_key else None
        body, result = self._request_json("GET", url, parse, params=parameters)
        self._cache.put_response(url, body)
        return result

    def post_json(self, url: str, headers: dict[str, str], payload: dict[str, Any], parse: Callable[[Any], T]) -> T:
        """Like `get_json`, but never cached."""
        return self._request_json("POST", url, parse, headers=headers, json=payload)[1]

    def close(self) -> None:
        self._session.close()

    def _parse_body(self, body: bytes, parse: Callable[[Any], T]) -> T:
        try:
            return parse(json.loads(body))
        except PARSE_ERRORS:
            is_html = body.lstrip().startswith(b"<")
            content = "a web page, perhaps a ban or a login form" if is_html else "no list of results"
            raise self._disable(
                f"{self._host} returned {content}{self._format_detail(body)}. Check the URL and the type of service"
            ) from None

    def _request_json(self, method: str, url: str, parse: Callable[[Any], T], **options: Any) -> tuple[bytes, T]:
        if self._fatal_error:
            raise ServiceError(self._fatal_error)
        if self._is_public and self.request_count >= MAX_PUBLIC_REQUESTS:
            raise self._disable(
                f"{self._host} is for small jobs, so a run sends it {MAX_PUBLIC_REQUESTS:,} requests at most. "
                "Use your own server"
            )
        try:
            body = self._send_with_retries(method, url, options)
            result = self._parse_body(body, parse)
        except QueryError as error:
            self._query_error_count += 1
            message = self._redact_key(str(error))
            if self._query_error_count >= _MAX_CONSECUTIVE_QUERY_ERRORS:
                raise self._disable(message) from None
            raise QueryError(message) from None
        self._query_error_count = 0
        self._interval_seconds *= _RECOVERY_FACTOR
        return body, result

    def _send_with_retries(self, method: str, url: str, options: dict[str, Any]) -> bytes:
        delays = iter(RETRY_DELAYS_SECONDS)
        while True:
            try:
                return self._send_request(method, url, options)
            except _RetryableError as error:
                delay = next(delays, None)
                if delay is None or error.retry_after_seconds > _MAX_RETRY_AFTER_SECONDS:
                    raise self._disable(f"{error}. Run the job again later") from None
                interval = max(self._interval_seconds * _BACKOFF_FACTOR, _MIN_BACKOFF_INTERVAL_SECONDS)
                self._interval_seconds = min(interval, _MAX_BACKOFF_INTERVAL_SECONDS)
                time.sleep(max(delay, error.retry_after_seconds))

    def _send_request(self, method: str, url: str, options: dict[str, Any]) -> bytes:
        self._interval_seconds = max(self._interval_seconds, self._min_interval_seconds)
        if self._interval_seconds:
            time.sleep(self._cache.reserve_request_slot(self._host, self._interval_seconds))
        self.request_count += 1
        try:
            # A redirect would send the query and the key to a server that the user did not choose.
            with self._session.request(
                method, url, timeout=TIMEOUT_SECONDS, stream=True, allow_redirects=False, **options
            ) as response:
                body = self._read_body(response)
        except requests.exceptions.SSLError:
            raise self._disable(f"the certificate of {self._host} is not trusted. Check the URL and proxy") from None
        except requests.RequestException as error:
            # The message of `error` contains the URL, and so perhaps the key.
            raise _RetryableError(f"{self._host} could not be reached ({type(error).__name__})") from None
        if response.status_code == HTTPStatus.OK:
            return body
        # Some commercial Nominatim servers report an empty result in this way.
        if response.status_code == HTTPStatus.NOT_FOUND and extract_error_message(body) == "Unable to geocode":
            return b"[]"
        raise self._create_status_error(response, body)

    def _create_status_error(self, response: requests.Response, body: bytes) -> ServiceError:
        status = response.status_code
        message = f"{self._host} returned HTTP {status}{self._format_detail(body)}"
        # Google reports an invalid key as HTTP 400 too.
        if status in _QUERY_ERROR_STATUSES and b"API_KEY" not in body:
            return QueryError(message)
        if status == HTTPStatus.TOO_MANY_REQUESTS or status > HTTPStatus.INTERNAL_SERVER_ERROR:
            return _RetryableError(message, get_retry_after(response.headers))
        if status < HTTPStatus.BAD_REQUEST or status == HTTPStatus.NOT_FOUND:
            return self._disable(f"{message}. Check the server's URL")
        return self._disable(f"{message}, so this client is banned or unauthorized. Check the terms and the API key")

    def _read_body(self, response: requests.Response) -> bytes:
        body = bytearray()
        for chunk in response.iter_content(_CHUNK_BYTES):
            body += chunk
            if len(body) > MAX_RESPONSE_BYTES:
                raise QueryError(f"{self._host} returned more than {MAX_RESPONSE_BYTES:,} bytes")
        return bytes(body)

    def _format_detail(self, body: bytes) -> str:
        detail = self._redact_key(extract_error_message(body))
        return f" ({detail[:_MAX_DETAIL_LENGTH]})" if detail else ""

    def _redact_key(self, text: str) -> str:
        key = self.settings.api_key
        return text.replace(key, "[key]").replace(quote_plus(key), "[key]") if key else text

    def _disable(self, message: str) -> ServiceError:
        """Make all later requests fail with `message`, and return the error to raise."""
        self._fatal_error = message
        return ServiceError(message)


def extract_error_message(body: bytes) -> str:
    """Return the message of a JSON error response of any provider, or an empty string."""
    with suppress(*PARSE_ERRORS):
        payload = json.loads(body)
        error = payload.get("geocoding", {}).get("errors") or payload.get("error", payload)
        if isinstance(error, dict):
            error = [*(item["reason"] for item in error.get("details", []) if "reason" in item), error["message"]]
        return " ".join((error if isinstance(error, str) else " ".join(error)).split())
    return ""
