"""Finds the files under a run's input paths."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

from ..core.errors import InputError
from ..core.file_transaction import is_staging_directory
from ..core.paths import RESULTS_DIRECTORY_NAME
from ..core.source_paths import SourcePaths, get_base_directory

_IGNORED_PREFIXES = (".", "~$")
_IGNORED_FILE_NAMES = ("thumbs.db", "desktop.ini", "__macosx", RESULTS_DIRECTORY_NAME)
_SIDECAR_SUFFIXES = (".csvt", ".prj", ".cpg", ".dbf", ".shx", ".qmd", ".qml")


def find_files(input_paths: Iterable[str | Path], exclude: Iterable[str | Path] = ()) -> dict[Path, str]:
    """Return the `source` of each file, by absolute path.

    Directories are searched recursively, without hidden files, lock files and the outputs listed in `exclude`.
    """
    paths = [Path(path) for path in input_paths]
    if missing_path := next((path for path in paths if not path.exists()), None):
        raise InputError(f"{missing_path} does not exist. Check the path.")
    source_paths = SourcePaths(paths)
    outputs = list({Path(path).resolve() for path in exclude})
    stems = tuple({output.stem.casefold() for output in outputs})
    sources: dict[Path, str] = {}
    for path in paths:
        base_directory = get_base_directory(path)
        if path.is_dir():
            files = [
                file
                for file in _iter_files(base_directory, set())
                # Resolving every path would take most of the time of an update.
                if not ((file.name.casefold().startswith(stems) or file.is_symlink()) and _is_output(file, outputs))
            ]
        else:
            files = [base_directory / path.name]
        for file in files:
            sources.setdefault(file, source_paths.get_source(file, base_directory))
    return sources


def is_ignored_name(name: str) -> bool:
    return name.startswith(_IGNORED_PREFIXES) or name.lower() in _IGNORED_FILE_NAMES


def _is_output(path: Path, outputs: list[Path]) -> bool:
    """Return whether `path` is one of `outputs`, its incomplete version, or a sidecar file of either."""
    path = path.resolve()
    for output in outputs:
        if path.parent == output.parent and path.name.casefold().startswith(output.stem.casefold()):
            ending = path.name[len(output.stem) :].casefold().removeprefix(".incomplete")
            if ending.removesuffix("-wal").removesuffix("-shm") in (output.suffix.casefold(), *_SIDECAR_SUFFIXES):
                return True
    return False


def _iter_files(directory: Path, visited_directories: set[Path]) -> Iterator[Path]:
    # A symbolic link can lead back to a directory that is being searched.
    if (real_directory := directory.resolve()) in visited_directories:
        return
    visited_directories.add(real_directory)
    try:
        entries = sorted(directory.iterdir())
    except OSError:
        # The parser reports a path that is not a file.
        yield directory
        return
    for entry in entries:
        if not is_ignored_name(entry.name) and not is_staging_directory(entry):
            yield from _iter_files(entry, visited_directories) if entry.is_dir() else [entry]
