"""The fields of a result that the analyses read. QGIS sends no others, since each value is slow to convert."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from .input_table import find_field

POSITION_FIELDS = ("lat", "lon")
DOUBT_FIELDS = ("is_fallback", "kind", "precision", "confidence")
COVERAGE_POINT_FIELDS = (
    *POSITION_FIELDS, *DOUBT_FIELDS, "doc_id", "radius_m", "place", "place_id", "text_key", "is_dateline", "role",
    "is_primary",
)  # fmt: skip

_SHAPEFILE_NAME_LENGTH = 10


def find_result_fields(fields: Sequence[str], names: Iterable[str]) -> dict[str, int]:
    """Return the index in `fields` of each of `names` that exists, in full or truncated as in a Shapefile."""
    return {
        name: index
        for name in names
        for spelling in (name[:_SHAPEFILE_NAME_LENGTH], name)
        if (index := find_field(fields, spelling)) is not None
    }
