"""The Coverage menu: one click for a gazetteer's areas, and Processing's dialog for the user's own."""

from __future__ import annotations

from collections import Counter
from pathlib import Path

from qgis.core import Qgis, QgsProcessingOutputLayerDefinition, QgsProject
from qgis.PyQt.QtCore import QUrl, pyqtSignal
from qgis.PyQt.QtGui import QDesktopServices
from qgis.PyQt.QtWidgets import QMenu, QPushButton

from ...algorithms import Values
from ...bridge.layer_export import open_unstyled
from ...bridge.translation import tr
from ...engine.core.errors import PlacelensError
from ..common.algorithm_runner import AlgorithmRun, open_algorithm_dialog
from ..common.widgets import MessageBar
from ..results.coverage_tables import create_coverage_destination, list_coverage_layers
from ..results.gazetteer_areas import AreaSet, export_area_set, list_area_sets
from ..results.result import Result, create_unique_path, get_results_directory
from .controller import ReviewController
from .street_prompt import find_covering_gazetteers


class CoverageButton(QPushButton):
    run_requested = pyqtSignal(str, object, str, object)
    """The arguments of `RunPanel.run_algorithm`."""
    layer_added = pyqtSignal(object)

    def __init__(self, controller: ReviewController, message_bar: MessageBar) -> None:
        super().__init__(tr("Coverage"))
        self._controller, self._message_bar = controller, message_bar
        self._report_paths: dict[Path | None, str] = {}
        self.setToolTip(tr("Count the documents in each area, and find the least covered"))
        self.setMenu(QMenu(self))
        self.menu().aboutToShow.connect(self._fill_menu)

    def _fill_menu(self) -> None:
        menu = self.menu()
        menu.clear()
        for area_set in self._list_area_sets():
            action = menu.addAction(f"{area_set.title} ({area_set.area_count:,})".replace("&", "&&"))
            action.triggered.connect(lambda _, area_set=area_set: self._measure_coverage(area_set))
        menu.addSeparator()
        menu.addAction(tr("Your own areas, and all options…")).triggered.connect(self._open_dialog)
        if report_path := self._report_paths.get(self._controller.path):
            action = menu.addAction(tr("Open the last report"))
            action.triggered.connect(lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(report_path)))

    def _list_area_sets(self) -> list[AreaSet]:
        self._controller.wait_for_edit()
        if (session := self._controller.session) is None:
            return []
        regions = [entry.region[:2] for entry in session.store.index.list_mentions() if any(entry.region[:1])]
        country = _find_most_common([country for country, _ in regions])
        admin1 = _find_most_common([admin1 for name, admin1 in regions if name == country and admin1])
        return list_area_sets(find_covering_gazetteers(session.store.index), country, admin1)

    def _measure_coverage(self, area_set: AreaSet) -> None:
        if (result := self._controller.get_result()) is None:
            return
        try:
            parameters = _create_parameters(result, area_set.title)
            parameters.update(AREAS=str(export_area_set(area_set)), NAME_FIELD="name")
        except (PlacelensError, OSError) as error:
            self._message_bar.show_error(str(error))
            return
        self.run_requested.emit(
            "coverage", parameters, tr("Measuring coverage"), lambda run: self._on_measured(run, area_set, result.path)
        )

    def _on_measured(self, run: AlgorithmRun, area_set: AreaSet, result_path: Path) -> None:
        result, values = self._controller.get_result(), run.results or {}
        if result and result.path == result_path:
            _hide_layers(_list_shaded_layer_ids(result))
        for source, details in run.context.layersToLoadOnCompletion().items():
            layer = QgsProject.instance().addMapLayer(open_unstyled(source, details.name))
            details.postProcessor().postProcessLayer(layer, run.context, run.feedback)
            self.layer_added.emit(layer)
        self._report_paths[result_path] = values["REPORT"]
        message = tr(
            "Areas without a document: {UNCOVERED_COUNT:,} of {area_count:,}. Mentions: {COUNTED:,} counted, "
            "{TOO_COARSE:,} too coarse, {OUTSIDE:,} outside, {LEFT_OUT:,} left out. "
            "The Coverage menu opens the report, which says why."
        )
        self._message_bar.show_message(
            message.format(area_count=area_set.area_count, **values), Qgis.MessageLevel.Success
        )

    def _open_dialog(self) -> None:
        if (result := self._controller.get_result()) is None:
            return
        shaded_layer_ids = _list_shaded_layer_ids(result)
        if values := open_algorithm_dialog("coverage", _create_parameters(result, "")):
            _hide_layers(shaded_layer_ids)
            self._report_paths[result.path] = values.get("REPORT") or ""


def _find_most_common(names: list[str]) -> str:
    return Counter(names).most_common(1)[0][0] if names else ""


def _create_parameters(result: Result, areas_title: str) -> Values:
    """The inputs are the project's layers, so the filter applies."""
    inputs = {output: layer for output, layer in result.layers.items() if output in ("POINTS", "POLYGONS")}
    report_path = create_unique_path(get_results_directory(), "coverage", "html")
    report_path.parent.mkdir(parents=True, exist_ok=True)
    output = QgsProcessingOutputLayerDefinition(create_coverage_destination(result.path), QgsProject.instance())
    title = tr("Coverage (filtered)") if any(layer.subsetString() for layer in inputs.values()) else tr("Coverage")
    output.destinationName = f"{title}: {areas_title}" if areas_title else title
    return {**{name: layer.id() for name, layer in inputs.items()}, "OUTPUT": output, "REPORT": str(report_path)}


def _list_shaded_layer_ids(result: Result) -> list[str]:
    """Return the ids of the layers whose fills would show through a new coverage layer."""
    layers = [*list_coverage_layers(result.path).values(), result.layers.get("POLYGONS")]
    return [layer.id() for layer in layers if layer is not None]


def _hide_layers(layer_ids: list[str]) -> None:
    for node in map(QgsProject.instance().layerTreeRoot().findLayer, layer_ids):
        if node is not None:
            node.setItemVisibilityChecked(False)
            node.setExpanded(False)
