"""The base class of every Placelens algorithm."""

from __future__ import annotations

from enum import Enum
from typing import TYPE_CHECKING

from qgis.core import (
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeatureSource,
    QgsProcessingFeedback,
    QgsProcessingOutputNumber,
    QgsVectorLayer,
)
from qgis.PyQt.QtGui import QIcon

from ...bridge.layer_export import preload_wgs84_crs
from ...bridge.translation import tr
from ...bridge.worker_client import stop_jobs_on_exit
from ...engine.core import paths
from ...engine.core.errors import PlacelensError
from .. import Values
from ..inputs.tables import get_csv_path
from ..outputs.data_locations import list_input_locations
from ..outputs.destinations import Destination, resolve_destinations

if TYPE_CHECKING:
    from ..outputs.output_set import OutputSet

ICON = paths.RESOURCES_DIRECTORY / "icons" / "placelens.svg"


class Group(Enum):
    MAPPING = "mapping"
    PREPARATION = "preparation"
    ANALYSIS = "analysis"


class Algorithm(QgsProcessingAlgorithm):
    """Subclasses implement `displayName`, `shortHelpString`, `initAlgorithm`, `execute`. The module name is the id."""

    toolbox_group = Group.MAPPING
    table_parameters: tuple[str, ...] = ("INPUT",)
    """The parameters that may be the path of a CSV file, which the engine reads."""
    destinations: dict[str, Destination]
    """The requested outputs, which are checked before `execute` is called."""

    def execute(self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback) -> Values:
        raise NotImplementedError

    def checkParameterValues(self, parameters: Values, context: QgsProcessingContext) -> tuple[bool, str]:
        csv_parameters = [name for name in self.table_parameters if get_csv_path(parameters.get(name), context)]
        placeholders = {name: QgsVectorLayer("None", name, "memory") for name in csv_parameters}
        return super().checkParameterValues({**parameters, **placeholders}, context)

    def prepareAlgorithm(
        self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback | None
    ) -> bool:
        """Runs on the main thread, which alone may access the project's layers."""
        preload_wgs84_crs()
        self._input_locations = list(list_input_locations(self, parameters, context))
        # QGIS shares a GeoPackage's handle among its layers, and deadlocks if two threads open them at once.
        self._sources = {
            source.parameter: QgsProcessingAlgorithm.parameterAsSource(self, parameters, source.parameter, context)
            for source in self._input_locations
            if source.is_sqlite_file and self.parameterDefinition(source.parameter).type() == "source"
        }
        return True

    def parameterAsSource(
        self, parameters: Values, name: str, context: QgsProcessingContext
    ) -> QgsProcessingFeatureSource | None:
        """Return the source that `prepareAlgorithm` opened on the main thread, if it did."""
        return self._sources[name] if name in self._sources else super().parameterAsSource(parameters, name, context)

    def processAlgorithm(
        self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback | None
    ) -> Values:
        feedback = feedback or QgsProcessingFeedback()
        try:
            self.destinations = resolve_destinations(self, parameters, context, self._input_locations)
            with stop_jobs_on_exit(feedback):
                return self.execute(parameters, context, feedback)
        except PlacelensError as error:
            message = str(error)
        except OSError as error:
            message = tr("A file could not be read or written ({cause}). Check free space and permissions.").format(
                cause=error
            )
        raise QgsProcessingException(message)

    def name(self) -> str:
        return type(self).__module__.rpartition(".")[2]

    def group(self) -> str:
        titles = {Group.MAPPING: tr("Map text"), Group.PREPARATION: tr("Prepare"), Group.ANALYSIS: tr("Analyse")}
        return titles[self.toolbox_group]

    def groupId(self) -> str:
        return self.toolbox_group.value

    def icon(self) -> QIcon:
        return QIcon(str(ICON))

    def createInstance(self) -> Algorithm:
        return type(self)()

    def open_outputs(
        self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> OutputSet:
        # Imported late, since QGIS loads every algorithm as it starts.
        from ..outputs.output_set import OutputSet

        return OutputSet(self, self.destinations, parameters, context, feedback)

    def add_count_outputs(self, descriptions: dict[str, str]) -> None:
        for name, description in descriptions.items():
            self.addOutput(QgsProcessingOutputNumber(name, description))
