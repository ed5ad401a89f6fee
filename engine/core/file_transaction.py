"""Replaces several files together, or none of them."""

from __future__ import annotations

import os
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

_STAGING_NAME = re.compile(r".*\.(incomplete|backup)-[0-9a-f]{8}", re.DOTALL)
_SIDECAR_SUFFIXES = {
    ".shp": (".shx", ".dbf", ".prj", ".qpj", ".cpg", ".qix", ".sbn", ".sbx"),
    ".dbf": (".cpg",),
    ".gml": (".xsd", ".gfs"),
    ".tab": (".dat", ".map", ".id", ".ind"),
    ".mif": (".mid",),
}
_SQLITE_JOURNAL_ENDINGS = ("-wal", "-shm", "-journal")
_MAX_STEM_LENGTH = 50


class FileTransaction:
    """Each file is written to a staging directory beside its target, and `commit` renames them all."""

    def __init__(self) -> None:
        self.staged_paths: dict[Path, Path] = {}
        """By target."""

    def stage(self, target: Path) -> Path:
        """Return the path to write in place of `target`. Files written beside it are committed with it."""
        if target not in self.staged_paths:
            self.staged_paths[target] = create_staging_directory(target) / target.name
        return self.staged_paths[target]

    def commit(self) -> None:
        """Replace every target, or restore them all and raise."""
        moves = self._list_moves()
        if len(moves) == 1 and moves[0][0] is not None:
            # One rename is atomic, so a concurrent reader never finds the target missing.
            _move_file(moves[0][0], moves[0][1], permissions_source=moves[0][1])
            self.discard()
        else:
            with self.commit_provisionally():
                pass

    @contextmanager
    def commit_provisionally(self) -> Iterator[None]:
        """Replace every target before the block, and restore them all if the block raises."""
        backup_directories = []
        with ExitStack() as rollback:
            for source, target in self._list_moves():
                backup = target
                if target.exists():
                    backup = create_staging_directory(target, "backup") / target.name
                    backup_directories.append(backup.parent)
                    rollback.callback(_restore_backup, backup, target)
                    target.replace(backup)
                if source is not None:
                    rollback.callback(_undo_move, source, target)
                    _move_file(source, target, permissions_source=backup)
            yield
            rollback.pop_all()
        for directory in backup_directories:
            shutil.rmtree(directory, ignore_errors=True)
        self.discard()

    def discard(self, *retained_paths: Path) -> None:
        """Delete the staging directories, except those of the staged files `retained_paths`."""
        for staged_path in self.staged_paths.values():
            if staged_path not in retained_paths:
                shutil.rmtree(staged_path.parent, ignore_errors=True)
        self.staged_paths.clear()

    def _list_moves(self) -> list[tuple[Path | None, Path]]:
        """Return (source, target) pairs. A target without a source is a stale sidecar file, which is removed."""
        moves: list[tuple[Path | None, Path]] = []
        for target, staged_path in self.staged_paths.items():
            sources = {target.with_name(path.name): path for path in sorted(staged_path.parent.iterdir())}
            if not sources:
                raise FileNotFoundError(f"{staged_path} was not written")
            stale_paths = [path for path in list_dataset_files(target) if path not in sources and path.exists()]
            moves += [(None, path) for path in stale_paths]
            moves += [(source, resolve_path(path)) for path, source in sources.items()]
        return moves


def resolve_path(path: Path) -> Path:
    """Return the absolute path without symbolic links. Unlike `Path.resolve`, it does not raise for a link cycle."""
    return Path(os.path.realpath(path))


def list_dataset_files(path: Path) -> list[Path]:
    """Return `path` and the possible sidecar files that are valid only together with it."""
    if suffixes := _SIDECAR_SUFFIXES.get(path.suffix.lower()):
        return [path, *(path.with_suffix(suffix.upper() if path.suffix.isupper() else suffix) for suffix in suffixes)]
    return [path, *(Path(f"{resolve_path(path)}{ending}") for ending in _SQLITE_JOURNAL_ENDINGS)]


def create_staging_directory(target: Path, label: str = "incomplete") -> Path:
    """Create `STEM.LABEL-XXXXXXXX` beside `target`. It is not hidden, so the user finds it after a killed process."""
    # On Windows, `mkdtemp` retries forever in an unwritable directory, and its owner-only ACL follows moved files.
    directory = resolve_path(target).with_name(f"{target.stem[:_MAX_STEM_LENGTH]}.{label}-{uuid.uuid4().hex[:8]}")
    directory.mkdir(parents=True)
    return directory


def is_staging_directory(path: Path) -> bool:
    return bool(_STAGING_NAME.fullmatch(path.name)) and path.is_dir()


def find_staged_files(target: Path) -> list[Path]:
    """Return the partial versions of `target` that failed runs retained."""
    directories = filter(is_staging_directory, resolve_path(target).parent.glob("*"))
    return [directory / target.name for directory in directories if (directory / target.name).exists()]


def _move_file(source: Path, target: Path, permissions_source: Path) -> None:
    if source.is_file():
        # A network share may report a full disk only now, and after a power failure an unsynced file can be empty.
        with source.open("r+b") as file:
            os.fsync(file.fileno())
        with suppress(OSError):
            shutil.copymode(permissions_source, source)
    source.replace(target)


def _undo_move(source: Path, target: Path) -> None:
    if not source.exists():
        target.replace(source)


def _restore_backup(backup: Path, target: Path) -> None:
    if backup.exists():
        backup.replace(target)
    backup.parent.rmdir()
