"""What a gazetteer download would transfer, for display before it starts."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from .records import Extent
from .service_terms import OSM_CREDIT

GEOFABRIK_INDEX_URL = "https://download.geofabrik.de/index-v1.json"
TIGER_URL = "https://www2.census.gov/geo/tiger"
GEONAMES_URL = "https://download.geonames.org/export"

TIGER_CREDIT = "US Census Bureau, TIGER/Line (public domain)"
GEONAMES_CREDIT = "GeoNames, CC BY 4.0 (https://www.geonames.org)"
OSM_TERMS = f"Credit the data, and maps made with it, to: {OSM_CREDIT}. Geofabrik provides the extract free of charge."
TIGER_TERMS = f"Address ranges: {TIGER_CREDIT}."
GEONAMES_TERMS = f"Credit the data, and maps made with it, to: {GEONAMES_CREDIT}."


class PlannedFile(NamedTuple):
    title: str
    url: str
    size_bytes: int | None
    """None if the server does not report it."""
    cached_bytes: int
    """How much of the file an earlier run has downloaded."""


class DownloadPlan(NamedTuple):
    name: str
    extent: Extent | None
    files: list[PlannedFile]
    terms: str

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> DownloadPlan:
        """Parse the result of a `plan_region` or `plan_places` job."""
        extent = values["extent"] and Extent(*values["extent"])
        return cls(values["name"], extent, [PlannedFile(*file) for file in values["files"]], values["terms"])

    @property
    def download_bytes(self) -> int:
        """The bytes that remain to be transferred, of the files whose size is known."""
        return sum(max(0, (file.size_bytes or 0) - file.cached_bytes) for file in self.files)

    @property
    def is_size_known(self) -> bool:
        return all(file.size_bytes is not None for file in self.files)

    def format_size(self) -> str:
        if self.is_size_known:
            return format_byte_count(self.download_bytes) if self.download_bytes else "already downloaded"
        return f"at least {format_byte_count(self.download_bytes)}" if self.download_bytes else "size unknown"

    def describe(self) -> list[str]:
        """Return the area, each file with its size, the total and the terms, as lines of text."""
        bounds = (
            ", ".join(f"{side} {value:.3f}" for side, value in self.extent._asdict().items()) if self.extent else ""
        )
        lines = [f"Area: {self.name}" + (f" ({bounds})" if bounds else "")]
        for file in self.files:
            size = "size unknown" if file.size_bytes is None else format_byte_count(file.size_bytes)
            lines.append(
                f"  {file.title}: {size}" + (", already downloaded" if file.cached_bytes == file.size_bytes else "")
            )
        return [*lines, f"To download: {self.format_size()}", self.terms]


def format_byte_count(byte_count: int) -> str:
    if byte_count < 1_000_000:
        return f"{max(1, round(byte_count / 1e3))} kB"
    return f"{byte_count / 1e6:.0f} MB" if byte_count < 1_000_000_000 else f"{byte_count / 1e9:.1f} GB"
