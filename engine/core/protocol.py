"""The protocol between QGIS and the worker: one JSON pair a line, `[kind, payload]`.

QGIS sends `job`, then answers each `more` with `inputs`; an empty list ends them. The worker sends any number of
`results`, `info` and `progress`, then one `done` or `error`. Between jobs, `preload` makes the worker import a
job's module, and optionally load the models, without a reply. Closing the worker's input stops it.
"""

from __future__ import annotations

import json
import time
from collections.abc import Iterable, Iterator
from typing import IO, Any

IDLE_TIMEOUT_SECONDS = 600
"""An idle worker exits after this timeout."""

CHUNK_ITEMS = 500
CHUNK_SECONDS = 0.02
TEXT_BLOCK_CHARACTERS = 1 << 20

_encode_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class EncodedItems(str):
    """Consecutive items of a message, as JSON values between commas."""


def encode_items(items: list[Any]) -> list[Any]:
    """Return `items` as one `EncodedItems`, unless one has a long `text`, which `send_message` encodes in blocks."""
    return items if any(map(_has_long_text, items)) else [EncodedItems(_encode_json(items)[1:-1])]


def send_message(stream: IO[bytes], kind: str, payload: Any = None) -> None:
    for fragment in _encode_message(kind, payload):
        stream.write(fragment.encode("ascii"))
    stream.write(b"\n")
    stream.flush()


def parse_message(line: bytes) -> tuple[str, Any]:
    kind, payload = json.loads(line)
    return kind, payload


def chunk_items(items: Iterable[Any]) -> Iterator[list[Any]]:
    """Group a stream into messages. A slow stream gives short ones, which keeps progress current.

    The first item is sent at once, so that QGIS creates a job's outputs while the worker computes their rows.
    """
    chunk: list[Any] = []
    deadline = time.monotonic()
    try:
        for item in items:
            chunk.append(item)
            if len(chunk) >= CHUNK_ITEMS or isinstance(item, EncodedItems) or time.monotonic() >= deadline:
                yield chunk
                chunk, deadline = [], time.monotonic() + CHUNK_SECONDS
    except Exception:
        # Items produced before the exception are still sent.
        if chunk:
            yield chunk
        raise
    if chunk:
        yield chunk


def _encode_message(kind: str, payload: Any) -> Iterator[str]:
    """A long `text` is encoded in blocks, since the JSON encoder would hold two more copies of it."""
    if not isinstance(payload, list) or not any(
        isinstance(item, EncodedItems) or _has_long_text(item) for item in payload
    ):
        yield _encode_json([kind, payload])
        return
    yield f"[{_encode_json(kind)},["
    for index, item in enumerate(payload):
        yield "," if index else ""
        if _has_long_text(item):
            other_values = {key: value for key, value in item.items() if key != "text"}
            yield _encode_json({**other_values, "text": ""}).removesuffix('"}')
            for start in range(0, len(item["text"]), TEXT_BLOCK_CHARACTERS):
                yield _encode_json(item["text"][start : start + TEXT_BLOCK_CHARACTERS])[1:-1]
            yield '"}'
        else:
            yield item if isinstance(item, EncodedItems) else _encode_json(item)
    yield "]]"


def _has_long_text(item: Any) -> bool:
    return isinstance(item, dict) and len(item.get("text") or "") > TEXT_BLOCK_CHARACTERS
