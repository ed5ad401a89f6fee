"""Parquet, read in batches of rows."""

from __future__ import annotations

from collections.abc import Iterator

from arro3.io import read_parquet

from ..inputs import InputFile, ReadOptions
from ..reader_results import Row, Table
from .records import build_record_table, flatten_record


def read_file(file: InputFile, options: ReadOptions) -> Iterator[Table]:
    yield build_record_table(lambda: _iter_rows(file))


def _iter_rows(file: InputFile) -> Iterator[Row]:
    number = 0
    with file.open_binary() as stream:
        for batch in read_parquet(stream):
            progress = min(1.0, stream.tell() / file.size)
            for values in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                number += 1
                yield Row(number, flatten_record(dict(zip(batch.column_names, values, strict=True))), progress)
