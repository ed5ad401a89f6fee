"""Transfers one file over HTTP, resuming a partial copy."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from pathlib import Path
from typing import Any

import requests
from urllib3.exceptions import ReadTimeoutError

from ..core.errors import ServiceError
from ..core.feedback import Feedback
from ..services.http_session import open_session

TIMEOUT_SECONDS: float = 30
"""For the connection, and for each silence during the transfer."""
_MAX_REDIRECTS = 10
_MAX_ATTEMPTS = 5
_CHUNK_BYTES = 1 << 16
_MISSING_STATUSES = (HTTPStatus.NOT_FOUND, HTTPStatus.GONE)


class HttpStatusError(ServiceError):
    """The server answered with an error status."""


class MissingFileError(HttpStatusError):
    """The server does not have the file."""


class TransferInterruptedError(ServiceError):
    """The connection failed, stalled or closed early."""


def request_size(url: str) -> int | None:
    """Return the size of `url`, or None if the server does not report it. A missing file raises `MissingFileError`."""
    try:
        with _send_request("HEAD", url, {}) as response:
            return _get_content_length(response)
    except MissingFileError:
        raise
    except ServiceError:
        # Some servers reject HEAD or redirect it in a loop. The download reports a real failure.
        return None


def request_text(url: str, max_bytes: int) -> str:
    """Return the start of a small text file."""
    with _send_request("GET", url, {}) as response:
        return next(response.iter_content(max_bytes), b"").decode(errors="replace")


class PartialFile:
    """An incomplete download, with the version of the remote file that its bytes belong to."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._version_path = path.with_name(f"{path.name}.json")

    def get_size(self) -> int:
        return self.path.stat().st_size if self.path.exists() else 0

    def delete(self) -> None:
        self.path.unlink(missing_ok=True)
        self._version_path.unlink(missing_ok=True)

    def download(self, url: str, feedback: Feedback) -> str:
        """Complete the file, and return the URL after redirects. Only an attempt that made progress is repeated."""
        for _ in range(_MAX_ATTEMPTS - 1):
            previous_size = self.get_size()
            try:
                return self._download_remainder(url, feedback)
            except TransferInterruptedError:
                if self.get_size() <= previous_size:
                    raise
                feedback.info("The transfer was interrupted, and is being resumed.")
        return self._download_remainder(url, feedback)

    def _download_remainder(self, url: str, feedback: Feedback) -> str:
        version = self._read_version()
        offset = self.get_size() if version.get("size") else 0
        if offset >= (version.get("size") or 0):
            offset = 0
        headers = {"Range": f"bytes={offset}-", "If-Range": version.get("validator")} if offset else {}
        with _send_request("GET", url, headers) as response:
            if response.status_code == HTTPStatus.OK:
                offset, version = 0, {"size": _get_content_length(response), "validator": _get_validator(response)}
                self.path.write_bytes(b"")
                self._version_path.write_text(json.dumps(version), encoding="utf-8")
            elif not (offset and _is_continuation(response, offset, version)):
                if not offset:
                    raise HttpStatusError(f"{url} answered HTTP {response.status_code} instead of sending the file.")
                self.delete()
                return self._download_remainder(url, feedback)
            # Unbuffered, so that a killed process loses nothing.
            with self.path.open("ab", buffering=0) as file:
                for chunk in response.iter_content(_CHUNK_BYTES):
                    offset += file.write(chunk)
                    feedback.report_progress(min(1, offset / version["size"]) if version["size"] else 0)
            return response.url

    def _read_version(self) -> dict[str, Any]:
        with suppress(OSError, ValueError):
            return json.loads(self._version_path.read_text(encoding="utf-8"))
        return {}


def _is_continuation(response: requests.Response, offset: int, version: dict[str, Any]) -> bool:
    expected_range = f"bytes {offset}-{version['size'] - 1}/{version['size']}"
    return response.headers.get("Content-Range") == expected_range and _get_validator(response) == version["validator"]


def _get_validator(response: requests.Response) -> str | None:
    etag = response.headers.get("ETag", "")
    # If-Range does not accept a weak ETag.
    return etag if etag.startswith('"') else response.headers.get("Last-Modified")


def _get_content_length(response: requests.Response) -> int | None:
    length = response.headers.get("Content-Length", "")
    return int(length) if length.isdecimal() and "Content-Encoding" not in response.headers else None


@contextmanager
def _send_request(method: str, url: str, headers: dict[str, Any]) -> Iterator[requests.Response]:
    """Yield the streamed response. A failure, also while the block reads the body, raises a `ServiceError`."""
    # Byte ranges and sizes refer to the encoded content, so only JSON, which compresses well, may be encoded.
    headers = headers if url.endswith(".json") else {**headers, "Accept-Encoding": "identity"}
    try:
        with open_session(url) as session:
            session.max_redirects = _MAX_REDIRECTS
            with session.request(method, url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS) as response:
                status = f"HTTP {response.status_code} {response.reason}"
                if response.status_code in _MISSING_STATUSES:
                    raise MissingFileError(f"The server does not have {url} ({status}).")
                if not response.ok and response.status_code != HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
                    raise HttpStatusError(f"The server refused {url} ({status}). Try again later.")
                yield response
    except requests.RequestException as error:
        raise _translate_error(url, error) from error


def _translate_error(url: str, error: requests.RequestException) -> ServiceError:
    # The text of a proxy error can contain the proxy's password, so the cause is described by its type.
    if isinstance(error, requests.exceptions.SSLError):
        return ServiceError(f"The TLS certificate of {url} is not trusted by this system ({error}).")
    if isinstance(error, requests.exceptions.ProxyError):
        return ServiceError(f"The proxy did not connect to {url}. Check the proxy settings in QGIS's network options.")
    if isinstance(error, requests.TooManyRedirects):
        return HttpStatusError(f"{url} redirects more than {_MAX_REDIRECTS} times.")
    if isinstance(error, ValueError):
        return ServiceError(f"{url} is not a valid http or https URL, or the proxy's URL is invalid.")
    if isinstance(error, requests.Timeout) or any(isinstance(cause, ReadTimeoutError) for cause in error.args):
        cause = f"stalled: the server sent nothing for {TIMEOUT_SECONDS:g} s and the request timed out"
    elif isinstance(error, requests.ConnectionError):
        cause = "failed: the connection was refused or closed, or the host is unreachable"
    else:
        cause = "failed: the connection closed before the end of the file"
    return TransferInterruptedError(f"The download of {url} {cause}. Check the connection, and run again to resume.")
