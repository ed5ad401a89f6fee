import pytest
from qgis.core import QgsApplication, QgsProject, QgsSettings
from qgis.PyQt.QtCore import QEvent

from placelens.tests.qgis.dock.driver import DockDriver, FakeInterface


@pytest.fixture
def driver(plugin, tmp_path, monkeypatch):
    # An exception in a slot would otherwise abort the process.
    raised = []
    monkeypatch.setattr("sys.excepthook", lambda kind, error, traceback: raised.append(error))
    QgsSettings().remove("placelens")
    QgsSettings().setValue("placelens/options/CORRECTIONS", str(tmp_path / "corrections.json"))
    QgsProject.instance().clear()
    QgsProject.instance().setFileName(str(tmp_path / "project.qgz"))
    driver = DockDriver(FakeInterface())
    yield driver
    driver.integration.unload()
    QgsProject.instance().clear()
    QgsSettings().remove("placelens")
    driver.window.deleteLater()
    QgsApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    if raised:
        raise raised[0]
