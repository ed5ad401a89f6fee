"""Runs a Placelens algorithm as a background task."""

from __future__ import annotations

from typing import Any

from qgis.core import (
    Qgis,
    QgsApplication,
    QgsProcessingAlgorithm,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProject,
)
from qgis.PyQt.QtCore import QObject, pyqtSignal

from ...algorithms import Values
from ...bridge.translation import tr


def get_algorithm(name: str) -> QgsProcessingAlgorithm:
    return QgsApplication.processingRegistry().algorithmById(f"placelens:{name}")


def create_context() -> QgsProcessingContext:
    context = QgsProcessingContext()
    context.setProject(QgsProject.instance())
    return context


def open_algorithm_dialog(name: str, parameters: Values) -> Values:
    """Show Processing's own dialog, and return the results of its last run, if any."""
    from qgis import processing

    return processing.execAlgorithmDialog(f"placelens:{name}", parameters) or {}


class RunFeedback(QgsProcessingFeedback):
    stage_changed = pyqtSignal(str)

    def __init__(self) -> None:
        super().__init__()
        self.messages: list[str] = []
        self.errors: list[str] = []
        self.warnings: list[str] = []

    def pushInfo(self, info: str) -> None:
        self.messages.append(info)
        QgsApplication.messageLog().logMessage(info, "Placelens", Qgis.MessageLevel.Info, notifyUser=False)

    def reportError(self, error: str, fatalError: bool = False) -> None:
        self.errors.append(error)

    def pushWarning(self, warning: str) -> None:
        self.warnings.append(warning)

    def setProgressText(self, text: str) -> None:
        self.stage_changed.emit(text)


class AlgorithmRun(QObject):
    """After `finished`, `results` is None if the run failed or was canceled."""

    finished = pyqtSignal()

    def __init__(self, name: str, parameters: Values) -> None:
        super().__init__()
        self.context = create_context()
        self.feedback = RunFeedback()
        self.results: Values | None = None
        # This is the only reference to the memory layer of a pasted text.
        self.parameters = parameters
        self._task = QgsProcessingAlgRunnerTask(get_algorithm(name), parameters, self.context, self.feedback)
        self._task.executed.connect(self._on_executed)

    def start(self) -> None:
        QgsApplication.taskManager().addTask(self._task)

    def cancel(self) -> None:
        self._task.cancel()

    def get_error_message(self) -> str:
        """Return why the run failed, or an empty string if it succeeded or was canceled."""
        if self.results is not None or self.feedback.isCanceled():
            return ""
        return "\n".join(self.feedback.errors) or tr("The run failed. The message log may say why.")

    def cancel_and_wait(self) -> None:
        """Cancel the task, and return once it no longer uses the context and the feedback."""
        self.finished.disconnect()
        self._task.cancel()
        self._task.waitForFinished()

    def _on_executed(self, succeeded: bool, results: dict[str, Any]) -> None:
        self.results = results if succeeded else None
        self.finished.emit()
