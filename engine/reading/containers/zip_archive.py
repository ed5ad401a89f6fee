"""ZIP: each member as a file of its own."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pathlib import PureWindowsPath
from typing import IO
from zipfile import ZipFile, ZipInfo

from ...core.errors import InputError
from .. import limits
from ..file_discovery import is_ignored_name
from ..inputs import InputFile, ReadOptions
from ..office_package import open_package
from ..reader_results import Member
from .decompression import create_compressed_member
from .members import MemberNames

_ENCRYPTED_FLAG = 0x1


def read_file(file: InputFile, options: ReadOptions) -> Iterator[Member]:
    names = MemberNames()
    with open_package(file) as archive:
        entries = sorted(
            (entry for entry in archive.infolist() if not entry.is_dir()), key=lambda entry: entry.filename
        )
        limits.check_member_count(len(entries))
        for index, entry in enumerate(entries):
            path = PureWindowsPath(entry.filename)
            parts = [part for part in path.parts if part not in (path.anchor, "..")]
            if parts and not any(map(is_ignored_name, parts)):
                name = names.deduplicate("/".join(parts))
                progress = index / len(entries), (index + 1) / len(entries)
                yield create_compressed_member(
                    file, name, entry.file_size, partial(_open_entry, archive, entry), progress
                )


def _open_entry(archive: ZipFile, entry: ZipInfo) -> IO[bytes]:
    if entry.flag_bits & _ENCRYPTED_FLAG:
        raise InputError("The file is encrypted in its archive. Unpack it with its password.")
    try:
        return archive.open(entry)
    except NotImplementedError as error:
        raise InputError(f"The file cannot be unpacked ({error}). Unpack the archive with another program.") from error
