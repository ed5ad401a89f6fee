"""Maps documents on a Dask cluster. A result never depends on its batch, so it equals that of one process."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from ..core.errors import InputError
from ..core.records import Document, MappedDocument
from ..core.settings import Settings
from .batching import batch_documents
from .pipeline import Pipeline

if TYPE_CHECKING:
    from distributed import Client, Future

BATCHES_PER_THREAD = 3
"""Enough in flight to keep every thread busy, and few enough to bound memory."""


def map_on_cluster(documents: Iterable[Document], settings: Settings, client: Client) -> Iterator[MappedDocument]:
    if settings.service:
        raise InputError(
            "client and Settings.service cannot both be set: a cluster cannot enforce the service's rate limit."
        )
    # Dask decides how many tasks share a machine.
    settings = replace(settings, threads=1)
    pending_futures: deque[Future[list[MappedDocument]]] = deque()
    for batch in batch_documents(documents):
        pending_futures.append(client.submit(_map_batch, batch, settings, pure=False))
        if len(pending_futures) > BATCHES_PER_THREAD * sum(client.nthreads().values()):
            yield from pending_futures.popleft().result()
    while pending_futures:
        yield from pending_futures.popleft().result()


def _map_batch(batch: list[Document], settings: Settings) -> list[MappedDocument]:
    with Pipeline(settings) as pipeline:
        return list(pipeline.map_sections(batch))
