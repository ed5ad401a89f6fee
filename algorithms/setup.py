"""placelens:setup"""

from __future__ import annotations

from qgis.core import (
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingOutputString,
    QgsProcessingParameterFile,
)

from ..bridge import environment
from ..bridge.translation import tr
from ..bridge.worker_client import run_job, stop_workers
from . import Values
from .common.base import Algorithm, Group
from .parameters.options import add_advanced_parameter, get_input_path


class Setup(Algorithm):
    toolbox_group = Group.PREPARATION

    def displayName(self) -> str:
        return tr("Set up the engine")

    def shortHelpString(self) -> str:
        return tr(
            "<p>Run this once. It downloads the engine's Python packages (570 MB installed) into a private "
            "environment in the data directory, through QGIS's proxy if one is set. QGIS's own packages are not "
            "touched. It is safe to cancel and to repeat, and it repairs a damaged environment.</p>"
            "<p>On a closed network, give a folder of wheels made elsewhere with "
            "<code>pip download -r requirements.txt</code>; that file is in the plugin's folder.</p>"
        )

    def initAlgorithm(self, configuration: Values | None = None) -> None:
        add_advanced_parameter(
            self, QgsProcessingParameterFile("PYTHON", tr("Python interpreter to build on"), optional=True)
        )
        add_advanced_parameter(
            self,
            QgsProcessingParameterFile(
                "WHEELS",
                tr("Folder of wheels, in place of a download"),
                QgsProcessingParameterFile.Behavior.Folder,
                optional=True,
            ),
        )
        self.addOutput(QgsProcessingOutputString("ENGINE_PYTHON", tr("The engine's interpreter")))

    def execute(self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback) -> Values:
        if not environment.get_configured_python():
            from ..bridge.installation import Installer

            python, wheels = (get_input_path(self, parameters, name, context) for name in ("PYTHON", "WHEELS"))
            Installer(feedback, python_path=python, wheel_directory=wheels, before_replacing=stop_workers).install()
        feedback.setProgressText(tr("Trying the engine"))
        for _ in run_job("self_check", {}, (), feedback):
            pass
        feedback.setProgress(100)
        feedback.pushInfo(tr("The engine is ready."))
        return {"ENGINE_PYTHON": str(environment.get_engine_python())}
