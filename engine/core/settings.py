"""The options of a run."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .errors import InputError
from .language_codes import parse_language_code
from .records import Extent


@dataclass
class Settings:
    gazetteer: Path | Sequence[Path] | None = None
    """One or several gazetteers: local ones for streets, addresses and venues, or downloaded GeoNames ones."""
    area: Extent | None = None
    """Where to prefer matches: west, south, east, north, in degrees."""
    keep_to_area: bool = False
    """Place nothing outside `area`."""
    poi_model: Path | None = None
    """A PoI model, for short texts that name no place."""
    corrections: Path | None = None
    """A reviewer's corrections."""
    model: Path | None = None
    """The directory of a tagger model that replaces the bundled one."""
    fast: bool = False
    """Trade a little tagger accuracy for speed."""
    service: dict[str, Any] | None = None
    """An online service for what the offline data cannot place. With none, nothing leaves the machine."""
    threads: int | None = None
    """How many cores a run uses. All of them by default. With 1, it starts no child process."""
    language: str | None = None
    """The ISO 639-1 code of the documents' language. By default it is detected for each document."""
    embedded_names: bool = False
    """Also map the place names inside other names, as in "Cook County Sheriff's Office"."""

    def __post_init__(self) -> None:
        if isinstance(self.gazetteer, (str, os.PathLike)):
            self.gazetteer = Path(self.gazetteer).absolute() if self.gazetteer else None
        elif self.gazetteer is not None:
            self.gazetteer = tuple(Path(path).absolute() for path in self.gazetteer)
        for name in ("poi_model", "corrections", "model"):
            if value := getattr(self, name):
                setattr(self, name, Path(value).absolute())
        self.language = parse_language_code(self.language) if self.language else None
        if self.area is not None:
            self.area = area = Extent(*self.area)
            if not (-180 <= area.west <= area.east <= 180 and -90 <= area.south <= area.north <= 90):
                raise InputError(f"The area {tuple(area)} is not west, south, east and north, in degrees.")
        elif self.keep_to_area:
            raise InputError("keep_to_area (KEEP_TO_AREA) is on, but no area (AREA) is given.")

    def allows_position(self, lat: float, lon: float) -> bool:
        return self.area is None or not self.keep_to_area or self.area.contains(lat, lon)
