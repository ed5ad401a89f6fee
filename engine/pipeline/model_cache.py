"""Caches the last tagger and PoI model between jobs, until their files change."""

from __future__ import annotations

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.paths import RESOURCES_DIRECTORY
from ..core.settings import Settings

if TYPE_CHECKING:
    from ..poi.ranker import Ranker
    from ..tagging.tagger import Tagger

_FileVersions = tuple[tuple[int, int], ...]


def load_tagger(settings: Settings) -> Tagger:
    directory = settings.model or RESOURCES_DIRECTORY / "model"
    return _create_tagger(directory, settings.threads, settings.fast, _get_file_versions(sorted(directory.glob("*"))))


def load_ranker(path: Path) -> Ranker:
    return _create_ranker(path, _get_file_versions([path]))


# The libraries behind each model are imported only by a job that needs it.
@lru_cache(maxsize=1)
def _create_tagger(directory: Path, threads: int | None, fast: bool, file_versions: _FileVersions) -> Tagger:
    from ..tagging.tagger import Tagger

    return Tagger(directory, threads, fast)


@lru_cache(maxsize=1)
def _create_ranker(path: Path, file_versions: _FileVersions) -> Ranker:
    from ..poi.ranker import Ranker

    return Ranker(path)


def _get_file_versions(files: list[Path]) -> _FileVersions:
    return tuple((status.st_mtime_ns, status.st_size) for status in (file.stat() for file in files if file.exists()))
