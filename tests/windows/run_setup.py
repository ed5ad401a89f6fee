"""Runs set-up and one job as QGIS would, then prints the engine's interpreter: python run_setup.py WHEEL_DIRECTORY"""

import sys

from qgis.core import QgsProcessingFeedback

from placelens.bridge import environment
from placelens.bridge.installation import Installer
from placelens.bridge.worker_client import run_job, stop_workers


class IncrementalInstaller(Installer):
    """Updates the environment of earlier requirements, if any: a full installation takes minutes under Wine."""

    def _build_environment(self):
        markers = environment.list_ready_markers()
        directory = self._get_directory(f"{sys.version_info.major}.{sys.version_info.minor}")
        if not markers or directory.exists():
            return super()._build_environment()
        markers[0].unlink()
        markers[0].parent.rename(directory)
        self._install_packages(directory)
        (directory / environment.READY_MARKER_NAME).write_text(self._count_intact_packages(directory), encoding="ascii")
        return directory


if __name__ == "__main__":
    IncrementalInstaller(QgsProcessingFeedback(), before_replacing=stop_workers, wheel_directory=sys.argv[1]).install()
    print(*run_job("self_check", {}))
    print(environment.get_engine_python())
