"""Shows the set-up panel on first use, and afterwards the input pages, the options and the run button."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from qgis.core import Qgis
from qgis.gui import QgsLayerTreeView, QgsMapCanvas
from qgis.PyQt.QtCore import Qt, pyqtSignal
from qgis.PyQt.QtWidgets import QButtonGroup, QSizePolicy, QStackedWidget, QToolButton, QWidget

from ...algorithms import Values
from ...bridge import environment
from ...bridge.translation import tr
from ...engine.core.errors import PlacelensError
from ..common.algorithm_runner import AlgorithmRun
from ..common.download_prompt import DownloadRequest
from ..common.gazetteer_library import list_enabled_paths
from ..common.preferences import read_setting, write_setting
from ..common.widgets import MessageBar, create_button, create_hbox, create_vbox, get_icon, set_bold
from . import sample
from .input_pages import FilesPage, TextPage
from .layer_page import LayerPage
from .library_panel import LibraryPanel, create_library_path
from .mapping_task import MappingTask
from .options import OptionsPanel
from .progress import ProgressPanel
from .request import Request, create_files_request
from .run_notes import format_run_notes
from .services import request_consent
from .setup_panel import SetupPanel


class RunPanel(QWidget):
    running_changed = pyqtSignal(bool)
    layers_added = pyqtSignal(object)
    sample_streets_used = pyqtSignal()
    result_stored = pyqtSignal(object, str)
    """The path of the GeoPackage, and the notes on the run."""

    def __init__(self, canvas: QgsMapCanvas, layer_tree_view: QgsLayerTreeView, message_bar: MessageBar) -> None:
        super().__init__()
        self._layer_tree_view, self._message_bar = layer_tree_view, message_bar
        self._run: AlgorithmRun | None = None
        self._mapping: MappingTask | None = None
        self._requests: dict[Path | None, Request] = {}

        self.setup_panel, self.progress = SetupPanel(), ProgressPanel()
        self.text_page, self.files_page, self.layer_page = TextPage(), FilesPage(), LayerPage()
        self.options, self.library = OptionsPanel(canvas), LibraryPanel(canvas, message_bar)
        self.run_button = set_bold(create_button(tr("Map it"), self.map_input, "mActionStart"))
        self.sample_button = create_button(tr("Try the sample"), self.map_sample)
        self._pages, self._page_buttons = QStackedWidget(), QButtonGroup(self)
        self._form = QWidget()
        buttons = create_hbox(self.run_button, self.sample_button)
        self._form.setLayout(create_vbox(create_hbox(*self._create_page_buttons()), self._pages, buttons))
        # The dock places `progress` where its appearance moves no button.
        self.setLayout(create_vbox(self.setup_panel, self._form, self.library, self.options))

        self.setup_panel.setup_requested.connect(self._start_setup)
        self.options.repair_button.clicked.connect(self._start_setup)
        self.library.download_prompt.confirmed.connect(self.download_gazetteer)
        self.progress.canceled.connect(self.cancel)
        self.select_page(self._pages.widget(read_setting("input", 0)) or self.text_page)
        self.refresh()

    @property
    def is_running(self) -> bool:
        return self._run is not None

    def refresh(self) -> None:
        is_ready = environment.is_ready()
        self.setup_panel.setVisible(not is_ready)
        self._form.setVisible(is_ready)
        self.options.setVisible(is_ready)
        self.library.setVisible(is_ready)
        for button in (self.run_button, self.sample_button, self.setup_panel.setup_button, self.options.repair_button):
            button.setEnabled(not self.is_running)
        self.running_changed.emit(self.is_running)

    def select_page(self, page: QWidget) -> None:
        self._pages.setCurrentWidget(page)
        self._page_buttons.button(self._pages.currentIndex()).setChecked(True)
        self.options.set_table_options_visible(page is self.files_page)
        write_setting("input", self._pages.currentIndex())

    def map_input(self) -> None:
        try:
            self._start_mapping(self._pages.currentWidget().create_request())
        except PlacelensError as error:
            self._message_bar.show_warning(str(error))

    def map_sample(self) -> None:
        request = create_files_request([sample.STORIES_DIRECTORY], tr("Sample stories"))
        if not sample.needs_sample_gazetteer():
            self._start_mapping(request, is_sample=True)
        elif (path := sample.get_sample_gazetteer_path()).exists():
            request.parameters["GAZETTEER"] = [*list_enabled_paths(), str(path)]
            self._start_mapping(request, is_sample=True)
        else:
            parameters = sample.create_build_parameters(path)
            self.run_algorithm("buildgazetteer", parameters, tr("Preparing the sample"), lambda _: self.map_sample())

    def run_algorithm(
        self, name: str, parameters: Values, stage: str, on_success: Callable[[AlgorithmRun], object]
    ) -> None:
        """Run an algorithm with the panel's progress bar, and show its error if it fails."""
        if self.is_running:
            self._message_bar.show_warning(tr("Wait for the current run to finish, or cancel it."))
            return
        run = AlgorithmRun(name, parameters)

        def on_finished() -> None:
            self._finish_run()
            if run.results is not None:
                on_success(run)
            elif error_message := run.get_error_message():
                self._message_bar.show_error(error_message)

        run.finished.connect(on_finished)
        self.progress.start_stage(stage)
        self._start_run(run)

    def download_gazetteer(self, request: DownloadRequest, on_success: Callable[[], object] = lambda: None) -> None:
        def add_to_library(run: AlgorithmRun) -> None:
            self.library.add_gazetteer(Path(run.parameters["OUTPUT"]))
            self.library.name_box.clear()
            message = tr("The gazetteer of {title} is ready, and applies to every later run.")
            self._message_bar.show_message(message.format(title=request.title), Qgis.MessageLevel.Success)
            on_success()

        parameters = {**request.parameters, "OUTPUT": str(create_library_path(request.title))}
        stage = tr("Getting the data of {title}").format(title=request.title)
        self.run_algorithm(request.algorithm, parameters, stage, add_to_library)

    def repeat_request(self, result_path: Path | None) -> bool:
        """Map the input of a result of this session again, as a new result. Return whether it is known."""
        if request := self._requests.get(result_path):
            self._start_mapping(request)
        return request is not None

    def cancel(self) -> None:
        if self._run:
            self._run.cancel()

    def finish_storing(self) -> None:
        if self._mapping:
            self._mapping.finish_storing()

    def unload(self) -> None:
        self.finish_storing()
        if self._run:
            self._run.cancel_and_wait()

    def _create_page_buttons(self) -> list[QToolButton]:
        pages = [
            (self.text_page, tr("Text"), "mActionEditPaste"),
            (self.files_page, tr("Files"), "mIconFolder"),
            (self.layer_page, tr("Layer"), "mIconTableLayer"),
        ]
        for page, title, icon_name in pages:
            button = QToolButton(self)
            button.setText(title)
            button.setIcon(get_icon(icon_name))
            button.setCheckable(True)
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            button.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
            button.clicked.connect(lambda _, page=page: self.select_page(page))
            self._page_buttons.addButton(button, self._pages.addWidget(page))
        return self._page_buttons.buttons()

    def _start_setup(self) -> None:
        message = tr("Ready. Try the sample, or give it your own text.")
        self.run_algorithm(
            "setup",
            self.setup_panel.get_parameters(),
            tr("Setting up"),
            lambda _: self._message_bar.show_message(message, Qgis.MessageLevel.Success),
        )

    def _start_mapping(self, request: Request, is_sample: bool = False) -> None:
        options = self.options.get_values(request.algorithm)
        if is_sample:
            # An area or a service that was chosen for the user's own text does not apply to the sample.
            options = {name: options.get(name) for name in ("GAZETTEER", "CORRECTIONS")}
        if not request_consent(self, options):
            return
        self._mapping = mapping = MappingTask(request, {**options, "ACCEPT_TERMS": True}, self._layer_tree_view)
        mapping.storing_started.connect(lambda: self.progress.start_stage(tr("Storing the result"), can_cancel=False))
        mapping.layers_added.connect(self.layers_added)
        if is_sample and "GAZETTEER" in request.parameters:
            mapping.layers_added.connect(lambda: self.sample_streets_used.emit())
        mapping.finished.connect(lambda: self._on_mapping_finished(request))
        self.progress.start_stage(tr("Mapping"), is_linear=True)
        self._start_run(mapping.run)

    def _on_mapping_finished(self, request: Request) -> None:
        if (mapping := self._mapping) is None:
            return
        partial_note = tr("What it had finished is on the map, marked as incomplete.") if mapping.is_stored else ""
        if mapping.error_message:
            self._message_bar.show_error(f"{mapping.error_message} {partial_note}")
        elif mapping.run.results is None:
            self._message_bar.show_message(" ".join((tr("The run was cancelled."), partial_note)))
        elif warnings := mapping.run.feedback.errors + mapping.run.feedback.warnings:
            self._message_bar.show_warning("\n".join(warnings))
        self._finish_run()
        if mapping.is_stored:
            self._requests[mapping.path] = request
            self.result_stored.emit(mapping.path, format_run_notes(mapping.run, request.note))

    def _start_run(self, run: AlgorithmRun) -> None:
        self._run = run
        self._message_bar.hide()
        run.feedback.progressChanged.connect(self.progress.set_percent)
        run.feedback.stage_changed.connect(self.progress.set_stage)
        self.refresh()
        run.start()

    def _finish_run(self) -> None:
        self._run = self._mapping = None
        self.progress.hide()
        self.refresh()
