"""Set-up, on a minimal package in a local wheel directory. The `plugin` fixture covers the real requirements."""

import os
import subprocess
import threading
import time
import zipfile
from functools import partial

import pytest
from qgis.core import QgsNetworkAccessManager, QgsProcessingException, QgsSettings

from placelens.bridge import environment, interpreters, virtual_environments
from placelens.bridge.installation import MAX_UNUSED_SECONDS, Installer
from placelens.bridge.processes import CanceledError, build_child_environment
from placelens.engine.core.errors import InstallationError


def write_wheel(directory, version):
    info = f"tiny-{version}.dist-info"
    module = f"VERSION = '{version}'\n"
    with zipfile.ZipFile(directory / f"tiny-{version}-py3-none-any.whl", "w") as wheel:
        wheel.writestr("tiny.py", module)
        wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: tiny\nVersion: {version}\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{info}/RECORD", f"tiny.py,,{len(module)}\n")


def get_installed_version(directory):
    command = [environment.get_python_path(directory), "-B", "-c", "import tiny; print(tiny.VERSION)"]
    return subprocess.check_output(command, env=build_child_environment(), text=True).strip()


@pytest.fixture
def empty_data_directory(qgis_app, tmp_path, monkeypatch):
    monkeypatch.setenv("PLACELENS_HOME", str(tmp_path / "my hôme"))
    monkeypatch.delenv("PLACELENS_PYTHON", raising=False)


@pytest.fixture
def requirements(empty_data_directory, tmp_path):
    write_wheel(tmp_path, "1.0")
    path = tmp_path / "requirements.txt"
    path.write_text("tiny==1.0\n")
    return path


@pytest.fixture
def create_installer(requirements):
    options = {"wheel_directory": str(requirements.parent), "requirements_path": requirements}
    return partial(Installer, before_replacing=lambda: None, **options)


def test_run_before_setup_names_the_setup_algorithm(plugin, empty_data_directory, run_algorithm, create_table):
    with pytest.raises(QgsProcessingException, match=r"not set up yet.*placelens:setup"):
        run_algorithm("maplayer", INPUT=create_table(text=["Cardiff"]), FIELDS=["text"])


def test_repeated_setup_installs_nothing(run_algorithm, log):
    run_algorithm("setup")
    assert log.lines[0] == "The engine is ready."


def test_install_is_idempotent_isolated_and_repairs_truncated_file(create_installer, log):
    directory = create_installer(log).install()
    marker_mtime = (directory / environment.READY_MARKER_NAME).stat().st_mtime_ns
    assert create_installer(log).install() == directory
    assert (directory / environment.READY_MARKER_NAME).stat().st_mtime_ns == marker_mtime
    with pytest.raises(ImportError):
        import tiny  # noqa: F401

    next(directory.rglob("tiny.py")).write_text("VERS")
    assert get_installed_version(create_installer(log).install()) == "1.0"
    assert "damaged" in log.text


def test_canceled_install_is_not_ready_and_concurrent_installs_share_environment(create_installer, requirements, log):
    log.progressChanged.connect(log.cancel)
    with pytest.raises(CanceledError):
        create_installer(log).install()
    assert environment.find_ready_environment(requirements) is None

    logs, directories = [type(log)(), type(log)()], []
    threads = [
        threading.Thread(target=lambda item=item: directories.append(create_installer(item).install())) for item in logs
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert directories == [environment.find_ready_environment(requirements)] * 2
    assert sum("Building on" in item.text for item in logs) == 1


def test_changed_requirements_need_setup_and_failure_keeps_old_environment(create_installer, requirements, log):
    old_directory = create_installer(log).install()
    with pytest.raises(InstallationError, match="another version of Placelens"):
        environment.get_engine_python()

    requirements.write_text("tiny==2.0\n")
    with pytest.raises(InstallationError, match=r"(?s)folder of wheels is complete.*tiny==2.0"):
        create_installer(log).install()
    assert environment.find_ready_environment(requirements) is None
    assert get_installed_version(old_directory) == "1.0"


def test_error_names_unusable_interpreter(create_installer, requirements, log):
    with pytest.raises(InstallationError, match=r"requirements\.txt is not suitable"):
        create_installer(log, python_path=str(requirements)).install()


def test_install_skips_interpreter_whose_environment_fails_probe(create_installer, log, tmp_path, monkeypatch):
    working_python = next(interpreters.find_interpreters())
    broken_python = tmp_path / "python"
    # It passes the probe itself, but its environments cannot import sqlite3.
    broken_python.write_text(
        f'#!/bin/sh\n"{working_python}" "$@" || exit\n[ "$2" = venv ] || exit 0\n'
        'cd "$4"/lib/*/site-packages && echo "import sys; sys.modules[\'sqlite3\'] = None" > broken.pth\n'
    )
    broken_python.chmod(0o755)
    monkeypatch.setattr(virtual_environments, "find_interpreters", lambda: [broken_python, working_python])
    assert get_installed_version(create_installer(log).install()) == "1.0"
    assert f"{broken_python} is not suitable: ModuleNotFoundError: import of sqlite3" in log.text
    assert f"Building on {working_python}" in log.text


def test_install_removes_only_long_unused_environments(create_installer, log):
    markers = {}
    for name, unused_seconds in (("py3.11-old", MAX_UNUSED_SECONDS + 60), ("py3.11-recent", MAX_UNUSED_SECONDS - 600)):
        markers[name] = environment.get_environments_directory() / name / environment.READY_MARKER_NAME
        markers[name].parent.mkdir(parents=True)
        markers[name].touch()
        os.utime(markers[name], (time.time() - unused_seconds,) * 2)
    directory = create_installer(log).install()
    assert {path.name for path in directory.parent.iterdir()} == {directory.name, "py3.11-recent"}


@pytest.mark.parametrize(("processor", "darwin_version", "macos_version"), [("arm64", 23, 14), ("x86_64", 22, 13)])
def test_old_macos_is_told_the_required_version(
    create_installer, log, monkeypatch, processor, darwin_version, macos_version
):
    monkeypatch.setattr("platform.system", lambda: "Darwin")
    monkeypatch.setattr("platform.machine", lambda: processor)
    monkeypatch.setattr("platform.release", lambda: f"{darwin_version}.0.0")
    interpreters.check_macos_version()
    monkeypatch.setattr("platform.release", lambda: f"{darwin_version - 1}.6.0")
    with pytest.raises(InstallationError, match=f"needs macOS {macos_version} or later"):
        create_installer(log).install()


def test_child_environment_has_proxy_and_no_qgis_python_variables(qgis_app, monkeypatch):
    monkeypatch.setenv("PYTHONHOME", "/qgis")
    proxy = {"Enabled": True, "Type": "HttpProxy", "Host": "127.0.0.1", "Port": "3128", "User": "a b", "Password": "@"}
    settings, manager = QgsSettings(), QgsNetworkAccessManager.instance()
    for key, value in proxy.items():
        settings.setValue(f"proxy/proxy{key}", value)
    try:
        manager.setupDefaultProxyAndCache()
        variables = build_child_environment()
    finally:
        settings.remove("proxy")
        manager.setupDefaultProxyAndCache()
    assert variables["HTTPS_PROXY"] == "http://a%20b:%40@127.0.0.1:3128"
    assert "PYTHONHOME" not in variables
    assert "PYTHONPATH" not in variables
