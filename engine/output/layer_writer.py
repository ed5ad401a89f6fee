"""The interface of a format's writer, and the geometry of an output row."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import shapely

from ..core.output_schema import Columns, Row


class LayerSchema(NamedTuple):
    name: str
    columns: Columns
    """The output's own columns, then the input's attributes under their deduplicated names."""
    geometry_type: str | None
    """A Simple Features type such as "Point", or None for a table without geometry."""


class LayerWriter:
    def __init__(self, path: Path, schema: LayerSchema) -> None:
        self.path, self.schema = path, schema

    def write_feature(self, values: Sequence[Any], row: Row) -> None:
        """Write `values`, in the order of the schema's columns, with the geometry of `row`."""
        raise NotImplementedError

    def close(self) -> None:
        """Complete the file. Calling it again has no effect."""
        raise NotImplementedError

    def is_complete(self) -> bool:
        """Return whether the closed file is valid, which it is not after a failed write."""
        return True


def create_geometry(row: Row) -> shapely.Geometry | None:
    """Return the row's `shape`, given as hexadecimal WKB, or else the point at its `lat` and `lon`."""
    if "shape" in row:
        return shapely.from_wkb(row["shape"]) if row["shape"] else None
    return None if row.get("lat") is None else shapely.Point(row["lon"], row["lat"])
