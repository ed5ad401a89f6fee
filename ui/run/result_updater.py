"""Updates the current result in place: with new documents, or with a gazetteer that was just downloaded."""

from __future__ import annotations

from pathlib import Path

from qgis.core import Qgis
from qgis.PyQt.QtCore import QObject, pyqtSignal

from ...bridge.run_record import has_run_record
from ...bridge.translation import tr
from ..common.algorithm_runner import AlgorithmRun
from ..common.download_prompt import DownloadRequest
from ..common.widgets import MessageBar
from ..review.controller import ReviewController
from ..review.results_panel import ResultsPanel
from .options import get_file_options
from .panel import RunPanel
from .run_notes import format_run_notes


class ResultUpdater(QObject):
    updating_changed = pyqtSignal(bool)
    """Review must not edit the result meanwhile."""
    remapped = pyqtSignal(object)
    """The result's layers, whose points have moved."""

    def __init__(
        self, run_panel: RunPanel, results_panel: ResultsPanel, controller: ReviewController, message_bar: MessageBar
    ) -> None:
        super().__init__(run_panel)
        self._run_panel, self._results_panel = run_panel, results_panel
        self._controller, self._message_bar = controller, message_bar
        run_panel.running_changed.connect(self._on_running_changed)

    def update_result(self, remap: bool = False) -> None:
        if (result := self._controller.get_result()) is None or self._run_panel.is_running:
            return
        if edited_layer := next((layer.name() for layer in result.layers.values() if layer.isEditable()), None):
            self._message_bar.show_warning(tr('Stop editing the layer "{layer}" first.').format(layer=edited_layer))
            return
        self._controller.wait_until_idle()
        parameters = {"RESULT": str(result.path), "REMAP": remap, **get_file_options(result)}
        # The project supplies the input on a computer that has no record of the run.
        if result.input_paths and all(map(Path.exists, result.input_paths)):
            parameters["FILES"] = list(map(str, result.input_paths))
        stage = tr("Mapping again") if remap else tr("Mapping new and changed documents")
        self._run_panel.run_algorithm("update", parameters, stage, lambda run: self._on_updated(run, result.path))
        self.updating_changed.emit(True)

    def download_and_remap(self, request: DownloadRequest) -> None:
        path = self._controller.path
        self._run_panel.download_gazetteer(request, lambda: self._remap_result(path))

    def _remap_result(self, path: Path | None) -> None:
        self._results_panel.refresh_results(path)
        if path is None or path != self._controller.path:
            return
        if has_run_record(path):
            self.update_result(remap=True)
        elif not self._run_panel.repeat_request(path):
            self._message_bar.show_message(tr("The streets are ready. Map the text again to use them."))

    def _on_running_changed(self, is_running: bool) -> None:
        if not is_running:
            self.updating_changed.emit(False)

    def _on_updated(self, run: AlgorithmRun, path: Path) -> None:
        self._results_panel.show_new_result(path, format_run_notes(run))
        self._controller.open_result(self._controller.path)
        counts = [(run.results or {})[name] for name in ("NEW_COUNT", "CHANGED_COUNT", "REMOVED_COUNT")]
        summary = tr("Documents: {0:,} new, {1:,} mapped again, {2:,} removed.").format(*counts)
        summary = summary if any(counts) else tr("The result is up to date.")
        if run.parameters["REMAP"] and (result := self._controller.get_result()):
            summary = tr("Documents mapped again with the new streets: {count:,}.").format(count=sum(counts[:2]))
            self.remapped.emit(result.layers)
        if warnings := run.feedback.errors + run.feedback.warnings:
            self._message_bar.show_warning("\n".join([summary, *dict.fromkeys(warnings)]))
        else:
            self._message_bar.show_message(summary, Qgis.MessageLevel.Success)
