"""Looks up places.

An input with `text` and `limit` is a search. One with `place` requests its geometry, and one with `context` and `span`
the kind and sentence of that mention.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing

from ..core.feedback import Feedback
from ..core.output_schema import build_place_row, parse_place_row
from ..core.settings import Settings
from ..geocoding.geocoder import Geocoder
from ..operations.search import complete_place, search_places
from ..text.sentences import find_enclosing_sentence
from . import Json


def run(options: Json, inputs: Iterator[Json], feedback: Feedback) -> Iterator[Json]:
    with closing(Geocoder(Settings(options.get("gazetteer")).gazetteer)) as geocoder:
        for request in inputs:
            if "place" in request:
                place = complete_place(geocoder, parse_place_row(request["place"]))
                yield {**build_place_row(place), "shape": place.shape.hex() if place.shape else None}
            elif "span" in request:
                context, (start, end) = request["context"], request["span"]
                kind = search_places(geocoder, context[start:end], 1).kind
                yield {"kind": kind, "sentence": find_enclosing_sentence(context, start, end)}
            else:
                kind, places = search_places(geocoder, request["text"], request["limit"])
                yield {"kind": kind, "places": list(map(build_place_row, places))}
