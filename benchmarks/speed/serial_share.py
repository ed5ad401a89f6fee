"""Measures the share of a job's CPU time that stays in the main process, however many children it has.

A child's part and the main process's run in turn on one core. The latter is pickling the batches, unpickling and
counting the results and, for QGIS, reading the table and sending the rows. QGIS's own process is not counted.
"""

from __future__ import annotations

import os
import pickle
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TypeVar

from placelens.engine.core import protocol
from placelens.engine.core.feedback import NULL_FEEDBACK
from placelens.engine.core.output_schema import COLUMNS, Row
from placelens.engine.core.records import Document, MappedDocument
from placelens.engine.core.row_documents import LOCATION_SEPARATOR, TextFields
from placelens.engine.core.run_statistics import RunStatistics
from placelens.engine.core.settings import Settings
from placelens.engine.operations.encoded_rows import append_summary_rows, encode_stage_rows
from placelens.engine.operations.table_documents import read_table_documents
from placelens.engine.output.rows import RunTotals
from placelens.engine.pipeline.batching import group_documents
from placelens.engine.pipeline.child_processes import Stage
from placelens.engine.pipeline.interpreter_settings import configure_interpreter
from placelens.engine.pipeline.message_channel import serialize_message
from placelens.engine.pipeline.pipeline import Pipeline

from .tables import print_header, print_row
from .workspace import Workspace

WORD_COUNT, ADDRESS_COUNT = 200_000, 20_000

Result = TypeVar("Result")


def measure_serial_share(workspace: Workspace) -> None:
    inputs = workspace.inputs
    texts = inputs.write_texts(inputs.list_mixed_texts(WORD_COUNT), "of the mix")
    addresses = inputs.write_rows(inputs.list_addresses(inputs.scale_count(ADDRESS_COUNT)), "distinct addresses")
    print_header("Serial share", "Input", "API, CPU s", "Serial, API", "Serial, worker with five outputs")
    for rows, options in ((texts, []), (addresses, [workspace.city_gazetteer])):
        if not (timing := workspace.time_module(__name__, rows.path, *options)).has_failed:
            seconds, *shares = map(float, timing.output.split()[-3:])
            print_row(rows.label, f"{seconds:.2f}", *(f"{share:.1%}" for share in shares))


def _time_call(function: Callable[[], Result]) -> tuple[Result, float]:
    start_seconds = time.process_time()
    return function(), time.process_time() - start_seconds


def _measure_share(
    stage: Stage[Result],
    batches: list[list[Document]],
    settings: Settings,
    consume: Callable[[Iterator[Result]], object],
) -> tuple[float, float]:
    """Return the CPU seconds of a child's part and of the main process's, which passes the results to `consume`."""
    with Pipeline(settings) as pipeline:
        list(stage(pipeline, batches[0][:1]))
        requests, send_seconds = _time_call(lambda: list(map(serialize_message, batches)))
        responses, child_seconds = _time_call(
            lambda: [serialize_message(list(stage(pipeline, pickle.loads(request)))) for request in requests]
        )
    _, receive_seconds = _time_call(lambda: consume(chain.from_iterable(map(pickle.loads, responses))))
    return child_seconds, send_seconds + receive_seconds


def _count_results(results: Iterator[MappedDocument]) -> None:
    statistics = RunStatistics()
    for mapped in results:
        statistics.add_section(mapped)
        statistics.add_document(mapped)


def _send_rows(items: Iterator[Row | protocol.EncodedItems | RunTotals]) -> None:
    with Path(os.devnull).open("wb") as stream:
        for chunk in protocol.chunk_items(append_summary_rows(items, NULL_FEEDBACK, list(COLUMNS))):
            protocol.send_message(stream, "results", chunk)


def print_shares(table: Path, gazetteer: Path | None = None) -> None:
    """Print the API's CPU seconds, its serial share, and that of the worker. A `gazetteer` selects `geocode`."""
    configure_interpreter()
    stage = Pipeline.geocode_documents if gazetteer else Pipeline.map_sections
    settings = Settings(gazetteer=gazetteer, threads=1)
    rows = read_table_documents(table, TextFields(["text"], separator=LOCATION_SEPARATOR if gazetteer else None))
    batches, read_seconds = _time_call(lambda: list(group_documents(rows.documents)))
    plain_batches = [[replace(document, attributes={}) for document in batch] for batch in batches]
    child_seconds, serial_seconds = _measure_share(stage, plain_batches, settings, _count_results)
    print(child_seconds + serial_seconds, serial_seconds / (child_seconds + serial_seconds))
    row_stage = partial(encode_stage_rows, stage, list(COLUMNS))
    child_seconds, serial_seconds = _measure_share(row_stage, batches, settings, _send_rows)
    print((read_seconds + serial_seconds) / (read_seconds + serial_seconds + child_seconds))


if __name__ == "__main__":
    print_shares(*map(Path, sys.argv[1:]))
