"""Each package imports only the libraries that its process has, and shipped code passes the plugin scanner."""

import ast
import subprocess
import sys
from importlib.util import resolve_name

import pytest

from placelens.engine.core.paths import PACKAGE_DIRECTORY


def list_imports(file):
    package = ".".join(["placelens", *file.relative_to(PACKAGE_DIRECTORY).parent.parts])
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def find_disallowed_imports(files, allowed):
    """Return the imports that are neither from the standard library nor from one of the allowed packages."""
    return [
        (file.name, name)
        for file in files
        for name in list_imports(file)
        if name.partition(".")[0] not in sys.stdlib_module_names
        and not f"{name}.".startswith(tuple(f"{package}." for package in allowed))
    ]


def test_engine_imports_no_qgis():
    external_imports = find_disallowed_imports((PACKAGE_DIRECTORY / "engine").rglob("*.py"), ["placelens.engine"])
    assert external_imports
    assert not [item for item in external_imports if item[1].startswith(("placelens", "qgis", "PyQt", "osgeo"))]


@pytest.mark.parametrize(
    ("package", "allowed_packages"),
    [("bridge", ["bridge"]), ("algorithms", ["bridge", "algorithms"]), ("ui", ["bridge", "algorithms", "ui"])],
)
def test_qgis_side_imports_only_qgis_and_engine_core(package, allowed_packages):
    allowed = [*allowed_packages, "engine.core"]
    assert not find_disallowed_imports(
        (PACKAGE_DIRECTORY / package).rglob("*.py"),
        ["qgis", "osgeo", "processing", *(f"placelens.{name}" for name in allowed)],
    )


def test_engine_core_needs_only_python_3_9_standard_library():
    files = list((PACKAGE_DIRECTORY / "engine" / "core").glob("*.py"))
    assert not find_disallowed_imports(files, ["placelens.engine.core"])
    for file in files:
        ast.parse(file.read_text(encoding="utf-8"), feature_version=(3, 9))


def test_bandit_finds_nothing_in_the_shipped_code():
    shipped = ["__init__.py", "plugin.py", "algorithms", "bridge", "engine", "ui"]
    scan = subprocess.run(
        [sys.executable, "-m", "bandit", "-qr", *shipped], cwd=PACKAGE_DIRECTORY, capture_output=True, text=True
    )
    assert scan.returncode == 0, scan.stdout
