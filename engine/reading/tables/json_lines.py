"""JSON Lines."""

from __future__ import annotations

import json
from collections.abc import Iterator
from itertools import count

from ..decoding import detect_encoding, iter_lines, open_text
from ..inputs import InputFile, ReadOptions
from ..reader_results import Row, Table, format_excerpt
from . import json_document
from .records import build_record_table, flatten_record

_FIRST_LINE_CHARACTERS = 100


def read_file(file: InputFile, options: ReadOptions) -> Iterator[Table]:
    encoding = detect_encoding(file, options.encoding)
    with open_text(file, encoding) as stream:
        is_indented_json = stream.readline(_FIRST_LINE_CHARACTERS).strip() in ("[", "{")
    if is_indented_json:
        yield from json_document.read_file(file, options)
        return
    yield build_record_table(lambda: _iter_rows(file, encoding))


def _iter_rows(file: InputFile, encoding: str) -> Iterator[Row]:
    character_count, row_numbers = 0, count(1)
    with open_text(file, encoding) as stream:
        for line_number, line in enumerate(iter_lines(stream), start=1):
            character_count += len(line)
            if line.isspace():
                continue
            progress = character_count / file.size
            try:
                value = json.loads(line.rstrip().removesuffix(","), strict=False)
                records = list(map(flatten_record, value)) if isinstance(value, list) else [flatten_record(value)]
            except (ValueError, RecursionError) as error:
                cause = getattr(error, "msg", "a value is too long or too deeply nested")
                problem = f"Line {line_number} is not valid JSON ({cause}): {format_excerpt([line])}."
                yield Row(next(row_numbers), {}, progress, problem)
            else:
                for cells in records:
                    yield Row(next(row_numbers), cells, progress)
