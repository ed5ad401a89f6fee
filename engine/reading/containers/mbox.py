"""MBOX: each message as an EML file. The standard library's `mailbox` cannot read a stream or an archive member."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import IO

from ...core.errors import InputError
from ..inputs import InputFile, ReadOptions
from ..reader_results import Member

_SEPARATOR_LINE = re.compile(rb"(?:\xef\xbb\xbf)?From (?:\S+ .*\d\d:\d\d.*|-?\s*)$")
_ESCAPED_FROM = re.compile(rb">+From ")
_HEADER_END = re.compile(rb"\r?\n\r?\n")
# Thunderbird and mutt keep a deleted message until the mailbox is compacted, and Gmail exports its trash.
_DELETED_HEADER = re.compile(
    rb"^(?:X-Mozilla-Status: *[0-9a-f]{3}[89a-f]|X-Status: *[A-Z]*D|X-Gmail-Labels:(?:.*,| *)Trash\b)",
    re.IGNORECASE | re.MULTILINE,
)


def read_file(file: InputFile, options: ReadOptions) -> Iterator[Member]:
    deleted_count = offset = 0
    with file.open_binary() as stream:
        for number, message in enumerate(_iter_messages(stream), start=1):
            progress = offset / file.size, (offset := offset + len(message)) / file.size
            if _DELETED_HEADER.search(_HEADER_END.split(message, maxsplit=1)[0]):
                deleted_count += 1
            else:
                yield Member(file.create_member(f"{PurePosixPath(file.name).stem}-{number}.eml", message), progress)
    if deleted_count:
        file.problems.append(f"Messages marked as deleted were not read ({deleted_count:,}).")


def _iter_messages(stream: IO[bytes]) -> Iterator[bytes]:
    lines: list[bytes] | None = None
    for line in stream:
        if _SEPARATOR_LINE.match(line):
            if lines:
                yield b"".join(lines)
            lines = []
        elif lines is not None:
            lines.append(line[1:] if _ESCAPED_FROM.match(line) else line)
        elif line.strip():
            raise InputError('The file does not start with a "From " line. If it is one message, name it .eml.')
    if lines:
        yield b"".join(lines)
