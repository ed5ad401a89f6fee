"""placelens:buildgazetteer"""

from __future__ import annotations

from qgis.core import (
    QgsProcessing,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingParameterFile,
    QgsProcessingParameterMultipleLayers,
    QgsProcessingParameterString,
    QgsVectorLayer,
)

from ..bridge.translation import tr
from ..engine.core.errors import InputError
from . import Values
from .common.gazetteer_base import GazetteerAlgorithm
from .inputs.tables import TableInput, describe_tables, open_layer_table, stream_records
from .parameters.options import add_advanced_parameter, add_language_parameter, get_input_path, get_language_code

# In the order in which the engine reads the layers, so that it need not buffer any.
_FIELD_PARAMETERS = {
    "ALIASES": "ALIAS_FIELDS",
    "STREETS": "STREET_FIELDS",
    "ADDRESSES": "ADDRESS_FIELDS",
    "VENUES": "VENUE_FIELDS",
    "AREAS": "AREA_FIELDS",
    "PLACES": "PLACE_FIELDS",
}


class BuildGazetteer(GazetteerAlgorithm):
    def displayName(self) -> str:
        return tr("Build local gazetteer")

    def shortHelpString(self) -> str:
        return tr(
            "<p>Turns the data that you have for a region into one file, with which addresses, blocks, intersections, "
            "streets and venues are placed offline. Give any of the inputs, in any CRS.</p>"
            "<p>Fields are recognised by their names and values, and the log says which were chosen. To choose others, "
            "copy its line into the advanced parameter for that input and change it: "
            "<code>name=PRE_DIR+ST_NAME+ST_TYPE; left_from=L_F_ADD</code></p>"
            "<p>Your own places are a table of name, aliases (between semicolons), lat and lon. They outrank every "
            "other source. An alias table has an alias and either the proper name or an identifier that a layer "
            "shares.</p>"
        )

    def initAlgorithm(self, configuration: Values | None = None) -> None:
        titles = {
            "STREETS": tr("Street centre lines"),
            "ADDRESSES": tr("Address points"),
            "VENUES": tr("Venues (schools, hospitals, parks, shops)"),
            "AREAS": tr("Areas (neighbourhoods, city limits, postcodes)"),
            "PLACES": tr("Your own places"),
            "ALIASES": tr("Alias tables"),
        }
        for name, title in titles.items():
            layer_type = (
                QgsProcessing.SourceType.TypeVectorLine if name == "STREETS" else QgsProcessing.SourceType.TypeVector
            )
            self.addParameter(QgsProcessingParameterMultipleLayers(name, title, layer_type, optional=True))
        for name, title, file_filter in (
            ("OSM", tr("OpenStreetMap extract"), tr("OpenStreetMap (*.pbf *.osm *.bz2 *.gz);;All files (*)")),
            ("GEONAMES", tr("GeoNames dump"), tr("GeoNames (*.zip *.txt);;All files (*)")),
        ):
            self.addParameter(QgsProcessingParameterFile(name, title, optional=True, fileFilter=file_filter))
        for name, title in titles.items():
            description = tr("{input}: choice of fields").format(input=title.partition(" (")[0])
            add_advanced_parameter(
                self, QgsProcessingParameterString(_FIELD_PARAMETERS[name], description, optional=True)
            )
        add_language_parameter(self)
        self.add_gazetteer_outputs()

    def prepareAlgorithm(
        self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback | None
    ) -> bool:
        """Runs on the main thread, which alone may access the project's layers."""
        self._layers: list[tuple[str, TableInput]] = []
        self._invalid_inputs: list[str] = []
        for name in _FIELD_PARAMETERS:
            values = parameters.get(name) or []
            for value in values if isinstance(values, list) else [values]:
                layers = self.parameterAsLayerList({name: [value]}, name, context)
                valid_layers = [layer for layer in layers if isinstance(layer, QgsVectorLayer) and layer.isValid()]
                self._layers += [(name.lower(), open_layer_table(layer)) for layer in valid_layers]
                if not valid_layers:
                    self._invalid_inputs.append(f"{value} ({name})")
        return super().prepareAlgorithm(parameters, context, feedback)

    def execute(self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback) -> Values:
        if self._invalid_inputs:
            raise InputError(
                tr("QGIS cannot open {inputs} as a vector layer. Check the path and the format.").format(
                    inputs=", ".join(self._invalid_inputs)
                )
            )
        files = {name.lower(): get_input_path(self, parameters, name, context) for name in ("OSM", "GEONAMES")}
        tables = [table for _, table in self._layers]
        options = {
            "roles": [role for role, _ in self._layers],
            "tables": describe_tables(tables),
            "language": get_language_code(self, parameters, context),
            "fields": {
                name.lower(): self.parameterAsString(parameters, fields, context)
                for name, fields in _FIELD_PARAMETERS.items()
            },
            **{name: [path] if path else [] for name, path in files.items()},
        }
        return self.run_build_job(
            "build_gazetteer", options, stream_records(tables, context), parameters, context, feedback
        )
