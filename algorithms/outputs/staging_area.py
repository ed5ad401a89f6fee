"""The staged files of one run, and their commit to every kind of destination."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from qgis.core import QgsProcessingUtils

from ...bridge.table_transaction import TableTransaction
from ...engine.core.file_transaction import FileTransaction
from ...engine.core.output_paths import is_same_file
from .data_locations import DataLocation
from .destinations import Destination
from .server_table import ServerTable


class StagingArea:
    def __init__(self) -> None:
        self._files = FileTransaction()
        self._databases: dict[Path, TableTransaction] = {}
        self._server_tables: dict[Path, DataLocation] = {}
        """By staged file."""

    def stage(self, destination: Destination) -> Path:
        """Return the file to write in place of `destination`. Tables of one database file share a staged file."""
        if destination.path is None:
            # QGIS keeps this file open after the commit, and deletes it on exit.
            staged_path = Path(QgsProcessingUtils.generateTempFilename(f"{destination.name.lower()}.gpkg"))
            self._server_tables[staged_path] = destination.location or DataLocation()
            return staged_path
        targets = (*self._files.staged_paths, *self._databases)
        target = next((path for path in targets if is_same_file(path, destination.path)), destination.path)
        if not destination.is_in_existing_database:
            return self._files.stage(target)
        if target not in self._databases:
            self._databases[target] = TableTransaction(target)
        self._databases[target].tables.append(destination.table)
        return self._databases[target].staged_path

    def commit(self, warn: Callable[[str], None]) -> None:
        """Replace every destination, or restore them all and raise."""
        with ExitStack() as stack:
            for staged_path, location in self._server_tables.items():
                stack.enter_context(ServerTable(location).commit_provisionally(staged_path, warn))
            for database in self._databases.values():
                stack.enter_context(database.commit_provisionally())
            # Renames are the fastest step and the least likely to fail, so they are last.
            self._files.commit()
        self.discard()

    def discard(self, *retained_paths: Path) -> None:
        """Delete the staged files, except `retained_paths`."""
        self._files.discard(*retained_paths)
        for database in self._databases.values():
            database.discard(*retained_paths)
