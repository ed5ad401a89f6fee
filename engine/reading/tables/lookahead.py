"""Samples the start of a stream without consuming it."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice
from typing import TypeVar

Item = TypeVar("Item")


def peek_items(items: Iterator[Item], count: int) -> tuple[list[Item], Iterator[Item]]:
    """Return the first `count` items, and all items. An error is deferred until the items before it are consumed."""
    first_items: list[Item] = []
    try:
        first_items.extend(islice(items, count))
    except Exception as error:
        return first_items, _raise_after(first_items, error)
    return first_items, chain(first_items, items)


def _raise_after(items: list[Item], error: Exception) -> Iterator[Item]:
    yield from items
    raise error
