"""Parameters that several algorithms pass to the engine."""

from __future__ import annotations

import math
from pathlib import Path

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterFile,
    QgsProcessingParameterString,
    QgsRectangle,
)

from ...bridge.translation import tr
from ...engine.core.errors import InputError
from ...engine.core.language_codes import list_language_codes
from ...engine.core.records import Extent
from .. import Values

_WORLD = QgsRectangle(-180, -90, 180, 90)


def add_advanced_parameter(algorithm: QgsProcessingAlgorithm, parameter: QgsProcessingParameterDefinition) -> None:
    """Add `parameter` to the collapsed "Advanced" group of the dialog."""
    parameter.setFlags(parameter.flags() | QgsProcessingParameterDefinition.Flag.FlagAdvanced)
    algorithm.addParameter(parameter)


def add_language_parameter(algorithm: QgsProcessingAlgorithm) -> None:
    language = QgsProcessingParameterString("LANGUAGE", tr("Language (detected if not set)"), optional=True)
    language.setHelp(tr("An ISO 639-1 code: {codes}.").format(codes=", ".join(list_language_codes())))
    language.setMetadata({"widget_wrapper": {"value_hints": list(list_language_codes())}})
    add_advanced_parameter(algorithm, language)


def get_language_code(
    algorithm: QgsProcessingAlgorithm, parameters: Values, context: QgsProcessingContext
) -> str | None:
    return algorithm.parameterAsString(parameters, "LANGUAGE", context).strip() or None


def add_tagger_parameters(algorithm: QgsProcessingAlgorithm) -> None:
    add_language_parameter(algorithm)
    add_advanced_parameter(
        algorithm,
        QgsProcessingParameterFile(
            "MODEL", tr("Your own tagger model"), QgsProcessingParameterFile.Behavior.Folder, optional=True
        ),
    )
    add_advanced_parameter(
        algorithm, QgsProcessingParameterBoolean("FAST", tr("Tag faster, and a little less accurately"), False)
    )


def get_tagger_options(algorithm: QgsProcessingAlgorithm, parameters: Values, context: QgsProcessingContext) -> Values:
    return {
        "model": get_input_path(algorithm, parameters, "MODEL", context),
        "fast": algorithm.parameterAsBoolean(parameters, "FAST", context),
        "language": get_language_code(algorithm, parameters, context),
    }


def get_input_path(
    algorithm: QgsProcessingAlgorithm, parameters: Values, name: str, context: QgsProcessingContext
) -> str | None:
    """Return parameter `name` as an absolute path, since the worker has another working directory."""
    value = algorithm.parameterAsFile(parameters, name, context)
    return require_existing_path(value, name) if value else None


def require_existing_path(value: str, parameter: str) -> str:
    path = Path(value).expanduser().absolute()
    if not path.exists():
        raise InputError(tr("{path}, given as {parameter}, does not exist.").format(path=path, parameter=parameter))
    return str(path)


def get_extent(
    algorithm: QgsProcessingAlgorithm, parameters: Values, name: str, context: QgsProcessingContext
) -> Extent | None:
    """Return parameter `name` as a WGS 84 extent, clamped to the valid range."""
    if not parameters.get(name):
        return None
    box = algorithm.parameterAsExtent(parameters, name, context, QgsCoordinateReferenceSystem("EPSG:4326"))
    # A projected view zoomed out past its zone has no finite bounds, so it restricts nothing.
    if not all(map(math.isfinite, (box.xMinimum(), box.yMinimum(), box.xMaximum(), box.yMaximum()))):
        box = _WORLD
    if box.isNull() or not box.intersects(_WORLD):
        message = tr("{parameter} is not on the globe. Give it as: xmin,xmax,ymin,ymax [EPSG:code]")
        raise InputError(message.format(parameter=name))
    box = box.intersect(_WORLD)
    return Extent(box.xMinimum(), box.yMinimum(), box.xMaximum(), box.yMaximum())
