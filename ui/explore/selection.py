"""Applies a filter to the index of a result."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from ...engine.core.output_schema import COLUMNS, SHAPE_TABLES
from ..results.layer_filter import RowFilter
from ..review.document_details import normalize_search_text
from ..review.index import Entry, ResultIndex, State

_TERM_PATTERN = re.compile(r'["\u201c\u201e«]([^"\u201c\u201d»]*)["\u201c\u201d»]?|(\S+)')
_WORD_PATTERN = re.compile(r"\w+")


class Filter(NamedTuple):
    """An empty value matches everything. `words` and `days` select documents; the others select mentions."""

    words: str = ""
    days: tuple[int, ...] = ()
    """The first and the last day, as ordinals."""
    region: tuple[str, ...] = ()
    """A prefix of `Entry.region`."""
    precision_class: str = ""
    role: str = ""

    @property
    def is_active(self) -> bool:
        return any(self)

    def matches_mention(self, entry: Entry) -> bool:
        """Test the criteria that select mentions."""
        _, _, region, precision_class, role = self
        return (
            (not role or entry.role == role)
            and (not region or entry.region[: len(region)] == region)
            and (not precision_class or entry.precision_class == precision_class)
        )


@dataclass
class Selection:
    mentions: list[Entry]
    doc_ids: Collection[str]
    day_counts: Counter[int]
    """The number of documents of each day that match every criterion except `Filter.days`."""

    def build_row_filter(self, index: ResultIndex) -> RowFilter:
        fids: dict[str, list[int]] = {output: [] for output in COLUMNS}
        fids["DOCUMENTS"] = [index.documents[doc_id].fid for doc_id in self.doc_ids if doc_id in index.documents]
        doc_ids_by_place, shape_rows = defaultdict(list), index.shape_rows
        for entry in self.mentions:
            fids[entry.table].append(entry.fid)
            if entry.place_id in shape_rows:
                doc_ids_by_place[entry.place_id].append(entry.doc_id)
        shape_counts: dict[str, dict[str, list[int]]] = {output: {} for output in SHAPE_TABLES}
        for place_id, doc_ids in doc_ids_by_place.items():
            output, fid = shape_rows[place_id]
            fids[output].append(fid)
            shape_counts[output][place_id] = [len(doc_ids), len(set(doc_ids))]
        state_counts: Counter[int] = Counter([entry.state for entry in self.mentions])
        state_counts[State.DOCUMENT] = len(fids["DOCUMENTS"])
        return RowFilter(fids, shape_counts, state_counts)


def apply_filter(index: ResultIndex, criteria: Filter) -> Selection:
    mentions, doc_ids = index.list_mentions(), set(index.documents)
    if criteria.region or criteria.precision_class or criteria.role:
        mentions = list(filter(criteria.matches_mention, mentions))
        doc_ids = {entry.doc_id for entry in mentions}
    for words in parse_terms(criteria.words):
        doc_ids = _find_documents(index, doc_ids, words)
    days = index.document_days
    day_counts = Counter(days[doc_id] for doc_id in doc_ids if doc_id in days)
    if criteria.days:
        first_day, last_day = criteria.days
        doc_ids = {doc_id for doc_id in doc_ids if first_day <= days.get(doc_id, 0) <= last_day}
    if criteria.words or criteria.days:
        mentions = [entry for entry in mentions if entry.doc_id in doc_ids]
    return Selection(mentions, doc_ids, day_counts)


def parse_terms(query: str) -> list[list[str]]:
    """Return the normalized words of each term. A term is a phrase in quotation marks, or else has no spaces."""
    terms = (normalize_search_text(phrase or word) for phrase, word in _TERM_PATTERN.findall(query))
    # A term of symbols only, such as an emoji, is searched for as it is.
    return [_WORD_PATTERN.findall(term) or term.split() for term in terms if term.strip()]


def _find_documents(index: ResultIndex, doc_ids: set[str], words: list[str]) -> set[str]:
    """Match consecutive `words` from the start of a word: "ran" finds "ransom" but not "France"."""
    first, *others = map(re.escape, words)
    # A pattern that starts with a literal is searched many times faster than one that starts with `\b`.
    boundary = rf"(?<!\w{first})" if words[0].isalnum() else ""
    search = re.compile(r"\W+".join([first + boundary, *others])).search
    texts, longest = index.search_texts, max(words, key=len)
    return {doc_id for doc_id in doc_ids if longest in (text := texts.get(doc_id, "")) and search(text)}
