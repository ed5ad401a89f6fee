"""Installs the plugin in a temporary directory, and times one call through each interface."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Mapping
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any

from placelens.engine.core.output_schema import COLUMNS
from placelens.tools.build_zip import CHECKOUT_DIRECTORY, list_shipped_files

from .inputs import Inputs
from .timing import Command, Timing, time_command

RELEASE_COMMIT = "ef2f3ce"
_PLUGINS_DIRECTORY = "profiles/default/python/plugins"
_QGIS_VARIABLE_PREFIXES = ("GDAL_", "PROJ_", "QGIS_", "QT_")
_OUTPUT_TAIL_CHARACTERS = 3000


class Workspace:
    """No run finds the output of an earlier one, or its downloads."""

    def __init__(self, data_directory: Path, peers_python: Path, directory: Path, scale: float) -> None:
        self._directory, self._peers_python = directory, peers_python
        self._path_numbers = count()
        self.inputs = Inputs(data_directory, self.create_path, scale)
        self.failures: list[str] = []
        for file in list_shipped_files():
            target = directory / "current" / _PLUGINS_DIRECTORY / "placelens" / file.relative_to(CHECKOUT_DIRECTORY)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, target)
        self._variables = self._enable_plugin(directory / "current")
        # The engine's environment takes minutes to build, so it is shared with other runs. The caches are not.
        setup = self._run_checked(["qgis_process", "--json", "run", "placelens:setup"], self._variables)
        self._variables["PLACELENS_PYTHON"] = json.loads(setup)["results"]["ENGINE_PYTHON"]
        self._variables["PLACELENS_HOME"] = str(directory / "home")
        # The first run unpacks the world gazetteer and the language identifier, and compiles the engine.
        self.time_algorithm("maplayer", INPUT=self.inputs.warm_up_table, FIELDS="text", **self.create_outputs())
        self.time_cli("map", self.inputs.warm_up_table, "--field", "text", "-o", self.create_path(".gpkg"))

    def create_path(self, suffix: str = "") -> Path:
        return self._directory / f"file{next(self._path_numbers)}{suffix}"

    def create_outputs(self, path: Path | None = None) -> dict[str, str]:
        """Return all five outputs of a mapping algorithm, as tables of one GeoPackage."""
        path = path or self.create_path(".gpkg")
        return {name: f"{path}|layername={name.lower()}" for name in COLUMNS}

    def time_algorithm(self, name: str, /, **parameters: object) -> Timing:
        return self._time_command(_build_algorithm_command(name, parameters), self._variables)

    def time_release_algorithm(self, name: str, /, **parameters: object) -> Timing:
        return self._time_command(_build_algorithm_command(name, parameters), self._release_variables)

    def time_qgis_start(self) -> Timing:
        return self._time_command(["qgis_process", "plugins"], self._variables)

    def time_cli(self, *arguments: object) -> Timing:
        return self.time_module("placelens", *arguments)

    def time_module(self, module: str, *arguments: object, python: str | Path = sys.executable) -> Timing:
        import_directory = Path(sys.modules["placelens"].__path__[0]).parent
        command = [python, "-m", module, *map(str, arguments)]
        return self._time_command(command, _remove_qgis_variables(self._variables, import_directory))

    def time_api(self, function: str, /, *arguments: object, **keywords: object) -> Timing:
        """`api_call.py` describes the arguments."""
        return self.time_module(f"{__package__}.api_call", json.dumps([function, arguments, keywords], default=str))

    def time_release_api(self, function: str, /, *arguments: object, **keywords: object) -> Timing:
        request = json.dumps([function, arguments, keywords], default=str)
        variables = _remove_qgis_variables(self._release_variables, self._directory / "release" / _PLUGINS_DIRECTORY)
        return self._time_command([sys.executable, "-P", Path(__file__).with_name("api_call.py"), request], variables)

    def time_peer(self, model: str, table: Path, *options: str) -> Timing:
        return get_call_timing(
            self.time_module(f"{__package__}.peers", model, table, *options, python=self._peers_python)
        )

    def time_dock(self, *steps: Mapping[str, Any]) -> list[Timing]:
        """Run the `steps` that `desktop.py` describes in one session of QGIS. Each `output` is its step's JSON."""
        profile, plan_path, result_path = self.create_path(), self.create_path(".json"), self.create_path(".jsonl")
        plan_path.write_text(json.dumps({"steps": steps, "result_path": result_path}, default=str))
        result_path.touch()
        (profile / _PLUGINS_DIRECTORY).parent.mkdir(parents=True)
        (profile / _PLUGINS_DIRECTORY).symlink_to(self._compiled_plugins_directory)
        # QGIS requires DISPLAY even with the offscreen platform.
        variables = {"DISPLAY": "none", **self._variables, "QGIS_CUSTOM_CONFIG_PATH": str(profile)}
        command: Command = ["qgis", "--nologo", "--noversioncheck", "--code", Path(__file__).with_name("desktop.py")]
        self._time_command(command, {**variables, "PLACELENS_BENCH_FILE": str(plan_path)})
        timings = [Timing(json.loads(line)["seconds"], output=line) for line in result_path.read_text().splitlines()]
        return timings + [Timing(0, has_failed=True)] * (len(steps) - len(timings))

    @cached_property
    def city_gazetteer(self) -> Path:
        path = self.create_path(".gpkg")
        self.time_algorithm("buildgazetteer", **self.inputs.city_layers, OUTPUT=path)
        return path

    @cached_property
    def _compiled_plugins_directory(self) -> Path:
        """Only the load that follows installation compiles the plugin. Starts of QGIS do not."""
        directory = self._directory / "current" / _PLUGINS_DIRECTORY
        self._run_checked([os.environ["QGIS_PYTHON"], "-m", "compileall", "-q", directory], self._variables)
        return directory

    @cached_property
    def _release_variables(self) -> dict[str, str]:
        profile, archive_path = self._directory / "release", self.create_path(".tar")
        git: Command = ["git", "-C", CHECKOUT_DIRECTORY, "archive", "--prefix=placelens/", "-o", archive_path]
        self._run_checked([*git, RELEASE_COMMIT], self._variables)
        shutil.unpack_archive(archive_path, profile / _PLUGINS_DIRECTORY)
        variables = {"PLACELENS_PYTHON": sys.executable, "PLACELENS_HOME": str(profile / "home")}
        return {**self._enable_plugin(profile), **variables}

    def _enable_plugin(self, profile: Path) -> dict[str, str]:
        variables = {**os.environ, "QGIS_CUSTOM_CONFIG_PATH": str(profile)}
        self._run_checked(["qgis_process", "plugins", "enable", "placelens"], variables)
        return variables

    def _run_checked(self, command: Command, variables: Mapping[str, str]) -> str:
        process = subprocess.run(command, env=variables, capture_output=True, text=True, check=False)
        if process.returncode:
            raise RuntimeError(f"{command} exited with {process.returncode}:\n{process.stdout}{process.stderr}")
        return process.stdout

    def _time_command(self, command: Command, variables: Mapping[str, str]) -> Timing:
        timing = time_command(command, variables)
        if timing.has_failed:
            self.failures.append(" ".join(map(str, command[:4])))
            print(f"{command} failed:\n{timing.output[-_OUTPUT_TAIL_CHARACTERS:]}", file=sys.stderr)
        return timing


def get_call_timing(timing: Timing) -> Timing:
    """Return the duration that the process printed last: that of its call alone, with its models already loaded."""
    return timing if timing.has_failed else Timing(float(timing.output.rpartition("seconds=")[2].split()[0]))


def _build_algorithm_command(name: str, parameters: Mapping[str, object]) -> Command:
    lists = {key: value if isinstance(value, list) else [value] for key, value in parameters.items()}
    pairs = [f"{key}={item}" for key, items in lists.items() for item in items]
    return ["qgis_process", "run", f"placelens:{name}", "--", *pairs]


def _remove_qgis_variables(variables: Mapping[str, str], import_directory: Path) -> dict[str, str]:
    """QGIS's Python path and data directories would shadow those of the wheels."""
    kept = {name: value for name, value in variables.items() if not name.startswith(_QGIS_VARIABLE_PREFIXES)}
    return {**kept, "PYTHONPATH": str(import_directory)}
