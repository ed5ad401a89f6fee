"""The dock's persistent settings, in the QGIS profile."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsSettings


def read_setting(name: str, default: Any = "") -> Any:
    """Return the stored value, converted to the type of `default`."""
    return QgsSettings().value(f"placelens/{name}", default, type=type(default))


def write_setting(name: str, value: Any) -> None:
    QgsSettings().setValue(f"placelens/{name}", value)
