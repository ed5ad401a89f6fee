"""The Save menu. A GeoPackage holds the whole result; every other format holds the rows that match the filter."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

from qgis.core import Qgis, QgsProject
from qgis.PyQt.QtCore import pyqtSignal
from qgis.PyQt.QtWidgets import QMenu, QPushButton

from ...bridge.styles import get_layer_titles
from ...bridge.translation import tr
from ...engine.core.errors import PlacelensError
from ...engine.core.output_paths import check_output_paths
from ..common.widgets import MessageBar, get_icon, prompt_save_path
from ..results.coverage_tables import list_coverage_layers
from ..results.export import export_geojson, filter_tables, prepare_geopackage_export
from ..results.format_export import export_kml, export_workbook
from ..results.layer_filter import RowFilter
from ..results.result import Layers, build_file_stem, open_tables, set_data_sources
from .controller import ReviewController
from .street_prompt import find_covering_gazetteers


class SaveButton(QPushButton):
    moved = pyqtSignal(object)
    """The path of the GeoPackage that the result's layers now read from."""
    run_requested = pyqtSignal(str, object, str, object)
    """The arguments of `RunPanel.run_algorithm`."""

    def __init__(self, controller: ReviewController, message_bar: MessageBar) -> None:
        super().__init__(tr("Save"))
        self._controller, self._message_bar = controller, message_bar
        self.row_filter: RowFilter | None = None
        menu = QMenu(self)
        title = tr("The whole result, with its styles, as a GeoPackage…")
        self._add_action(menu, title, ".gpkg", "GeoPackage", self.save_as)
        menu.actions()[0].setIcon(get_icon("mGeoPackage"))
        menu.addSeparator()
        self._filter_note = menu.addAction(tr("Only what matches the filter:"))
        self._filter_note.setEnabled(False)
        self._add_action(menu, tr("Web map for a browser…"), ".html", "HTML", self.export_web_map)
        self._add_action(menu, tr("Excel workbook…"), ".xlsx", "Excel", self.export_workbook)
        self._add_action(menu, tr("KML for Google Earth…"), ".kml", "KML", self.export_kml)
        geojson_menu = menu.addMenu("GeoJSON")
        for output, title in get_layer_titles().items():
            export = partial(self.export_geojson, output)
            self._add_action(geojson_menu, f"{title}…", f"-{output.lower()}.geojson", "GeoJSON", export)
        menu.aboutToShow.connect(lambda: self._filter_note.setVisible(self.row_filter is not None))
        self.setMenu(menu)

    def save_as(self, path: Path) -> None:
        """The project's layers then read from the new file, which later corrections modify."""
        if (result := self._controller.get_result()) is None:
            return
        try:
            copy = prepare_geopackage_export(result, path)
        except PlacelensError as error:
            self._message_bar.show_warning(str(error))
            return

        def on_saved(_: object) -> None:
            if saved := self._controller.get_result():
                set_data_sources({**saved.layers, **list_coverage_layers(saved.path)}, path)
                QgsProject.instance().setDirty()
                self.moved.emit(path)
            self._report_saved(path, None)

        self._controller.run_in_background(tr("Saving the result"), lambda _: copy(), on_saved)

    def export_geojson(self, output: str, path: Path) -> None:
        self._export_tables([output], path, lambda tables: export_geojson(tables[output], path))

    def export_workbook(self, path: Path) -> None:
        outputs = ["POINTS", "UNMATCHED", "DOCUMENTS", "POLYGONS", "LINES"]
        self._export_tables(outputs, path, lambda tables: export_workbook(tables, path))

    def export_kml(self, path: Path) -> None:
        self._export_tables(["POINTS", "LINES", "POLYGONS"], path, lambda tables: export_kml(tables, path))

    def export_web_map(self, path: Path) -> None:
        self._controller.wait_for_edit()
        session, result, row_filter = self._controller.session, self._controller.get_result(), self.row_filter
        if session is None or result is None:
            return
        gazetteers = find_covering_gazetteers(session.store.index)
        tables = {
            name: item for name, item in open_tables(result.path).items() if name in ("POINTS", "LINES", "POLYGONS")
        }
        parameters = {**filter_tables(tables, row_filter), "TITLE": result.title, "OUTPUT": str(path)}
        parameters["GAZETTEER"] = str(gazetteers[0].path) if gazetteers else None
        self.run_requested.emit(
            "webmap", parameters, tr("Writing the web map"), lambda _: self._report_saved(path, row_filter)
        )

    def _export_tables(self, outputs: list[str], path: Path, write: Callable[[Layers], int | None]) -> None:
        """`write` runs in the background, and may return a number of truncated cells."""
        source, row_filter = self._controller.path or Path(), self.row_filter

        def export(_: object) -> int | None:
            check_output_paths([(tr("The export"), path)], [(source.name, source)])
            tables = open_tables(source)
            if not (requested := {output: tables[output] for output in outputs if output in tables}):
                raise PlacelensError(tr("This incomplete result has no such rows."))
            return write(filter_tables(requested, row_filter))

        self._controller.run_in_background(tr("Exporting"), export, partial(self._report_saved, path, row_filter))

    def _add_action(self, menu: QMenu, title: str, ending: str, format_name: str, save: Callable[[Path], None]) -> None:
        def prompt_and_save() -> None:
            result = self._controller.get_result()
            default_path = Path(build_file_stem(result.title if result else "") + ending)
            if path := prompt_save_path(
                self, tr("Save as {format}").format(format=format_name), default_path, format_name
            ):
                save(path)

        menu.addAction(title).triggered.connect(lambda: prompt_and_save())

    def _report_saved(self, path: Path, row_filter: RowFilter | None, truncated_count: int | None = None) -> None:
        template = tr("Saved what matches the filter to {file}") if row_filter else tr("Saved to {file}")
        message = template.format(file=path)
        if truncated_count:
            note = tr("Texts cut to the 32,767 characters that a cell holds: {count:,}.").format(count=truncated_count)
            self._message_bar.show_warning(f"{message}\n{note}")
        else:
            self._message_bar.show_message(message, Qgis.MessageLevel.Success)
