"""Divides a result's dates into calendar steps, for the histogram and for the Temporal Controller."""

from __future__ import annotations

from datetime import date
from typing import Any, NamedTuple

from qgis.core import (
    QgsDateTimeRange,
    QgsInterval,
    QgsProject,
    QgsTemporalNavigationObject,
    QgsUnitTypes,
    QgsVectorLayer,
)
from qgis.gui import QgsMapCanvas
from qgis.PyQt.QtCore import QDate, QDateTime, Qt, QTime

from ...engine.core.row_documents import DATE_ATTRIBUTE

_MAX_STEP_COUNT = 72
_ISO_DATE_LENGTH = 10


class TimeSteps(NamedTuple):
    edges: list[int]
    """The first day of each step, then the day after the last step, as ordinals."""
    duration: QgsInterval


def parse_day(value: Any) -> int | None:
    """Return the proleptic Gregorian ordinal of a date attribute. Version 0.1.0 stored some as ISO 8601 text."""
    if isinstance(value, QDateTime):
        value = value.date()
    elif isinstance(value, str):
        value = QDate.fromString(value[:_ISO_DATE_LENGTH], Qt.DateFormat.ISODate)
    # Databases write the years 1 and 9999 for an unknown date.
    is_valid = isinstance(value, QDate) and value.isValid() and 100 <= value.year() < 9999
    return int(value.toPyDate().toordinal()) if is_valid else None


def convert_to_qdate(day: int) -> QDate:
    return QDate(*date.fromordinal(day).timetuple()[:3])


def compute_time_steps(first_day: int, last_day: int) -> TimeSteps:
    """Return the finest of days, weeks, months and years that needs at most `_MAX_STEP_COUNT` steps."""
    units = QgsUnitTypes.TemporalUnit
    first, last = date.fromordinal(first_day), date.fromordinal(last_day)
    for start, length, unit in (
        (first_day, 1, units.TemporalDays),
        (first_day - first.weekday(), 7, units.TemporalWeeks),
    ):
        if last_day - start < length * _MAX_STEP_COUNT:
            return TimeSteps(list(range(start, last_day + length + 1, length)), QgsInterval(1, unit))
    months = range(first.year * 12 + first.month - 1, last.year * 12 + last.month + 1)
    if len(months) - 1 <= _MAX_STEP_COUNT:
        edges = [date(month // 12, month % 12 + 1, 1).toordinal() for month in months]
        return TimeSteps(edges, QgsInterval(1, units.TemporalMonths))
    length = (last.year - first.year) // _MAX_STEP_COUNT + 1
    edges = [date(year, 1, 1).toordinal() for year in (*range(first.year, last.year + 1, length), last.year + 1)]
    return TimeSteps(edges, QgsInterval(length, units.TemporalYears))


def prepare_temporal_controller(canvas: QgsMapCanvas, points: QgsVectorLayer) -> None:
    """Set the controller's range and step to the dates of `points`, unless the user has switched it on."""
    controller, index = canvas.temporalController(), points.fields().indexOf(DATE_ATTRIBUTE)
    if not (points.temporalProperties().isActive() and isinstance(controller, QgsTemporalNavigationObject)):
        return
    first_day, last_day = parse_day(points.minimumValue(index)), parse_day(points.maximumValue(index))
    if first_day and last_day and not canvas.mapSettings().isTemporal():
        edges, duration = compute_time_steps(first_day, last_day)
        start, end = (QDateTime(convert_to_qdate(day), QTime(0, 0), Qt.TimeSpec.UTC) for day in (edges[0], edges[-1]))
        QgsProject.instance().timeSettings().setTemporalRange(QgsDateTimeRange(start, end))
        controller.setTemporalExtents(QgsDateTimeRange(start, end))
        controller.setFrameDuration(duration)
        controller.rewindToStart()
        # The controller sends each new frame to the canvas even while it is off, which would hide most points.
        canvas.setTemporalRange(QgsDateTimeRange(QDateTime(), QDateTime()))
