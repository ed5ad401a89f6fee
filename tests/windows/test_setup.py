import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from qgis.core import QgsProcessingFeedback

from placelens.bridge import environment
from placelens.bridge.installation import Installer
from placelens.bridge.interpreters import UnusableInterpreterError, probe_interpreter
from placelens.bridge.worker_client import run_job, stop_workers
from placelens.engine.core.paths import get_data_directory


def test_setup_adds_the_osgeo4w_libraries_that_a_plain_venv_lacks(tmp_path, monkeypatch):
    feedback = QgsProcessingFeedback()
    subprocess.run([Path(sys.base_prefix, "python.exe"), "-m", "venv", "--without-pip", tmp_path / "plain"], check=True)
    with pytest.raises(UnusableInterpreterError, match="DLL load failed"):
        probe_interpreter(environment.get_python_path(tmp_path / "plain"), feedback)

    monkeypatch.setenv("PLACELENS_HOME", str(tmp_path))
    (tmp_path / "requirements.txt").write_text("pip")
    options = {"wheel_directory": str(tmp_path), "requirements_path": tmp_path / "requirements.txt"}
    directory = Installer(feedback, before_replacing=stop_workers, **options).install()
    assert environment.read_base_directory(directory) == Path(sys.base_prefix)
    subprocess.run([environment.get_python_path(directory), "-c", "import sqlite3, ssl"], check=True)


def test_environment_is_not_ready_after_its_base_interpreter_is_removed(tmp_path, monkeypatch):
    directory = tmp_path / "environments" / Path(sys.prefix).name
    (directory / "Scripts").mkdir(parents=True)
    for name in ("Scripts/python.exe", "pyvenv.cfg", environment.READY_MARKER_NAME):
        shutil.copy(Path(sys.prefix, name), directory / name)
    monkeypatch.setenv("PLACELENS_HOME", str(tmp_path))
    assert environment.is_ready()
    (directory / "pyvenv.cfg").write_text(f"home = {tmp_path / 'QGIS 3.40.1'}\n", encoding="utf-8")
    assert not environment.is_ready()


def test_worker_runs_with_data_directory_in(unusual_directory, monkeypatch):
    # Decompressing the world gazetteer again would take most of the test's time.
    shutil.copytree(get_data_directory() / "world", unusual_directory / "world")
    monkeypatch.setenv("PLACELENS_HOME", str(unusual_directory))
    monkeypatch.setenv("PLACELENS_PYTHON", sys.executable)
    try:
        [result] = run_job("self_check", {})
    finally:
        stop_workers()
    assert "Lisbon" in result["place"]
