"""Plain text."""

from __future__ import annotations

from collections.abc import Iterator

from ...text.line_wrapping import unwrap_lines
from ..decoding import read_text
from ..inputs import InputFile, ReadOptions
from ..reader_results import Article


def read_file(file: InputFile, options: ReadOptions) -> Iterator[Article]:
    yield Article(unwrap_lines(read_text(file, options.encoding)))
