"""Selects the corrections file that the dock uses, and caches its content."""

from __future__ import annotations

from pathlib import Path

from qgis.core import QgsProject

from ...bridge.project_corrections import get_project_corrections_path, set_project_corrections_path
from ...engine.core import paths
from ...engine.core.corrections import Corrections
from ...engine.core.corrections_file import load_corrections, save_corrections
from ..common.preferences import read_setting
from ..results.result import Result, create_unique_path, get_results_directory, list_project_results


def resolve_corrections_path(result: Result | None = None) -> Path:
    """Return the file for `result`, or for a new run. The project is assigned its own file on first use.

    Version 0.1.0 used one file for all projects. Its results, and a project that has them, continue to use that file.
    """
    if selected_path := read_setting("options/CORRECTIONS"):
        return Path(selected_path)
    shared_path = paths.get_data_directory() / "corrections.json"
    if result and result.version == 1 and shared_path.exists():
        return shared_path
    project = QgsProject.instance()
    if path := get_project_corrections_path(project):
        return path
    if shared_path.exists() and any(item.version == 1 for item in list_project_results()):
        path = shared_path
    elif project.absolutePath():
        path = get_results_directory() / f"{project.baseName()}-corrections.json"
    else:
        path = create_unique_path(get_results_directory(), "corrections", "json")
    set_project_corrections_path(project, path)
    return path


class CorrectionsStore:
    """Reloads the file whenever it has changed, since another QGIS instance may write to it too."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._corrections = Corrections()
        self._signature: tuple[int, int] | None = None

    def load(self) -> Corrections:
        signature = self._read_signature()
        if signature != self._signature:
            self._corrections = load_corrections(self.path) if signature else Corrections()
            self._signature = signature
        return self._corrections

    def merge(self, added: Corrections, removed: Corrections | None = None) -> Corrections:
        """Apply `Corrections.merge` to the file."""
        corrections = self.load()
        # If saving fails, the next load must not return the unsaved state.
        self._corrections, self._signature = Corrections(), None
        dropped = corrections.merge(added, removed)
        save_corrections(corrections, self.path)
        self._corrections, self._signature = corrections, self._read_signature()
        return dropped

    def _read_signature(self) -> tuple[int, int] | None:
        if not self.path.exists():
            return None
        status = self.path.stat()
        return status.st_mtime_ns, status.st_size
