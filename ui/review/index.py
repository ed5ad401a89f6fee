"""An in-memory index of a result's rows, so that the queue and the counts need no disk access."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from enum import IntEnum, auto
from functools import lru_cache
from typing import Any, NamedTuple

from qgis.core import QgsFeature, QgsFeatureRequest, QgsFeedback, QgsVectorLayer

from ...bridge.compat import is_null
from ...bridge.processes import check_canceled
from ...engine.core.corrections import get_name_key, get_portable_id
from ...engine.core.output_schema import SHAPE_TABLES, Row
from ...engine.core.records import DOUBTFUL_THRESHOLD, is_town_only
from ...engine.core.row_documents import DATE_ATTRIBUTE
from ..results.result import Layers
from ..results.time_steps import parse_day
from .document_details import find_title_field, get_headline, is_title_field, normalize_search_text

_MENTION_COLUMNS = ["doc_id", "char_start", "char_end", "mention", "kind", "review_state", "role"]
_PLACE_COLUMNS = [
    "place", "place_id", "confidence", "precision", "is_primary", "is_fallback", "lat", "lon", "radius_m", "country",
    "admin1", "admin2",
]  # fmt: skip
_INDEXED_COLUMNS = {"POINTS": [*_MENTION_COLUMNS, *_PLACE_COLUMNS], "UNMATCHED": [*_MENTION_COLUMNS, "reason"]}
_get_shared_region = lru_cache(1 << 16)(lambda *names: names)
_find_cached_title_field = lru_cache(1)(find_title_field)
_get_cached_name_key = lru_cache(1 << 16)(get_name_key)


class State(IntEnum):
    CONFIDENT = auto()
    CONFIRMED = auto()
    DOUBTFUL = auto()
    UNMATCHED = auto()
    LEFT_UNPLACED = auto()
    UNREAD = auto()
    """A file or page that could not be read."""
    DOCUMENT = auto()


class Entry(NamedTuple):
    table: str
    fid: int
    doc_id: str
    state: State
    text: str
    """The mention, or the document's headline."""
    outcome: str
    """The name of the place, or the reason why there is none."""
    start: int = 0
    end: int = 0
    confidence: float = 0.0
    place_id: str = ""
    is_primary: bool = False
    is_town_only: bool = False
    is_fallback: bool = False
    role: str = ""
    precision: str = ""
    lat: float = 0.0
    lon: float = 0.0
    radius_m: float = 0.0
    region: tuple[str, ...] = ()
    """The country, `admin1` and `admin2` of the place. Any may be empty."""

    @property
    def precision_class(self) -> str:
        """One of "exact", "street", "area" and "fallback", or empty for an entry without a place."""
        if self.is_fallback or self.is_town_only:
            return "fallback"
        return self.precision if self.precision in ("", "street", "area") else "exact"

    @property
    def is_mention(self) -> bool:
        return self.state not in (State.UNREAD, State.DOCUMENT)

    @property
    def name_key(self) -> str:
        return _get_cached_name_key(self.text)


def create_entry(table: str, feature: QgsFeature) -> Entry:
    row = dict(zip(feature.fields().names(), feature.attributes()))
    if table == "DOCUMENTS":
        return _create_document_entry(feature.id(), row, _find_cached_title_field(tuple(row)))
    return _parse_entry(table, feature.id(), [row[name] for name in _INDEXED_COLUMNS[table]])


def _create_document_entry(fid: int, row: Row, title_field: str | None) -> Entry:
    doc_id, status = ("" if is_null(value) else value for value in (row["doc_id"], row["status"]))
    headline = get_headline(title_field and row[title_field], row["text"], get_portable_id(doc_id))
    return Entry("DOCUMENTS", fid, doc_id, State.DOCUMENT, headline, status)


def _parse_entry(table: str, fid: int, attributes: list[Any]) -> Entry:
    row: list[Any] = ["" if is_null(value) else value for value in attributes]
    doc_id, start, end, text, kind, review_state, role, outcome, *place_values = row
    if table == "UNMATCHED":
        if not kind:
            return Entry(table, fid, doc_id, State.UNREAD, get_portable_id(doc_id), outcome)
        state = State.LEFT_UNPLACED if review_state == "unplaced" else State.UNMATCHED
        return Entry(table, fid, doc_id, state, text, outcome, start or 0, end or 0, role=role)
    place_id, confidence, precision, is_primary, is_fallback, lat, lon, radius_m, *region = place_values
    confidence = confidence or 0.0
    if review_state in ("placed", "rule"):
        state = State.CONFIRMED
    else:
        state = State.DOUBTFUL if confidence < DOUBTFUL_THRESHOLD else State.CONFIDENT
    details = confidence, place_id, bool(is_primary), is_town_only(kind, precision), bool(is_fallback)
    position = precision, lat or 0.0, lon or 0.0, radius_m or 0.0, _get_shared_region(*region)
    return Entry(table, fid, doc_id, state, text, outcome, start or 0, end or 0, *details, role, *position)


