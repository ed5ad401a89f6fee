"""Joins each true row with the prediction that counts for it."""

from __future__ import annotations

import math

from ..core.errors import InputError
from ..core.input_table import parse_boolean
from ..geometry.geodesy import LatLon
from ..layers.layer import Layer, Row
from .metrics import EvaluationSample, Prediction


def read_true_positions(layer: Layer, key_field: str) -> dict[str, LatLon | None]:
    positions: dict[str, LatLon | None] = {}
    for row in layer.iter_rows():
        key, position = row.get_field(key_field), row.get_position()
        if not key and not position:
            continue
        if not key or key in positions:
            problem = f'two rows with the key "{key}"' if key else "a row with no key"
            raise InputError(f"TRUTH has {problem}. Choose a TRUTH_ID that is different in every row.")
        positions[key] = position
    if not positions:
        raise InputError("TRUTH has no rows. Give the layer with the true positions.")
    return positions


def select_best_predictions(layer: Layer, key_field: str) -> dict[str, Prediction]:
    """Return for each key the point of the lowest rank, or else the primary one, or else the first."""
    field_names = {name.casefold(): name for name in layer.fields}

    def get_cell(row: Row, name: str) -> str:
        return row.get_field(field_names[name]) if name in field_names else ""

    best: dict[str, tuple[tuple[float, bool], Prediction]] = {}
    for row in layer.iter_rows():
        key = row.get_field(key_field)
        sort_key = _parse_number(get_cell(row, "rank")) or 0, not parse_boolean(get_cell(row, "is_primary"))
        if (key not in best or sort_key < best[key][0]) and (position := row.get_position()):
            details = (
                _parse_number(get_cell(row, "confidence")),
                _parse_number(get_cell(row, "radius_m")),
                get_cell(row, "precision"),
            )
            best[key] = sort_key, Prediction(position, *details)
    return {key: prediction for key, (_, prediction) in best.items()}


def join_predictions(truth: dict[str, LatLon | None], predictions: dict[str, Prediction]) -> list[EvaluationSample]:
    if predictions and truth.keys().isdisjoint(predictions):
        raise InputError(
            f'No point has the key of a true row: a point has "{next(iter(predictions))}", and a true row has '
            f'"{next(iter(truth))}". Check POINTS_ID and TRUTH_ID.'
        )
    return [EvaluationSample(position, predictions.get(key)) for key, position in truth.items()]


def _parse_number(text: str) -> float | None:
    """Another tool's layer may use one of our field names for something else."""
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        return None
    return number if math.isfinite(number) else None
