"""Aggregates mentions by area, so that every mention is accounted for exactly once."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

from ..layers.result_tables import DoubtReason
from .area_assignment import AreaIndex, Assignment, PointEstimate, UnassignedReason

TOTAL_TITLES = {
    "counted": "Counted",
    "too_coarse": "Too coarse for these areas",
    "outside": "Outside these areas",
    "duplicate": "Left out: in a duplicate text",
    "dateline": "Left out: a dateline",
    "inferred": "Left out: inferred from wording",
    "destination": "Left out: where someone was taken",
    "residence": "Left out: where someone lives",
    "fallback": "Left out: only the surrounding area is known",
    "doubtful": "Left out: doubtful",
    "secondary": "Left out: not the document's primary mention",
}
_INCIDENTAL_ROLES = ("destination", "residence")
_MISSING_ROLE_WARNING = (
    "POINTS has rows without a role, as Placelens 0.1.0 wrote them, so their destinations and residences are counted. "
    "Map the text again to leave them out."
)


@dataclass
class MentionPoint:
    """The fields of a POINTS row that coverage reads."""

    position: PointEstimate | None
    doc_id: str
    text_key: str
    group: str
    is_dateline: bool
    is_inferred: bool
    role: str
    """Empty in the output of version 0.1.0."""
    is_primary: bool
    doubt_reason: DoubtReason | None


@dataclass
class CountingRules:
    count_duplicates: bool = False
    count_datelines: bool = False
    count_inferred: bool = False
    count_incidental: bool = False
    count_doubtful: bool = False
    primary_only: bool = False

    def get_exclusion_reason(self, point: MentionPoint) -> str | None:
        """Return the first key of `TOTAL_TITLES` that excludes `point`, whatever the areas are."""
        if point.is_inferred and not self.count_inferred:
            return "inferred"
        if point.is_dateline and not self.count_datelines:
            return "dateline"
        if point.role in _INCIDENTAL_ROLES and not self.count_incidental:
            return point.role
        if self.primary_only and not point.is_primary:
            return "secondary"
        # Most inferred places have a low confidence, so `count_inferred` alone decides on them.
        return None if self.count_doubtful or point.is_inferred else point.doubt_reason


@dataclass
class AreaCount:
    mentions: float = 0
    document_weights: dict[Hashable, float] = field(default_factory=dict)
    """Each document counts for the largest weight that one of its mentions has here."""

    @property
    def documents(self) -> float:
        return sum(self.document_weights.values())

    def add(self, document: Hashable, weight: float) -> None:
        self.mentions += weight
        self.document_weights[document] = max(weight, self.document_weights.get(document, 0))


class CoverageCounter:
    def __init__(self, areas: AreaIndex, rules: CountingRules) -> None:
        self._areas, self._rules = areas, rules
        self._first_doc_ids: dict[Hashable, str] = {}
        self.by_area = [AreaCount() for _ in areas.shapes]
        self.by_group: defaultdict[str, defaultdict[int, AreaCount]] = defaultdict(lambda: defaultdict(AreaCount))
        self.totals: Counter[str] = Counter()
        """The number of mentions for each key of `TOTAL_TITLES`."""
        self.warnings: set[str] = set()

    def add_points(self, points: Sequence[MentionPoint]) -> None:
        assignments = self._areas.assign_points({point.position for point in points if point.position})
        for point in points:
            self._add_point(point, assignments[point.position] if point.position else UnassignedReason.OUTSIDE)

    def _add_point(self, point: MentionPoint, assignment: Assignment) -> None:
        groups = self.by_group[point.group]
        is_duplicate = self._is_duplicate(point, point.text_key)
        if not (point.role or self._rules.count_incidental):
            self.warnings.add(_MISSING_ROLE_WARNING)
        if exclusion_reason := self._rules.get_exclusion_reason(point):
            self.totals[exclusion_reason] += 1
        elif isinstance(assignment, UnassignedReason):
            self.totals["duplicate" if is_duplicate else assignment.value] += 1
        else:
            self.totals["duplicate" if is_duplicate else "counted"] += 1
            # A text that two groups both have counts once for the area, and once for each group.
            repeats_in_group = self._is_duplicate(point, (point.group, point.text_key))
            # Row numbers recur where the results of several layers were merged.
            document = point.doc_id, point.text_key
            for index in assignment:
                if not is_duplicate:
                    self.by_area[index].add(document, 1 / len(assignment))
                if not repeats_in_group:
                    groups[index].add(document, 1 / len(assignment))

    def _is_duplicate(self, point: MentionPoint, text: Hashable) -> bool:
        if self._rules.count_duplicates or not point.text_key:
            return False
        return self._first_doc_ids.setdefault(text, point.doc_id) != point.doc_id
