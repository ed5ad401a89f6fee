"""Reads the benchmarks' data files, whose layout docs/developer/benchmark-data.md describes."""

from __future__ import annotations

import csv
import gzip
import json
from pathlib import Path
from typing import Any

Record = dict[str, Any]


def read_records(path: Path) -> list[Record]:
    """Read a CSV or JSON Lines file, gzipped or not."""
    csv.field_size_limit(1 << 30)
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig", newline="") as file:
        return list(map(json.loads, file) if ".jsonl" in path.suffixes else csv.DictReader(file))
