"""Runs a mapping request, stores its outputs in one GeoPackage, and adds them to the project as a layer group."""

from __future__ import annotations

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from qgis.core import QgsMemoryProviderUtils, QgsProject, QgsVectorLayer, QgsVectorLayerFeatureSource
from qgis.gui import QgsLayerTreeView
from qgis.PyQt.QtCore import QObject, pyqtSignal

from ...algorithms import Values
from ...bridge.layer_export import get_table_uri, open_unstyled, save_geopackage
from ...bridge.source_links import set_input_paths
from ...bridge.stored_styles import save_styles
from ...bridge.styles import get_layer_titles
from ...bridge.table_transaction import delete_tables
from ...bridge.translation import tr
from ...engine.core.file_transaction import find_staged_files
from ..common.algorithm_runner import AlgorithmRun
from ..common.tasks import Task
from ..results.result import (
    Layers,
    add_layer_group,
    create_unique_path,
    get_results_directory,
    open_tables,
    set_data_sources,
    style_result_layers,
)
from .request import Request


class MappingTask(QObject):
    """A small result is shown from memory and stored afterwards. A large one is written to its file directly."""

    storing_started = pyqtSignal()
    layers_added = pyqtSignal(object)
    finished = pyqtSignal()

    def __init__(self, request: Request, options: Values, layer_tree_view: QgsLayerTreeView) -> None:
        super().__init__()
        self._request, self._title, self._layer_tree_view = request, request.title, layer_tree_view
        self.path = create_unique_path(get_results_directory(), request.title, "gpkg")
        self.error_message = ""
        self.is_stored = False
        self._storage_task: Task | None = None
        outputs = {
            output: "memory:" if request.is_small else get_table_uri(self.path, output.lower())
            for output in get_layer_titles()
        }
        self.run = AlgorithmRun(request.algorithm, {**options, **request.parameters, **outputs})
        self.run.finished.connect(self._on_run_finished)

    def finish_storing(self) -> None:
        """Call before the project is saved, which would otherwise lose the layers that are still in memory."""
        if self._storage_task and self._request.is_small:
            self._storage_task.wait_until_finished()

    def _on_run_finished(self) -> None:
        self.error_message = self.run.get_error_message()
        if self.run.results is not None and self._request.is_small:
            self._show_memory_layers(self.run.results)
        elif self.run.results is not None:
            self.storing_started.emit()
            self._start_storage_task(self._save_styles, self._show_stored_layers)
        elif find_staged_files(self.path):
            self.storing_started.emit()
            self._start_storage_task(self._store_partial_result, self._show_partial_result)
        else:
            self.finished.emit()

    def _start_storage_task(self, store: Callable[[], list[str]], on_stored: Callable[[list[str]], None]) -> None:
        """`store` runs in the background, and returns the names of the stored outputs."""
        self._storage_task = Task(tr("Storing the result"), lambda _: store(), on_stored, self._on_storage_error)

    def _show_memory_layers(self, results: Values) -> None:
        layers = {output: self.run.context.takeResultLayer(results[output]) for output in get_layer_titles()}
        snapshots = {output: _LayerSnapshot(layer) for output, layer in layers.items()}
        style_result_layers(layers)
        layer_ids = {output: layer.id() for output, layer in layers.items()}

        def store_clones() -> list[str]:
            clones = {output: snapshot.create_layer() for output, snapshot in snapshots.items()}
            style_result_layers(clones)
            save_geopackage({output.lower(): clones.pop(output) for output in layer_ids}, self.path)
            return list(layer_ids)

        def switch_to_file(outputs: list[str]) -> None:
            loaded = {output: QgsProject.instance().mapLayer(layer_ids[output]) for output in outputs}
            with _suspend_painting(self._layer_tree_view):
                set_data_sources({output: layer for output, layer in loaded.items() if layer is not None}, self.path)
            self.is_stored = True
            self.finished.emit()

        self._add_to_project(layers)
        self._start_storage_task(store_clones, switch_to_file)

    def _save_styles(self) -> list[str]:
        layers = open_tables(self.path)
        style_result_layers(layers)
        save_styles({output.lower(): layer for output, layer in layers.items()}, self.path)
        return list(layers)

    def _store_partial_result(self) -> list[str]:
        [staged_path] = find_staged_files(self.path)
        # Review recognizes a partial result by its missing tables.
        empty_outputs = [output for output, layer in open_tables(staged_path).items() if not layer.featureCount()]
        delete_tables(staged_path, empty_outputs)
        self.path = staged_path.rename(self.path.with_stem(f"{self.path.stem}-incomplete"))
        shutil.rmtree(staged_path.parent, ignore_errors=True)
        return self._save_styles()

    def _show_partial_result(self, outputs: list[str]) -> None:
        self._title = tr("{title} (incomplete)").format(title=self._title)
        # The last line names the staged file, which no longer exists.
        self.error_message = self.error_message.rpartition("\n")[0] or self.error_message
        self._show_stored_layers(outputs)

    def _show_stored_layers(self, outputs: list[str]) -> None:
        self.is_stored = bool(outputs)
        if self.is_stored:
            layers = {output: open_unstyled(get_table_uri(self.path, output.lower())) for output in outputs}
            style_result_layers(layers)
            self._add_to_project(layers)
        self.finished.emit()

    def _add_to_project(self, layers: Layers) -> None:
        if input_paths := self._request.parameters.get("FILES"):
            for layer in layers.values():
                set_input_paths(layer, input_paths)
        with _suspend_painting(self._layer_tree_view):
            add_layer_group(self._title, layers)
        self.layers_added.emit(layers)

    def _on_storage_error(self, message: str) -> None:
        if self._request.is_small:
            remedy = tr("Its layers are only in memory: make them permanent to keep them.")
        else:
            remedy = tr("What the run wrote is in {directory}.").format(directory=self.path.parent)
        parts = (self.error_message, tr("The result could not be stored."), message, remedy)
        self.error_message = " ".join(filter(None, parts))
        self.finished.emit()


class _LayerSnapshot:
    """A layer's current features, which another thread may read. Creating a layer takes far longer than this."""

    def __init__(self, layer: QgsVectorLayer) -> None:
        self._source = QgsVectorLayerFeatureSource(layer)
        self._definition = (layer.name(), layer.fields(), layer.wkbType(), layer.crs())

    def create_layer(self) -> QgsVectorLayer:
        layer = QgsMemoryProviderUtils.createMemoryLayer(*self._definition)
        layer.dataProvider().addFeatures(list(self._source.getFeatures()))
        return layer


@contextmanager
def _suspend_painting(view: QgsLayerTreeView) -> Iterator[None]:
    """QGIS repaints the whole layer tree each time that a memory layer gains or loses its indicator."""
    view.setUpdatesEnabled(False)
    try:
        yield
    finally:
        view.setUpdatesEnabled(True)
