"""Checks a downloaded file. Each check takes the file and its URLs, and raises `VerificationError`."""

from __future__ import annotations

import hashlib
import re
import zipfile
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from ..core.feedback import Feedback
from .transfer import HttpStatusError, request_text

Verifier = Callable[[Path, Sequence[str], Feedback], None]
"""The URLs are the one after redirects, then the requested one."""

_SIGNATURE_BYTES = 64
_MAX_CHECKSUM_FILE_BYTES = 1024
_MD5 = re.compile(r"\s*([0-9a-fA-F]{32})\b")


class VerificationError(ValueError):
    """The message completes the sentence "The file is invalid: ..."."""


def verify_zip(path: Path, urls: Sequence[str], feedback: Feedback) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            damaged_member = archive.testzip()
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise VerificationError(f"it is not a complete zip file ({error})") from error
    if damaged_member:
        raise VerificationError(f"the checksum of its member {damaged_member} is wrong")


def verify_text(path: Path, urls: Sequence[str], feedback: Feedback) -> None:
    """Reject an error page that a server or a captive portal sent with status 200."""
    if _read_signature(path).lstrip().startswith(b"<"):
        raise VerificationError("it is a web page")


def verify_pbf(path: Path, urls: Sequence[str], feedback: Feedback) -> None:
    if b"OSMHeader" not in _read_signature(path):
        raise VerificationError("it is not an OpenStreetMap PBF file")
    expected = _request_md5(urls)
    if expected is None:
        feedback.info(f"The server has no checksum for {urls[-1]}, so only its size and format are verified.")
        return
    with path.open("rb") as file:
        actual = hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()
    if actual != expected:
        raise VerificationError(f"its MD5 checksum is {actual}, but the server publishes {expected}")


def _read_signature(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_SIGNATURE_BYTES)


def _request_md5(urls: Sequence[str]) -> str | None:
    """The `-latest` file changes daily, so the checksum beside the dated URL is preferred."""
    for url in dict.fromkeys(urls):
        with suppress(HttpStatusError):
            if match := _MD5.match(request_text(f"{url}.md5", _MAX_CHECKSUM_FILE_BYTES)):
                return match[1].lower()
    return None
