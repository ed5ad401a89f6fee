"""Exchanges pickled messages with another process of the engine."""

from __future__ import annotations

import io
import pickle  # nosec B403
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields
from operator import attrgetter
from typing import IO, Any

from ..core.records import Document, MappedDocument, Mention, Part, Place, Placement


def _create_reducer(record_type: Any) -> Callable[[Any], tuple[Any, ...]]:
    get_values = attrgetter(*(field.name for field in fields(record_type)))
    return lambda record: (record_type, get_values(record))


# A record that is pickled as its constructor's arguments takes half the time of one that is pickled as a dictionary.
_REDUCERS: dict[type, Callable[[Any], Any]] = {
    record_type: _create_reducer(record_type)
    for record_type in (Document, MappedDocument, Mention, Part, Place, Placement)
}


def serialize_message(message: object) -> bytes:
    buffer = io.BytesIO()
    pickler = pickle.Pickler(buffer)
    pickler.dispatch_table = _REDUCERS
    pickler.dump(message)
    return buffer.getvalue()


class MessageChannel:
    """A thread does the writing, so that neither process waits for the other to read."""

    def __init__(self, reader: IO[bytes], writer: IO[bytes]) -> None:
        self._reader, self._writer = reader, writer
        self._executor = ThreadPoolExecutor(1, "message channel")

    def send_message(self, message: object) -> None:
        """A write error is ignored. It means that the other process has ended, which `receive_message` reports."""
        self._executor.submit(self._write_bytes, serialize_message(message))

    def receive_message(self) -> Any:
        # The only writer is the engine's own process at the other end of an anonymous pipe.
        return pickle.load(self._reader)  # nosec B301

    def _write_bytes(self, data: bytes) -> None:
        self._writer.write(data)
        self._writer.flush()
