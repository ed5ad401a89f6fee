"""Converts a run's layers to the data that resources/web_map/page.js draws. No text but sentences and headlines."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from contextlib import suppress
from datetime import date
from itertools import chain
from typing import Any

import numpy as np
import shapely
from shapely.geometry import mapping

from ..core.errors import InputError
from ..core.input_table import InputTable
from ..core.result_fields import DOUBT_FIELDS, POSITION_FIELDS
from ..layers.result_dates import normalize_dates
from ..layers.result_tables import iter_point_batches, iter_result_rows, parse_geometry, parse_number, read_doubt_reason

Json = dict[str, Any]

_DECIMAL_COUNT = 5
_EPOCH = date(1970, 1, 1)
_POINT_FIELDS = (
    "doc_id", "place", "place_id", "context", "context_start", "char_start", "char_end", "title", "headline", "date",
    *POSITION_FIELDS, *DOUBT_FIELDS,
)  # fmt: skip
_SHAPE_FIELDS = ("place", "place_id", "name", "documents")


class _Index(dict[Any, int]):
    """Numbers its keys in order of first use."""

    def __missing__(self, key: Hashable) -> int:
        self[key] = len(self)
        return self[key]


def encode_points(table: InputTable) -> Json:
    """Return the mentions, which refer by index to places, documents and sentences, so that each is stored once."""
    places, documents, sentences, mentions = _Index(), _Index(), _Index(), []
    table = normalize_dates(table, "date", rejects_ambiguous=False)
    for position, row in chain.from_iterable(iter_point_batches(table, ("doc_id", "place"), _POINT_FIELDS)):
        if position is None:
            continue
        place = row["place_id"], row["place"], *(round(degrees, _DECIMAL_COUNT) for degrees in position)
        document = row["doc_id"], row["title"] or row["headline"], _parse_day(row["date"])
        offset = parse_number(row, "context_start")
        start, end = (
            int(parse_number(row, name) - offset) if row["context_start"] else 0 for name in ("char_start", "char_end")
        )
        is_doubtful = read_doubt_reason(row) is not None
        mentions.append([places[place], documents[document], sentences[row["context"]], start, end, int(is_doubtful)])
    return {
        "places": list(places),
        # A document's id can contain the path of its file.
        "documents": [document[1:] for document in documents],
        "sentences": list(sentences),
        "mentions": mentions,
    }


def encode_shapes(table: InputTable, parameter: str) -> Iterator[Json]:
    """Yield GeoJSON features for POLYGONS or LINES of a run, or for the areas of a coverage result."""
    for geometry, row in iter_result_rows(table, parameter, ("documents",), _SHAPE_FIELDS):
        if shape := parse_geometry(geometry, parameter):
            if shapely.get_dimensions(shape) == 0:
                raise InputError(f"{parameter} holds points; expected areas or lines.")
            value = parse_number(row, "documents")
            properties = {"id": row["place_id"], "name": row["place"] or row["name"], "value": round(value, 2)}
            yield {"type": "Feature", "geometry": encode_geometry(shape), "properties": properties}


def encode_geometry(shape: shapely.Geometry, decimal_count: int = _DECIMAL_COUNT) -> Json:
    return dict(mapping(shapely.transform(shape, lambda points: np.round(points, decimal_count))))


def _parse_day(text: str) -> int | None:
    """Return the days since 1970 of an ISO date. GDAL writes slashes in a CSV file."""
    with suppress(ValueError):
        return (date.fromisoformat(text[:10].replace("/", "-")) - _EPOCH).days
    return None
