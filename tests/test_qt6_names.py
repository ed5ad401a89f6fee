"""Every Qt name that the plugin uses exists in PyQt6, which QGIS 4 is built on.

The check reads PyQt6's type stubs, so it needs none of the system libraries that importing Qt does.
"""

import ast
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import pytest

from placelens.engine.core.paths import PACKAGE_DIRECTORY

# Qt6 moved these to QtGui, and `qgis.PyQt.QtWidgets` still exports them.
MOVED_TO_QT_GUI = {"QAction", "QActionGroup", "QShortcut"}
# bridge/compat.py uses it only before QGIS 3.38, which is always Qt5.
QT5_ONLY_PREFIX = "QtCore.QVariant.Type"


def index_members(node):
    members = {}
    for statement in node.body:
        if isinstance(statement, ast.ClassDef | ast.FunctionDef):
            members[statement.name] = statement
        elif isinstance(statement, ast.Assign):
            members[ast.unparse(statement.targets[0])] = statement
        elif isinstance(statement, ast.AnnAssign):
            members[ast.unparse(statement.target)] = statement
    return members


@cache
def read_stub(module_name):
    path = Path(find_spec("PyQt6").submodule_search_locations[0], f"{module_name}.pyi")
    return index_members(ast.parse(path.read_text(encoding="utf-8"))) if path.exists() else {}


def find_member(module_name, class_node, name):
    """Return the module and the definition of `name` in a class or its bases, or None."""
    if member := index_members(class_node).get(name):
        return module_name, member
    for base in class_node.bases:
        base_module, _, base_name = ast.unparse(base).rpartition(".")
        base_node = read_stub(base_module or module_name).get(base_name)
        if isinstance(base_node, ast.ClassDef) and (found := find_member(base_module or module_name, base_node, name)):
            return found
    return None


def exists_in_pyqt6(qualified_name):
    module_name, name, *attributes = qualified_name.split(".")
    module_name = "QtGui" if module_name == "QtWidgets" and name in MOVED_TO_QT_GUI else module_name
    node = read_stub(module_name).get(name)
    for attribute in attributes:
        if isinstance(node, ast.ClassDef):
            module_name, node = find_member(module_name, node, attribute) or (module_name, None)
    return node is not None


def find_missing_names(source):
    nodes = list(ast.walk(ast.parse(source)))
    imports = {
        alias.asname or alias.name: f"{node.module.removeprefix('qgis.PyQt.')}.{alias.name}"
        for node in nodes
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("qgis.PyQt.")
        for alias in node.names
    }
    names, missing_names = set(imports.values()), set()
    for node in nodes:
        if isinstance(node, ast.Attribute):
            root, _, attributes = ast.unparse(node).partition(".")
            if node.attr in ("exec_", "print_"):
                missing_names.add(node.attr)
            elif root in imports and all(map(str.isidentifier, attributes.split("."))):
                names.add(f"{imports[root]}.{attributes}")
    return missing_names | {
        name for name in names if not exists_in_pyqt6(name) and not name.startswith(QT5_ONLY_PREFIX)
    }


def test_plugin_uses_only_names_that_exist_in_pyqt6():
    files = [file for name in ("algorithms", "bridge", "ui") for file in (PACKAGE_DIRECTORY / name).rglob("*.py")]
    assert files
    assert [(file, name) for file in files for name in find_missing_names(file.read_text(encoding="utf-8"))] == []


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("from qgis.PyQt.QtCore import Qt; Qt.AlignLeft, Qt.AlignmentFlag.AlignLeft", {"QtCore.Qt.AlignLeft"}),
        ("from qgis.PyQt.QtCore import QRegExp, QTimer", {"QtCore.QRegExp"}),
        ("from qgis.PyQt.QtWidgets import QLabel; QLabel.Shape.Box, QLabel.Box", {"QtWidgets.QLabel.Box"}),
        ("dialog.exec_()", {"exec_"}),
    ],
)
def test_check_reports_qt5_only_names(source, expected):
    assert find_missing_names(source) == expected
