"""Detects which files and documents have changed since an earlier run, so that an update maps only those."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from .protocol import TEXT_BLOCK_CHARACTERS
from .records import Document

MAX_TRACKED_DOCUMENTS = 250_000
"""The digests are held in memory, so a larger run is not tracked and cannot be updated."""
TABLE_SOURCE = ""
"""The source under which the rows of an input layer are tracked."""

_UNREADABLE = "unreadable"
_encode_json = json.JSONEncoder(default=repr).encode

InputState = dict[str, dict[str, Any]]
"""By source, the stored keys "signature" (of the file) and "digests" (by `doc_id`). An empty value matches nothing."""


class ChangeTracker:
    def __init__(self, previous_state: InputState) -> None:
        self.previous_state = previous_state
        self.state: InputState | None = {}
        """Of the sources that this run has read. None beyond `MAX_TRACKED_DOCUMENTS`."""
        self.warnings: list[str] = []
        self._document_count = 0

    def is_changed(self, document: Document, source: str = TABLE_SOURCE) -> bool:
        """Record the digest of `document`, and return whether it is new."""
        digest = _compute_digest(document)
        self._document_count += 1
        if self._document_count > MAX_TRACKED_DOCUMENTS and not self.previous_state:
            self.state = None
        if self.state is not None:
            self.state.setdefault(source, {"signature": "", "digests": {}})["digests"][document.doc_id] = digest
        previous = self.previous_state.get(source)
        return previous is None or previous["digests"].get(document.doc_id) != digest

    def filter_file(self, path: Path, source: str, documents: Iterator[Document]) -> Iterator[Document]:
        """Yield the changed items of `documents`, which is not consumed if the file's size and time are the same."""
        signature, previous = _read_signature(path), self.previous_state.get(source)
        if previous and signature and previous["signature"] == signature:
            return
        head = list(islice(documents, 2))
        is_unreadable = len(head) == 1 and head[0].is_blank and bool(head[0].problems)
        if is_unreadable and previous and previous["signature"] != _UNREADABLE:
            self.warnings.append(
                f"{source} could not be read, so its earlier rows are kept. {' '.join(head[0].problems)}"
            )
            return
        if self.state is not None:
            self.state[source] = {"signature": _UNREADABLE if is_unreadable else signature, "digests": {}}
        yield from (document for document in chain(head, documents) if self.is_changed(document, source))


def list_removed_ids(previous_state: InputState, state: InputState) -> list[str]:
    """Return the documents that a source no longer has. Those of a source that was not read are kept."""
    return [
        doc_id
        for source in state.keys() & previous_state.keys()
        for doc_id in previous_state[source]["digests"].keys() - state[source]["digests"].keys()
    ]


def invalidate_state(state: InputState) -> InputState:
    """Return a state with the same documents, which all count as changed."""
    return {
        source: {
            "signature": entry["signature"] if entry["signature"] == _UNREADABLE else "",
            "digests": dict.fromkeys(entry["digests"], ""),
        }
        for source, entry in state.items()
    }


def _compute_digest(document: Document) -> str:
    digest = hashlib.blake2b(
        _encode_json([document.hint, document.attributes, document.problems]).encode(), digest_size=8
    )
    for start in range(0, len(document.text), TEXT_BLOCK_CHARACTERS):
        digest.update(document.text[start : start + TEXT_BLOCK_CHARACTERS].encode(errors="surrogatepass"))
    return digest.hexdigest()


def _read_signature(path: Path) -> str:
    try:
        status = path.stat()
    except OSError:
        return ""
    return f"{status.st_size}:{status.st_mtime_ns}"
