"""Applies corrections to one result: to the corrections file and to the layers, with undo and redo."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, Union

from ...bridge.translation import tr
from ...engine.core.corrections import (
    Correction,
    Corrections,
    NameRule,
    Verdict,
    confirm_place,
    get_document_key,
    get_name_key,
    get_portable_id,
)
from ...engine.core.errors import PlacelensError
from ...engine.core.records import Document, Mention, Place, Placement, is_town_only
from ..common.map_extent import compute_bounding_box
from .corrections_store import CorrectionsStore
from .edits import build_edits
from .feature_conversion import Edit, convert_to_document, convert_to_placement
from .index import Entry
from .store import Change, ResultStore

Action = Union[Verdict, Literal["accepted"]]
"""A verdict, or "accepted", which confirms the current place of each mention."""

_RULE_DISTANCE_M = 40_000
"""A name rule's area extends this far beyond its place: about one metropolitan area."""


@dataclass
class _Command:
    """One undoable step: its changes to the corrections file, and its edits to the layers."""

    added: Corrections
    removed: Corrections
    edits: list[Edit]


def supports_rule(mention: Mention, place: Place) -> bool:
    """A rule that places a name at its container would hide the exact match that a later gazetteer finds."""
    return bool(mention.text) and not (place.is_fallback or is_town_only(mention.kind, place.precision))


class ReviewSession:
    """Call `set_corrections_store` before an edit. Reading a result does not assign the project a file."""

    _corrections_store: CorrectionsStore

    def __init__(self, store: ResultStore) -> None:
        self.store = store
        self.undo_stack: list[_Command] = []
        self.redo_stack: list[_Command] = []
        self._shapes: dict[str, bytes] = {}

    def set_corrections_store(self, corrections_store: CorrectionsStore) -> None:
        """A change of store clears the undo history, which refers to the old file."""
        if getattr(self, "_corrections_store", None) is not corrections_store:
            self._corrections_store = corrections_store
            self.undo_stack.clear()
            self.redo_stack.clear()

    def read_document(self, doc_id: str) -> Document:
        return convert_to_document(self.store.read_feature(self.store.index.documents[doc_id]))

    def read_placement(self, entry: Entry) -> Placement:
        return convert_to_placement(entry.table, self.store.read_feature(entry))

    def apply_action(self, entries: list[Entry], action: Action, place: Place | None, create_rules: bool) -> Change:
        """Record a verdict on each of `entries`. With `create_rules`, a place also applies to equal names."""
        documents = self.store.index.documents
        features = self.store.read_features([*entries, *(documents[entry.doc_id] for entry in entries)])
        added, affected = Corrections(), defaultdict(list)
        for entry in entries:
            placement = convert_to_placement(entry.table, features[entry])
            new_place = placement.place if action == "accepted" else place
            verdict: Verdict = ("placed" if new_place else "unplaced") if action == "accepted" else action
            key = get_document_key(convert_to_document(features[documents[entry.doc_id]]))
            added.merge(Corrections({key: [Correction.from_mention(placement.mention, verdict, new_place)]}))
            affected[entry.doc_id].append(entry)
            if new_place:
                self._retain_shape(new_place)
            if create_rules and new_place and supports_rule(placement.mention, new_place):
                area = compute_bounding_box(new_place, new_place.radius_m + _RULE_DISTANCE_M)
                rule = NameRule(entry.name_key, confirm_place(new_place), area)
                added.merge(Corrections(name_rules={rule.name: [rule]}))
        for name in added.name_rules:
            # A rule depends on the document's other mentions.
            for doc_id in {entry.doc_id for entry in self.store.index.get_name_mentions(name)}:
                affected[doc_id] = self.store.index.get_document_mentions(doc_id)
        return self._execute_new(added, affected)

    def mark_mention(self, document: Document, mention: Mention) -> Change:
        correction = Correction.from_mention(mention, "marked")
        mentions = self.store.index.get_document_mentions(document.doc_id)
        affected = {document.doc_id: [entry for entry in mentions if correction.overrides(entry.start, entry.end)]}
        change = self._execute_new(Corrections({get_document_key(document): [correction]}), affected)
        return replace(change, needs_verdict=True)

    def ignore_names(self, names: list[str]) -> Change:
        keys, affected = set(map(get_name_key, names)), defaultdict(list)
        for key in keys:
            for entry in self.store.index.get_name_mentions(key):
                affected[entry.doc_id].append(entry)
        edits = build_edits(self.store, Corrections(ignored_names=keys), affected)
        added = Corrections(ignored_names=keys - self._corrections_store.load().ignored_names)
        return self._push(_Command(added, Corrections(), edits))

    def undo(self) -> Change:
        return self._revert_last(self.undo_stack, self.redo_stack)

    def redo(self) -> Change:
        return self._revert_last(self.redo_stack, self.undo_stack)

    def generate_training_examples(self) -> Iterator[tuple[Document, list[Placement]]]:
        """Yield each document that has a verdict, with all its mentions."""
        keys = self._corrections_store.load().documents.keys()
        doc_ids = {doc_id for doc_id, _ in keys}
        for doc_id in self.store.index.documents:
            if get_portable_id(doc_id) in doc_ids and get_document_key(document := self.read_document(doc_id)) in keys:
                mentions = self.store.index.get_document_mentions(doc_id)
                features = self.store.read_features(mentions)
                yield document, [convert_to_placement(entry.table, features[entry]) for entry in mentions]

    def _retain_shape(self, place: Place) -> None:
        stored_shapes = self._corrections_store.load().shapes
        if shape := place.shape or self.store.read_shape(place.place_id) or stored_shapes.get(place.place_id):
            self._shapes[place.place_id] = shape

    def _execute_new(self, added: Corrections, affected: dict[str, list[Entry]]) -> Change:
        stored = self._corrections_store.load()
        # Stored rules for the same names in other areas compete with the new ones.
        effective = Corrections(name_rules={name: stored.name_rules.get(name, []) for name in added.name_rules})
        effective.merge(added)
        edits = build_edits(self.store, effective, affected)
        change = self._push(_Command(added, Corrections(), edits))
        change.rule_count = sum(
            edit.table == "POINTS"
            and edit.after is not None
            and edit.after["review_state"] == "rule"
            and get_name_key(edit.after["mention"]) in added.name_rules
            for edit in edits
        )
        return change

    def _push(self, command: _Command) -> Change:
        change = self._execute(command)
        self.undo_stack.append(command)
        self.redo_stack.clear()
        return change

    def _revert_last(self, source: list[_Command], target: list[_Command]) -> Change:
        last = source[-1]
        inverse = _Command(last.removed, last.added, [edit.invert() for edit in last.edits])
        change = self._execute(inverse)
        source.pop()
        target.append(inverse)
        return replace(change, needs_verdict=True)

    def _execute(self, command: _Command) -> Change:
        if not self.store.is_complete:
            raise PlacelensError(tr("An incomplete result can be read but not corrected. Map the text again."))
        # The file drops a geometry with its last correction, and an undo needs it again.
        self._shapes = {**self._corrections_store.load().shapes, **self._shapes}
        command.removed = self._corrections_store.merge(replace(command.added, shapes=self._shapes), command.removed)
        try:
            return self.store.write_edits(command.edits, self._shapes)
        except PlacelensError:
            self._corrections_store.merge(command.removed, command.added)
            raise
