"""The plugin's entry point. It registers the Processing provider, and the dock if QGIS has a GUI."""

from __future__ import annotations

from typing import TYPE_CHECKING

from qgis.core import QgsApplication

from .bridge.worker_client import start_idle_worker, stop_workers

if TYPE_CHECKING:
    from qgis.gui import QgisInterface

    from .algorithms.provider import Provider
    from .ui.integration import Integration

_JOB_BY_ALGORITHM_ID = {
    "placelens:extract": "extract",
    "placelens:geocode": "geocode",
    "placelens:mapfiles": "map_files",
    "placelens:maplayer": "map_texts",
}


class Placelens:
    def __init__(self, iface: QgisInterface | None) -> None:
        self._iface = iface
        self._provider: Provider | None = None
        self.integration: Integration | None = None

    def initProcessing(self) -> None:
        if self._provider is None:
            _start_worker_for_command_line()
            from .algorithms.provider import Provider

            self._provider = Provider()
            QgsApplication.processingRegistry().addProvider(self._provider)

    def initGui(self) -> None:
        from .ui.integration import Integration

        self.initProcessing()
        self.integration = Integration(self._iface)

    def unload(self) -> None:
        if self.integration is not None:
            self.integration.unload()
            self.integration = None
        stop_workers()
        if self._provider is not None:
            QgsApplication.processingRegistry().removeProvider(self._provider)
            self._provider = None


def _start_worker_for_command_line() -> None:
    """`qgis_process run` takes half a second from here to the algorithm, in which the worker can start."""
    arguments = QgsApplication.arguments()
    for command, algorithm_id in zip(arguments, arguments[1:]):
        if command == "run" and algorithm_id in _JOB_BY_ALGORITHM_ID:
            start_idle_worker(_JOB_BY_ALGORITHM_ID[algorithm_id])
