"""The button that downloads a gazetteer. Its first click fetches the size and terms, and its second confirms."""

from __future__ import annotations

from typing import NamedTuple

from qgis.PyQt.QtCore import pyqtSignal
from qgis.PyQt.QtWidgets import QSizePolicy, QWidget

from ...algorithms import Values
from ...bridge.translation import tr
from ...bridge.worker_client import run_job
from ...engine.core.download_plan import DownloadPlan
from .preferences import read_setting
from .tasks import Task
from .widgets import create_button, create_label, create_vbox, format_tooltip

SERVER_SETTINGS_GROUP = "download_servers"
SERVER_PARAMETERS = {"downloadregion": ("INDEX_URL", "TIGER_URL"), "downloadplaces": ("GEONAMES_URL",)}


class DownloadRequest(NamedTuple):
    title: str
    algorithm: str
    parameters: Values
    plan_options: Values
    """The options of the job that plans the download."""

    def add_servers(self) -> DownloadRequest:
        """Return the request with the server URLs that the user has set."""
        settings = {name: read_setting(f"{SERVER_SETTINGS_GROUP}/{name}") for name in SERVER_PARAMETERS[self.algorithm]}
        urls = {name: url for name, url in settings.items() if url}
        options = {name.lower(): url for name, url in urls.items()}
        return self._replace(parameters={**self.parameters, **urls}, plan_options={**self.plan_options, **options})


def create_region_request(place_name: str) -> DownloadRequest:
    title = place_name.partition(",")[0].strip()
    return DownloadRequest(title, "downloadregion", {"PLACE": place_name}, {"place": place_name})


class DownloadPrompt(QWidget):
    """Fetching the size reveals the region to the servers, so nothing is requested before the first click."""

    confirmed = pyqtSignal(object)

    def __init__(self) -> None:
        super().__init__()
        self.button, self.label = create_button("", self._on_clicked, "mIconLineLayer"), create_label()
        self.button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setLayout(create_vbox(self.button, self.label))
        self._request: DownloadRequest | None = None
        self._plan: DownloadPlan | None = None
        self._task: Task | None = None
        self.hide()

    @property
    def is_planning(self) -> bool:
        return self._task is not None

    def set_request(self, request: DownloadRequest | None) -> None:
        if request == self._request:
            return
        if self._task:
            self._task.discard_result()
        self._request, self._plan, self._task = request, None, None
        self._update_widgets("")

    def _on_clicked(self) -> None:
        if self._request is None or self._task:
            return
        request = self._request.add_servers()
        if self._plan:
            self.confirmed.emit(request)
            return
        job = "plan_region" if request.algorithm == "downloadregion" else "plan_places"
        self._task = Task(
            tr("Looking up the size of the download"),
            lambda feedback: DownloadPlan.from_json(*run_job(job, request.plan_options, (), feedback)),
            self._on_planned,
            self._on_planning_failed,
        )
        self._update_widgets(tr("Looking up the size…"))

    def _on_planned(self, plan: DownloadPlan) -> None:
        self._plan, self._task = plan, None
        message = tr("Click again to download the data of {name}. No text is sent. {terms}")
        self._update_widgets(message.format(name=plan.name, terms=plan.terms))

    def _on_planning_failed(self, message: str) -> None:
        self._task = None
        self._update_widgets(message)

    def _update_widgets(self, message: str) -> None:
        self.setVisible(self._request is not None)
        self.label.setText(message)
        self.label.setVisible(bool(message))
        if self._request is None:
            return
        is_region = self._request.algorithm == "downloadregion"
        template = tr("Get streets for {title}") if is_region else tr("Get all places of {title}")
        text = template.format(title=self._request.title) + (f" ({self._plan.format_size()})" if self._plan else "…")
        self.button.setText(text.replace("&", "&&"))
        tooltip = "\n".join(self._plan.describe()) if self._plan else tr("Shows the size and terms before downloading")
        self.button.setToolTip(format_tooltip(tooltip))
