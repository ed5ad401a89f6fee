"""An output table on a database server, such as PostGIS."""

from __future__ import annotations

import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from qgis.core import (
    Qgis,
    QgsAbstractDatabaseProviderConnection,
    QgsDataSourceUri,
    QgsFeatureSink,
    QgsFields,
    QgsProviderConnectionException,
    QgsProviderRegistry,
    QgsVectorLayer,
    QgsVectorLayerExporter,
)

from ...bridge.layer_export import open_unstyled
from ...bridge.translation import tr
from ...engine.core.errors import PlacelensError
from .data_locations import DataLocation

_RENAME_CAPABILITY = QgsAbstractDatabaseProviderConnection.Capability.RenameVectorTable


class ServerTable:
    """An existing table is replaced by renaming, once its replacement is complete under a temporary name."""

    def __init__(self, location: DataLocation) -> None:
        self._provider, self._uri, self._table = location.provider, location.uri, location.table
        with self._translate_errors():
            self._connection = (
                QgsProviderRegistry.instance().providerMetadata(self._provider).createConnection(self._uri, {})
            )
            self._schema = QgsDataSourceUri(self._uri).schema()
            if not self._schema and self._provider == "postgres":
                [[self._schema]] = self._connection.executeSql("SELECT current_schema()")

    def check_writable(self, name: str) -> None:
        with self._translate_errors():
            if self._exists(self._table) and not self._connection.capabilities() & _RENAME_CAPABILITY:
                message = tr('{name} cannot safely replace the table "{table}" in this database. Choose a new table.')
                raise PlacelensError(message.format(name=name, table=self._table))
            probe = _create_temporary_name("probe")
            try:
                self._export_layer(QgsVectorLayer("None?field=fid:integer&field=probe:integer", "", "memory"), probe)
            finally:
                self._drop_table(probe)

    @contextmanager
    def commit_provisionally(self, staged_path: Path, warn: Callable[[str], None]) -> Iterator[None]:
        """Replace the table with the GeoPackage's layer before the block, and restore it if the block raises."""
        backup = _create_temporary_name("backup")
        with self._translate_errors(), ExitStack() as rollback:
            is_replacement = self._exists(self._table)
            staged_table = _create_temporary_name("incomplete") if is_replacement else self._table
            rollback.callback(self._drop_table, staged_table)
            self._export_layer(open_unstyled(str(staged_path)), staged_table)
            if is_replacement:
                for old_name, new_name in ((self._table, backup), (staged_table, self._table)):
                    self._connection.renameVectorTable(self._schema, old_name, new_name)
                    rollback.callback(self._connection.renameVectorTable, self._schema, new_name, old_name)
            yield
            rollback.pop_all()
        try:
            self._drop_table(backup)
        except QgsProviderConnectionException as error:
            message = tr('The previous "{table}" could not be dropped, and remains as "{backup}": {cause}')
            warn(message.format(table=self._table, backup=backup, cause=error))

    def open_layer(self) -> QgsVectorLayer:
        return QgsVectorLayer(self._uri, self._table, self._provider)

    def _export_layer(self, layer: QgsVectorLayer, table: str) -> None:
        """The first field of `layer` is the GeoPackage's own key, and is omitted."""
        uri, fields = QgsDataSourceUri(self._uri), QgsFields(layer.fields())
        uri.setDataSource(self._schema, table, uri.geometryColumn() if layer.isSpatial() else "", "", uri.keyColumn())
        fields.remove(0)
        exporter = QgsVectorLayerExporter(uri.uri(False), self._provider, fields, layer.wkbType(), layer.crs())
        succeeded = exporter.errorCode() == Qgis.VectorExportResult.Success
        for feature in layer.getFeatures():
            feature.setAttributes(feature.attributes()[1:])
            if not (succeeded := succeeded and exporter.addFeature(feature, QgsFeatureSink.Flag.FastInsert)):
                break
        if not (succeeded and exporter.flushBuffer()):
            raise QgsProviderConnectionException(exporter.errorMessage())

    def _exists(self, table: str) -> bool:
        return self._connection.tableExists(self._schema, table)

    def _drop_table(self, table: str) -> None:
        if self._exists(table):
            self._connection.dropVectorTable(self._schema, table)

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        try:
            yield
        except QgsProviderConnectionException as error:
            message = tr('The table "{table}" cannot be written: {cause}')
            cause = QgsDataSourceUri.removePassword(str(error))
            raise PlacelensError(message.format(table=self._table, cause=cause)) from None


def _create_temporary_name(label: str) -> str:
    return f"placelens_{label}_{uuid.uuid4().hex[:8]}"
