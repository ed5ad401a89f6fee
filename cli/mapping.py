"""The subcommands `map`, `geocode` and `extract`."""

import argparse
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import TYPE_CHECKING

from ..engine.core.errors import InputError, InstallationError
from ..engine.core.input_table import split_layer_path
from ..engine.core.output_schema import COLUMNS, EXTRACT_COLUMNS, Columns, build_extract_row
from ..engine.core.records import Document, MappedDocument
from ..engine.core.row_documents import DATE_ATTRIBUTE, LOCATION_SEPARATOR, TextFields
from ..engine.operations.extraction import extract_mentions
from ..engine.operations.mapping import geocode_documents, map_sections
from ..engine.operations.table_documents import read_table_documents
from ..engine.output.file_outputs import FileOutputs
from ..engine.output.rows import generate_result_rows
from ..engine.reading.document_source import DocumentSource
from .invocation import InputPath, Invocation
from .options import (
    Commands,
    add_command,
    add_geocoder_options,
    add_layer_output,
    add_table_input,
    add_tagger_options,
    create_settings,
)

if TYPE_CHECKING:
    from distributed import Client

_OUTPUT_FLAGS = {table: "output" if table == "POINTS" else table.lower() for table in COLUMNS}
_OTHER_OUTPUTS = {
    "polygons": "the areas mentioned",
    "lines": "the streets mentioned",
    "unmatched": "what was not placed or not read, with the reason",
    "documents": "each document, at its primary place",
}
# `map` reads these as one layer. Any other file goes to the document readers.
_VECTOR_SUFFIXES = (".gpkg", ".shp", ".fgb", ".gdb", ".sqlite", ".gml", ".kml", ".kmz", ".gpx", ".dbf", ".mif")


def add_commands(commands: Commands) -> None:
    parser = add_command(
        commands,
        "map",
        _run_map,
        "find the places that files or a layer mention, and map them",
        "stories/ -o stories.gpkg",
        "calls.csv --field note --gazetteer city.gpkg -o points.geojson --unmatched unmatched.csv",
        "- -o - --format csv < story.txt",
    )
    add = parser.add_argument
    add(
        "paths",
        nargs="+",
        type=InputPath,
        metavar="PATH",
        help="files and directories, one layer, or - for standard input",
    )
    add(
        "--field",
        "--fields",
        action="append",
        default=[],
        metavar="NAME",
        help="a table's text column; may be repeated",
    )
    add("--encoding", metavar="NAME", help="the files' encoding, if it cannot be detected")
    add("--input-format", metavar="EXTENSION", help="the format of standard input; txt by default, or csv with --field")
    add("--dask", metavar="ADDRESS", help="run on the Dask cluster whose scheduler has this address")
    add_layer_output(parser, "the placed mentions", **_OTHER_OUTPUTS)
    add_geocoder_options(parser)

    parser = add_command(
        commands,
        "geocode",
        _run_geocode,
        "place rows whose fields together are one location",
        "calls.csv --field address --field town --gazetteer city.gpkg -o calls.gpkg",
    )
    add_table_input(parser, "a column that is part of the location")
    add_layer_output(parser, "the placed rows", **_OTHER_OUTPUTS)
    add_geocoder_options(parser)

    summary = "list the location mentions in a table, without placing them"
    parser = add_command(commands, "extract", _run_extract, summary, "calls.csv --field note -o mentions.csv")
    add_table_input(parser, "a column of free text")
    add_layer_output(parser, "the mentions")
    add_tagger_options(parser)


def _run_map(options: argparse.Namespace, invocation: Invocation) -> None:
    settings = create_settings(options)
    with invocation.open_outputs(_OUTPUT_FLAGS) as outputs:
        attribute_columns, documents = _read_documents(options, invocation, outputs)
        client = invocation.enter_context(_connect_to_dask(options.dask)) if options.dask else None
        _write_results(map_sections(documents, settings, invocation, client), attribute_columns, outputs, invocation)


def _run_geocode(options: argparse.Namespace, invocation: Invocation) -> None:
    settings = create_settings(options)
    text_fields = TextFields(options.field, options.hint_field, LOCATION_SEPARATOR, options.date_field)
    with invocation.open_outputs(_OUTPUT_FLAGS) as outputs:
        columns, documents = read_table_documents(
            invocation.resolve_input(options.path), text_fields, invocation, options.language
        )
        _write_results(geocode_documents(documents, settings, invocation), columns, outputs, invocation)


def _run_extract(options: argparse.Namespace, invocation: Invocation) -> None:
    settings = create_settings(options)
    document_count = mention_count = 0
    with invocation.open_outputs({"MENTIONS": "output"}) as outputs:
        path = invocation.resolve_input(options.path)
        columns, documents = read_table_documents(path, TextFields(options.field), invocation)
        outputs.open_layers({"MENTIONS": EXTRACT_COLUMNS}, columns)
        for document, mentions, is_first, _ in extract_mentions(documents, settings):
            document_count, mention_count = document_count + is_first, mention_count + len(mentions)
            if is_first and document.problems:
                invocation.info(f"{document.doc_id}: {' '.join(document.problems)}")
            for mention in mentions:
                outputs.add_row(
                    {"table": "MENTIONS", "attributes": document.attributes, **build_extract_row(document, mention)}
                )
    invocation.info(f"Documents: {document_count:,}. Mentions: {mention_count:,}.")


def _read_documents(
    options: argparse.Namespace, invocation: Invocation, outputs: FileOutputs
) -> tuple[Columns, Iterator[Document]]:
    paths = [invocation.resolve_input(path, "csv" if options.field else "txt") for path in options.paths]
    if layers := [path for path in paths if split_layer_path(path)[0].suffix.lower() in _VECTOR_SUFFIXES]:
        if len(paths) > 1 or not options.field:
            raise InputError(
                f"{layers[0]} is a vector layer. Give it as the only PATH, and name its text with --field."
            )
        text_fields = TextFields(options.field, options.hint_field, date=options.date_field)
        return read_table_documents(layers[0], text_fields, invocation, options.language)
    source = DocumentSource(
        paths,
        options.field,
        options.hint_field,
        options.encoding,
        exclude=outputs.paths.values(),
        date_field=options.date_field,
        language=options.language or "",
    )
    for message in source.describe_columns():
        invocation.info(message)
    return {name: datetime if name == DATE_ATTRIBUTE else str for name in source.columns}, source.iter_documents(
        invocation.report_progress
    )


def _write_results(
    results: Iterable[MappedDocument], attribute_columns: Columns, outputs: FileOutputs, invocation: Invocation
) -> None:
    outputs.open_layers(COLUMNS, attribute_columns)
    if "UNMATCHED" not in outputs.paths:
        results = _log_problems(results, invocation)
    for row in generate_result_rows(results, invocation.info, outputs.paths):
        outputs.add_row(row)


def _log_problems(sections: Iterable[MappedDocument], invocation: Invocation) -> Iterator[MappedDocument]:
    for section in sections:
        if section.document.problems and not section.is_continued:
            invocation.info(f"{section.document.doc_id}: {' '.join(section.document.problems)}")
        yield section


def _connect_to_dask(address: str) -> Client:
    try:
        from distributed import Client
    except ImportError as error:
        raise InstallationError("Dask is not installed. Install Placelens with its [dask] extra.") from error
    return Client(address)
