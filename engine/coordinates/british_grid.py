"""Parses references of the Ordnance Survey's National Grid."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from .coordinate_match import EXPLICIT_CONFIDENCE, INFERRED_CONFIDENCE, CoordinateMatch, compute_cell_radius_m

BRITISH_GRID_TRIGGER_AFTER_DIGIT = (
    r"(?:(?<=[HNST][A-Z][0-9])|(?<=[HNST][A-Z] [0-9]))[0-9]{2}(?:[0-9]{3}|[0-9]{0,2} [0-9]{3})"
)

_LETTERS = "ABCDEFGHJKLMNOPQRSTUVWXYZ"
_SQUARE_M = 100_000
# The squares that contain land.
_SQUARES = "H[PTUWXYZ]|N[ABCDFGHJKLMNORSTUWXYZ]|S[CDEHJKMNOPRSTUVWXYZ]|T[AFGLMQRV]"
_REFERENCE = re.compile(
    rf"(?<![\w/#-])({_SQUARES}) ?(\d{{5}} \d{{5}}|\d{{4}} \d{{4}}|\d{{3}} \d{{3}}|(?:\d\d){{3,5}})(?!\w|[.,/-]\d| \d)"
)
_CUE = re.compile(r"\b(?:[Gg]rid|NGR|OS|OSGB|GR)\b[^.]{0,25}$")
_CONTEXT_LENGTH = 40
_UNAMBIGUOUS_LENGTH = len("12345 67890")
# A Helmert transformation, good to 2 m, needs no grid file that PROJ would have to download.
_PROJECTION = (
    "+proj=tmerc +lat_0=49 +lon_0=-2 +k=0.9996012717 +x_0=400000 +y_0=-100000 +ellps=airy "
    "+towgs84=446.448,-125.157,542.06,0.15,0.247,0.842,-20.489"
)


def find_british_grid_references(text: str, start: int, end: int, is_cell: bool) -> Iterator[CoordinateMatch]:
    """Two letters and six digits are also an order number, so prose needs a cue word or the longest form."""
    for match in _REFERENCE.finditer(text, start, end):
        has_cue = _CUE.search(text[max(0, match.start() - _CONTEXT_LENGTH) : match.start()]) is not None
        if has_cue or is_cell or len(match[2]) == _UNAMBIGUOUS_LENGTH:
            (major_row, major_column), (row, column) = (divmod(_LETTERS.index(letter), 5) for letter in match[1])
            digits = match[2].replace(" ", "")
            length = len(digits) // 2
            cell_m = _SQUARE_M / 10**length
            # The origin is the south-west corner of square SV.
            easting = ((major_column - 2) * 5 + column) * _SQUARE_M + (int(digits[:length]) + 0.5) * cell_m
            northing = (19 - major_row * 5 - row) * _SQUARE_M + (int(digits[length:]) + 0.5) * cell_m
            lon, lat = _load_transformer().transform(easting, northing)
            confidence = EXPLICIT_CONFIDENCE if has_cue else INFERRED_CONFIDENCE
            yield CoordinateMatch(*match.span(), lat, lon, max(2, compute_cell_radius_m(cell_m, cell_m)), confidence)


@cache
def _load_transformer() -> Any:
    from pyproj import Transformer

    return Transformer.from_crs(_PROJECTION, "EPSG:4326", always_xy=True)
