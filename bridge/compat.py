"""The differences between QGIS 3.22 and 4.x, and between Qt5 and Qt6."""

from __future__ import annotations

from datetime import datetime
from typing import Any

from qgis.core import Qgis, QgsField, QgsProcessingAlgorithm, QgsProcessingContext, QgsTask
from qgis.PyQt.QtCore import QMetaType, QVariant

# QgsField takes a QMetaType only from 3.38, and deprecates QVariant types from then on.
if Qgis.QGIS_VERSION_INT >= 33800:
    _TYPES, _STRING, _DATETIME = QMetaType.Type, QMetaType.Type.QString, QMetaType.Type.QDateTime
else:
    _TYPES, _STRING, _DATETIME = QVariant.Type, QVariant.Type.String, QVariant.Type.DateTime

_FIELD_TYPES = {str: _STRING, int: _TYPES.LongLong, float: _TYPES.Double, bool: _TYPES.Bool, datetime: _DATETIME}

QUIET_TASK_FLAGS = QgsTask.Flag.CanCancel | QgsTask.Flag.CancelWithoutPrompt
"""For tasks whose progress the dock displays. Hiding a task from the status bar needs QGIS 3.26."""
if Qgis.QGIS_VERSION_INT >= 32600:
    QUIET_TASK_FLAGS |= QgsTask.Flag.Hidden | QgsTask.Flag.Silent


def make_field(name: str, value_type: type) -> QgsField:
    """Return a field for values of type str, int, float, bool or datetime."""
    return QgsField(name, _FIELD_TYPES[value_type])


def is_null(value: Any) -> bool:
    """Qt5 returns an empty attribute as NULL, which is not None and reads "NULL" as a string."""
    return value is None or (type(value) is QVariant and value.isNull())


def get_field_names(
    algorithm: QgsProcessingAlgorithm, parameters: dict[str, Any], name: str, context: QgsProcessingContext
) -> list[str]:
    read = algorithm.parameterAsStrings if Qgis.QGIS_VERSION_INT >= 33200 else algorithm.parameterAsFields
    return read(parameters, name, context)
