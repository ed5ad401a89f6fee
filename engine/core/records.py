"""The records that pass through the engine: document -> mention -> place."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from .highlighting import render_highlighted_text
from .service_terms import ATTRIBUTIONS

PartLabel = Literal["venue", "number", "street", "area", "natural", "postcode", "offset"]
Kind = Literal[
    "address", "block", "intersection", "segment", "street", "venue", "area", "postcode", "natural", "offset",
    "coordinates", "inferred", "embedded",
]  # fmt: skip
Precision = Literal["address", "block", "intersection", "segment", "venue", "coordinates", "street", "area"]
ReviewState = Literal["", "placed", "unplaced", "marked", "rule"]
"""Empty if not reviewed; else the verdict on the mention, or "rule" if a reviewer placed its name elsewhere."""

Role = Literal["scene", "dateline", "destination", "residence", "other"]
"""Why a text mentions a place. A destination is where someone was taken."""

TOPONYM_LABELS = ("area", "natural", "postcode")
"""The part labels, and mention kinds, of names that denote an area."""
AREAL_KINDS = (*TOPONYM_LABELS, "offset", "inferred", "embedded")
"""The mention kinds for which area precision is an exact match."""

UNSTORABLE_CHARACTER = re.compile("[\0\ud800-\udfff]")
"""NUL and lone surrogates, which a text field of an output cannot store."""

DOUBTFUL_THRESHOLD = 0.8
"""A placed mention with less confidence is counted and drawn as doubtful."""
MAX_FALLBACK_CONFIDENCE = 0.75
"""A container is not the place that was written, so it is doubtful however certain the container is."""


def is_town_only(kind: str, precision: str) -> bool:
    """Return whether a street-level or venue mention was resolved only to area precision."""
    return precision == "area" and kind not in AREAL_KINDS


class Extent(NamedTuple):
    """A box in degrees of EPSG:4326."""

    west: float
    south: float
    east: float
    north: float

    def contains(self, lat: float, lon: float) -> bool:
        return self.south <= lat <= self.north and self.west <= lon <= self.east


@dataclass
class Document:
    """A file, or one row's text field."""

    doc_id: str
    source: str
    text: str
    attributes: dict[str, Any] = field(default_factory=dict)
    """JSON values that are copied to the outputs: `title`, `date` (ISO 8601), and a table's other columns."""
    page_starts: list[int] = field(default_factory=list)
    """The offset at which each page begins, for formats that have pages."""
    hint: str = ""
    """The town or outlet that the document comes from, in the user's words."""
    problems: list[str] = field(default_factory=list)
    """Why the file, or a page of it, could not be read."""
    language: str = ""
    """An ISO 639-1 code. If it is empty, the pipeline sets it from `Settings.language` or by detection."""

    @property
    def is_blank(self) -> bool:
        return not self.text or self.text.isspace()

    def __repr__(self) -> str:
        return f"Document({self.doc_id!r}, {_abbreviate(self.text)!r})"


@dataclass
class Part:
    """One name or number inside a mention. Offsets index the document's text."""

    label: PartLabel
    start: int
    end: int
    text: str


@dataclass
class Mention:
    """The longest contiguous span of text that refers to one place. Offsets index the document's text."""

    start: int
    end: int
    text: str
    parts: list[Part]
    kind: Kind
    confidence: float
    sentence_start: int
    sentence_end: int

    def __repr__(self) -> str:
        return f"Mention({_abbreviate(self.text)!r}, {self.kind}, {self.start}:{self.end})"


@dataclass
class Place:
    """What a mention was matched to."""

    place_id: str
    name: str
    place_type: str
    lat: float
    lon: float
    precision: Precision
    radius_m: float
    """The true position lies within this distance with a probability of about 0.9."""
    confidence: float
    """The probability that the words are a place and that this is that place."""
    geocoder: str
    town: str = ""
    admin1: str = ""
    country: str = ""
    shape: bytes | None = None
    """The outline of an area or the centerline of a street, as WKB in EPSG:4326."""
    admin2: str = ""
    """The county or district."""
    country_code: str = ""
    """ISO 3166-1 alpha-2."""
    is_fallback: bool = False
    """This is only a container of the place that was written."""

    @property
    def attribution(self) -> str:
        """The credit that the online service which returned this place requires, or an empty string."""
        return ATTRIBUTIONS.get(self.geocoder, "")

    def __repr__(self) -> str:
        return f"Place({self.name!r}, {self.lat:.5f}, {self.lon:.5f}, {self.precision}, {self.confidence:.2f})"


@dataclass
class Placement:
    """A mention with its place, or with the reason why it has none."""

    mention: Mention
    place: Place | None
    reason: str = ""
    runners_up: list[Place] = field(default_factory=list)
    is_primary: bool = False
    is_dateline: bool = False
    service_failed: bool = False
    """The request to the online service was rejected or failed."""
    review_state: ReviewState = ""
    role: Role = "other"
    is_incidental: bool = False
    """The place is named in passing, so it is not primary even if the document has no other."""

    @property
    def is_fallback(self) -> bool:
        return self.place is not None and self.place.is_fallback

    @property
    def has_verdict(self) -> bool:
        return self.review_state not in ("", "rule")

    def __repr__(self) -> str:
        return f"Placement({_abbreviate(self.mention.text)!r} -> {self.place or _abbreviate(self.reason)!r})"


@dataclass
class MappedDocument:
    """A document with all of its mentions, in the order of the text."""

    document: Document
    placements: list[Placement]
    text_key: str | None = None
    """Identifies duplicate texts. Short texts and location strings have none, since two events can share them."""
    is_continued: bool = False
    """It holds one section's placements of a very long text, and more follow. The Python API joins them."""
    corrected_count: int = 0
    """The corrections that were applied."""
    ignored_count: int = 0
    """The mentions that were removed because the corrections ignore their name."""

    @property
    def primary_place(self) -> Place | None:
        return next((placement.place for placement in self.placements if placement.is_primary), None)

    @property
    def status(self) -> Literal["placed", "unmatched", "no mentions", "skipped"]:
        if any(placement.place for placement in self.placements):
            return "placed"
        if self.document.is_blank:
            return "skipped"
        return "unmatched" if self.placements else "no mentions"

    def __repr__(self) -> str:
        primary = f", primary={self.primary_place.name!r}" if self.primary_place else ""
        return f"MappedDocument({self.document.doc_id!r}, {self.status}, mentions={len(self.placements)}{primary})"

    def _repr_html_(self) -> str:
        return render_highlighted_text(self.document.text, self.placements, DOUBTFUL_THRESHOLD)


def _abbreviate(text: str, max_length: int = 50) -> str:
    return text if len(text) <= max_length else f"{text[: max_length - 1]}…"
