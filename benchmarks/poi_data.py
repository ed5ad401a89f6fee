"""Reads the tip sets of the PoI benchmarks, and trains models on them."""

from __future__ import annotations

import csv
import gzip
from collections.abc import Iterable
from pathlib import Path

from placelens.engine.core.input_table import InputTable
from placelens.engine.operations.poi_training import PoiFields, PoiModelCounts, train_poi_model

CITIES = ("nyc_google", "singapore_google")
_VENUE_FIELDS = ["venue_id", "name", "lat", "lon"]

Row = dict[str, str]


def read_rows(path: Path) -> list[Row]:
    with gzip.open(path, "rt", encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines))


def train_from_rows(venues: Iterable[Row], tips: Iterable[Row], model_path: Path) -> PoiModelCounts:
    venue_table = InputTable("VENUES", _VENUE_FIELDS, (["", *map(venue.get, _VENUE_FIELDS)] for venue in venues))
    tip_table = InputTable("TIPS", ["venue_id", "text"], (["", tip["venue_id"], tip["text"]] for tip in tips))
    return train_poi_model(venue_table, tip_table, model_path, PoiFields("venue_id", "name"))
