"""The counts of a run, and how often each area and street was mentioned."""

from __future__ import annotations

from dataclasses import dataclass, field

from .records import DOUBTFUL_THRESHOLD, MappedDocument, Place, Placement, is_town_only

COLUMNS_MESSAGE_PREFIX = "Columns read in "
CORRECTIONS_MESSAGE_PREFIX = "Corrections applied: "
ATTRIBUTION_MESSAGE_PREFIX = "Credit the online results to: "
"""The dock selects the log lines that it displays by these prefixes."""


@dataclass
class RunStatistics:
    document_count: int = 0
    skipped_count: int = 0
    """Documents that were blank or could not be read."""
    problem_count: int = 0
    """Documents with a problem: unreadable in whole or in part, or in an unsupported language."""
    mention_count: int = 0
    placed_count: int = 0
    doubtful_count: int = 0
    fallback_count: int = 0
    """The doubtful mentions that are placed only at a container. `town_only_count` counts the streets and venues."""
    town_only_count: int = 0
    unmatched_count: int = 0
    service_failed_count: int = 0
    corrected_count: int = 0
    ignored_count: int = 0
    attributions: list[str] = field(default_factory=list)

    def add_document(self, mapped: MappedDocument) -> None:
        self.document_count += 1
        self.skipped_count += mapped.status == "skipped"
        self.problem_count += bool(mapped.document.problems)

    def add_section(self, section: MappedDocument) -> None:
        self.corrected_count += section.corrected_count
        self.ignored_count += section.ignored_count
        for placement in section.placements:
            self.mention_count += 1
            self.service_failed_count += placement.service_failed
            if place := placement.place:
                self.placed_count += 1
                self.doubtful_count += round(place.confidence, 3) < DOUBTFUL_THRESHOLD
                self.fallback_count += place.is_fallback
                self.town_only_count += is_town_only(placement.mention.kind, place.precision)
                if place.attribution and place.attribution not in self.attributions:
                    self.attributions.append(place.attribution)
            else:
                self.unmatched_count += 1

    def add_statistics(self, other: RunStatistics) -> None:
        for name, value in vars(other).items():
            setattr(self, name, getattr(self, name) + value)
        self.attributions = list(dict.fromkeys(self.attributions))

    def format_summary(self) -> list[str]:
        lines = [
            f"Documents: {self.document_count:,} ({self.skipped_count:,} skipped as blank or unreadable). "
            f"Mentions: {self.mention_count:,}, of which {self.placed_count:,} placed "
            f"({self.doubtful_count:,} doubtful) and {self.unmatched_count:,} unmatched."
        ]
        if self.corrected_count or self.ignored_count:
            lines.append(
                f"{CORRECTIONS_MESSAGE_PREFIX}{self.corrected_count:,}. "
                f"Mentions ignored by name: {self.ignored_count:,}."
            )
        if self.attributions:
            lines.append(f"{ATTRIBUTION_MESSAGE_PREFIX}{'; '.join(self.attributions)}.")
        if self.fallback_count > self.town_only_count:
            lines.append(f"Mentions placed only at the area around them (is_fallback): {self.fallback_count:,}.")
        if self.town_only_count:
            lines.append(
                f"Addresses, streets and venues placed only at their town: {self.town_only_count:,}. To place them "
                "exactly, build a local gazetteer from street data (placelens:buildgazetteer) and give it as GAZETTEER."
            )
        if self.problem_count:
            lines.append(f"Documents with a problem: {self.problem_count:,}. UNMATCHED gives each cause.")
        return lines


@dataclass
class ShapeCount:
    place: Place
    mentions: int = 0
    documents: int = 0
    last_document: int = -1


class ShapeCounts(dict[str, ShapeCount]):
    """The places that have a geometry, by `place_id`."""

    def add(self, placements: list[Placement], document_number: int) -> None:
        for placement in placements:
            place = placement.place
            if place is None or place.shape is None:
                continue
            count = self.get(place.place_id) or self.setdefault(place.place_id, ShapeCount(place))
            count.mentions += 1
            count.documents += count.last_document != document_number
            count.last_document = document_number

    def add_counts(self, other: ShapeCounts) -> None:
        """Add the counts of other documents."""
        for place_id, added in other.items():
            count = self.setdefault(place_id, ShapeCount(added.place))
            count.mentions += added.mentions
            count.documents += added.documents