def _read_columns(layer: QgsVectorLayer, columns: list[str]) -> Iterator[tuple[int, list[Any]]]:
    indexes = [layer.fields().indexOf(name) for name in columns]
    request = QgsFeatureRequest().setFlags(QgsFeatureRequest.Flag.NoGeometry).setSubsetOfAttributes(indexes)
    for feature in layer.getFeatures(request):
        attributes = feature.attributes()
        yield feature.id(), [attributes[index] for index in indexes]


class ResultIndex:
    def __init__(self, layers: Layers, feedback: QgsFeedback | None = None) -> None:
        self.entries: dict[tuple[str, int], Entry] = {}
        """By table and feature id."""
        self.documents: dict[str, Entry] = {}
        self.document_days: dict[str, int] = {}
        """The date of each dated document, as an ordinal."""
        self.headlines: dict[str, str] = {}
        self.search_texts: dict[str, str] = {}
        """The normalized headline and text of each document."""
        self.town_only_count = 0
        self._mentions: dict[tuple[str, int], Entry] = {}
        self.shape_rows: dict[str, tuple[str, int]] = {}
        """The table and feature id of each area and street, by `place_id`."""
        self._state_counts: Counter[State] = Counter()
        self._by_document: defaultdict[str, set[Entry]] = defaultdict(set)
        self._by_place: defaultdict[str, set[Entry]] = defaultdict(set)
        self._by_name: defaultdict[str, set[Entry]] = defaultdict(set)

        if "DOCUMENTS" in layers:
            self._read_documents(layers["DOCUMENTS"], feedback)
        for table, columns in _INDEXED_COLUMNS.items():
            for fid, attributes in _read_columns(layers[table], columns) if table in layers else ():
                check_canceled(feedback)
                self.add_entry(_parse_entry(table, fid, attributes))
        for table in SHAPE_TABLES:
            for fid, (place_id,) in _read_columns(layers[table], ["place_id"]) if table in layers else ():
                self.shape_rows[place_id] = table, fid

    def _read_documents(self, layer: QgsVectorLayer, feedback: QgsFeedback | None) -> None:
        names = layer.fields().names()
        title_field, date_index = find_title_field(names), layer.fields().lookupField(DATE_ATTRIBUTE)
        row_ids: dict[str, str] = {}
        row_headlines: dict[str, str] = {}
        for feature in layer.getFeatures(QgsFeatureRequest().setFlags(QgsFeatureRequest.Flag.NoGeometry)):
            check_canceled(feedback)
            row = dict(zip(names, feature.attributes()))
            self.add_entry(entry := _create_document_entry(feature.id(), row, title_field))
            self.headlines[entry.doc_id] = entry.text
            texts = (text for text in (title_field and row[title_field], row["text"]) if isinstance(text, str))
            self.search_texts[entry.doc_id] = normalize_search_text("\n".join(texts))
            if date_index >= 0 and (day := parse_day(row[names[date_index]])):
                self.document_days[entry.doc_id] = day
            # Each mapped field of a layer's row is a document, so the row's title may be one too.
            row_id, _, field = entry.doc_id.partition(":")
            if field == row["source"] and is_title_field(field) and row["text"]:
                row_headlines[row_id] = entry.text
                self.headlines[entry.doc_id] = f"{entry.text} ({field})"
            elif field == row["source"] and not title_field:
                row_ids[entry.doc_id] = row_id
        for doc_id, row_id in row_ids.items():
            if headline := row_headlines.get(row_id):
                self.headlines[doc_id] = headline
                self.search_texts[doc_id] += f"\n{normalize_search_text(headline)}"

    def add_entry(self, entry: Entry) -> None:
        self.entries[entry.table, entry.fid] = entry
        self._state_counts[entry.state] += 1
        self.town_only_count += entry.is_town_only
        if entry.state is State.DOCUMENT:
            self.documents[entry.doc_id] = entry
        elif entry.is_mention:
            self._mentions[entry.table, entry.fid] = entry
            self._by_document[entry.doc_id].add(entry)
            self._by_place[entry.place_id].add(entry)
            self._by_name[entry.name_key].add(entry)

    def remove_entry(self, table: str, fid: int) -> Entry:
        entry = self.entries.pop((table, fid))
        self._mentions.pop((table, fid), None)
        self._state_counts[entry.state] -= 1
        self.town_only_count -= entry.is_town_only
        self._by_document[entry.doc_id].discard(entry)
        self._by_place[entry.place_id].discard(entry)
        self._by_name[entry.name_key].discard(entry)
        return entry

    def list_mentions(self) -> list[Entry]:
        return list(self._mentions.values())

    def get_document_mentions(self, doc_id: str) -> list[Entry]:
        """Return them in the order of the text."""
        return sorted(self._by_document[doc_id], key=lambda entry: entry.start)

    def get_place_mentions(self, place_id: str) -> Iterable[Entry]:
        return self._by_place[place_id]

    def get_name_mentions(self, name_key: str) -> set[Entry]:
        return self._by_name[name_key]

    def count_entries(self, *states: State) -> int:
        return sum(self._state_counts[state] for state in states)
