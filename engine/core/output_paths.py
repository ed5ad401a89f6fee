"""Checks, before a run starts, that its output files can be written and would replace none of its inputs."""

from __future__ import annotations

import os
import uuid
from collections.abc import Callable, Iterable, Iterator
from itertools import combinations
from pathlib import Path

from .errors import InputError
from .file_transaction import list_dataset_files, resolve_path

NamedPath = tuple[str, Path]
"""A parameter's name and one of its paths."""

# The columns by which each output is recognized, in a file of any version or format.
_OUTPUT_SIGNATURES = (
    {"doc_id", "source", "mention", "context", "char_start"},
    {"doc_id", "source", "status", "mentions", "placed"},
    {"place", "place_id", "place_type", "mentions", "documents"},
    {"mentions", "documents", "rate_10k", "rate_km2", "uncovered"},
)
_FILE_GEODATABASE_SUFFIX = ".gdb"


def has_output_columns(column_names: Iterable[str]) -> bool:
    """Return whether a table with these columns is an output of Placelens, which a later run may replace."""
    names = {name.lower() for name in column_names}
    return any(signature <= names for signature in _OUTPUT_SIGNATURES)


def check_output_paths(
    outputs: Iterable[NamedPath],
    inputs: Iterable[NamedPath],
    is_previous_output: Callable[[Path], bool] = lambda _: False,
) -> None:
    """Raise `InputError` unless each output is a distinct, replaceable file that is not an input.

    An existing file in an input directory counts as an input, unless `is_previous_output` is true for it.
    """
    outputs, inputs = list(outputs), list(inputs)
    for (first_name, first_path), (second_name, second_path) in combinations(outputs, 2):
        if is_same_dataset(first_path, second_path):
            raise InputError(f"{first_name} and {second_name} both go to {first_path}. Give each output its own file.")
    for output_name, output_path in outputs:
        for input_name, input_path in inputs:
            if is_same_dataset(output_path, input_path):
                raise create_input_conflict_error(output_name, output_path, input_name)
            may_contain_output = input_path.is_dir() and output_path.exists() and not is_previous_output(output_path)
            if may_contain_output and any(is_same_file(output_path, path) for path in _walk_directory(input_path)):
                raise create_input_conflict_error(output_name, output_path, input_name)
        check_replaceable(output_name, output_path)


def create_input_conflict_error(output_name: str, destination: Path | str, input_name: str) -> InputError:
    return InputError(
        f"{output_name} would replace {destination}, which the run reads as {input_name}. Choose another {output_name}."
    )


def is_same_file(first: Path, second: Path) -> bool:
    """Compare by file identity where both exist, which covers hard links, drive mappings and letter case."""
    first, second = resolve_path(first), resolve_path(second)
    first_id, second_id = _get_file_id(first), _get_file_id(second)
    if first_id or second_id:
        return first_id == second_id
    # The default file systems of Windows and macOS ignore case, and for a new file that cannot be queried.
    return str(first).casefold() == str(second).casefold()


def is_same_dataset(first: Path, second: Path) -> bool:
    """Return whether the two share a file, counting sidecar files such as a Shapefile's .dbf."""
    return any(is_same_file(path, second) for path in list_dataset_files(first)) or any(
        is_same_file(first, path) for path in list_dataset_files(second)
    )


def check_writable(name: str, path: Path) -> None:
    """Raise `InputError` unless `path` can be modified and files can be created beside it. Changes nothing."""
    target = resolve_path(path)
    directory = next((parent for parent in target.parents if os.access(parent, os.F_OK)), target.parent)
    # `os.access` ignores the access control lists of Windows, so only an attempt is reliable.
    probe = directory / f"placelens-{uuid.uuid4().hex[:8]}"
    try:
        probe.mkdir()
        probe.rmdir()
        exists = target.exists()
    except OSError as error:
        raise InputError(
            f"{name} cannot be written to {path}: files cannot be created in {directory} ({error.strerror}). "
            "Choose another directory."
        ) from error
    if exists and not target.is_file() and target.suffix.lower() != _FILE_GEODATABASE_SUFFIX:
        raise InputError(f"{name} cannot be written to {path}, which is a directory or a device. Give a file's path.")
    if exists and not os.access(target, os.W_OK):
        raise InputError(f"{name} cannot be written to {path}, which is read-only. Choose another file.")


def check_replaceable(name: str, path: Path) -> None:
    """Like `check_writable`, and also raise if a file of the dataset is open, which blocks a rename on Windows."""
    check_writable(name, path)
    for file in filter(Path.exists, map(resolve_path, list_dataset_files(path))):
        try:
            # Opening and closing the file instead would release this process's SQLite locks on it.
            file.replace(file)
        except PermissionError as error:
            raise InputError(
                f"{name} cannot be written: {file} is open in QGIS or in another program, or is protected "
                f"({error.strerror}). Close it, or choose another file."
            ) from error


def _get_file_id(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    # Some network file systems report inode 0 for every file.
    return (status.st_dev, status.st_ino) if status.st_ino else None


def _walk_directory(directory: Path) -> Iterator[Path]:
    visited = {resolve_path(directory)}
    for parent, directory_names, file_names in os.walk(directory, followlinks=True):
        yield from (Path(parent, name) for name in file_names)
        # Symbolic links can form cycles.
        children = {resolve_path(Path(parent, name)): name for name in directory_names}
        directory_names[:] = [name for child, name in children.items() if child not in visited]
        visited.update(children)
