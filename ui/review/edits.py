"""Computes the feature edits for new corrections. It uses `Corrections.apply`, as a later run does."""

from __future__ import annotations

from collections.abc import Iterator

from qgis.core import QgsFeature

from ...engine.core.corrections import Corrections
from ...engine.core.output_schema import build_document_row, build_placement_row, compute_text_key
from ...engine.core.records import MappedDocument, Placement
from .feature_conversion import (
    Edit,
    convert_to_document,
    convert_to_placement,
    create_feature_from,
    get_table_name,
    update_feature,
)
from .index import Entry, ResultIndex
from .store import ResultStore

_StoredMentions = dict[tuple[int, int], tuple[Placement, QgsFeature]]
"""By span."""


def build_edits(store: ResultStore, corrections: Corrections, affected: dict[str, list[Entry]]) -> list[Edit]:
    """`affected` holds, by `doc_id`, the mentions that `corrections` may change or depend on."""
    index = store.index
    required = {doc_id: _list_required_mentions(index, doc_id, entries) for doc_id, entries in affected.items()}
    features = store.read_features(
        entry for doc_id, entries in required.items() for entry in (index.documents[doc_id], *entries)
    )
    edits: list[Edit] = []
    for doc_id, entries in required.items():
        document_feature = features[index.documents[doc_id]]
        document = convert_to_document(document_feature)
        stored = {
            (entry.start, entry.end): (convert_to_placement(entry.table, features[entry]), features[entry])
            for entry in entries
        }
        if not any(entry.is_primary for entry in entries):
            # The tables do not store this flag, but it is the only reason for a placed document to have no primary.
            for placement, _ in stored.values():
                placement.is_incidental = placement.place is not None
        result = corrections.apply(document, [placement for placement, _ in stored.values()])
        corrected = MappedDocument(document, result.placements)
        if mention_edits := list(_build_mention_edits(store, corrected, document_feature, stored)):
            other_mentions = set(index.get_document_mentions(doc_id)) - set(entries)
            edits += [*mention_edits, _build_document_edit(corrected, document_feature, other_mentions)]
    return edits


def _list_required_mentions(index: ResultIndex, doc_id: str, affected: list[Entry]) -> list[Entry]:
    """A long document's other mentions are read only if one of them may become the primary mention."""
    mentions, affected_set = index.get_document_mentions(doc_id), set(affected)
    primary = [entry for entry in mentions if entry.is_primary and entry not in affected_set]
    return affected + primary if primary else mentions


def _build_mention_edits(
    store: ResultStore, corrected: MappedDocument, document_feature: QgsFeature, stored: _StoredMentions
) -> Iterator[Edit]:
    remaining, text_key = dict(stored), compute_text_key(corrected.document.text)
    for placement in corrected.placements:
        old, feature = remaining.pop((placement.mention.start, placement.mention.end), (None, document_feature))
        if placement == old:
            continue
        table, old_table = get_table_name(placement), get_table_name(old) if old else "DOCUMENTS"
        row = {**build_placement_row(corrected.document, placement), "text_key": text_key}
        if table == old_table:
            yield Edit(table, feature, update_feature(table, feature, row))
            continue
        new_feature = create_feature_from(table, store.get_layer(table).fields(), old_table, feature)
        yield Edit(table, None, update_feature(table, new_feature, row))
        if old:
            yield Edit(old_table, feature, None)
    for removed, feature in remaining.values():
        yield Edit(get_table_name(removed), feature, None)


def _build_document_edit(corrected: MappedDocument, feature: QgsFeature, other_mentions: set[Entry]) -> Edit:
    row = {**build_document_row(corrected), "problem": feature["problem"]}
    for entry in other_mentions:
        row["mentions"] += 1
        row["placed" if entry.table == "POINTS" else "unmatched"] += 1
    return Edit("DOCUMENTS", feature, update_feature("DOCUMENTS", feature, row))
