"""Opens a compressed member in the way that its reader needs."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from io import BytesIO
from typing import IO

from .. import limits
from ..format_registry import find_format
from ..inputs import InputFile
from ..reader_results import Member


def create_compressed_member(
    container: InputFile, name: str, size: int, open_stream: Callable[[], IO[bytes]], progress: tuple[float, float]
) -> Member:
    """Nothing is unpacked to disk. Seeking in a compressed stream is slow, so most formats are unpacked to memory."""

    @cache
    def read_content() -> bytes:
        limits.check_size(size, limits.MAX_DOCUMENT_BYTES, "The file unpacks to")
        with open_stream() as stream:
            return stream.read()

    file_format = find_format(name)
    open_binary = open_stream if file_format and file_format.is_sequential else lambda: BytesIO(read_content())
    return Member(InputFile(f"{container.source}/{name}", size, open_binary), progress, is_compressed=True)
