"""Adds the toolbar action, the menu entry and the locator filter to QGIS. The dock is created on first use."""

from __future__ import annotations

from typing import TYPE_CHECKING

from qgis.core import QgsProject
from qgis.gui import QgisInterface
from qgis.PyQt import sip
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QIcon
from qgis.PyQt.QtWidgets import QAction

from ..algorithms.common.base import ICON
from ..bridge.project_corrections import CorrectionsPathTracker
from ..bridge.translation import tr
from ..bridge.worker_client import start_idle_worker
from .locator import PlaceLocatorFilter

if TYPE_CHECKING:
    from .dock import Dock

_MENU = "&Placelens"


class Integration:
    def __init__(self, iface: QgisInterface) -> None:
        self._iface = iface
        self.dock: Dock | None = None

        self.action = QAction(QIcon(str(ICON)), tr("Placelens: map the places in text"), iface.mainWindow())
        self.action.setObjectName("placelensDockAction")
        self.action.setCheckable(True)
        self.action.triggered.connect(self._show_dock)
        iface.addToolBarIcon(self.action)
        iface.addPluginToMenu(_MENU, self.action)

        self._corrections_tracker = CorrectionsPathTracker(QgsProject.instance(), self.action)
        self._locator = PlaceLocatorFilter(iface.mapCanvas())
        iface.registerLocatorFilter(self._locator)

    def unload(self) -> None:
        self._iface.deregisterLocatorFilter(self._locator)
        self._iface.removePluginMenu(_MENU, self.action)
        self._iface.removeToolBarIcon(self.action)
        if self.dock is not None:
            self.dock.unload()
            self._iface.removeDockWidget(self.dock)
            sip.delete(self.dock)
            self.dock = None
        sip.delete(self.action)

    def _show_dock(self, visible: bool) -> None:
        if self.dock is None:
            start_idle_worker("map_texts", load_models=True)
            from .dock import Dock

            self.dock = Dock(self._iface)
            # As a tab it gets the window's whole height, which it would otherwise share with the Processing toolbox.
            self._iface.addTabifiedDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, self.dock, raiseTab=True)
            self.dock.visibilityChanged.connect(self.action.setChecked)
        self.dock.setUserVisible(visible)
