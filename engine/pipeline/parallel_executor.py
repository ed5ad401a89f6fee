"""Runs a stage in this process, and once the input proves large, in child processes as well."""

from __future__ import annotations

import os
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from contextlib import closing
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

from ..core.feedback import Feedback
from ..core.records import Document, MappedDocument
from ..core.settings import Settings
from .batching import BATCH_DOCUMENTS, group_documents
from .child_processes import BATCHES_PER_CHILD, BatchFuture, ChildPool, Result, Stage
from .pipeline import Pipeline
from .sections import has_sections

SERIAL_BATCH_COUNT = 3
"""A job of up to this many batches would end before a child had loaded its models."""
MAX_CHILD_COUNT = 7
"""Each child takes as much memory as the parent."""


def run_stage(
    stage: Stage[Result], documents: Iterable[Document], settings: Settings, feedback: Feedback
) -> Iterator[Result]:
    """Yield the results of `stage` in order. They do not depend on which process runs a batch."""
    if not (child_count := count_children(settings)):
        with Pipeline(settings, feedback) as pipeline:
            yield from stage(pipeline, documents)
        return
    with closing(ChildPool(stage, settings)) as pool:
        batches = _start_children_on_demand(group_documents(documents), pool, child_count)
        # The children start while this process opens its own files.
        head = _read_ahead(batches)
        with Pipeline(settings, feedback) as pipeline:
            if not (pool.child_count or pool.has_failed or (head and any(map(has_sections, head[-1])))):
                yield from stage(pipeline, chain.from_iterable(head))
                return
            yield from _share_batches(stage, pipeline, chain(_consume(head), batches), pool, child_count)
        if pool.has_failed:
            feedback.info("A child process failed, so the main process ran the remaining batches.")


def run_document_stage(
    stage: Stage[MappedDocument], documents: Iterable[Document], settings: Settings, feedback: Feedback
) -> Iterator[MappedDocument]:
    """As `run_stage`, but attributes stay in this process. They are the caller's objects, and may not be picklable."""
    pending_attributes: deque[dict[str, Any]] = deque()

    def detach_attributes(document: Document) -> Document:
        pending_attributes.append(document.attributes)
        return replace(document, attributes={}) if document.attributes else document

    for mapped in run_stage(stage, map(detach_attributes, documents), settings, feedback):
        mapped.document.attributes = pending_attributes[0] if mapped.is_continued else pending_attributes.popleft()
        yield mapped


def count_children(settings: Settings) -> int:
    # A service's rate limit and cache belong to one process. An embedded interpreter's executable is its host's.
    if settings.service or not Path(sys.executable or "").name.lower().startswith("python"):
        return 0
    available_count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    core_count = settings.threads or available_count or 1
    return min(core_count - 1, MAX_CHILD_COUNT)


def _start_children_on_demand(
    batches: Iterator[list[Document]], pool: ChildPool, child_count: int
) -> Iterator[list[Document]]:
    """Yield `batches`. One child starts at a full batch of short rows, and all start after `SERIAL_BATCH_COUNT`."""
    for index, batch in enumerate(batches):
        if index == SERIAL_BATCH_COUNT:
            pool.start_children(child_count)
        elif len(batch) >= BATCH_DOCUMENTS:
            pool.start_children(1)
        yield batch


def _read_ahead(batches: Iterator[list[Document]]) -> deque[list[Document]]:
    """Return the first batches: one more than `SERIAL_BATCH_COUNT`, or up to a very long text, which bounds memory."""
    head: deque[list[Document]] = deque()
    for batch in islice(batches, SERIAL_BATCH_COUNT + 1):
        head.append(batch)
        if any(map(has_sections, batch)):
            break
    return head


def _consume(batches: deque[list[Document]]) -> Iterator[list[Document]]:
    """Yield `batches` without keeping a reference to them."""
    while batches:
        yield batches.popleft()


def _share_batches(
    stage: Stage[Result], pipeline: Pipeline, batches: Iterator[list[Document]], pool: ChildPool, child_count: int
) -> Iterator[Result]:
    """Give each batch to a child, or run it here if all children are busy."""
    pending: deque[tuple[list[Document], BatchFuture]] = deque()

    def run_batch(batch: list[Document]) -> BatchFuture:
        future: BatchFuture = Future()
        pipeline.is_threaded = pool.child_count < child_count or pool.has_failed
        future.set_result(list(stage(pipeline, batch)))
        return future

    def drain_pending(max_count: int) -> Iterator[Result]:
        while pending and (len(pending) > max_count or pending[0][1].done()):
            oldest_batch, future = pending.popleft()
            yield from future.result() or stage(pipeline, oldest_batch)

    for batch in batches:
        if any(map(has_sections, batch)):
            # Its results must stream, to bound memory.
            yield from drain_pending(0)
            pipeline.is_threaded = True
            yield from stage(pipeline, batch)
            continue
        pending.append((batch, pool.submit_batch(batch) or run_batch(batch)))
        yield from drain_pending(2 * BATCHES_PER_CHILD * (child_count + 1))
    # Rather than wait, this process runs the batches that the children would reach last.
    for index in reversed(range(len(pending))):
        batch, future = pending[index]
        if not future.done() and sum(not other.done() for _, other in pending) > pool.child_count:
            pending[index] = batch, run_batch(batch)
    yield from drain_pending(0)
