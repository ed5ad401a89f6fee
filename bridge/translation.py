"""Translatable strings, all in one Qt context."""

from qgis.PyQt.QtCore import QCoreApplication


def tr(text: str) -> str:
    return QCoreApplication.translate("Placelens", text)
