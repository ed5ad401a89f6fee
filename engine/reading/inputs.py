"""The arguments of every format's reader."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from io import BytesIO
from pathlib import Path, PurePosixPath
from stat import S_ISREG
from typing import IO

from ..core.errors import InputError


@dataclass(frozen=True)
class ReadOptions:
    text_fields: Sequence[str] = ()
    hint_field: str = ""
    date_field: str = ""
    encoding: str | None = None
    language: str = ""
    """An ISO 639-1 code, or empty to detect it."""
    tables_only: bool = False
    """Set while columns are listed, so that a reader may skip everything but tables."""


@dataclass
class InputFile:
    """A file on disk, an archive member or an attachment."""

    source: str
    size: int
    open_binary: Callable[[], IO[bytes]]
    problems: list[str] = field(default_factory=list)
    """Readers append what they skip. Each entry is reported with one of the file's documents."""
    keep_alive: Callable[[], None] = lambda: None
    """A reader calls this after each slow step that yields nothing, to restart the parser's timeout."""

    @classmethod
    def from_path(cls, path: Path, source: str) -> InputFile:
        status = path.stat()
        if not S_ISREG(status.st_mode):
            raise InputError("The path is neither a regular file nor a readable directory. Check its permissions.")
        return cls(source, status.st_size, lambda: path.open("rb"))

    @property
    def name(self) -> str:
        return PurePosixPath(self.source).name

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.source).suffix.lower()

    def read_bytes(self, size: int = -1) -> bytes:
        with self.open_binary() as stream:
            return stream.read(size)

    def create_member(self, name: str, content: bytes) -> InputFile:
        return InputFile(f"{self.source}/{name}", len(content), partial(BytesIO, content))
