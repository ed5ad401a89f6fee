"""placelens:mapfiles"""

from __future__ import annotations

from qgis.core import (
    QgsProcessing,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingParameterFile,
    QgsProcessingParameterMultipleLayers,
    QgsProcessingParameterString,
)

from ..bridge.translation import tr
from ..engine.core.errors import InputError
from ..engine.core.file_transaction import list_dataset_files
from . import Values
from .common.mapping_base import MappingAlgorithm, get_mapping_help
from .inputs.documents import DocumentJob
from .parameters.options import add_advanced_parameter, get_input_path, require_existing_path


class MapFiles(MappingAlgorithm):
    def displayName(self) -> str:
        return tr("Map files")

    def shortHelpString(self) -> str:
        summary = tr(
            "<p>Finds the places mentioned in files and puts each mention on the map. Reads TXT, Markdown, HTML, PDF, "
            "DOCX, ODT, RTF, PPTX, EPUB, SRT, VTT, EML and MSG, one document a file; CSV, TSV, XLSX, XLS, ODS, JSON, "
            "JSON Lines, Parquet, RSS, Atom and MBOX, one document a row, entry or message; and any of these inside "
            "ZIP or gzip. Scanned pages are read if Tesseract is installed. A folder is searched with its subfolders. "
            "Whatever is not read is listed in Unmatched with the cause, and the run goes on.</p>"
        )
        return summary + get_mapping_help()

    def initAlgorithm(self, configuration: Values | None = None) -> None:
        self.addParameter(
            QgsProcessingParameterMultipleLayers("FILES", tr("Files"), QgsProcessing.SourceType.TypeFile, optional=True)
        )
        self.addParameter(
            QgsProcessingParameterFile(
                "FOLDER", tr("Folder"), QgsProcessingParameterFile.Behavior.Folder, optional=True
            )
        )
        for name, description in (
            ("FIELDS", tr("Text columns of tables, separated by semicolons (by default, all with prose or locations)")),
            ("HINT_FIELD", tr("Column that names each row's town or outlet")),
            ("DATE_FIELD", tr("Column that dates each row (found by itself if obvious)")),
            ("ENCODING", tr("Encoding, if not Unicode or Windows-1252 (such as cp1251)")),
        ):
            add_advanced_parameter(self, QgsProcessingParameterString(name, description, optional=True))
        self.add_mapping_parameters()

    def execute(self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback) -> Values:
        files = self.parameterAsFileList(parameters, "FILES", context) if parameters.get("FILES") else []
        paths = [require_existing_path(file, "FILES") for file in files if file]
        if directory := get_input_path(self, parameters, "FOLDER", context):
            paths.append(directory)
        if not paths:
            raise InputError(tr("Choose FILES, a FOLDER, or both."))
        text_fields = self.parameterAsString(parameters, "FIELDS", context).split(";")
        output_paths = [destination.path for destination in self.destinations.values() if destination.path]
        output_paths += [self.updated_path] if self.updated_path else []
        options = {
            **self.get_job_options(parameters, context),
            "paths": paths,
            "exclude": [str(file.absolute()) for path in output_paths for file in list_dataset_files(path)],
            "text_fields": [name.strip() for name in text_fields if name.strip()],
            "hint_field": self.parameterAsString(parameters, "HINT_FIELD", context).strip(),
            "date_field": self.parameterAsString(parameters, "DATE_FIELD", context).strip(),
            "encoding": self.parameterAsString(parameters, "ENCODING", context).strip() or None,
        }
        return self.write_outputs(DocumentJob("map_files", options, feedback), parameters, context, feedback)
