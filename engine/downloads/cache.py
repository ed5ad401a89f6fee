"""Keeps verified downloads, and partial ones, in the user's data directory."""

from __future__ import annotations

import hashlib
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import accumulate, pairwise
from pathlib import Path
from urllib.parse import urlsplit

from filelock import FileLock

from ..core.download_plan import PlannedFile, format_byte_count
from ..core.errors import ServiceError
from ..core.feedback import Feedback, ScaledFeedback
from ..core.paths import get_data_directory
from .transfer import PartialFile, request_size
from .verification import VerificationError, Verifier

MAX_AGE_SECONDS = 30 * 24 * 3600
_MAX_FILE_NAME_LENGTH = 60


def get_cache_path(url: str) -> Path:
    """The hash separates equal file names, as in GeoNames' dump/ and zip/ directories."""
    file_name = re.sub(r"[^\w.-]", "_", urlsplit(url).path.rpartition("/")[2], flags=re.ASCII)
    url_hash = hashlib.sha256(url.encode()).hexdigest()[:12]
    return _get_cache_directory() / f"{url_hash}-{file_name[-_MAX_FILE_NAME_LENGTH:]}"


def plan_file(title: str, url: str) -> PlannedFile:
    """Return the size of `url`, without a request if it is cached. A missing file raises `MissingFileError`."""
    path = get_cache_path(url)
    if is_cached(url):
        return PlannedFile(title, url, path.stat().st_size, path.stat().st_size)
    return PlannedFile(title, url, request_size(url), _get_partial_file(path).get_size())


def is_cached(url: str) -> bool:
    path = get_cache_path(url)
    return path.exists() and not _is_expired(path)


def fetch_file(url: str, verify: Verifier, feedback: Feedback, refresh: bool = False) -> Path:
    """Return the verified copy of `url`, downloading it unless it is cached. `refresh` downloads it in any case."""
    path = get_cache_path(url)
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{path}.lock"):
        if refresh or not is_cached(url):
            _download_verified(url, path, verify, feedback)
    return path


def delete_expired_files() -> None:
    for path in _get_cache_directory().glob("*"):
        # Another process may be reading or deleting the file.
        with suppress(OSError):
            if _is_expired(path):
                path.unlink()


def track_downloads(files: Sequence[PlannedFile], feedback: Feedback) -> Iterator[tuple[PlannedFile, Feedback]]:
    """Yield each file with a feedback object for its part of the total size, and log it if it is to be downloaded."""
    sizes = [file.size_bytes or 1 for file in files]
    bounds = [total / sum(sizes) for total in accumulate(sizes, initial=0)] if files else []
    for file, (start, end) in zip(files, pairwise(bounds), strict=True):
        if not is_cached(file.url):
            resumption = f", resuming after {format_byte_count(file.cached_bytes)}" if file.cached_bytes else ""
            feedback.info(f"Downloading {file.url}{resumption}.")
        yield file, ScaledFeedback(feedback, start, end)


def _download_verified(url: str, path: Path, verify: Verifier, feedback: Feedback) -> None:
    partial_file = _get_partial_file(path)
    is_resumed = partial_file.get_size() > 0
    final_url = partial_file.download(url, feedback)
    try:
        verify(partial_file.path, [final_url, url], feedback)
    except VerificationError as error:
        partial_file.delete()
        if not is_resumed:
            raise ServiceError(
                f"The download of {url} is invalid, and was deleted: {error}. Try again later."
            ) from error
        feedback.info("The resumed file is invalid, and is being downloaded from the start.")
        _download_verified(url, path, verify, feedback)
    else:
        partial_file.path.replace(path)
        partial_file.delete()


def _get_cache_directory() -> Path:
    return get_data_directory() / "downloads"


def _get_partial_file(path: Path) -> PartialFile:
    return PartialFile(path.with_name(f"{path.name}.part"))


def _is_expired(path: Path) -> bool:
    return time.time() - path.stat().st_mtime > MAX_AGE_SECONDS
