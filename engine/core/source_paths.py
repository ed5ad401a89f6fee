"""Converts between a file's path and its `source`, which is relative so that shared outputs reveal no directories."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path


class SourcePaths:
    """The `source` values of one run, derived from its input paths alone.

    A `source` is relative to the input directory, or is the name of an input file. If the inputs are in several
    directories, it starts with the fewest trailing components that distinguish those directories.
    """

    def __init__(self, input_paths: Iterable[str | Path]) -> None:
        directories = list(dict.fromkeys(get_base_directory(Path(path)) for path in input_paths))
        self.prefixes: dict[Path, str] = dict(zip(directories, _build_prefixes(directories)))
        """The start of `source` for each base directory: empty, or ending in a slash."""

    def get_source(self, path: Path, base_directory: Path) -> str:
        return self.prefixes[base_directory] + path.relative_to(base_directory).as_posix()

    def find_file(self, source: str) -> Path | None:
        """Return the existing file of `source`; for an archive member or an attachment, the file that contains it.

        An absolute `source`, as version 0.1.0 wrote it, is used as it is.
        """
        if Path(source).is_absolute():
            return Path(source) if Path(source).is_file() else None
        for directory, prefix in self.prefixes.items():
            relative_path = Path(source[len(prefix) :])
            if source.startswith(prefix) and not relative_path.anchor and ".." not in relative_path.parts:
                for candidate in (relative_path, *relative_path.parents):
                    if (directory / candidate).is_file():
                        return directory / candidate
        return None


def get_base_directory(input_path: Path) -> Path:
    return (input_path if input_path.is_dir() else input_path.parent).resolve()


def _build_prefixes(directories: list[Path]) -> list[str]:
    if len(directories) <= 1:
        return [""]
    for depth in range(1, max(len(directory.parts) for directory in directories)):
        prefixes = ["".join(f"{part}/" for part in directory.parts[1:][-depth:]) for directory in directories]
        if len(set(prefixes)) == len(prefixes):
            return prefixes
    # The directories differ only in their drive.
    return [f"{number}/" for number in range(1, len(directories) + 1)]
