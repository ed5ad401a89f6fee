"""Owns the session of the result under review, and runs its slow operations in the background."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

from qgis.PyQt.QtCore import QObject, pyqtSignal

from ...bridge import environment
from ...bridge.translation import tr
from ...engine.core.corrections import Corrections
from ...engine.core.corrections_file import write_training_data
from ...engine.core.errors import PlacelensError
from ...engine.core.records import Document, Place
from ..common import place_search
from ..common.tasks import Task
from ..results.result import Result, list_project_results
from .corrections_store import CorrectionsStore, resolve_corrections_path
from .index import Entry
from .session import Action, ReviewSession
from .store import Change, ResultStore

_MAX_FOREGROUND_ROWS = 100
_MAX_MENTION_LENGTH = 200


class ReviewController(QObject):
    opened = pyqtSignal()
    """`session` was replaced, perhaps by None."""
    changed = pyqtSignal(object)
    busy_changed = pyqtSignal()
    edit_started = pyqtSignal()
    message_posted = pyqtSignal(str)
    failed = pyqtSignal(str)

    def __init__(self) -> None:
        super().__init__()
        self.session: ReviewSession | None = None
        self.path: Path | None = None
        self._task: Task | None = None
        self._corrections_store: CorrectionsStore | None = None

    @property
    def is_busy(self) -> bool:
        return self._task is not None

    @property
    def status_text(self) -> str:
        return f"{self._task.description()}…" if self._task else ""

    def get_result(self) -> Result | None:
        return next((result for result in list_project_results() if result.path == self.path), None)

    def open_result(self, path: Path | None) -> None:
        if self._task and self.session is None:
            self._task.discard_result()
            self._task.cancel()
            self._task.wait_until_finished()
            self._task = None
        self.wait_until_idle()
        if self.session:
            self.session.store.close()
        self.session, self.path = None, path
        if path:
            self._start_task(tr("Reading the result"), lambda feedback: ResultStore(path, feedback), self._on_loaded)
        self.opened.emit()

    def wait_until_idle(self) -> None:
        while self._task:
            self._task.wait_until_finished()

    def wait_for_edit(self) -> None:
        """Wait until no background task can modify the index. Reading a result is not waited for."""
        if self.session:
            self.wait_until_idle()

    def get_corrections_store(self) -> CorrectionsStore:
        path = resolve_corrections_path(self.get_result())
        if self._corrections_store is None or self._corrections_store.path != path:
            self._corrections_store = CorrectionsStore(path)
        if self.session:
            self.session.set_corrections_store(self._corrections_store)
        return self._corrections_store

    def apply_action(
        self, entries: list[Entry], action: Action, create_rules: bool, place: Place | None = None
    ) -> None:
        if self.session is None:
            return
        names = {entry.name_key for entry in entries} if create_rules else set()
        row_count = len(entries) + sum(len(self.session.store.index.get_name_mentions(name)) for name in names)

        def apply(session: ReviewSession) -> Change:
            change = session.apply_action(entries, action, place, create_rules)
            if change.rule_count:
                message = tr("Other mentions of that name placed too: {count:,}. Later runs will do the same.")
                self.message_posted.emit(message.format(count=change.rule_count))
            return change

        self._edit(apply, in_background=row_count > _MAX_FOREGROUND_ROWS)

    def assign_place(self, entries: list[Entry], place: Place, create_rules: bool) -> None:
        """Assign a runner-up, a search result or a clicked position, after completing it from the gazetteers."""
        if not environment.is_ready():
            self.apply_action(entries, "placed", create_rules, place)
            return
        self._start_task(
            tr("Looking the place up"),
            lambda _: place_search.complete_place(place),
            lambda completed: self.apply_action(entries, "placed", create_rules, completed),
        )

    def mark_mention(self, document: Document, start: int, end: int) -> None:
        if end - start > _MAX_MENTION_LENGTH:
            message = tr("Select only the words that name the place: {limit} characters at most.")
            self.failed.emit(message.format(limit=_MAX_MENTION_LENGTH))
            return
        self._start_task(
            tr("Looking the place up"),
            lambda _: place_search.create_mention(document.text, start, end),
            lambda mention: self._edit(lambda session: session.mark_mention(document, mention)),
        )

    def ignore_names(self, names: list[str]) -> None:
        def ignore(session: ReviewSession) -> Change:
            change = session.ignore_names(names)
            count = sum(entry.is_mention for entry in change.removed) - sum(entry.is_mention for entry in change.added)
            message = tr('"{name}" is ignored here and in later runs. Mentions removed: {count:,}.')
            self.message_posted.emit(message.format(name=" ".join('", "'.join(names).split()), count=count))
            return change

        self._edit(ignore, in_background=True)

    def remove_corrections(self, removed: Corrections, name: str) -> None:
        """Remove an ignored name or a name rule from the file. The layers do not change."""
        try:
            self.get_corrections_store().merge(Corrections(), removed)
        except PlacelensError as error:
            self.failed.emit(str(error))
        else:
            self.message_posted.emit(tr('Later runs will treat "{name}" like any other name.').format(name=name))

    def undo(self) -> None:
        self.get_corrections_store()
        if self.session and self.session.undo_stack:
            self._edit(ReviewSession.undo, len(self.session.undo_stack[-1].edits) > _MAX_FOREGROUND_ROWS)

    def redo(self) -> None:
        self.get_corrections_store()
        if self.session and self.session.redo_stack:
            self._edit(ReviewSession.redo, len(self.session.redo_stack[-1].edits) > _MAX_FOREGROUND_ROWS)

    def export_training_data(self, path: Path) -> None:
        def export(session: ReviewSession) -> int:
            examples = list(session.generate_training_examples())
            if not examples:
                raise PlacelensError(tr("No text of this result has a correction yet, so there is nothing to export."))
            write_training_data(path, examples)
            return len(examples)

        def report(count: int) -> None:
            self.message_posted.emit(tr("Texts written to {file}: {count:,}.").format(file=path, count=count))

        self.get_corrections_store()
        self.run_in_background(tr("Exporting training data"), export, report)

    def run_in_background(
        self, description: str, function: Callable[[ReviewSession], Any], on_success: Callable[[Any], None]
    ) -> None:
        """Run `function` with exclusive access to the result's file."""
        self.wait_until_idle()
        if (session := self.session) is None:
            return

        def run_and_close(_: object) -> Any:
            try:
                return function(session)
            finally:
                session.store.close()

        session.store.close()
        self._start_task(description, run_and_close, on_success)

    def _edit(self, function: Callable[[ReviewSession], Change], in_background: bool = False) -> None:
        self.edit_started.emit()
        self.get_corrections_store()
        if in_background:
            self.run_in_background(tr("Correcting the layers"), function, self.changed.emit)
        elif self.session:
            try:
                self.changed.emit(function(self.session))
            except PlacelensError as error:
                self.failed.emit(str(error))

    def _start_task(self, description: str, function: Callable[[Any], Any], on_success: Callable[[Any], None]) -> None:
        def wrap_callback(callback: Callable[[Any], None]) -> Callable[[Any], None]:
            def on_finished(value: Any) -> None:
                self._task = None
                callback(value)
                self.busy_changed.emit()

            return on_finished

        self._task = Task(description, function, wrap_callback(on_success), wrap_callback(self.failed.emit))
        self.busy_changed.emit()

    def _on_loaded(self, store: ResultStore) -> None:
        self.session = ReviewSession(store)
        self.opened.emit()
