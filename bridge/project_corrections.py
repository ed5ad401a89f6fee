"""The path of a project's corrections file, which the project stores like a layer's data source."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from qgis.core import QgsProject
from qgis.PyQt.QtCore import QObject

_SCOPE, _KEY = "placelens", "corrections"


def get_project_corrections_path(project: QgsProject) -> Path | None:
    stored_path = project.readEntry(_SCOPE, _KEY)[0]
    return Path(project.readPath(stored_path)) if stored_path else None


def set_project_corrections_path(project: QgsProject, path: Path) -> None:
    project.writeEntry(_SCOPE, _KEY, path.as_posix())


class CorrectionsPathTracker(QObject):
    """Keeps the path absolute in memory and relative in the file, so that both Save As and a move preserve it."""

    def __init__(self, project: QgsProject, parent: QObject) -> None:
        super().__init__(parent)
        self._project = project
        project.readProject.connect(self._make_absolute)
        project.writeProject.connect(self._make_relative)
        project.projectSaved.connect(self._make_absolute)
        self._make_absolute()

    def _make_absolute(self) -> None:
        self._convert_path(self._project.readPath)

    def _make_relative(self) -> None:
        self._convert_path(self._project.writePath)

    def _convert_path(self, convert: Callable[[str], str]) -> None:
        if stored_path := self._project.readEntry(_SCOPE, _KEY)[0]:
            was_dirty = self._project.isDirty()
            self._project.writeEntry(_SCOPE, _KEY, convert(stored_path))
            self._project.setDirty(was_dirty)
