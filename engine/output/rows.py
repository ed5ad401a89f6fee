"""A run's mapped documents as one stream of output rows."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import asdict, dataclass, field

from ..core.output_schema import (
    COLUMNS,
    SHAPE_TABLES,
    Row,
    build_document_row,
    build_placement_row,
    build_problem_row,
)
from ..core.records import MappedDocument
from ..core.run_statistics import RunStatistics, ShapeCounts

_TABLE_BY_DIMENSION = {2: "POLYGONS", 1: "LINES"}


@dataclass
class RunTotals:
    statistics: RunStatistics = field(default_factory=RunStatistics)
    shape_counts: ShapeCounts = field(default_factory=ShapeCounts)

    def add_totals(self, other: RunTotals) -> None:
        self.statistics.add_statistics(other.statistics)
        self.shape_counts.add_counts(other.shape_counts)


def generate_result_rows(
    sections: Iterable[MappedDocument], log: Callable[[str], None], tables: Collection[str] = COLUMNS
) -> Iterator[Row]:
    """Yield the documents' rows, then those of POLYGONS and LINES, then COUNTS. `log` receives the run's summary.

    Each row names its output in `table`. Only the rows of `tables` are built. A document's first row also has its
    `attributes`. A document without rows gets one with an empty `table`, so that a consumer can follow the input.
    """
    totals = RunTotals()
    yield from generate_document_rows(sections, totals, tables)
    yield from generate_summary_rows(totals, log, tables)


def generate_document_rows(
    sections: Iterable[MappedDocument], totals: RunTotals, tables: Collection[str]
) -> Iterator[Row]:
    """Yield the documents' rows, and add the documents to `totals`."""
    shape_counts = totals.shape_counts if any(table in tables for table in SHAPE_TABLES) else None
    remaining_sections = iter(sections)
    for first_section in remaining_sections:
        rows = _generate_section_rows(first_section, remaining_sections, totals.statistics, shape_counts, tables)
        first_row = next(rows, None) or {"table": "", "doc_id": first_section.document.doc_id}
        first_row["attributes"] = first_section.document.attributes
        yield first_row
        yield from rows


def generate_summary_rows(totals: RunTotals, log: Callable[[str], None], tables: Collection[str]) -> Iterator[Row]:
    yield from _generate_shape_rows(totals.shape_counts, tables)
    for line in totals.statistics.format_summary():
        log(line)
    yield {"table": "COUNTS", **asdict(totals.statistics)}


def _generate_section_rows(
    section: MappedDocument,
    remaining_sections: Iterator[MappedDocument],
    statistics: RunStatistics,
    shape_counts: ShapeCounts | None,
    tables: Collection[str],
) -> Iterator[Row]:
    """The DOCUMENTS row is yielded as soon as its totals are known: before the mentions of the last section."""
    placed_before, unmatched_before, primary_section = statistics.placed_count, statistics.unmatched_count, section
    while True:
        statistics.add_section(section)
        if shape_counts is not None:
            shape_counts.add(section.placements, statistics.document_count)
        if section is not primary_section and section.placements and primary_section.primary_place is None:
            primary_section = section
        if not section.is_continued:
            break
        yield from _generate_mention_rows(section, tables)
        section = next(remaining_sections)
    statistics.add_document(primary_section)
    if "DOCUMENTS" in tables:
        placed, unmatched = statistics.placed_count - placed_before, statistics.unmatched_count - unmatched_before
        row = build_document_row(primary_section)
        row.update(table="DOCUMENTS", mentions=placed + unmatched, placed=placed, unmatched=unmatched)
        yield row
    if "UNMATCHED" in tables:
        for problem in section.document.problems:
            yield {"table": "UNMATCHED", **build_problem_row(section.document, problem)}
    yield from _generate_mention_rows(section, tables)


def _generate_mention_rows(section: MappedDocument, tables: Collection[str]) -> Iterator[Row]:
    for placement in section.placements:
        table = "POINTS" if placement.place else "UNMATCHED"
        if table in tables:
            row = build_placement_row(section.document, placement)
            row["table"], row["text_key"] = table, section.text_key
            yield row


def _generate_shape_rows(shape_counts: ShapeCounts, tables: Collection[str]) -> Iterator[Row]:
    if not shape_counts:
        return
    import shapely

    for count in shape_counts.values():
        place = count.place
        geometry = shapely.from_wkb(place.shape)
        if (table := _TABLE_BY_DIMENSION.get(int(shapely.get_dimensions(geometry)))) in tables:
            yield {
                "table": table,
                "place": place.name,
                "place_id": place.place_id,
                "place_type": place.place_type,
                "mentions": count.mentions,
                "documents": count.documents,
                # RFC 7946 and Simple Features both specify counterclockwise exterior rings.
                "shape": shapely.orient_polygons(geometry).wkb.hex(),
            }
