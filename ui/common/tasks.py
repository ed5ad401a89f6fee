"""Runs a function in the background, and its callbacks on the main thread."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any

from qgis.core import QgsApplication, QgsProcessingFeedback, QgsTask

from ...bridge.compat import QUIET_TASK_FLAGS
from ...bridge.processes import check_canceled
from ...engine.core.errors import PlacelensError

TaskFunction = Callable[[QgsProcessingFeedback], Any]

# The task manager owns only the C++ object, so this keeps the Python wrapper alive.
_active_tasks: set[Task] = set()


class Task(QgsTask):
    """Starts immediately. `function` must access no widget or layer of the main thread."""

    def __init__(
        self,
        description: str,
        function: TaskFunction,
        on_success: Callable[[Any], None],
        on_error: Callable[[str], None],
    ) -> None:
        super().__init__(description, QUIET_TASK_FLAGS)
        self._function, self._on_success, self._on_error = function, on_success, on_error
        self._feedback = QgsProcessingFeedback()
        self._start_lock, self._finished_event = threading.Lock(), threading.Event()
        self._is_callback_pending = True
        self._result: Any = None
        self._error: Exception | None = None
        _active_tasks.add(self)
        QgsApplication.taskManager().addTask(self)

    def run(self) -> bool:
        if self._start_lock.acquire(blocking=False):
            try:
                check_canceled(self._feedback)
                self._result = self._function(self._feedback)
            except Exception as error:
                self._error = error
            self._finished_event.set()
        # A failure is shown in the dock. Reported to the task manager, it would raise a desktop notification too.
        return True

    def cancel(self) -> None:
        self._feedback.cancel()
        super().cancel()

    def finished(self, succeeded: bool) -> None:
        _active_tasks.discard(self)
        self.wait_until_finished()

    def wait_until_finished(self) -> None:
        """Invoke the callback before returning. A queued task runs on this thread, since it might never start."""
        self.run()
        self._finished_event.wait()
        self._invoke_callback()

    def discard_result(self) -> None:
        """Suppress the callbacks. Canceling the job instead would terminate the running worker process."""
        self._is_callback_pending = False

    def _invoke_callback(self) -> None:
        if not self._is_callback_pending:
            return
        self._is_callback_pending = False
        if self._error is None:
            self._on_success(self._result)
            return
        self._on_error(str(self._error))
        if not isinstance(self._error, (PlacelensError, OSError)):
            raise self._error


def cancel_all_tasks() -> None:
    for task in list(_active_tasks):
        task.discard_result()
        task.cancel()
        task.wait_until_finished()
