"""Queries the offline gazetteers for the dock and the locator. Each call blocks until the worker responds."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from ...bridge.translation import tr
from ...bridge.worker_client import run_job
from ...engine.core.output_schema import CONTEXT_MARGIN, build_place_row, parse_place_row
from ...engine.core.records import Kind, Mention, Place
from .gazetteer_library import list_enabled_paths

MAX_RESULTS = 9
"""One for each number key."""


def search_places(query: str) -> tuple[Kind, list[Place]]:
    """Return the mention kind of `query`, and its candidate places."""
    response = _send_request({"text": query, "limit": MAX_RESULTS})
    return response["kind"], [parse_place_row(row) for row in response["places"]]


def complete_place(place: Place) -> Place:
    """Return `place` with its geometry and administrative hierarchy, which a runner-up or a click lacks."""
    response = _send_request({"place": build_place_row(place)})
    return replace(parse_place_row(response), shape=response["shape"] and bytes.fromhex(response["shape"]))


def create_mention(text: str, start: int, end: int) -> Mention:
    """Return the mention at the span `start` to `end` of `text`, with its kind and sentence."""
    offset = max(0, start - CONTEXT_MARGIN)
    response = _send_request({"context": text[offset : end + CONTEXT_MARGIN], "span": [start - offset, end - offset]})
    sentence_start, sentence_end = (offset + index for index in response["sentence"])
    return Mention(start, end, text[start:end], [], response["kind"], 1.0, sentence_start, sentence_end)


def describe_place(place: Place) -> str:
    if place.radius_m < 1000:
        distance = tr("{meters:.0f} m").format(meters=place.radius_m)
    else:
        distance = tr("{kilometers:,.0f} km").format(kilometers=place.radius_m / 1000)
    return tr("{type}, within {distance}").format(type=place.place_type, distance=distance)


def _send_request(request: dict[str, Any]) -> dict[str, Any]:
    (response,) = run_job("search", {"gazetteer": list_enabled_paths()}, [request])
    return response
