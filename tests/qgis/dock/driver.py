"""A main window with the real dock, and a driver that operates it."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from qgis.core import QgsLocator, QgsProject, QgsVectorLayer
from qgis.gui import QgsLayerTreeView, QgsMapCanvas
from qgis.PyQt.QtTest import QTest
from qgis.PyQt.QtWidgets import QAction, QMainWindow

from placelens.ui.integration import Integration


class FakeInterface(QMainWindow):
    """The subset of QgisInterface that the dock uses. pytest-qgis's has no docks, menus or locator."""

    def __init__(self) -> None:
        super().__init__()
        self.canvas = QgsMapCanvas()
        self.setCentralWidget(self.canvas)
        self.layer_tree_view = QgsLayerTreeView()
        self.locator = QgsLocator()
        self.toolbar, self.menu, self.map_tips = (
            self.addToolBar("Plugins"),
            self.menuBar().addMenu("Plugins"),
            QAction(),
        )
        self.addToolBarIcon, self.removeToolBarIcon = self.toolbar.addAction, self.toolbar.removeAction
        self.registerLocatorFilter = self.locator.registerFilter
        self.deregisterLocatorFilter = self.locator.deregisterFilter
        self.resize(1200, 800)
        self.show()

    def mainWindow(self) -> QMainWindow:
        return self

    def mapCanvas(self) -> QgsMapCanvas:
        return self.canvas

    def layerTreeView(self) -> QgsLayerTreeView:
        return self.layer_tree_view

    def actionMapTips(self) -> QAction:
        return self.map_tips

    def setActiveLayer(self, layer: QgsVectorLayer) -> None:
        self.canvas.setCurrentLayer(layer)

    def addPluginToMenu(self, name: str, action: QAction) -> None:
        self.menu.addAction(action)

    def removePluginMenu(self, name: str, action: QAction) -> None:
        self.menu.removeAction(action)

    def addTabifiedDockWidget(self, area: Any, dock: Any, raiseTab: bool) -> None:
        self.addDockWidget(area, dock)


class DockDriver:
    def __init__(self, window: FakeInterface, timeout_seconds: int = 120) -> None:
        self.window, self.timeout_seconds = window, timeout_seconds
        self.load_plugin()

    def load_plugin(self) -> None:
        self.integration = Integration(self.window)

    @property
    def dock(self) -> Any:
        if self.integration.dock is None:
            self.integration.action.trigger()
        return self.integration.dock

    def wait_until(self, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + self.timeout_seconds
        while not condition():
            assert time.monotonic() < deadline, self.dock.message_bar.label.text()
            QTest.qWait(5)

    def wait_until_idle(self) -> None:
        QTest.qWait(1)
        self.wait_until(lambda: not self.dock.run_panel.is_running and not self.dock.controller.is_busy)

    def click(self, button: Any) -> None:
        button.click()
        self.wait_until_idle()

    def map_text(self, text: str) -> None:
        self.dock.run_panel.select_page(self.dock.run_panel.text_page)
        self.dock.run_panel.text_page.setPlainText(text)
        self.click(self.dock.run_panel.run_button)

    def map_layer(self, layer: QgsVectorLayer) -> None:
        QgsProject.instance().addMapLayer(layer)
        self.dock.run_panel.select_page(self.dock.run_panel.layer_page)
        self.dock.run_panel.layer_page.layer_box.setLayer(layer)
        self.click(self.dock.run_panel.run_button)

    def map_files(self, *paths: Path) -> None:
        self.dock.run_panel.select_page(self.dock.run_panel.files_page)
        self.dock.run_panel.files_page.add_paths(list(paths))
        self.click(self.dock.run_panel.run_button)

    def press_key(self, key: str, *modifiers: Any) -> None:
        QTest.keyClick(self.dock.review_panel.queue_view, key, *modifiers)
        self.wait_until_idle()

    def select_mention(self, text: str) -> None:
        """Make the first mention with this text the current one."""
        self.dock.results_panel.review_button.click()
        entries = self.dock.controller.session.store.index.entries.values()
        self.dock.review_panel.select_entry(min(entry for entry in entries if entry.text == text))

    def get_layer(self, output: str) -> QgsVectorLayer:
        layer = self.dock.results_panel.get_result().layers[output]
        layer.reload()
        return layer

    @property
    def message(self) -> str:
        return "" if self.dock.message_bar.isHidden() else self.dock.message_bar.label.text()
