"""An input table whose rows have positions, as geometries or in latitude and longitude columns."""

from __future__ import annotations

from ..core.errors import InputError
from ..core.input_table import InputTable
from .layer import Layer

POINT_HEADER_NAMES = ("lat", "latitude", "name", "id")


def read_point_layer(table: InputTable, parameter: str) -> Layer:
    """`parameter` names the table in error messages."""
    layer = Layer("venues", table._replace(name=parameter), {})
    if not (layer.is_empty or layer.has_shapes or (layer.has_field("lat") and layer.has_field("lon"))):
        raise InputError(
            f"{parameter} has no positions. Give a layer with geometries, or a table with columns named lat and lon. "
            f"Its fields are: {', '.join(layer.fields)}."
        )
    return layer
