"""Placelens turns text into map layers. QGIS loads it through `classFactory`; scripts use `placelens.api`."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from qgis.gui import QgisInterface

    from .plugin import Placelens


def classFactory(iface: QgisInterface | None) -> Placelens:
    # Imported late, so that the package also works where there is no QGIS.
    from .plugin import Placelens

    return Placelens(iface)
