"""gzip: the one file inside, whose name is the outer name without .gz."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack
from gzip import GzipFile
from pathlib import PurePosixPath
from typing import IO, cast

from .. import limits
from ..inputs import InputFile, ReadOptions
from ..reader_results import Member
from .decompression import create_compressed_member

_BLOCK_BYTES = 1 << 20


def read_file(file: InputFile, options: ReadOptions) -> Iterator[Member]:
    with ExitStack() as stack:

        def open_stream() -> IO[bytes]:
            return cast("IO[bytes]", GzipFile(fileobj=stack.enter_context(file.open_binary()), mode="rb"))

        # The size in the trailer is modulo 4 GiB and covers only the last stream, so the size is measured.
        size = 0
        with open_stream() as stream:
            while block := stream.read(_BLOCK_BYTES):
                size += len(block)
                limits.check_size(size, limits.MAX_UNPACKED_BYTES, "The file unpacks to at least")
        yield create_compressed_member(file, PurePosixPath(file.name).stem, size, open_stream, (0.0, 1.0))
